"""Takes removed text off the disk: SQLite, tantivy and Chroma all just mark what is deleted."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Event, Lock, Timer
from time import monotonic

from sqlalchemy import Connection, delete, select, update

from minirag_core.errors import LibraryError
from minirag_core.indexing.indexes import Indexes
from minirag_core.store.backups import delete_migration_backups
from minirag_core.store.derived import DerivedIndex
from minirag_core.store.schema import library, removals

log = logging.getLogger(__name__)

_LEAST_DELAY = 2.0  # removals come in bursts
_DELAY_TO_WORK = 5  # so that a folder whose files come and go does not keep a large library's purge running


class Purge:
    def __init__(self, indexes: Indexes, closing: Event) -> None:
        self._indexes = indexes
        self._closing = closing
        self._running = Lock()
        self._timer: Timer | None = None
        self._delay = _LEAST_DELAY

    def schedule(self) -> None:
        if not self._timer:
            self._timer = timer = Timer(self._delay, self._in_background)
            timer.daemon = True
            timer.start()

    def due(self) -> int | None:
        """The revision of the last removal, if its text may still be on this disk."""
        with self._indexes.database.read() as connection:
            due: int | None = connection.scalar(select(library.c.purge_due))
        return None if due is None or self._receipt(due).exists() else due

    def now(self) -> None:
        with self._running:
            self._check_wanted()
            started = monotonic()
            if self._purge(lambda index: index.purge(self._check_wanted)):
                self._delay = max(_LEAST_DELAY, _DELAY_TO_WORK * (monotonic() - started))

    def close(self) -> None:
        if timer := self._timer:
            timer.cancel()
        with self._running:
            try:
                self._purge(lambda index: index.purge_and_close())
            except LibraryError as error:
                log.warning("The purge is left for next time: %s", error)

    def _in_background(self) -> None:
        self._timer = None
        try:
            self.now()
        except LibraryError as error:
            if not self._closing.is_set():
                log.warning("The purge will be tried again: %s", error)
                self._delay *= 2
                self.schedule()

    def _purge(self, clean: Callable[[DerivedIndex], None]) -> bool:
        database = self._indexes.database
        if (due := self.due()) is None:
            return False
        delete_migration_backups(self._indexes.folder)
        clean(self._indexes.keywords)
        clean(self._indexes.vectors)
        self._indexes.drop_leftovers()
        if not database.scrub():
            raise LibraryError("The removed text cannot be purged yet, since the library is being read.")
        if database.is_shared:
            for earlier in self._indexes.folder.glob("purged-*"):
                earlier.unlink()
            self._receipt(due).touch()
        else:
            with database.write() as (connection, _):
                _mark_done(connection, due)
        return True

    def _receipt(self, due: int) -> Path:
        """On a shared library each process purges its own indexes, and any may still need the list of removals."""
        return self._indexes.folder / f"purged-{due}"

    def _check_wanted(self) -> None:
        if self._closing.is_set():
            raise LibraryError("The library has been closed.")


def _mark_done(connection: Connection, due: int) -> None:
    connection.execute(delete(removals).where(removals.c.revision <= due))
    connection.execute(update(library).where(library.c.purge_due == due).values(purge_due=None))
