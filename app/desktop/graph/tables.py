"""Sortable tables of the entities and of the relations. The engine sorts, and rows are fetched as they are reached."""

from itertools import groupby
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView, QWidget

from app.desktop.actions import add_choices
from app.desktop.graph.browser import Browser
from app.desktop.graph.look import one_line, origin_name, type_name
from app.desktop.graph.pager import Fetch, Pager
from app.desktop.graph.table_rows import Column, TableRows
from app.desktop.graph.views import Selection
from app.desktop.language import plural, translate
from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID, scaled
from app.desktop.widgets import ElidedLabel, column, icon_button, row
from app.desktop.wording import joined
from minirag_core import EntityType


class _Table(QTableView):
    all_wanted = Signal()

    def selectAll(self) -> None:
        """Qt would select only the rows that are loaded."""
        self.clearSelection()  # so that a command given meanwhile does not act on a part
        self.all_wanted.emit()

    def select_loaded(self) -> None:
        super().selectAll()


class TablePage(QWidget):
    entered = Signal()  # a double click, or Enter

    def __init__(
        self, library: OpenLibrary, browser: Browser, name: str, columns: list[Column], sorted_by: int
    ) -> None:
        super().__init__()
        self._browser, self._columns, self._search = browser, columns, ""
        self._sorted = sorted_by, Qt.SortOrder.DescendingOrder
        self._is_passing = False  # a selection, to or from the table
        self.pager = Pager(library, self)
        self.rows = TableRows(columns, self.pager)
        self.counts = ElidedLabel(role="muted")
        self.counts.setFont(scaled(self.font(), 0.85))
        self.counts.setContentsMargins(GRID, GRID // 2, 0, GRID // 2)
        self.table = self._make_table(name)
        self.setFocusProxy(self.table)
        layout = column(self, spacing=0)
        layout.setContentsMargins(GRID, 0, 0, 0)
        layout.addWidget(self.table, 1)
        self.sort_menu = QMenu(self)
        self._fill_sort_menu()
        layout.addLayout(footer := row(self.counts, icon_button("arrow-up-down", self.tr("Sort by"), self.sort_menu)))
        footer.setContentsMargins(0, 0, GRID, 0)
        self.pager.replaced.connect(self._replace)
        self.pager.extended.connect(self.rows.extend)
        self.pager.completed.connect(self.table.select_loaded)
        self.table.all_wanted.connect(self.pager.complete)
        self.table.selectionModel().selectionChanged.connect(self._pass_selection)
        self.table.selectionModel().selectionChanged.connect(self._count)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.table.activated.connect(self.entered)
        browser.selected.connect(self._take_selection)
        browser.filtered.connect(self.refresh)

    def search(self, text: str) -> None:
        self._search = text
        self.refresh(as_far=False)

    def refresh(self, as_far: bool = True) -> None:
        if self.isVisible():
            place, order = self._sorted
            fetch = self._fetch(self._search, self._columns[place].sort, order == Qt.SortOrder.DescendingOrder)
            self.pager.start(fetch, as_far)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _fetch(self, search: str, sort: str, descending: bool) -> Fetch:
        raise NotImplementedError

    def _counted(self, total: int) -> str:
        raise NotImplementedError

    def _make_table(self, name: str) -> _Table:
        table = _Table(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName(name)
        table.setModel(self.rows)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        table.setIconSize(QSize(10, 10))
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(*self._sorted)
        for place, each in enumerate(self._columns):
            header.resizeSection(
                place, max(each.width * GRID, header.fontMetrics().horizontalAdvance(each.title) + 4 * GRID)
            )
        return table

    def _fill_sort_menu(self) -> None:
        """The header takes no keys."""
        header, rising = self.table.horizontalHeader(), Qt.SortOrder.AscendingOrder

        def choose(place: str) -> None:
            turns = self._sorted == (int(place), rising)
            header.setSortIndicator(int(place), Qt.SortOrder.DescendingOrder if turns else rising)

        titles = {str(place): each.title for place, each in enumerate(self._columns) if each.sort}
        add_choices(self.sort_menu, titles, lambda: str(self._sorted[0]), choose)

    def _sort(self, place: int, order: Qt.SortOrder) -> None:
        header, own = self.table.horizontalHeader(), self._columns[place]
        if own.sort:
            starts_high = own.is_number and place != self._sorted[0]
            self._sorted = place, Qt.SortOrder.DescendingOrder if starts_high else order
            self.table.scrollToTop()
            self.refresh(as_far=False)
        header.blockSignals(True)
        header.setSortIndicator(*self._sorted)
        header.blockSignals(False)

    def _replace(self, items: list[Any]) -> None:
        scrolled, current = self.table.verticalScrollBar().value(), self.table.currentIndex().row()
        self.rows.replace(items)
        index = self.rows.index(min(current, len(items) - 1), 0)
        self.table.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self._take_selection()
        self.table.verticalScrollBar().setValue(scrolled)
        self._count()

    def _count(self) -> None:
        chosen = len(self.table.selectionModel().selectedRows())
        selected = self.tr("%Ln selected", "", chosen) if chosen > 1 else ""
        self.counts.setText(joined(selected, self._counted(self.pager.total)))

    def _take_selection(self) -> None:
        if self._is_passing:
            return
        wanted, chosen = self._browser.selection.identities, QItemSelection()
        items, last_column = self.rows.items, len(self._columns) - 1
        for is_wanted, run in groupby(range(len(items)), lambda place: Selection.of(items[place]).identities <= wanted):
            if is_wanted:  # as one range, since Qt compares each range with every other
                places = list(run)
                chosen.select(self.rows.index(places[0], 0), self.rows.index(places[-1], last_column))
        self._is_passing = True
        self.table.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_passing = False

    def _pass_selection(self) -> None:
        if not self._is_passing:
            self._is_passing = True
            chosen = self.table.selectionModel().selectedRows()
            self._browser.select(Selection.of(*(self.rows.items[index.row()] for index in chosen)))
            self._is_passing = False


class EntityTable(TablePage):
    def __init__(self, library: OpenLibrary, browser: Browser) -> None:
        columns = [
            Column(translate("Tables", "Name"), "name", lambda each: each.name, 18),
            Column(translate("Tables", "Type"), "type", lambda each: type_name(each.type), 12),
            Column(translate("Tables", "Mentions"), "mentions", lambda each: each.mentions, 10, True),
            Column(translate("Tables", "Relations"), "relations", lambda each: each.relations, 10, True),
            Column(translate("Tables", "Description"), "", lambda each: one_line(each.description), 30),
        ]
        super().__init__(library, browser, translate("Tables", "Entities"), columns, sorted_by=3)

    def _fetch(self, search: str, sort: str, descending: bool) -> Fetch:
        types, documents = self._browser.types, self._browser.documents
        return lambda rag, offset, limit: rag.graph.entities(search, types, documents, sort, descending, offset, limit)

    def _counted(self, total: int) -> str:
        hidden = self.tr("the map's legend hides some types") if len(self._browser.types) < len(EntityType) else ""
        return joined(plural(self.tr("%Ln entit(y|ies)", "", total), total), hidden)


class RelationTable(TablePage):
    def __init__(self, library: OpenLibrary, browser: Browser) -> None:
        columns = [
            Column(translate("Tables", "From"), "source", lambda each: each.source_name, 15),
            Column(translate("Tables", "To"), "target", lambda each: each.target_name, 15),
            Column(translate("Tables", "Times"), "weight", lambda each: each.weight, 8, True),
            Column(translate("Tables", "Origin"), "origin", lambda each: origin_name(each.origin), 15),
            Column(
                translate("Tables", "What relates them"), "", lambda each: each.label or one_line(each.description), 30
            ),
        ]
        super().__init__(library, browser, translate("Tables", "Relations"), columns, sorted_by=2)

    def _fetch(self, search: str, sort: str, descending: bool) -> Fetch:
        documents = self._browser.documents
        return lambda rag, offset, limit: rag.graph.relations(None, search, documents, sort, descending, offset, limit)

    def _counted(self, total: int) -> str:
        return plural(self.tr("%Ln relation(s)", "", total), total)
