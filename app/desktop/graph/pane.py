"""The Graph pane: its pages beside or above the inspector, and the commands that they share."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QStackedWidget, QWidget

from app.desktop.actions import action, fill_menu
from app.desktop.graph.browser import Browser
from app.desktop.graph.duplicates import DuplicatesPage
from app.desktop.graph.edit_commands import EditCommands
from app.desktop.graph.editor import Editor
from app.desktop.graph.exporting import ExportDialog, save_picture
from app.desktop.graph.inspector import Inspector
from app.desktop.graph.map_page import MapPage
from app.desktop.graph.outcome import Outcome
from app.desktop.graph.tables import EntityTable, RelationTable, TablePage
from app.desktop.graph.toolbar import Toolbar
from app.desktop.graph.view_commands import ViewCommands
from app.desktop.graph.views import Overview, Reasoning
from app.desktop.open_library import OpenLibrary
from app.desktop.scope import ScopeLine
from app.desktop.source.span import Span
from app.desktop.theme import GRID
from app.desktop.widgets import Banner, column
from minirag_core import GraphPath, Passage

_WIDE = 100 * GRID  # from here on the inspector is beside the page
_INSPECTOR_WIDTH = 48 * GRID
_LONGEST_WAIT_MS = 280


class GraphPane(QWidget):
    source_opened = Signal(object)  # Span
    asked = Signal(str)
    scope_cleared = Signal()

    def __init__(self, library: OpenLibrary, menu: QMenu) -> None:
        """It fills `menu` with its commands."""
        super().__init__()
        self.setProperty("role", "page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._library = library
        self.browser, self.editor = Browser(library, self), Editor(library, self)
        self.toolbar = Toolbar(library, self.browser, menu, self)
        self.banner, self.scope, self.outcome = Banner(), ScopeLine(), Outcome(self.editor)
        self.map = MapPage(self.browser)
        self.entities, self.relations = EntityTable(library, self.browser), RelationTable(library, self.browser)
        self.duplicates = DuplicatesPage(library, self.editor)
        self.edits = EditCommands(self, self.browser, self.editor)
        self.moves = ViewCommands(self.browser, self.map, self.edits)
        self.selection_menu = fill_menu(QMenu(self), [*self.moves.on_selection, None, *self.edits.on_selection])
        self.inspector = Inspector(library, self.browser, self.edits, self.moves, self.selection_menu)
        self._pages, self._splitter = QStackedWidget(), QSplitter(handleWidth=1, childrenCollapsible=False)
        # Opening the inspector moves the map, which must not happen between the two clicks of a double click.
        self.opening = QTimer(self, singleShot=True, interval=min(QApplication.doubleClickInterval(), _LONGEST_WAIT_MS))
        self._has_details = False
        self._lay_out()
        self._fill(menu)
        self._connect()

    def start_find(self) -> None:
        self.toolbar.field.setFocus()
        self.toolbar.field.selectAll()

    def set_scope(self, document_ids: set[int]) -> None:
        self.scope.set_documents(document_ids)
        self.browser.set_documents(document_ids)

    def show_entity(self, key: str) -> None:
        self.browser.focus_on(key)

    def show_answer(self, sources: list[Passage], paths: list[GraphPath]) -> None:
        if sources:
            self.browser.go(Reasoning(sources, paths))
        elif isinstance(self.browser.visit.view, Reasoning):
            self.browser.go(Overview())

    def show_page(self, page: QWidget) -> None:
        self.toolbar.page_box.setCurrentIndex(self._pages.indexOf(page))

    def refresh(self) -> None:
        for part in (self.browser, self.entities, self.relations, self.duplicates, self.inspector):
            part.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        orientation = Qt.Orientation.Horizontal if self.width() >= _WIDE else Qt.Orientation.Vertical
        if orientation != self._splitter.orientation():
            self._splitter.setOrientation(orientation)
            self._share_room()

    def _lay_out(self) -> None:
        names = self.tr("Map"), self.tr("Entities"), self.tr("Relations"), self.tr("Duplicates")
        for name, page in zip(names, (self.map, self.entities, self.relations, self.duplicates), strict=True):
            self.toolbar.page_box.addItem(name)
            self._pages.addWidget(page)
        self._splitter.setOrientation(Qt.Orientation.Vertical)
        self._splitter.addWidget(self._pages)
        self._splitter.addWidget(self.inspector)
        self._splitter.setStretchFactor(0, 1)
        self.inspector.hide()
        self.scope.setContentsMargins(2 * GRID, 0, GRID, GRID // 2)
        self.setFocusProxy(self.map)
        layout = column(self, spacing=0)
        for line in (self.toolbar, self.banner, self.scope):
            layout.addWidget(line)
        layout.addWidget(self._splitter, 1)
        layout.addWidget(self.outcome)

    def _fill(self, menu: QMenu) -> None:
        edits, moves = self.edits, self.moves
        review = action(self, self.tr("Re&view Duplicates"), lambda: self.show_page(self.duplicates))
        export = action(self, self.tr("Export the Graph…"), self._export)
        self._picture = action(self, self.tr("Save the Map as a Picture…"), self._save_picture)
        around = [moves.overview, moves.back, moves.forward, moves.fit, moves.rearrange]
        self.selection_menu.setTitle(self.tr("Sele&ction"))
        commands: list[QAction | None] = [edits.undo, edits.redo, None, edits.create, self.selection_menu.menuAction()]
        fill_menu(menu, [*commands, review, None, *around, None, export, self._picture])
        self.background_menu = fill_menu(QMenu(self), [edits.create, None, *around, None, self._picture])
        for each in (*menu.actions(), *self.selection_menu.actions()):
            if not each.shortcut().isEmpty():  # Delete and Undo must not reach the graph from another pane
                each.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
                self.addAction(each)

    def _connect(self) -> None:
        browser, steering = self.browser, self.map.steering
        self._library.graph_changed.connect(self.refresh)
        for part in (browser, self.editor):
            part.failed.connect(self._fail)
        self.editor.edited.connect(self.banner.hide)
        browser.navigated.connect(lambda: self.show_page(self.map))
        browser.staged.connect(lambda: self._picture.setEnabled(bool(browser.scene.keys)))
        self.toolbar.page_box.currentIndexChanged.connect(self._turn_to)
        self.toolbar.field.textChanged.connect(self._filter_table)
        self.inspector.wanted.connect(self._want_inspector)
        self.opening.timeout.connect(self._place_inspector)
        steering.picked.connect(lambda: self.inspector.isVisible() or self.opening.start())
        steering.related.connect(self.edits.relate_two)
        steering.passage_picked.connect(lambda passage: self.source_opened.emit(Span.of_passage(passage)))
        self.inspector.source_opened.connect(self.source_opened)
        self.duplicates.source_opened.connect(self.source_opened)
        self.moves.asked.connect(self.asked)
        self.scope.cleared.connect(self.scope_cleared)
        for table in (self.entities, self.relations):
            table.entered.connect(self.moves.focus.trigger)
        for page in (self.map.canvas, self.entities, self.relations):
            page.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            page.customContextMenuRequested.connect(partial(self._pop_up, page))

    def _turn_to(self, place: int) -> None:
        self.toolbar.field.clear()
        self._pages.setCurrentIndex(place)
        self.setFocusProxy(self._pages.currentWidget() or self.map)
        self.toolbar.suggests = not isinstance(self._pages.currentWidget(), TablePage)
        self._place_inspector()

    def _filter_table(self, text: str) -> None:
        if isinstance(page := self._pages.currentWidget(), TablePage):
            page.search(text)

    def _want_inspector(self, has_details: bool) -> None:
        self._has_details = has_details
        if not self.opening.isActive():
            self._place_inspector()

    def _place_inspector(self) -> None:
        shown = self._has_details and self._pages.currentWidget() is not self.duplicates
        if shown == self.inspector.isHidden():
            self.inspector.setVisible(shown)
            self._share_room()

    def _share_room(self) -> None:
        is_wide = self._splitter.orientation() == Qt.Orientation.Horizontal
        room = self.width() if is_wide else self._splitter.height()
        share = _INSPECTOR_WIDTH if is_wide else room * 2 // 5
        self._splitter.setSizes([room - share, share])

    def _pop_up(self, page: QWidget, at: QPoint) -> None:
        (self.selection_menu if self.browser.selection else self.background_menu).popup(page.mapToGlobal(at))

    def _fail(self, cause: str) -> None:
        self.outcome.hide()
        self.banner.say(cause)

    def _export(self) -> None:
        ExportDialog(self, self._library, self.outcome, self._fail).open()

    def _save_picture(self) -> None:
        self.show_page(self.map)
        save_picture(self.map.canvas, self._library, self.map.heading.title.text(), self.outcome, self._fail)
