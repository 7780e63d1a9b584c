"""The turns of a chat in a scrolling column. Only those near the view are widgets, so length costs nothing."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QWidget

from app.desktop.chat.entry import Entry
from app.desktop.chat.turn import Turn
from app.desktop.theme import GRID
from app.desktop.widgets import icon_button

WIDEST = 96 * GRID  # longer lines are hard to read
_NARROWEST = 20 * GRID  # a transcript that is not shown may have no width at all
GAP = 3 * GRID
_GUESSED_HEIGHT = 36 * GRID  # of a turn that has not been seen yet
_CONTEXT = 6 * GRID  # stays in view above what is revealed, with the button that opened it
_KEPT = 6  # turns on each side of the view that stay, with whatever was opened or selected in them


class Transcript(QAbstractScrollArea):
    def __init__(self, make_turn: Callable[[Entry], Turn]) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._make_turn = make_turn
        self._heights: list[int] = []
        self._turns: dict[int, Turn] = {}
        self._last_stops: list[QWidget] = []
        self._following = True
        self._arranging = False
        self.setAccessibleName(self.tr("Conversation"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(3 * GRID)
        self.end_button = icon_button("arrow-down", self.tr("Go to the end"), self.follow, "floating")
        self.end_button.setParent(self)
        self.end_button.setFixedSize(4 * GRID, 4 * GRID)
        self.end_button.hide()

    @property
    def turns(self) -> list[Turn]:
        """Those that are widgets now. The last turn always is."""
        return [self._turns[index] for index in sorted(self._turns)]

    def show_entries(self, entries: Sequence[Entry]) -> None:
        pairs = enumerate(zip(entries, self.entries, strict=False))
        kept = next((index for index, (new, old) in pairs if new is not old), min(len(entries), len(self.entries)))
        self.entries, self._heights = list(entries), self._heights[:kept] + [_GUESSED_HEIGHT] * (len(entries) - kept)
        for index in [index for index in self._turns if index >= kept]:
            self._drop(index)
        self.follow()

    def follow(self) -> None:
        """Go to the end, and stay there as text arrives."""
        self._following = True
        self._arrange()

    def reveal(self, widget: QWidget) -> None:
        """Scroll as little as shows all of it, or else its top."""
        self._following = False
        self._arrange()
        index, turn = next(each for each in self._turns.items() if each[1].isAncestorOf(widget))
        bar, top = self.verticalScrollBar(), self._tops()[index] + widget.mapTo(turn, QPoint()).y()
        lowest = top + widget.height() + GRID - self.viewport().height()
        bar.setValue(min(top - _CONTEXT, max(bar.value(), lowest)))
        self._following = bar.value() == bar.maximum()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if not self._arranging:  # someone who scrolls up to read is not pulled back down by new text
            self._following = self.verticalScrollBar().value() == self.verticalScrollBar().maximum()
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._arrange()
        return super().viewportEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        self._order_focus()
        moved = super().focusNextPrevChild(next)
        if (focused := QApplication.focusWidget()) and any(turn.isAncestorOf(focused) for turn in self.turns):
            self.reveal(focused)
        return moved

    def _tops(self) -> list[int]:
        return list(accumulate((height + GAP for height in self._heights), initial=GRID))

    def _arrange(self) -> None:
        if self._arranging:
            return
        self._arranging = True
        try:
            self._place(*self._measure_view())
        finally:
            self._arranging = False

    def _measure_view(self) -> tuple[range, int]:
        """The turns in view, and the position to scroll to so that what is being read stays where it is."""
        room, count = self.viewport().height(), len(self.entries)
        if not count:
            return range(0), 0
        self._measure(count - 1)
        if (stops := self._turns[count - 1].tab_stops()) != self._last_stops:  # it gains parts as its answer comes
            self._last_stops = stops
            self._order_focus()
        if self._following:
            anchor, offset = count, room
        else:
            tops, position = self._tops(), self.verticalScrollBar().value()
            # The anchor is a turn that has been measured already, if one is in view.
            first = min(count - 1, max(0, bisect_right(tops, position) - 1))
            in_view = range(first, min(count, bisect_right(tops, position + room)))
            anchor = next((index for index in in_view if index in self._turns), first)
            offset = tops[anchor] - position
        first, top = anchor, offset
        while first > 0 and top > 0:
            first -= 1
            top -= self._measure(first) + GAP
        end, bottom = anchor, offset + max(0, GRID - top) * (first == 0) - max(0, top)
        while end < count and bottom < room:
            bottom += self._measure(end) + GAP
            end += 1
        return range(first, end), self._tops()[anchor] - offset

    def _measure(self, index: int) -> int:
        if index not in self._turns:
            self._turns[index] = self._make_turn(self.entries[index])
            self._order_focus()
        self._turns[index].set_last(index == len(self.entries) - 1)
        self._heights[index] = self._turns[index].fit(max(_NARROWEST, min(WIDEST, self.width() - 4 * GRID)))
        return self._heights[index]

    def _place(self, in_view: range, position: int) -> None:
        tops, bar, room = self._tops(), self.verticalScrollBar(), self.viewport().size()
        bar.setPageStep(room.height())
        bar.setRange(0, max(0, tops[-1] - room.height()))
        bar.setValue(position)
        self.end_button.move((self.width() - self.end_button.width()) // 2, room.height() - 5 * GRID)
        self.end_button.setVisible(bar.maximum() - bar.value() > room.height() // 2)
        for index, turn in list(self._turns.items()):
            is_last = index == len(self.entries) - 1
            if in_view.start - _KEPT <= index < in_view.stop + _KEPT or is_last or turn.is_in_use():
                # Native windows cannot lie farther off than this.
                top = max(-30_000 - turn.height(), min(30_000, tops[index] - bar.value()))
                turn.move((self.width() - turn.width()) // 2, top)
            else:
                self._drop(index)

    def _order_focus(self) -> None:
        """Turns are made in any order, but Tab goes through them from the top."""
        previous: QWidget = self
        for turn in self.turns:
            for widget in turn.tab_stops():
                QWidget.setTabOrder(previous, widget)
                previous = widget

    def _drop(self, index: int) -> None:
        turn = self._turns.pop(index)
        turn.hide()
        turn.deleteLater()
