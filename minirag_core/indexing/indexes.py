"""A library's database and the indexes derived from it, with the lock that gives those one owner."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

from filelock import BaseFileLock
from sqlalchemy import Connection, make_url

from minirag_core.backend import Backend
from minirag_core.errors import LibraryInUse
from minirag_core.indexing.keyword_index import KeywordIndex
from minirag_core.ownership import KEYWORD_DIRECTORY, VECTOR_DIRECTORY, claim
from minirag_core.store.database import Database
from minirag_core.store.embedded import open_embedded_database, require_embedded_database
from minirag_core.store.postgres import PostgresDatabase
from minirag_core.store.served_vectors import ServedVectors
from minirag_core.store.vector_index import VectorIndex


class Indexes:
    def __init__(self, folder: Path, backend: Backend) -> None:
        # For those who keep something about passages. Each is called inside a write transaction.
        self.after_publish: list[Callable[[Connection, int, list[int]], None]] = []  # revision, document ids
        self.before_purge: list[Callable[[Connection], None]] = []
        self.home = folder  # the folder that the user knows. That of a shared library's indexes lies within it.
        with ExitStack() as opened:
            self.database = open_database(folder, backend, opened)
            served = None
            if isinstance(self.database, PostgresDatabase):
                folder, lock = _free_place(folder / "shared-indexes" / self.database.identity)
                opened.callback(lock.release)
                served = ServedVectors(backend.chroma_url, folder, self.database) if backend.chroma_url else None
            self.folder = folder
            # An index's folder is wiped when it is rebuilt, so these are names that no folder of the user's has.
            self.keywords = KeywordIndex(folder / KEYWORD_DIRECTORY, self.database)
            self.vectors = served or VectorIndex(folder / VECTOR_DIRECTORY, self.database)
            if self.database.revision() == 0:  # any index here is of a database that was deleted
                self.keywords.discard()
                self.vectors.discard()
            self._opened = opened.pop_all()

    def catch_up(self) -> None:
        """Embedded Chroma is slow to load, so if it is not open it catches up when it is next needed."""
        self.keywords.catch_up()
        if self.vectors.is_open or isinstance(self.vectors, ServedVectors):
            self.vectors.catch_up()

    def drop_leftovers(self) -> None:
        """What is kept about passages that are gone."""
        with self.database.write() as (connection, _):
            for hook in self.before_purge:
                hook(connection)

    def close(self) -> None:
        self.vectors.close()
        self.keywords.close()
        self._opened.close()


def open_database(folder: Path, backend: Backend, opened: ExitStack, must_exist: bool = False) -> Database:
    if backend.database_url:
        url = make_url(backend.database_url)
        return opened.enter_context(closing(PostgresDatabase(url, backend.workspace.lower(), must_exist)))
    if must_exist:
        require_embedded_database(folder)
    return open_embedded_database(folder, opened)


def _free_place(home: Path) -> tuple[Path, BaseFileLock]:
    """Each process on a shared library has indexes of its own, and takes over those that an earlier one left."""
    for folder in (home / str(number) for number in count(1)):
        with suppress(LibraryInUse):
            return folder, claim(folder, holds_database=False)
    raise AssertionError
