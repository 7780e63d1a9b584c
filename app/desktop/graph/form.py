"""What the graph's dialogs share: fields under their names, and a refusal shown in place."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from app.desktop.graph.editor import Editor
from app.desktop.graph.finder import Finder
from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.theme import GRID
from app.desktop.widgets import Label, Message, button, column
from minirag_core import MiniRAG


class Form(QDialog):
    saved = Signal(object)  # what the edit gave

    def __init__(self, parent: QWidget, title: str, verb: str, detail: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(54 * GRID)
        self.error = Message("error")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.agree_button = button(verb, self.submit, "primary")
        self.buttons.addButton(self.agree_button, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.rejected.connect(self.reject)
        self.detail = Label(detail, "muted")
        self._is_saving = False
        self._layout = column(self, margin=2 * GRID)
        for widget in (self.detail, self.error, self.buttons):
            self._layout.addWidget(widget)
        self.detail.setVisible(bool(detail))
        self.agree_button.setDefault(True)
        self._last: QWidget | None = None
        self.finished.connect(self.deleteLater)

    def add(self, field: QWidget, name: str = "", stretch: int = 0) -> None:
        place = self._layout.count() - 2
        self._layout.insertWidget(place, field, stretch)
        if name:
            field.setAccessibleName(name)
            self._layout.insertWidget(place, Label(name, "heading"))
        if field.focusPolicy() == Qt.FocusPolicy.NoFocus:
            return
        if self._last:
            self.setTabOrder(self._last, field)
        else:
            field.setFocus()
        self._last = field

    def add_text(self, name: str, text: str) -> QPlainTextEdit:
        field = QPlainTextEdit(tabChangesFocus=True)
        field.setPlainText(text)
        field.setProperty("role", "field")
        field.setFixedHeight(11 * GRID)
        self.add(field, name)
        return field

    def add_finder(self, library: OpenLibrary) -> Finder:
        finder = Finder(library, self.tr("Find an entity"), self)
        finder.field.textChanged.connect(finder.search)
        finder.results.setMinimumHeight(28 * GRID)
        self.finished.connect(finder.stop)
        self.add(finder.field)
        self.add(finder.results, stretch=1)
        return finder

    def submit(self) -> None:
        raise NotImplementedError

    def save(self, editor: Editor, edit: Callable[[MiniRAG], Any]) -> None:
        """The dialog stays until the engine has taken the edit, so that nothing typed is lost to a refusal."""
        self._set_saving(True)
        editor.apply(edit, self._close_saved, self.refuse)

    def refuse(self, cause: Problem) -> None:
        self._set_saving(False)
        self.error.say(cause)

    def reject(self) -> None:
        if not self._is_saving:
            super().reject()

    def _set_saving(self, is_saving: bool) -> None:
        self._is_saving = is_saving
        self.buttons.setEnabled(not is_saving)

    def _close_saved(self, result: object) -> None:
        self.saved.emit(result)
        self.accept()
