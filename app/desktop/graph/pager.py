"""Fetches one of the engine's lists a page at a time, off the window's thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from app.desktop.excerpts import Excerpt, ExcerptList
from app.desktop.open_library import OpenLibrary
from app.desktop.tasks import Task
from minirag_core import MiniRAG, NotInGraph, Page

Fetch = Callable[[MiniRAG, int, int], Page[Any]]  # takes the offset and the limit
_A_PAGE = 60
_MOST_AT_ONCE = 5000  # each is a whole record, and is read again after every edit


class Pager(QObject):
    replaced = Signal(object)  # the items
    extended = Signal(object)
    completed = Signal()

    def __init__(self, library: OpenLibrary, parent: QObject) -> None:
        super().__init__(parent)
        self.total = self.loaded = 0
        self._library = library
        self._fetch: Fetch = lambda *_: Page([], 0, 0)
        self._task: Task | None = None
        self._is_completing = False

    @property
    def has_more(self) -> bool:
        return self.loaded < self.total and not self._task

    def start(self, fetch: Fetch, as_far: bool = False) -> None:
        """With `as_far`, as many as were loaded before, so that a refreshed list keeps its place."""
        self._fetch = fetch
        if as_far and self._task and self._is_completing:
            self.complete()
        else:
            self._load(0, max(_A_PAGE, self.loaded if as_far else 0))

    def more(self) -> None:
        if self.has_more:
            self._load(self.loaded, _A_PAGE)

    def complete(self) -> None:
        """Fetch all, for a select-all. The list is read from its start, since a new search may be on its way."""
        self._load(0, max(_MOST_AT_ONCE, self.loaded), completes=True)

    def stop(self) -> None:
        if self._task:
            self._task.abandon()
        self._task = None

    def _load(self, offset: int, limit: int, completes: bool = False) -> None:
        def work(rag: MiniRAG, _: Task) -> Page[Any]:
            try:
                return fetch(rag, offset, limit)
            except NotInGraph:  # deleted meanwhile, or not in the ticked documents
                return Page([], 0, 0)

        self.stop()
        fetch, self._is_completing = self._fetch, completes
        self._task = self._library.run(work, self._take, self._library.failed.emit)

    def _take(self, page: Page[Any]) -> None:
        self._task, self.total, self.loaded = None, page.total, page.offset + len(page.items)
        completes = self._is_completing  # a view that gets the rows may at once ask for more
        (self.extended if page.offset else self.replaced).emit(page.items)
        if completes:
            self.completed.emit()


class PagedList(ExcerptList):
    """Its fetch gives pages of Excerpts."""

    def __init__(self, library: OpenLibrary, name: str, lines: int) -> None:
        super().__init__(name, lines)
        self.pager = Pager(library, self)
        self.excerpts.more_wanted.connect(self.pager.more)
        self.pager.replaced.connect(self._replace)
        self.pager.extended.connect(lambda rows: self.excerpts.extend(rows, self.pager.has_more))
        self.pager.completed.connect(self._select_loaded)

    def selectAll(self) -> None:
        if self.selectionMode() != self.SelectionMode.SingleSelection:
            self.pager.complete()

    def _select_loaded(self) -> None:
        super().selectAll()

    def _replace(self, rows: list[Excerpt]) -> None:
        if rows != self.excerpts.rows:
            self.excerpts.replace(rows, self.pager.has_more)
        else:  # the same rows may now have more after them
            self.excerpts.extend([], self.pager.has_more)
