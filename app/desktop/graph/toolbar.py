"""The pane's top line: back and forward, the search field, the choice of page and the menu."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QLineEdit, QMenu, QWidget

from app.desktop.graph.browser import Browser
from app.desktop.graph.finder import Finder
from app.desktop.icons import icon
from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID
from app.desktop.widgets import Label, column, icon_button, row
from minirag_core import GraphEntity

_MOST_ROWS = 7
_WIDEST_RESULTS = 60 * GRID


class Toolbar(QWidget):
    def __init__(self, library: OpenLibrary, browser: Browser, menu: QMenu, pane: QWidget) -> None:
        super().__init__(pane)
        self.suggests = True  # on a table, the field filters instead
        self._browser, self._pane = browser, pane
        self.back_button = icon_button("arrow-left", self.tr("Back"), lambda: browser.step(-1))
        self.forward_button = icon_button("arrow-right", self.tr("Forward"), lambda: browser.step(1))
        self.finder = Finder(library, self.tr("Find an entity"), self)
        self.field = self.finder.field
        self.field.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.page_box = QComboBox()
        self.page_box.setAccessibleName(self.tr("Show the graph as"))
        self.nothing = Label(self.tr("No entity has such a name."), "muted")
        self.nothing.setMargin(GRID)
        self.dropdown = QFrame(pane)
        self.dropdown.setObjectName("dropdown")
        self.dropdown.setProperty("role", "card")
        self.dropdown.hide()
        inside = column(self.dropdown, margin=GRID // 2, spacing=0)
        inside.addWidget(self.finder.results)
        inside.addWidget(self.nothing)
        menu_button = icon_button("ellipsis", self.tr("Graph commands"), menu)
        layout = row(self.back_button, self.forward_button, self.field, self.page_box, menu_button)
        layout.setSpacing(GRID // 2)
        layout.setContentsMargins(GRID, GRID, GRID, GRID)
        self.setLayout(layout)
        self._connect()
        self._enable()

    def _connect(self) -> None:
        self._browser.navigated.connect(self._enable)
        self.field.textChanged.connect(self._search)
        self.finder.found.connect(self._drop_down)
        self.finder.chosen.connect(self._choose)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._close_if_left)

    def _enable(self) -> None:
        self.back_button.setEnabled(self._browser.can_step(-1))
        self.forward_button.setEnabled(self._browser.can_step(1))

    def _search(self) -> None:
        if self.suggests or not self.field.text():
            self.finder.documents = self._browser.documents
            self.finder.search()

    def _drop_down(self) -> None:
        results, count = self.finder.results, len(self.finder.results.excerpts.rows)
        results.setVisible(bool(count))
        self.nothing.setVisible(not count)
        height = min(count, _MOST_ROWS) * results.sizeHintForRow(0) if count else self.nothing.sizeHint().height()
        width = min(self._pane.width() - 2 * GRID, _WIDEST_RESULTS)
        corner = self.field.mapTo(self._pane, QPoint(0, self.field.height() + GRID // 2))
        left = min(corner.x(), self._pane.width() - GRID - width)
        self.dropdown.setGeometry(left, corner.y(), width, min(height + GRID + 2, self._pane.height() - corner.y()))
        self.dropdown.setVisible(bool(self.field.text().strip()))
        self.dropdown.raise_()

    def _choose(self, entity: GraphEntity) -> None:
        self.field.clear()
        self._browser.focus_on(entity.key)
        self._pane.setFocus(Qt.FocusReason.OtherFocusReason)

    def _close_if_left(self, _: QWidget | None, now: QWidget | None) -> None:
        if now not in (self.field, self.finder.results):
            self.dropdown.hide()
