"""Background work of which only the latest matters."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from app.desktop.open_library import Failed, OpenLibrary
from app.desktop.tasks import Task

if TYPE_CHECKING:
    from minirag_core import MiniRAG


class Errand(QObject):
    """A dialog that closes drops every errand among its children."""

    def __init__(self, library: OpenLibrary, owner: QObject, *, in_turn: bool = False) -> None:
        """`in_turn` waits for the run before to end, so that work which has been typed over never starts."""
        super().__init__(owner)
        self._library, self._in_turn = library, in_turn
        self._task: Task | None = None

    def run[T](self, work: Callable[[MiniRAG, Task], T], done: Callable[[T], Any], failed: Failed) -> None:
        self.drop()
        self._task = self._library.run(work, done, failed, self._task if self._in_turn else None)

    def drop(self) -> None:
        if self._task:
            self._task.abandon()
