"""The API key of a server that was given neither a key nor accounts. It is stored so that it outlives a restart."""

from pathlib import Path
from secrets import token_urlsafe

from filelock import FileLock

from minirag_core import LibraryError

KEY_FILE = "owner.key"


def load_or_create_key(library_directory: Path) -> str:
    path = library_directory / KEY_FILE
    try:
        library_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):  # workers start at the same time
            path.touch(mode=0o600)
            if not (key := path.read_text(encoding="utf-8", errors="replace").strip()):
                path.write_text(key := token_urlsafe(32), encoding="utf-8")
    except OSError as error:
        raise LibraryError(f"The API key file {path} cannot be used: {error.strerror}.") from error
    return key
