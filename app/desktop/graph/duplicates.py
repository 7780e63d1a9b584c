"""Suggested duplicates, one pair at a time and side by side."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from app.desktop.errand import Errand
from app.desktop.graph.editor import Editor
from app.desktop.graph.listings import mentions_of
from app.desktop.graph.look import one_line, summary
from app.desktop.graph.pager import PagedList
from app.desktop.open_library import OpenLibrary
from app.desktop.source.span import Span
from app.desktop.tasks import Task
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, EmptyState, Label, button, column, icon_button, row
from app.desktop.wording import joined, number_name
from minirag_core import Duplicate, GraphEntity, MiniRAG, Page


class _Card(QFrame):
    kept = Signal()

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.name, self.summary = Label(role="heading"), Label(role="muted")
        self.mentions = PagedList(library, self.tr("Mentions"), lines=3)
        self.keep_button = button(self.tr("Merge into this"), self.kept.emit)
        top, bottom = QWidget(), QWidget()
        texts = column(top, margin=GRID + GRID // 2, spacing=GRID // 4)
        texts.addWidget(self.name)
        texts.addWidget(self.summary)
        column(bottom, margin=GRID).addWidget(self.keep_button)
        layout = column(self, spacing=0)
        layout.addWidget(top)
        layout.addWidget(self.mentions, 1)
        layout.addWidget(bottom)

    def show_entity(self, entity: GraphEntity) -> None:
        self.name.setText(entity.name)
        self.summary.setText(joined(summary(entity), "" if entity.source else one_line(entity.description)))
        self.keep_button.setAccessibleName(self.tr("Merge into {name}").format(name=entity.name))
        self.mentions.pager.start(mentions_of(entity.key))


class DuplicatesPage(QStackedWidget):
    source_opened = Signal(object)  # Span

    def __init__(self, library: OpenLibrary, editor: Editor) -> None:
        super().__init__()
        self.pair: Duplicate | None = None
        self._library, self._editor, self._place = library, editor, 0
        self._fetching = Errand(library, self)
        self.empty = EmptyState(self.tr("Looking for duplicates…"), "")
        self.cards = _Card(library), _Card(library)
        self.reason = ElidedLabel(role="muted")
        self.previous_button = icon_button("chevron-left", self.tr("Previous pair"), partial(self._step, -1))
        self.next_button = icon_button("chevron-right", self.tr("Next pair"), partial(self._step, 1))
        self.dismiss_button = button(self.tr("They are different"), self._dismiss)
        self._review = QWidget()
        layout = column(self._review)
        layout.setContentsMargins(2 * GRID, 0, 2 * GRID, 2 * GRID)
        layout.addLayout(
            row(ElidedLabel(self.tr("Are these the same?"), "heading"), self.previous_button, self.next_button)
        )
        layout.addWidget(self.reason)
        layout.addLayout(sides := row(*self.cards), 1)
        layout.addWidget(self.dismiss_button)
        self.addWidget(self.empty)
        self.addWidget(self._review)
        self.setFocusProxy(self.dismiss_button)
        editor.failed.connect(self.refresh)
        for side, card in enumerate(self.cards):
            sides.setStretch(side, 1)
            card.kept.connect(partial(self._merge, side))
            card.mentions.chosen.connect(lambda mention: self.source_opened.emit(Span.of_passage(mention.sentence)))

    def refresh(self) -> None:
        def fetch(rag: MiniRAG, _: Task) -> Page[Duplicate]:
            page = rag.graph.duplicates(place, 1)
            return page if page.items or not page.total else rag.graph.duplicates(page.total - 1, 1)

        self._fetching.drop()
        if self.isVisible():
            place = self._place
            self._fetching.run(fetch, self._show, self._library.failed.emit)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _show(self, page: Page[Duplicate]) -> None:
        self.pair, self._place = next(iter(page.items), None), page.offset
        self.empty.say(self.tr("No duplicates to review"), self.tr("Names that may mean the same thing appear here."))
        self.setCurrentWidget(self._review if self.pair else self.empty)
        if self.pair:
            position = self.tr("{0} of {1}").format(*map(number_name, (page.offset + 1, page.total)))
            self.reason.setText(joined(position, self._why(self.pair.reason)))
            self.previous_button.setEnabled(page.offset > 0)
            self.next_button.setEnabled(page.offset + 1 < page.total)
            for card, entity in zip(self.cards, (self.pair.keep, self.pair.other), strict=True):
                card.show_entity(entity)

    def _why(self, reason: str) -> str:
        return {
            "plural": self.tr("One is the plural of the other"),
            "short name": self.tr("One may be a short name for the other"),
            "initials": self.tr("One may be the initials of the other"),
            "longer form": self.tr("One is a longer form of the other"),
            "spelling": self.tr("They are spelt almost alike"),
        }[reason]

    def _step(self, direction: int) -> None:
        self._place = max(0, self._place + direction)
        self.refresh()

    def _merge(self, side: int) -> None:
        if pair := self.pair:
            self.pair, keys = None, (pair.keep.key, pair.other.key)  # a second click must wait for the next pair
            self._editor.apply(lambda rag: rag.graph.merge(keys[1 - side], keys[side]))

    def _dismiss(self) -> None:
        if pair := self.pair:
            self.pair = None
            self._editor.apply(lambda rag: rag.graph.dismiss_duplicate(pair.keep.key, pair.other.key))
