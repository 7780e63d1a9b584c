"""Opens an embedded library's database, without mistaking a damaged one for a new one."""

import shutil
from contextlib import ExitStack, closing
from pathlib import Path

from minirag_core.errors import LibraryError, NotFound
from minirag_core.ownership import DATABASE, INDEX_DIRECTORIES, RESTORE_STAGING, claim
from minirag_core.store.backups import back_up_before_migration
from minirag_core.store.database import refuse_newer
from minirag_core.store.schema import FORMAT_VERSION
from minirag_core.store.sqlite import SqliteDatabase, is_truncated, read_format_version


def open_embedded_database(directory: Path, opened: ExitStack) -> SqliteDatabase:
    """Lock `directory` and open its database, which is created if missing. `opened` closes both."""
    file = directory / DATABASE
    existed = file.exists()  # `claim` creates an empty one
    opened.callback(claim(directory).release)
    version = read_format_version(file)
    if version is None and existed and _was_in_use(directory):
        raise LibraryError(
            f"The library's database {file} is damaged: it is empty, but the library was in use. Nothing was changed. "
            "Restore a backup into a new folder, or delete that file to start an empty library."
        )
    if version not in (None, FORMAT_VERSION):
        refuse_newer(version, directory)
        back_up_before_migration(directory, str(version))
    shutil.rmtree(directory / RESTORE_STAGING, ignore_errors=True)  # an abandoned restore, which holds document text
    return opened.enter_context(closing(SqliteDatabase(file)))


def require_embedded_database(directory: Path) -> None:
    file = directory / DATABASE
    try:
        file.stat()
    except FileNotFoundError, NotADirectoryError:
        raise NotFound(f"There is no library in {directory}: it has no {DATABASE}.") from None
    except OSError as error:
        raise LibraryError(f"The library {directory} cannot be opened: {error.strerror}.") from error
    if is_truncated(file):
        raise LibraryError(
            f"The library's database {file} is empty: it is damaged, unless the library was never opened. "
            "Nothing was changed. Restore a backup into a new folder."
        )


def _was_in_use(directory: Path) -> bool:
    # A log beside an intact header is no evidence: a process can be killed while it creates the tables.
    has_orphan_log = is_truncated(directory / DATABASE) and (directory / f"{DATABASE}-wal").exists()
    return has_orphan_log or any((directory / name).exists() for name in INDEX_DIRECTORIES)
