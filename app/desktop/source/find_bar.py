"""Finds words in the open document, as they are typed."""

from bisect import bisect_left
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID
from app.desktop.widgets import Label, icon_button, row
from app.desktop.wording import number_name
from minirag_core import MOST_MATCHES, Stretch, find_all


class FindBar(QWidget):
    changed = Signal()
    closed = Signal()

    def __init__(self, library: OpenLibrary, reading_offset: Callable[[], int]) -> None:
        super().__init__()
        self.matches: list[Stretch] = []
        self._reading_offset = reading_offset
        self._text, self._index = "", 0
        self._finding = Errand(library, self)
        self.field = QLineEdit(placeholderText=self.tr("Find in this document"))
        self.field.setAccessibleName(self.field.placeholderText())
        self.field.textChanged.connect(self._find)
        self.count = Label(role="muted")
        self.count.setWordWrap(False)
        self.count.setMinimumWidth(0)
        self.previous = icon_button("chevron-up", self.tr("Previous match"), lambda: self.step(-1))
        self.next = icon_button("chevron-down", self.tr("Next match"), lambda: self.step(1))
        stop = icon_button("x", self.tr("Stop finding"), self.finish)
        layout = row(self.field, self.count, self.previous, self.next, stop)
        layout.setContentsMargins(2 * GRID, 0, GRID, GRID)
        layout.setSpacing(GRID // 2)
        self.setLayout(layout)
        self.hide()

    @property
    def current(self) -> Stretch | None:
        return self.matches[self._index] if self.matches else None

    def use_text(self, text: str) -> None:
        self._text = text
        self.hide()
        self._find()

    def start(self) -> None:
        was_hidden = self.isHidden()
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        if was_hidden:
            self._find()

    def finish(self) -> None:
        self.use_text(self._text)
        self.closed.emit()

    def step(self, by: int) -> None:
        if self.matches:
            self._show(self.matches, self._index + by)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.finish()
        else:
            super().keyPressEvent(event)

    def _find(self) -> None:
        self._finding.drop()
        text, wanted = self._text, self.field.text()
        if self.isHidden() or not wanted.strip():
            self._show([], 0)
            return
        start = self.current[0] if self.current else self._reading_offset()
        self._finding.run(
            lambda _engine, _task: find_all(text, wanted),
            lambda matches: self._show(matches, bisect_left(matches, (start, 0))),
            self.count.setText,
        )

    def _show(self, matches: list[Stretch], index: int) -> None:
        self.matches, self._index = matches, index % max(1, len(matches))
        if matches:
            total = f"{number_name(len(matches))}{'+' * (len(matches) == MOST_MATCHES)}"
            self.count.setText(self.tr("{number} of {total}").format(number=number_name(self._index + 1), total=total))
        else:
            self.count.setText(self.tr("No matches") if self.field.text().strip() else "")
        self.previous.setEnabled(bool(matches))
        self.next.setEnabled(bool(matches))
        self.changed.emit()
