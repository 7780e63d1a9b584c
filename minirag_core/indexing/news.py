"""Tells one listener of every change to the documents, whichever thread made it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from threading import RLock

from minirag_core.records import Progress
from minirag_core.store import documents
from minirag_core.store.database import Database


class News:
    def __init__(self, database: Database) -> None:
        self.listener: Callable[[Progress], None] | None = None
        self._database = database
        self._in_order = RLock()
        self._gone: set[int] = set()  # on a shared library, a removal is also noticed by the lookout

    def tell(self, step: Progress, changed: Iterable[int] = ()) -> Progress:
        """The documents are read as they are now, so that old news never overtakes a removal."""
        with self._in_order:
            with self._database.read() as connection:
                step = replace(step, documents=tuple(documents.by_ids(connection, changed, notes=False)))
            if self.listener:
                self.listener(step)
        return step

    def changed(self, ids: Iterable[int] = (), removed: Iterable[int] = ()) -> None:
        with self._in_order:
            ids, removed = list(ids), tuple(each for each in removed if each not in self._gone)
            if self.listener and (ids or removed):
                self._gone.update(removed)
                self.tell(Progress("changed", 0, 0, removed=removed), ids)

    def announce(self, stage: str) -> None:
        if self.listener:
            self.tell(Progress(stage, 0, 0))
