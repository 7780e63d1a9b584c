"""The three columns: their widths, which tab shows, and one of them widened to fill the window."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QPushButton, QSplitter, QTabWidget, QWidget

from app.desktop.remembered import recall, remember
from app.desktop.theme import GRID
from app.desktop.widgets import icon_button, row, set_icon

WIDTHS = [35 * GRID, 69 * GRID, 56 * GRID]
_ROOM_FOR_THREE = 100 * GRID


class Columns(QSplitter):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, handleWidth=1, childrenCollapsible=False)
        self.widened: int | None = None
        self._shows_last = True
        self._is_narrow = False
        self._side = 0  # the one that a narrow window shows beside the middle
        self._widths = recall("window/columns", WIDTHS)
        self.widen_buttons = [icon_button("maximize-2", "", partial(self.toggle_wide, place)) for place in range(3)]
        self.middle = self._tabs(self.tr("Chat and search"), self.widen_buttons[1])
        self.right = self._tabs(self.tr("Graph and source"), self.widen_buttons[2])
        self._columns: list[QWidget] = []
        self.splitterMoved.connect(self._keep_widths)

    def fill(self, left: QWidget) -> None:
        self._columns = [left, self.middle, self.right]
        for place, widget in enumerate(self._columns):
            self.insertWidget(place, widget)
            self.setStretchFactor(place, min(place, 1))
        self._arrange()

    def show_last(self, shown: bool) -> None:
        """An empty library has nothing for the right column, and leaves the room to the welcome."""
        if shown != self._shows_last:
            self._shows_last = shown
            self._arrange()

    def reveal(self, pane: QWidget) -> None:
        place = self._place_of(pane)
        if isinstance(tabs := self._columns[place], QTabWidget):
            tabs.setCurrentWidget(pane)
        if self._columns[place].isHidden():
            self.widened, self._shows_last = None, self._shows_last or place == 2
            self._side = self._side if place == 1 else place
            self._arrange()

    def focused(self) -> QWidget:
        """The pane that has the keyboard."""
        return self._pane_at(self._focused_place())

    def after_focused(self) -> QWidget:
        if self.widened is not None:
            return self.focused()
        return self._pane_at((self._focused_place() + 1) % (3 if self._shows_last else 2))

    def toggle_wide(self, place: int | None = None) -> None:
        self.widened = None if self.widened is not None else self._focused_place() if place is None else place
        self._arrange()

    def reset(self) -> None:
        self.widened, self._widths = None, WIDTHS
        remember("window/columns", WIDTHS)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_narrow != (self.width() < _ROOM_FOR_THREE):
            self._is_narrow = not self._is_narrow
            self._arrange()

    def _shown(self) -> set[int]:
        if self.widened is not None:
            return {self.widened}
        if not self._shows_last:
            return {0, 1}
        return {self._side, 1} if self._is_narrow else {0, 1, 2}

    def _tabs(self, name: str, widen: QPushButton) -> QTabWidget:
        tabs, corner = QTabWidget(self), QWidget()
        tabs.setAccessibleName(name)
        tabs.tabBar().setAccessibleName(name)
        corner.setLayout(layout := row(widen))
        layout.setContentsMargins(0, GRID, 2 * GRID, GRID + 1)
        tabs.setCornerWidget(corner)
        return tabs

    def _arrange(self) -> None:
        for place, widen in enumerate(self.widen_buttons):
            self._columns[place].setVisible(place in self._shown())
            if place == self.widened:
                set_icon(widen, "minimize-2", self.tr("Show all panes"))
            else:
                set_icon(widen, "maximize-2", self.tr("Widen this pane"))
        left, middle, right = self._widths if len(self._widths) == 3 else WIDTHS
        rest = max(self.width(), 2 * left) - left if self.isVisible() else middle + right
        middle = rest * middle // (middle + right) if self._shows_last else rest
        self.setSizes([left, middle, rest - middle] if self.widened is None and not self._is_narrow else WIDTHS)

    def _keep_widths(self) -> None:
        if not self._is_narrow:
            self._widths = self.sizes() if self._shows_last else [self.sizes()[0], *self._widths[1:]]
            remember("window/columns", self._widths)

    def _focused_place(self) -> int:
        return self.widened if self.widened is not None else self._place_of(QApplication.focusWidget())

    def _place_of(self, widget: QWidget | None) -> int:
        holds = [widget is not None and (each is widget or each.isAncestorOf(widget)) for each in self._columns]
        return holds.index(True) if any(holds) else 1

    def _pane_at(self, place: int) -> QWidget:
        column = self._columns[place]
        return column.currentWidget() if isinstance(column, QTabWidget) else column
