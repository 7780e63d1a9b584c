"""The SQL database, which is the library's truth: migrating, transactions and revisions, in any dialect."""

import re
import shutil
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import batched
from pathlib import Path
from threading import Lock, RLock

from sqlalchemy import Connection, Engine, Table, insert, inspect, select, text, update
from sqlalchemy.exc import DBAPIError

from minirag_core.errors import LibraryError, MiniRAGError
from minirag_core.store.schema import FORMAT_VERSION, library, removals

_MAX_BATCH_SIZE = 5000  # below the limits of an SQL IN list and of one Chroma call

_NO_SPACE = re.compile(r"disk is full|no space left|not enough space|quota exceeded", re.IGNORECASE)
_ONE_MIGRATION = Lock()  # Alembic keeps its state in a module


class Database(ABC):
    is_shared: bool  # whether other processes may write to it

    def __init__(self, place: str, reading: Engine, writing: Engine) -> None:
        self.place = place  # for messages
        self.is_open = True
        self._reading, self._writing = reading, writing
        self._one_writer = Lock()
        self._locks: dict[str, RLock] = defaultdict(RLock)

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view."""
        return self._transaction(self._reading)

    @contextmanager
    def write(self) -> Iterator[tuple[Connection, int]]:
        """One transaction, and the revision that it makes. Raising that first puts all writers in one line."""
        with self._one_writer, self._transaction(self._writing) as connection:
            raised = update(library).values(revision=library.c.revision + 1).returning(library.c.revision)
            yield connection, connection.execute(raised).scalar_one()

    def revision(self) -> int:
        with self.read() as connection:
            return current_revision(connection)

    @contextmanager
    def exclusively(self, task: str) -> Iterator[None]:
        """Waits until nobody else is at this task."""
        with self._locks[task]:
            yield

    @contextmanager
    def claiming(self, job_ids: Sequence[int]) -> Iterator[list[int]]:
        """Those of the jobs that no other process has. They are this one's until it leaves the block, or dies."""
        yield list(job_ids)

    def close(self) -> None:
        self.is_open = False
        self._reading.dispose()
        self._writing.dispose()

    @abstractmethod
    def scrub(self) -> bool:
        """Leave no trace of deleted rows. False if that cannot be done just now."""

    @abstractmethod
    def damage(self) -> str | None:
        """The first fault in how the rows are stored."""

    @abstractmethod
    def last_id(self, connection: Connection, table: str) -> int:
        """The highest that was ever given out, which its row may not have outlived."""

    @abstractmethod
    def set_last_id(self, connection: Connection, table: str, last: int) -> None: ...

    @abstractmethod
    def _error(self, error: BaseException) -> MiniRAGError: ...

    def _check_open(self) -> None:
        if not self.is_open:
            raise LibraryError("The library has been closed.")

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Connection]:
        self._check_open()
        try:
            with engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise self._error(error.orig or error) from error

    def _migrate(self, connection: Connection) -> bool:
        """True if anything changed."""
        is_new = not inspect(connection).has_table("alembic_version")
        version = "0" if is_new else connection.scalar(text("SELECT version_num FROM alembic_version"))
        refuse_newer(version, self.place)
        if version == FORMAT_VERSION:
            return False
        from alembic import command, config  # slow to import, and seldom needed

        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", "minirag_core.store:migrations")
        with _ONE_MIGRATION:
            command.upgrade(alembic, FORMAT_VERSION)
        return True


def refuse_newer(version: object, place: Path | str) -> None:
    if not str(version).isdecimal() or int(str(version)) > int(FORMAT_VERSION):
        raise LibraryError(f"{place} was made by a newer MiniRAG. Update MiniRAG to open it.")


def is_disk_full(folder: Path, error: BaseException) -> bool:
    """SQLite and Chroma often report a full disk as just an I/O error."""
    return bool(_NO_SPACE.search(str(error))) or (folder.exists() and shutil.disk_usage(folder).free < 2**20)


def write_error(folder: Path, error: BaseException) -> LibraryError:
    if is_disk_full(folder, error):
        return LibraryError(f"The disk is full. Nothing in {folder} is lost: free some space, and try again.")
    return LibraryError(f"{folder} cannot be written: {error}")


def current_revision(connection: Connection) -> int:
    return int(connection.execute(select(library.c.revision)).scalar_one())


def computer(connection: Connection) -> str:
    """A path means something only on its own computer. An embedded library has just one, and this is empty."""
    return str(connection.get_execution_options().get("computer", ""))


def insert_many(connection: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
    """Plain values in the order of the columns. SQLAlchemy would spend longer on each row than the database does."""
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(table.columns))
    if rows:
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", rows)


def record_removals(connection: Connection, revision: int, index_name: str, items: Iterable[str]) -> None:
    if rows := [{"revision": revision, "index_name": index_name, "item": item} for item in items]:
        connection.execute(insert(removals), rows)


def removed_since(connection: Connection, revision: int, index_name: str) -> list[str]:
    later = select(removals.c.item).where(removals.c.revision > revision, removals.c.index_name == index_name)
    return list(connection.scalars(later))


def iter_batches[T](items: Iterable[T]) -> Iterator[tuple[T, ...]]:
    return batched(items, _MAX_BATCH_SIZE)
