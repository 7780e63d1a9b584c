"""The one route for edits: it runs them in order, tells the other panes, and knows what undo and redo would do."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from app.desktop.open_library import Failed, OpenLibrary
from app.desktop.tasks import Task
from minirag_core import Edit, MiniRAG

History = tuple[Edit | None, Edit | None]


class Editor(QObject):
    history_changed = Signal()
    edited = Signal(str, bool)  # what happened, and whether that was an undo
    failed = Signal(object)  # Problem

    def __init__(self, library: OpenLibrary, parent: QObject) -> None:
        super().__init__(parent)
        self.library = library
        self.history: History = None, None
        library.graph_changed.connect(self._read_history)
        self._read_history()

    def apply[T](
        self, edit: Callable[[MiniRAG], T], done: Callable[[T], Any] = lambda _: None, failed: Failed | None = None
    ) -> None:
        def work(rag: MiniRAG, _: Task) -> tuple[T, Edit | None]:
            before, result, after = rag.graph.history()[0], edit(rag), rag.graph.history()[0]
            return result, None if before and after and before.step == after.step else after

        def finish(outcome: tuple[T, Edit | None]) -> None:
            result, made = outcome
            self._changed(self.describe(made), False)
            done(result)

        self.library.run_to_the_end(work, finish, failed or self.failed.emit)

    def undo(self) -> None:
        self._turn(lambda rag: rag.graph.undo(), self.tr("Undone: {edit}"), True)

    def redo(self) -> None:
        self._turn(lambda rag: rag.graph.redo(), "{edit}", False)

    def describe(self, edit: Edit | None) -> str:
        if edit is None:
            return ""
        wording = {
            "create_entity": self.tr("Created {names}"),
            "update_entity": self.tr("Changed {names}"),
            "retype": self.tr("Changed the type of {names}"),
            "add_alias": self.tr("Added a name to {names}"),
            "delete_entities": self.tr("Deleted {names}"),
            "merge": self.tr("Merged {names}"),
            "unmerge": self.tr("Took names out of {names}"),
            "split": self.tr("Split {names}"),
            "relate": self.tr("Related {names}"),
            "delete_relations": self.tr("Deleted relations of {names}"),
            "dismiss_duplicate": self.tr("Kept apart {names}"),
        }
        return wording[edit.action].format(names=", ".join(edit.names))

    def _turn(self, turn: Callable[[MiniRAG], Edit | None], wording: str, is_undo: bool) -> None:
        def finish(edit: Edit | None) -> None:
            self._changed(wording.format(edit=self.describe(edit)) if edit else "", is_undo)

        self.library.run_to_the_end(lambda rag, _: turn(rag), finish, self.failed.emit)

    def _changed(self, said: str, is_undo: bool) -> None:
        self.edited.emit(said, is_undo)
        self.library.graph_changed.emit()

    def _read_history(self) -> None:
        self.library.change(lambda rag: rag.graph.history(), self._take_history)

    def _take_history(self, history: History) -> None:
        self.history = history
        self.history_changed.emit()
