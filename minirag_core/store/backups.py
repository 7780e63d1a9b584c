"""A backup is a compact copy of the database with the settings in it. The indexes are rebuilt from it."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from stat import S_ISREG
from tempfile import mkstemp

from minirag_core.errors import InvalidInput, LibraryError
from minirag_core.ownership import DATABASE, SETTINGS
from minirag_core.store.copying import copy_rows
from minirag_core.store.database import Database, refuse_newer, write_error
from minirag_core.store.sqlite import SqliteDatabase, copy_database

_MARK = b"mRAG"  # SQLite's application id, which is at a fixed place in the file
_MARK_AT = 68
_MIGRATION_BACKUP = DATABASE + ".format-{}.minirag"
_DRAFT_PREFIX = ".minirag-"
_CONTENT_TABLES = {"documents", "conversations", "graph_history"}


def back_up(database: Database, settings: bytes, file: Path) -> None:
    """A `file` that exists is replaced only if it is a backup, and only by a sound one."""
    if os.path.lexists(file) and not _is_backup(file):
        raise InvalidInput(f"{file} exists and is not a backup, so it is left alone. Choose another name.")
    with _draft_of(file) as draft:
        if isinstance(database, SqliteDatabase):
            database.copy_to(draft)
        else:
            with closing(SqliteDatabase(draft)) as embedded:
                copy_rows(database, embedded)
        with closing(sqlite3.connect(draft)) as copy, copy:
            if not _is_sound(copy):
                raise LibraryError(f"The library is damaged, so {file} was not written. Run: minirag check")
            if file.exists():
                _check_replacement(copy, file)
            _mark_as_backup(copy, settings)


def back_up_before_migration(directory: Path, format_version: str) -> None:
    settings = directory / SETTINGS
    with _draft_of(directory / _MIGRATION_BACKUP.format(format_version)) as draft:
        copy_database(directory / DATABASE, draft)
        with closing(sqlite3.connect(draft)) as copy, copy:
            _mark_as_backup(copy, settings.read_bytes() if settings.exists() else b"{}")


def delete_migration_backups(directory: Path) -> None:
    """They are in an older format, which the purge cannot edit. Drafts are those of a killed process."""
    try:
        for pattern in (_MIGRATION_BACKUP.format("*"), f"{_DRAFT_PREFIX}{_MIGRATION_BACKUP.format('*')}-*"):
            for file in directory.glob(pattern):
                file.unlink()
    except OSError as error:
        raise write_error(directory, error) from error


def require_backup(file: Path) -> None:
    if not _is_backup(file):
        raise InvalidInput(f"{file} is not a backup of a MiniRAG library.")


def extract_backup(file: Path, directory: Path) -> None:
    """Write the database and the settings of the backup `file` into `directory`."""
    with _draft_of(directory / DATABASE) as draft:
        shutil.copyfile(file, draft)
        with closing(sqlite3.connect(draft)) as copy, copy:
            if not _is_sound(copy):
                raise LibraryError(f"The backup {file} is damaged or incomplete.")
            refuse_newer(copy.execute("SELECT version_num FROM alembic_version").fetchone()[0], file)
            saved = copy.execute("SELECT content FROM backed_up_settings").fetchone()
            copy.execute("DROP TABLE backed_up_settings")
            copy.execute("PRAGMA application_id = 0")
        if saved:
            with _draft_of(directory / SETTINGS) as settings:
                settings.write_bytes(saved[0])


def _mark_as_backup(copy: sqlite3.Connection, settings: bytes) -> None:
    copy.execute(f"PRAGMA application_id = {int.from_bytes(_MARK)}")
    copy.execute("DROP TABLE IF EXISTS backed_up_settings")  # if the database is a backup that was renamed
    copy.execute("CREATE TABLE backed_up_settings (content BLOB)")
    copy.execute("INSERT INTO backed_up_settings VALUES (?)", [settings])


def _is_sound(copy: sqlite3.Connection) -> bool:
    try:
        has_version = copy.execute("SELECT version_num FROM alembic_version").fetchone() is not None
        return has_version and copy.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
    except sqlite3.DatabaseError:
        return False


def _check_replacement(copy: sqlite3.Connection, file: Path) -> None:
    """Raise if `copy` shows a loss that the backup `file` may be needed to undo."""
    try:
        for (deflated,) in copy.execute("SELECT deflated FROM document_texts"):
            zlib.decompress(deflated)  # verifies its checksum, which SQLite's pages lack
    except zlib.error, TypeError:
        raise LibraryError(f"A document's stored text is damaged, so {file} is kept. Run: minirag check") from None
    if not _has_content(copy):
        with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as previous:
            if _has_content(previous):
                raise InvalidInput(
                    f"The library is empty and the backup {file} is not, so it is kept. Delete it, or use another name."
                )


def _has_content(connection: sqlite3.Connection) -> bool:
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")} & _CONTENT_TABLES
    return any(connection.execute(f"SELECT 1 FROM {table}").fetchone() for table in tables)


def _is_backup(file: Path) -> bool:
    try:
        if not S_ISREG(file.stat().st_mode):
            return False
        with file.open("rb") as content:
            return content.read(_MARK_AT + len(_MARK))[_MARK_AT:] == _MARK
    except FileNotFoundError, NotADirectoryError:
        return False
    except OSError as error:
        raise InvalidInput(f"{file} cannot be opened: {error.strerror}.") from None


@contextmanager
def _draft_of(file: Path) -> Iterator[Path]:
    """Only its owner can read it, and it takes the file's place whole or not at all."""
    try:
        handle, name = mkstemp(".part", f"{_DRAFT_PREFIX}{file.name[:50]}-", file.parent)
    except OSError as error:
        raise InvalidInput(f"{file} cannot be written: {error.strerror}.") from None
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as content:
            yield draft
            os.fsync(content.fileno())
        draft.replace(file)
    except (OSError, sqlite3.Error) as error:
        raise write_error(file.parent, error) from error
    finally:
        draft.unlink(missing_ok=True)
