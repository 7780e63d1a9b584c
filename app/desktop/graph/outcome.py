"""A line that says for a while what the last command did, and offers to take an edit back."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from app.desktop.graph.editor import Editor
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, button, row

_SHOWN_MS = 10_000


class Outcome(QFrame):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.text = ElidedLabel()
        self.undo_button = button(self.tr("Undo"), editor.undo, "link")
        self.redo_button = button(self.tr("Redo"), editor.redo, "link")
        self.setLayout(layout := row(self.text, self.undo_button, self.redo_button))
        layout.setContentsMargins(2 * GRID, 0, GRID, 0)
        self.setFixedHeight(4 * GRID)
        self._timer = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._timer.timeout.connect(self.hide)
        editor.edited.connect(self._say_edit)
        self.hide()

    def say(self, text: str) -> None:
        self.text.setText(text)
        self.undo_button.hide()
        self.redo_button.hide()
        self.setVisible(bool(text))
        self._timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def say_while_working(self, text: str) -> None:
        self.say(text)
        self._timer.stop()

    def _say_edit(self, text: str, is_undo: bool) -> None:
        self.say(text)
        (self.redo_button if is_undo else self.undo_button).show()
