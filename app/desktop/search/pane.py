"""Searches as the user types, and lists every passage that matches."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from app.desktop.excerpts import Excerpt, ExcerptList, SearchField
from app.desktop.language import plural
from app.desktop.naming import source_place
from app.desktop.open_library import OpenLibrary
from app.desktop.save_dialog import ask_where
from app.desktop.scope import ScopeLine
from app.desktop.search.filters import Filters, choice
from app.desktop.source.span import Span
from app.desktop.tasks import Task
from app.desktop.theme import GRID
from app.desktop.widgets import Banner, ElidedLabel, EmptyState, column, icon_button, row
from app.desktop.wording import document_name
from minirag_core import LONGEST_PAGE, LONGEST_QUERY, FindParam, Found, Occurrence

_PAUSE_MS = 60  # between the keys of a word, there is no time to read results
_PAGE = 50


class SearchPane(QWidget):
    source_opened = Signal(object)  # Span
    scope_cleared = Signal()

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__()
        self.setProperty("role", "page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._library = library
        self._finding: Task | None = None
        self._shown = "", FindParam()
        self._stale = True
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.results = ExcerptList(self.tr("Search results"), lines=2)
        self.field = SearchField(self.tr("Find words in your documents"), self.results)
        self.field.setMaxLength(LONGEST_QUERY)
        self.filters = Filters(library)
        self.scope = ScopeLine()
        self.banner = Banner()
        self.count = ElidedLabel(role="muted")
        orders = {self.tr("Best first"): "relevance", self.tr("Newest first"): "newest"}
        orders |= {self.tr("Oldest first"): "oldest", self.tr("By document"): "document"}
        self.order = choice(self.tr("Order"), dict(orders))
        self.export_action = QAction(self.tr("Export Search &Results…"), self)
        self.export_button = icon_button("download", self.tr("Export as CSV"), self.export_action.trigger)
        self.menu_actions: list[QAction | None] = [self.export_action]
        self.empty = EmptyState("", "")
        self._summary = QWidget()
        self._lay_out()
        self._connect()
        self._show(Found(0, 0, []))

    @property
    def is_searching(self) -> bool:
        return self._pause.isActive() or self._finding is not None

    def focus(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def start_find(self) -> None:
        self.focus()

    def set_scope(self, document_ids: set[int]) -> None:
        self.scope.set_documents(document_ids)
        self.refresh()

    def refresh(self) -> None:
        self._stale = True
        if self.isVisible():
            self._stale = False
            self._library.run(lambda engine, _: engine.find.types(), self.filters.offer_types, self.banner.say)
            self._find()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def _lay_out(self) -> None:
        column(self._summary).addLayout(row(self.count, self.order, self.export_button))
        top = QWidget()
        controls = column(top)
        controls.setContentsMargins(2 * GRID, 2 * GRID, 2 * GRID, 0)
        for widget in (self.field, self.filters, self.scope, self.banner, self._summary):
            controls.addWidget(widget)
        layout = column(self)
        layout.addWidget(top)
        layout.addWidget(self.results, 1)
        layout.addWidget(self.empty, 1)

    def _connect(self) -> None:
        for change in (self.field.textChanged, self.filters.changed, self.order.currentIndexChanged):
            change.connect(self._find_soon)
        self._pause.timeout.connect(self._find)
        self.scope.cleared.connect(self.scope_cleared)
        self.results.chosen.connect(self._open)
        self.results.excerpts.more_wanted.connect(self._find_more)
        self.export_action.triggered.connect(self._export)

    def _find_soon(self) -> None:
        self._pause.start()

    def _find(self) -> None:
        param = replace(
            self.filters.param(), documents=self.scope.documents, order=self.order.currentData(), typing=True
        )
        is_same, self._shown = self._shown == (self.field.text(), param), (self.field.text(), param)
        if is_same:  # the documents have changed, and the reader keeps their place
            self._fetch(0, min(max(_PAGE, len(self.results.excerpts.rows)), LONGEST_PAGE), self._show_again)
        else:
            self.banner.hide()
            self._fetch(0, _PAGE, self._show)

    def _find_more(self) -> None:
        if not self.is_searching:  # or these results are about to be replaced
            self._fetch(len(self.results.excerpts.rows), _PAGE, self._show_more)

    def _fetch(self, offset: int, limit: int, show: Callable[[Found], None]) -> None:
        """One at a time, so that searches which have been typed over never start."""
        if self._finding:
            self._finding.abandon()
        query, param = self._shown
        self._finding = self._library.run(
            lambda engine, _: engine.find(query, param, offset, limit), show, self._fail, self._finding
        )

    def _fail(self, cause: str) -> None:
        self._show(Found(0, 0, []))
        self.banner.say(cause)

    def _show(self, found: Found) -> None:
        self._finding = None
        self.results.excerpts.replace(list(map(_row, found.occurrences)), found.total > len(found.occurrences))
        self.results.scrollToTop()
        passages = plural(self.tr("%Ln passage(s)", "", found.total), found.total)
        documents = plural(self.tr("%Ln document(s)", "", found.documents), found.documents)
        self.count.setText(self.tr("{passages} in {documents}").format(passages=passages, documents=documents))
        self.export_action.setEnabled(found.total > 0)
        self.results.setVisible(found.total > 0)
        self._summary.setVisible(found.total > 0)
        self.empty.setVisible(found.total == 0)
        self.empty.say(*self._advice())

    def _show_again(self, found: Found) -> None:
        position, chosen = self.results.verticalScrollBar().value(), self.results.current
        self._show(found)
        self.results.doItemsLayout()
        if chosen in found.occurrences:
            self.results.setCurrentIndex(self.results.excerpts.index(found.occurrences.index(chosen)))
        self.results.verticalScrollBar().setValue(position)

    def _show_more(self, found: Found) -> None:
        self._finding = None
        has_more = len(self.results.excerpts.rows) + _PAGE < found.total
        self.results.excerpts.extend(list(map(_row, found.occurrences)), has_more)

    def _advice(self) -> tuple[str, str]:
        query, param = self._shown
        if not (query.strip() or param.entity):
            return self.tr("Find every occurrence"), self.tr(
                'Words must all be in one passage. You can also write\n\n"an exact phrase"\nrent OR lease\n'
                "rent NOT deposit\ninsur*"
            )
        if param.since or param.types or param.entity or param.documents:
            return self.tr("Nothing matches"), self.tr("The filters may be leaving it out.")
        return self.tr("Nothing matches"), self.tr("Try fewer words, or ask in the chat, which also goes by meaning.")

    def _open(self, found: Occurrence) -> None:
        passage = found.passage
        start, end = (found.matches[0][0], found.matches[-1][1]) if found.matches else (0, len(passage.text))
        span = Span.of_passage(passage)
        self.source_opened.emit(replace(span, start=span.start + start, quote=passage.text[start:end]))

    def _export(self) -> None:
        query, param = self._shown

        def write(file: Path) -> None:
            self.banner.say(self.tr("Exporting…"))
            self._library.write_file(
                file,
                lambda engine, task: engine.find.export(query, file, param, task.cancel),
                lambda _: self.banner.say(self.tr("Exported to {file}").format(file=file)),
                self.banner.say,
                is_cancellable=True,
            )

        ask_where(self, self.tr("Export Search Results"), query, {"csv": self.tr("Spreadsheet")}, write)


def _row(found: Occurrence) -> Excerpt:
    passage = found.passage
    name, tooltip = document_name(passage.document), f"{passage.document}\n\n{passage.text}"
    return Excerpt(found, name, source_place(passage), found.snippet, found.highlights, tooltip)
