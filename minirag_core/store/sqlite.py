"""The embedded database: one SQLite file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event

from minirag_core.errors import LibraryError
from minirag_core.store.database import Database, is_disk_full, write_error

_DAMAGE_REMEDY = "Restore a backup into a new folder."


class SqliteDatabase(Database):
    is_shared = False

    def __init__(self, file: Path) -> None:
        self._file = file
        engine = create_engine(URL.create("sqlite", database=str(file)), max_overflow=-1)
        event.listen(engine, "connect", _configure)
        # The sqlite3 module would begin only at the first write, and never for a read or a migration.
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        super().__init__(str(file.parent), engine, engine)
        try:
            with self.read() as connection:
                self._migrate(connection)
        except BaseException:
            self.close()
            raise

    def scrub(self) -> bool:
        """Of free space and of the log, which a long read keeps in use."""
        with self._one_writer, self._outside_transactions() as sqlite:
            sqlite.execute("VACUUM")
            return not sqlite.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def damage(self) -> str | None:
        with self._outside_transactions() as sqlite:
            try:
                finding: str = sqlite.execute("PRAGMA integrity_check(1)").fetchone()[0]
            except sqlite3.DatabaseError as error:
                finding = str(error)
        return None if finding == "ok" else finding.splitlines()[-1]

    def copy_to(self, file: Path) -> None:
        self._check_open()
        copy_database(self._file, file)

    def last_id(self, connection: Connection, table: str) -> int:
        return int(connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).scalar() or 0)

    def set_last_id(self, connection: Connection, table: str, last: int) -> None:
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))

    def _outside_transactions(self) -> AbstractContextManager[sqlite3.Connection]:
        self._check_open()
        return _connect(self._file)

    def _error(self, error: BaseException) -> LibraryError:
        return _convert_error(self._file, error)


def is_truncated(file: Path) -> bool:
    """SQLite takes a file of under two bytes for a new database, and deletes its write-ahead log on opening it."""
    return not file.exists() or file.stat().st_size < 2


def read_format_version(file: Path) -> str | None:
    """Return None if the database has no tables of a library."""
    if is_truncated(file):
        return None
    with _connect(file) as sqlite:
        if not sqlite.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            return None
        return str(sqlite.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def copy_database(source: Path, target: Path) -> None:
    """Write one consistent view of `source`, without free space."""
    with _connect(source) as sqlite:
        sqlite.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(target)])


@contextmanager
def _connect(file: Path) -> Iterator[sqlite3.Connection]:
    """Yield a connection in autocommit mode."""
    if is_truncated(file):
        raise LibraryError(f"The library's database {file} is damaged: it is empty or missing. {_DAMAGE_REMEDY}")
    try:
        with closing(sqlite3.connect(file, isolation_level=None)) as sqlite:
            yield sqlite
    except sqlite3.Error as error:
        raise _convert_error(file, error) from error


def _convert_error(file: Path, error: BaseException) -> LibraryError:
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return LibraryError(f"The library's database {file} is damaged: {error}. {_DAMAGE_REMEDY}")
    if is_disk_full(file.parent, error):
        return write_error(file.parent, error)
    return LibraryError(f"The library's database {file} cannot be used: {error}.")


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
