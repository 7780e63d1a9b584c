"""All about what is selected: an entity, a relation or several; or else the steps of the path that is shown."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QTabWidget, QWidget

from app.desktop.errand import Errand
from app.desktop.excerpts import Excerpt, ExcerptList
from app.desktop.graph.browser import Browser
from app.desktop.graph.edit_commands import EditCommands
from app.desktop.graph.listings import entity_row, mentions_of, relation_row, relations_of
from app.desktop.graph.look import one_line, origin_name, statement, summary, times
from app.desktop.graph.pager import PagedList
from app.desktop.graph.view_commands import ViewCommands
from app.desktop.graph.views import Selection
from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.source.span import Span
from app.desktop.tasks import Task
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, Label, button, column, icon_button, plain_tooltip, row
from app.desktop.wording import joined, number_name
from minirag_core import GraphEntity, GraphRelation, MiniRAG, NotInGraph, Passage

_MOST_LISTED = 30
_LONGEST_TEXT = 240  # characters; the tooltip has the rest
Found = tuple[list[GraphEntity], list[GraphRelation]]


class Inspector(QFrame):
    source_opened = Signal(object)  # Span
    wanted = Signal(bool)  # whether it has something to show

    def __init__(
        self, library: OpenLibrary, browser: Browser, edits: EditCommands, moves: ViewCommands, menu: QMenu
    ) -> None:
        super().__init__()
        self._library, self._browser, self._edits = library, browser, edits
        self._fetching = Errand(library, self)
        self._source: Passage | None = None
        self._key = ""
        self.title, self.facts, self.aliases = (
            ElidedLabel(role="question"),
            ElidedLabel(role="muted"),
            ElidedLabel(role="muted"),
        )
        self.description = Label()
        self.relations = PagedList(library, self.tr("Relations"), lines=1)
        self.mentions = PagedList(library, self.tr("Mentions, in date order"), lines=2)
        self.members = ExcerptList(self.tr("What is selected"), lines=2)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(self.tr("Relations and mentions"))
        self.ask_button = button(self.tr("Ask about this"), moves.ask.trigger, "link")
        self.source_button = button(self.tr("Open the source"), self._open_source, "link")
        self.close_button = icon_button("x", self.tr("Close the inspector"), self._close)
        self._tools = {
            moves.focus: icon_button("locate-fixed", self.tr("Show the neighbourhood"), moves.focus.trigger),
            moves.path: icon_button("route", self.tr("Find a path to another entity"), moves.path.trigger),
            edits.merge: icon_button("merge", self.tr("Merge"), edits.merge.trigger),
            edits.edit: icon_button("pencil", self.tr("Edit"), edits.edit.trigger),
            moves.ask: self.ask_button,
        }
        self._menu_button = icon_button("ellipsis", self.tr("More commands"), menu)
        self._lay_out([tool for tool in self._tools.values() if tool is not self.ask_button])
        self._connect()

    def minimumSizeHint(self) -> QSize:
        return QSize(36 * GRID, 22 * GRID)

    def refresh(self) -> None:
        def fetch(rag: MiniRAG, _: Task) -> Found:
            relations = [rag.graph.relation(*ends) for ends in selection.relations[:_MOST_LISTED]]
            keys = selection.entities if len(relations) == 1 else selection.keys
            return [rag.graph.entity(key) for key in keys[:_MOST_LISTED]], relations

        selection, scene = self._browser.selection, self._browser.scene
        self._fetching.drop()
        if self._browser.is_loading:  # the map comes first, and `staged` calls this again
            return
        if selection:
            self._fetching.run(fetch, self._show, self._fail)
        elif scene.steps:
            self._describe(self.tr("The path"), "")
            self._list([relation_row(step) for step in scene.steps])
        else:
            self.wanted.emit(False)

    def _lay_out(self, tools: Sequence[QPushButton]) -> None:
        self.tabs.addTab(self.relations, "")
        self.tabs.addTab(self.mentions, "")
        top = QWidget()
        texts = column(top, spacing=GRID // 4)
        texts.setContentsMargins(2 * GRID, GRID, GRID, 0)
        texts.addLayout(first := row(self.title, *tools, self._menu_button, self.close_button))
        first.setSpacing(0)
        for label in (self.facts, self.aliases, self.description):
            texts.addWidget(label)
        self.description.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.description.setContentsMargins(0, GRID // 2, GRID, 0)
        links = row(self.ask_button, self.source_button, None)
        links.setContentsMargins(2 * GRID - 5, GRID // 4, 0, 0)
        layout = column(self, spacing=0)
        layout.addWidget(top)
        layout.addLayout(links)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.members, 1)

    def _connect(self) -> None:
        browser = self._browser
        for change in (browser.selected, browser.filtered, browser.staged):
            change.connect(self.refresh)
        for records in (self.relations, self.members):
            records.chosen.connect(lambda record: browser.select(Selection.of(record)))
        self.mentions.chosen.connect(lambda mention: self.source_opened.emit(Span.of_passage(mention.sentence)))
        for each in (self.relations, self.mentions):
            each.pager.replaced.connect(self._name_tabs)

    def _show(self, found: Found) -> None:
        (entities, relations), count = found, len(self._browser.selection)
        if count > 1:
            names = self.tr("%Ln relations", "", count) if relations else self.tr("%Ln entities", "", count)
            self._describe(names, self.tr("The first {0} are listed").format(_MOST_LISTED) * (count > _MOST_LISTED))
            self._list([*map(entity_row, entities), *map(relation_row, relations)])
        elif relations:
            (relation,) = relations
            facts = joined(origin_name(relation.origin), times(relation))
            self._describe(statement(relation), facts, relation.description, relation.evidence)
            self._list([entity_row(each) for each in entities])
        else:
            self._show_entity(entities[0])

    def _show_entity(self, entity: GraphEntity) -> None:
        facts = joined(summary(entity), self.tr("edited by you") if entity.edited else "")
        self._describe(entity.name, facts, entity.description, entity.source, entity.aliases)
        self._edits.unmerge.setEnabled(bool(entity.merged))
        is_same, self._key = entity.key == self._key, entity.key
        for own, fetch in ((self.relations, relations_of), (self.mentions, mentions_of)):
            own.pager.start(fetch(entity.key, self._browser.documents), as_far=is_same)
        self.members.hide()
        self.tabs.show()
        self.wanted.emit(True)

    def _describe(
        self, title: str, facts: str, text: str = "", source: Passage | None = None, aliases: Sequence[str] = ()
    ) -> None:
        also, text = self.tr("Also {names}").format(names=", ".join(aliases)) if aliases else "", one_line(text)
        if title != self.title.text():  # the map itself has nothing for a screen reader to read
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, joined(title, facts)))
        for label, words in ((self.title, title), (self.facts, facts), (self.aliases, also)):
            label.setText(words)
            label.setToolTip(plain_tooltip(words))
            label.setVisible(bool(words))
        is_long = len(text) > _LONGEST_TEXT
        self.description.setText(text[:_LONGEST_TEXT].rstrip() + "…" if is_long else text)
        self.description.setVisible(bool(text))
        self.description.setToolTip(plain_tooltip(text if is_long else ""))
        self._source = source
        self.source_button.setVisible(source is not None)
        self._menu_button.setVisible(bool(self._browser.selection))
        for command, tool in self._tools.items():
            tool.setVisible(command.isEnabled())

    def _list(self, rows: list[Excerpt]) -> None:
        self.members.excerpts.replace(rows)
        self.tabs.hide()
        self.members.show()
        self.wanted.emit(True)

    def _name_tabs(self) -> None:
        for place, (name, own) in enumerate(
            ((self.tr("Relations"), self.relations), (self.tr("Mentions"), self.mentions))
        ):
            self.tabs.setTabText(place, f"{name}  {number_name(own.pager.total)}")

    def _fail(self, cause: Problem) -> None:
        if isinstance(cause.error, NotInGraph):  # an undo or a removed document took it away
            self._browser.select(Selection())
        else:
            self._library.failed.emit(cause)

    def _close(self) -> None:
        if self._browser.selection:
            self._browser.select(Selection())
        else:
            self.wanted.emit(False)

    def _open_source(self) -> None:
        if self._source:
            self.source_opened.emit(Span.of_passage(self._source))
