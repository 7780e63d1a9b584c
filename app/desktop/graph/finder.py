"""Search as you type: a field, and the entities that match it."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent

from app.desktop.excerpts import ExcerptList, SearchField
from app.desktop.graph.listings import Documents, entity_row
from app.desktop.open_library import OpenLibrary
from app.desktop.tasks import Task
from minirag_core import GraphEntity

_MOST_FOUND = 12


class _Field(SearchField):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()  # it chooses an entity, and must not also press a dialog's default button


class Finder(QObject):
    chosen = Signal(object)  # GraphEntity
    found = Signal()

    def __init__(self, library: OpenLibrary, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self.documents: Documents = None
        self.results = ExcerptList(self.tr("Entities found"), lines=1)
        self.field = _Field(name, self.results)
        self._library = library
        self._task: Task | None = None
        self._takes_first = False
        self.field.returnPressed.disconnect()
        self.field.returnPressed.connect(self._take_first)
        self.results.chosen.connect(self.chosen)

    def search(self) -> None:
        text, documents = self.field.text(), self.documents
        self.stop()
        if text.strip():
            self._task = self._library.run(
                lambda rag, _: rag.graph.search(text, _MOST_FOUND, documents), self._show, self._library.failed.emit
            )
        else:
            self._show([])

    def stop(self) -> None:
        if self._task:
            self._task.abandon()
        self._task, self._takes_first = None, False

    def _show(self, entities: list[GraphEntity]) -> None:
        self._task = None
        self.results.excerpts.replace([entity_row(each) for each in entities])
        self.found.emit()
        if self._takes_first:
            self._take_first()

    def _take_first(self) -> None:
        """Enter may come before the results of the last letter."""
        self._takes_first = self._task is not None
        if not self._task and self.results.excerpts.rows:
            self.chosen.emit(self.results.excerpts.rows[0].subject)
