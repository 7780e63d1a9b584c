"""The shared database: one PostgreSQL schema for each workspace. Only what the dialect forces is here."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from filelock import FileLock
from sqlalchemy import URL, Connection, NullPool, create_engine, event, select, text, update

from minirag_core.errors import BackendDown, InvalidInput, LibraryError, MiniRAGError, NotFound
from minirag_core.libraries import default_library
from minirag_core.store.database import Database
from minirag_core.store.schema import library

# A server that vanishes, and a worker that does, are both noticed within half a minute.
_CONNECTING = {
    "connect_timeout": 5,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SESSION = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET jit = off"
_BAD_VALUE = ("22", "54")  # classes of SQLSTATE
_GONE = ("08", "53", "57")
_CLAIM = text("SELECT id FROM unnest(CAST(:ids AS int[])) AS id WHERE pg_try_advisory_lock(CAST(:space AS int), id)")
_TEXT_COLUMNS = text(
    "SELECT table_name, column_name FROM information_schema.columns "
    "WHERE table_schema = current_schema() AND data_type = 'text' AND collation_name IS NULL"
)


class PostgresDatabase(Database):
    is_shared = True

    def __init__(self, url: URL, workspace: str, must_exist: bool = False) -> None:
        self._schema = f"minirag_{workspace}" if workspace else "minirag"
        options: dict[str, Any] = {
            "connect_args": _CONNECTING,
            "hide_parameters": True,
            "execution_options": {"computer": _this_computer()},
        }
        url = url.set(drivername="postgresql+psycopg")
        try:
            engine = create_engine(url, pool_size=8, max_overflow=-1, pool_pre_ping=True, **options)
        except ImportError:
            raise LibraryError('A shared library needs the PostgreSQL driver: install the extra "shared".') from None
        # Each lock has a connection of its own, and ends with it: nothing can be left locked.
        self._locking = create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT", **options)
        for each in (engine, self._locking):
            event.listen(each, "connect", self._configure, insert=True)
        place = f"{url.host or 'localhost'}:{url.port or 5432}/{url.database or ''}"
        super().__init__(place, engine.execution_options(isolation_level="REPEATABLE READ"), engine)
        try:
            self.identity = self._prepare(must_exist)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def exclusively(self, task: str) -> Iterator[None]:
        with super().exclusively(task), self._transaction(self._locking) as connection:
            connection.execute(text("SELECT pg_advisory_lock(:key)"), {"key": self._key(task)})
            yield

    @contextmanager
    def claiming(self, job_ids: Sequence[int]) -> Iterator[list[int]]:
        with self._transaction(self._locking) as connection:
            yield list(connection.scalars(_CLAIM, {"ids": list(job_ids), "space": self._key("jobs")}))

    def scrub(self) -> bool:
        """The server's own vacuum frees deleted rows; its log and backups are its administrator's."""
        return True

    def damage(self) -> str | None:
        """The server checks its own pages, and fails a query on a damaged one."""
        return None

    def last_id(self, connection: Connection, table: str) -> int:
        last = text("SELECT pg_sequence_last_value(CAST(pg_get_serial_sequence(:table, 'id') AS regclass))")
        return int(connection.scalar(last, {"table": table}) or 0)

    def set_last_id(self, connection: Connection, table: str, last: int) -> None:
        moved = text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last, :is_used)")
        connection.execute(moved, {"table": table, "last": max(1, last), "is_used": last > 0})

    def _error(self, error: BaseException) -> MiniRAGError:
        state, cause = getattr(error, "sqlstate", None) or "", str(error).strip().splitlines()[0]
        if state.startswith(_BAD_VALUE) or type(error).__name__ == "DataError":
            return InvalidInput(f"The database cannot hold that: {cause}.")
        kind = BackendDown if not state or state.startswith(_GONE) else LibraryError
        return kind(f"The database at {self.place} cannot be used: {cause}")

    def _key(self, task: str) -> int:
        return zlib.crc32(f"{self._schema} {task}".encode()) >> 1

    def _configure(self, connection: Any, _record: object) -> None:
        connection.execute(f'SET search_path = "{self._schema}"; {_SESSION}')
        connection.commit()

    def _prepare(self, must_exist: bool) -> str:
        with self.exclusively("migrating"), self._transaction(self._writing) as connection:
            if not connection.scalar(text("SELECT current_schema()")):
                if must_exist:
                    raise NotFound(f"There is no library at {self.place}: it has no schema {self._schema}.")
                connection.exec_driver_sql(f'CREATE SCHEMA "{self._schema}"')
            if self._migrate(connection):
                # As in SQLite, texts are ordered by their bytes: a folder's files are found as a range of paths.
                for table, column in connection.execute(_TEXT_COLUMNS).all():
                    connection.exec_driver_sql(f'ALTER TABLE "{table}" ALTER "{column}" TYPE text COLLATE "C"')
                connection.execute(update(library).where(library.c.identity.is_(None)).values(identity=uuid4().hex))
            return str(connection.scalar(select(library.c.identity)))


def _this_computer() -> str:
    """Not its host name, which a laptop changes with its network."""
    file = default_library().with_name("computer")
    try:
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                file.write_text(uuid4().hex, encoding="ascii")
            return file.read_text(encoding="ascii")
    except OSError as error:
        raise LibraryError(f"{file} cannot be written: {error.strerror}.") from error
