"""A library's folder has one owner: one process that has it open, and one user who may read it."""

import gc
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from minirag_core.errors import LibraryError, LibraryInUse

DATABASE = "library.sqlite3"
SETTINGS = "settings.json"
CONNECTION = "connection.json"  # in place of DATABASE, for a shared library
KEYWORD_DIRECTORY, VECTOR_DIRECTORY = INDEX_DIRECTORIES = ("keywords.tantivy", "vectors.chroma")
RESTORE_STAGING = ".minirag-restore"
_LOCK = "library.lock"
_OWN_NAMES = (  # how the names of a library's files begin
    DATABASE,
    CONNECTION,
    _LOCK,
    "settings.",
    *INDEX_DIRECTORIES,
    "graph-layout.",
    "owner.",
    "uploads.tmp",
    "workspaces",
    "shared-indexes",
)


def claim(folder: Path, holds_database: bool = True) -> BaseFileLock:
    """Embedded Chroma corrupts its files when two processes have them open."""
    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        is_new = holds_database and not (folder / DATABASE).exists()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            gc.collect()  # the owner may be a MiniRAG of this program that was dropped without being closed
            lock.acquire(blocking=False)
        if is_new:
            (folder / DATABASE).touch(mode=0o600)
            make_private(folder)
    except Timeout:
        raise LibraryInUse(f"The library {folder} is open in another MiniRAG. Close that one first.") from None
    except OSError as error:
        lock.release()
        raise LibraryError(f"The library {folder} cannot be opened: {error.strerror}.") from error
    return lock


def is_librarys_own(file: Path) -> bool:
    is_in_library = any(file.with_name(name).exists() for name in (DATABASE, CONNECTION, "shared-indexes"))
    return is_in_library and file.name.startswith(_OWN_NAMES)


def make_private(folder: Path) -> bool:
    """True if others could read it. A folder that also holds the user's own files is left as it is."""
    entries = list(folder.iterdir())
    own = [each for each in entries if each.name.startswith(_OWN_NAMES)]
    was_open = _is_shared(folder) and any(_is_shared(each) for each in own if each.name != _LOCK)
    for path in [*own, folder] if len(own) == len(entries) else own:
        with suppress(OSError):  # some drives have no permissions
            path.chmod(path.stat().st_mode & 0o700)
    return was_open and not _is_shared(folder / DATABASE)


def _is_shared(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o077)
