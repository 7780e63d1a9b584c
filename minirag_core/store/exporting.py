"""Writing a file for the user, so that a failure half way leaves what was there before."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from minirag_core.errors import InvalidInput
from minirag_core.ownership import is_librarys_own
from minirag_core.paths import absolute


def exporting(file: Path) -> AbstractContextManager[Path]:
    """`replacing`, for a name that the user chose."""
    target = absolute(file)
    if target.exists() and not target.is_file():
        raise InvalidInput(f"{file} is a folder or a device. Give the name of the file to export to.")
    if is_librarys_own(target):
        raise InvalidInput(f"{file} is a name of the library's own files. Export to another.")
    return replacing(target)


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Gives a draft to write, which then takes the file's place."""
    try:
        target = file.expanduser().resolve()
        with TemporaryDirectory(prefix=".minirag-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"{file} cannot be written: {error.strerror}.") from error
