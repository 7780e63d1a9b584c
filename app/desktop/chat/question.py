"""A question that was asked, which can be edited and sent again."""

import math

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from app.desktop.chat.composer import QuestionBox
from app.desktop.chat.fitted_text import FittedText
from app.desktop.theme import GRID, scaled
from app.desktop.widgets import Label, button, column, icon_button, row

_PADDING = 3 * GRID // 2


class Question(QWidget):
    resent = Signal(str)
    editing_ended = Signal()

    def __init__(self, text: str) -> None:
        super().__init__()
        self._question = text
        self.editor: Editor | None = None
        self.is_last = True
        self.text = FittedText(self.tr("Question"))
        self.text.setFont(scaled(self.font(), 1.1))
        self.text.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.text.setPlainText(text)
        self.edit_button = icon_button("pencil", self.tr("Edit and send again"), self.edit)
        bubble = QFrame()
        bubble.setProperty("role", "bubble")
        inside = column(bubble)
        inside.addWidget(self.text)
        inside.setContentsMargins(_PADDING, GRID, _PADDING, GRID)
        self._asked = QWidget()
        self._layout = column(self)
        self._layout.addWidget(self._asked)
        column(self._asked).addLayout(row(None, self.edit_button, bubble))

    def fit(self, width: int) -> None:
        lines = self._question.splitlines() or [""]
        natural = max(map(self.text.fontMetrics().horizontalAdvance, lines)) + GRID // 2
        wanted = min(natural, math.floor(0.85 * width) - 2 * _PADDING)
        self.text.setFixedWidth(wanted)
        self.text.fit(wanted)

    def edit(self) -> None:
        if self.editor is None:
            note = "" if self.is_last else self.tr("This goes on in a new chat, and the present one is kept.")
            self.editor = Editor(self._question, note)
            self.editor.sent.connect(self.resent)
            self.editor.cancelled.connect(self._end_editing)
            self._layout.addWidget(self.editor)
            self._asked.hide()
        self.editor.box.setFocus()

    def _end_editing(self) -> None:
        if self.editor:
            self.editing_ended.emit()
            self.editor.hide()
            self.editor.deleteLater()
            self.editor = None
            self._asked.show()


class Editor(QFrame):
    sent = Signal(str)
    cancelled = Signal()

    def __init__(self, question: str, note: str) -> None:
        super().__init__()
        self.setProperty("role", "composer")
        self.box = QuestionBox()
        self.box.setPlainText(question)
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self.send_button = button(self.tr("Send"), self._send, "primary")
        self.cancel_button = button(self.tr("Cancel"), self.cancelled.emit)
        controls = row(Label(note, "muted"), self.cancel_button, self.send_button)
        controls.setStretch(0, 1)
        layout = column(self, margin=GRID)
        layout.addWidget(self.box)
        layout.addLayout(controls)
        self.box.entered.connect(self.send_button.click)
        self.box.textChanged.connect(self._enable_send)

    def event(self, event: QEvent) -> bool:
        is_key = event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
        if is_key and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.cancelled.emit()
            return True
        return super().event(event)

    def _enable_send(self) -> None:
        self.send_button.setEnabled(self.box.is_askable)

    def _send(self) -> None:
        self.sent.emit(self.box.typed)
