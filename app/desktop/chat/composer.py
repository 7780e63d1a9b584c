"""Where a question is typed and its mode chosen."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from app.desktop.chat.modes import ModeBox
from app.desktop.theme import GRID, scaled
from app.desktop.widgets import ElidedLabel, column, icon_button, plain_tooltip, row
from minirag_core import LONGEST_QUESTION, QueryParam, read_prefix

MOST_LINES = 8


class QuestionBox(QPlainTextEdit):
    entered = Signal()
    recalled = Signal()  # Up in the empty box

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(self.tr("Question"))
        self.setFont(scaled(self.font(), 1.1))
        self.setAcceptDrops(False)  # files dropped here go to the window, and so into the library
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self._fit_height()

    @property
    def typed(self) -> str:
        return self.toPlainText().strip()

    @property
    def is_askable(self) -> bool:
        return 0 < len(read_prefix(self.typed)[0]) <= LONGEST_QUESTION

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.entered.emit()
        elif event.key() == Qt.Key.Key_Up and self.document().isEmpty():
            self.recalled.emit()
        else:
            super().keyPressEvent(event)

    def _fit_height(self) -> None:
        lines = min(max(1, self.document().lineCount()), MOST_LINES)
        margins = math.ceil(2 * self.document().documentMargin()) + 2 * self.frameWidth()
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + margins + 4)


class Composer(QFrame):
    asked = Signal(str)
    stopped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "composer")
        self.question = QuestionBox()
        self.question.setPlaceholderText(self.tr("Ask about your documents"))
        self.mode = ModeBox()
        self.mode_line = ElidedLabel(role="muted")
        self.mode_line.setFont(scaled(self.font(), 0.9))
        self.send_button = icon_button("arrow-up", self.tr("Send"), self._send, "primary")
        self.stop_button = icon_button("square", self.tr("Stop"), self.stopped.emit, "primary")
        controls = row(self.mode, self.mode_line, self.send_button, self.stop_button)
        controls.setStretch(1, 1)
        layout = column(self, margin=GRID)
        layout.addWidget(self.question)
        layout.addLayout(controls)

        self.question.entered.connect(self.send_button.click)
        self.question.textChanged.connect(self._update)
        self.mode.currentTextChanged.connect(self._update)
        self.set_answering(False)

    def set_answering(self, answering: bool) -> None:
        self.send_button.setVisible(not answering)
        self.stop_button.setVisible(answering)
        self._update()

    def _update(self) -> None:
        self.send_button.setEnabled(self.stop_button.isHidden() and self.question.is_askable)
        self.mode_line.setText(self._hint(self.question.typed))
        self.mode_line.setToolTip(plain_tooltip(self.mode_line.text()))

    def _hint(self, typed: str) -> str:
        question, param = read_prefix(typed, QueryParam(mode=self.mode.currentText()))
        if len(question) > LONGEST_QUESTION:
            return self.tr("This is too long. Add it as a document instead.")
        if question != typed:
            return f"/{param.mode}: {self.mode.lines[param.mode]}"
        begun = [f"/{mode}" for mode in self.mode.lines if typed and f"/{mode}".startswith(typed.lower())]
        return "  ".join(begun) or self.mode.lines[param.mode]

    def _send(self) -> None:
        question = self.question.typed
        self.question.clear()
        self.question.setFocus()
        self.asked.emit(question)
