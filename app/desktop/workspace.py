"""The panes of one open library, connected to each other."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from app.desktop.chat.model_trouble import ModelBanner
from app.desktop.chat.pane import ChatPane
from app.desktop.columns import Columns
from app.desktop.library.pane import LibraryPane
from app.desktop.open_library import OpenLibrary
from app.desktop.search.pane import SearchPane
from app.desktop.settings.downloads import Downloads
from app.desktop.source.pane import SourcePane
from app.desktop.source.span import Span
from app.desktop.welcome import Welcome
from app.desktop.widgets import EmptyState, button, column, plain_caption
from minirag_core import GraphPath, Passage

if TYPE_CHECKING:
    from app.desktop.graph.pane import GraphPane


class Workspace(QWidget):
    reopen_wanted = Signal()

    def __init__(
        self, library: OpenLibrary, downloads: Downloads, name: str, libraries: QMenu, parent: QWidget
    ) -> None:
        super().__init__(parent)  # built from the top down, since each change of parent styles all children again
        self._library = library
        self._downloads = downloads
        self.banner = ModelBanner()
        self._pages = QStackedWidget(self)
        self.columns = Columns(self._pages)
        self.switcher = button(plain_caption(name), lambda: None, "switcher")
        self.switcher.setAccessibleDescription(self.tr("The open library. Choose another, or make a new one."))
        self.switcher.setMinimumWidth(1)
        self.switcher.setMenu(libraries)
        self.documents = LibraryPane(library, self.switcher, self.columns.widen_buttons[0])
        self.chat, self.search, self.source = ChatPane(library), SearchPane(library), SourcePane(library)
        self.graph: GraphPane | None = None
        self.graph_menu = QMenu(self.tr("&Graph"), self)  # the pane fills it
        self.welcome = Welcome(library, self.documents.adding, downloads)
        self.retry_button = button(self.tr("Try again"), self.reopen_wanted.emit, "primary")
        other = button(self.tr("Another library") + "   ", lambda: None)
        other.setMenu(libraries)
        self.failure = EmptyState(self.tr("The library cannot be opened"), "", self.retry_button, other, icon=True)
        self._lay_out()
        self._connect()

    def go_to(self, pane: QWidget | None) -> None:
        if pane:
            self.columns.reveal(pane)
            getattr(pane, "focus", pane.setFocus)()

    def start_find(self) -> None:
        getattr(self.columns.focused(), "start_find", self.documents.start_find)()

    def open_settings(self) -> None:
        if settings := self._library.settings:
            from app.desktop.settings.dialog import SettingsDialog

            SettingsDialog(self._library, self._downloads, settings, self).open()

    def _lay_out(self) -> None:
        self.chat.set_welcome(self.welcome)
        self.chat.welcome.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.columns.middle.addTab(self.chat, self.tr("Chat"))
        self.columns.middle.addTab(self.search, self.tr("Search"))
        self.columns.right.addTab(QWidget(), self.tr("Graph"))
        self.columns.right.addTab(self.source, self.tr("Source"))
        self.columns.fill(self.documents)
        self._pages.addWidget(self.columns)
        self._pages.addWidget(self.failure)
        self.banner.setObjectName("top")
        layout = column(self, spacing=0)
        layout.addWidget(self.banner)
        layout.addWidget(self._pages, 1)

    def _connect(self) -> None:
        library, model = self._library, self.documents.model
        model.ticks_changed.connect(self._pass_scope)
        model.updated.connect(lambda: self.welcome.follow(model.tree))
        self.welcome.emptiness_changed.connect(lambda is_empty: self.columns.show_last(not is_empty))
        self.welcome.asked.connect(self.chat.ask)
        self.documents.commands.opened.connect(lambda document: self._open_source(Span.of_document(document)))
        for pane in (self.chat, self.search):
            pane.scope_cleared.connect(model.clear_ticks)
            pane.source_opened.connect(self._open_source)
        for each in (self.chat, self.search, self.source):
            library.documents_changed.connect(each.refresh)
        for command in filter(None, self.chat.menu_actions):
            command.triggered.connect(lambda: self.columns.reveal(self.chat))
        self.chat.graph_wanted.connect(self._show_answer)
        self.source.entity_chosen.connect(self._show_entity)
        library.opened.connect(self._load_graph)
        library.open_failed.connect(self._show_failure)
        library.failed.connect(self.banner.say)
        self.chat.settings_wanted.connect(self.open_settings)
        self.banner.settings_wanted.connect(self.open_settings)

    def _load_graph(self) -> None:
        """It needs numpy, which would hold up the window's first appearance."""
        self._library.tasks.start(
            lambda _: import_module("app.desktop.graph.pane"),
            lambda module: self._add_graph(module.GraphPane(self._library, self.graph_menu)),
            self.banner.say,
        )

    def _add_graph(self, graph: GraphPane) -> None:
        self.graph, tabs = graph, self.columns.right
        shown, stand_in = tabs.currentIndex(), tabs.widget(0)
        tabs.insertTab(1, graph, tabs.tabText(0))
        tabs.removeTab(0)
        tabs.setCurrentIndex(shown)
        if stand_in:
            stand_in.deleteLater()
        graph.source_opened.connect(self._open_source)
        graph.asked.connect(self._ask)
        graph.scope_cleared.connect(self.documents.model.clear_ticks)
        self.graph_menu.aboutToShow.connect(lambda: self.columns.reveal(graph))
        self._pass_scope()

    def _ask(self, question: str) -> None:
        self.go_to(self.chat)
        if self.chat.chat.answering:
            self.chat.composer.question.setPlainText(question)
        else:
            self.chat.ask(question)

    def _show_entity(self, key: str) -> None:
        if self.graph:
            self.graph.show_entity(key)
            self.go_to(self.graph)

    def _pass_scope(self) -> None:
        for pane in (self.chat, self.search, self.graph):
            if pane:
                pane.set_scope(self.documents.model.ticked)

    def _show_answer(self, sources: list[Passage], paths: list[GraphPath]) -> None:
        if self.graph:
            self.graph.show_answer(sources, paths)
            self.columns.right.setCurrentWidget(self.graph)

    def _show_failure(self, cause: str) -> None:
        self.failure.text.setText(cause)
        self._pages.setCurrentWidget(self.failure)

    def _open_source(self, span: Span) -> None:
        self.source.open(span)
        self.columns.reveal(self.source)
