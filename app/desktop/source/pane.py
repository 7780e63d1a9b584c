"""Opens a cited span in its document."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.desktop.errand import Errand
from app.desktop.open_library import OpenLibrary
from app.desktop.source.find_bar import FindBar
from app.desktop.source.gestures import Gestures
from app.desktop.source.header import Header
from app.desktop.source.marks import Marks
from app.desktop.source.opening import Opened, Trouble, only_quote, open_span
from app.desktop.source.page_supply import PageSupply
from app.desktop.source.page_view import PageView
from app.desktop.source.span import Span
from app.desktop.source.text_view import TextView
from app.desktop.source.toolbar import Toolbar
from app.desktop.tasks import Task
from app.desktop.widgets import EmptyState, column, row

_ZOOM_STEP = 1.25
_LEAST_ZOOM, _MOST_ZOOM = 0.5, 5.0


class SourcePane(QStackedWidget):
    entity_chosen = Signal(str)  # its key

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__()
        self._library = library
        self._opened: Opened | None = None
        self._opening: Task | None = None
        self._naming = Errand(library, self)
        self._passwords: dict[int, str] = {}  # by document, until the library is closed
        self.header, self.toolbar = Header(), Toolbar()
        self.notice, self.open_button = self.header.notice, self.header.open_button
        self.find_bar = FindBar(library, lambda: self.view.offset)
        self.text, self.pages = TextView(), PageView()
        self._lay_out()
        self._connect()

    @property
    def view(self) -> TextView | PageView:
        return self.pages if self._views.currentWidget() is self.pages else self.text

    def open(self, span: Span) -> None:
        self._load(span, only_if_changed=False)

    def refresh(self) -> None:
        """Follow a change to the library or the file. If this document is as it was, the view stays where it is."""
        if self._opened and not self._opening:
            self._load(self._opened.span, only_if_changed=True)

    def start_find(self) -> None:
        if self._opened:
            self.find_bar.start()

    def _lay_out(self) -> None:
        page, self._text_page, self._views = QWidget(), QWidget(), QStackedWidget()
        beside = row(self.text, self.text.whole_bar)
        beside.setContentsMargins(0, 0, 0, 0)
        beside.setSpacing(0)
        self._text_page.setLayout(beside)
        self._views.addWidget(self._text_page)
        self._views.addWidget(self.pages)
        self._views.setObjectName("documentViews")
        page.setProperty("role", "page")
        layout = column(page, spacing=0)
        for widget in (self.header, self.toolbar, self.find_bar):
            layout.addWidget(widget)
        layout.addWidget(self._views, 1)
        invitation = self.tr("Click a citation or a card to read it in its document.")
        self.addWidget(EmptyState(self.tr("Check the source"), invitation))
        self.addWidget(page)

    def _connect(self) -> None:
        gestures = Gestures(self, self.start_find, self.find_bar.step, self._zoom)
        self.installEventFilter(gestures)
        for view in (self.text, self.pages):
            view.moved.connect(self._show_state)
            view.name_chosen.connect(self.entity_chosen)
            view.viewport().installEventFilter(gestures)
        self.text.part_changed.connect(self._fetch_names)
        self.header.switch_asked.connect(self._switch_view)
        self.header.passage_asked.connect(self._show_passage)
        self.header.document_asked.connect(self._show_document)
        self.header.password_given.connect(self._unlock)
        self.toolbar.page_chosen.connect(lambda number: self.view.go_to_page(number))
        self.toolbar.zoom_stepped.connect(self._zoom)
        self.toolbar.find_asked.connect(self.start_find)
        self.toolbar.name_chosen.connect(self.entity_chosen)
        self.find_bar.changed.connect(self._mark)
        self.find_bar.closed.connect(lambda: self.view.setFocus())

    def _load(self, span: Span, only_if_changed: bool) -> None:
        def done(opened: Opened) -> None:
            self._opening = None
            if not (only_if_changed and self._opened and opened.is_like(self._opened)):
                self._show(opened)

        if self._opening:
            self._opening.abandon()
        password = self._passwords.get(span.document_id)
        self._opening = self._library.run(
            lambda engine, _: open_span(engine, span, password),
            done,
            lambda cause: done(only_quote(span, span.document, Trouble.NO_TEXT, cause)),
        )

    def _show(self, opened: Opened) -> None:
        self._opened, self._opening = opened, None
        supply = None
        if opened.pages:
            supply = PageSupply(self._library, opened.span.document_id, opened.pages, opened.outline)
            supply.failed.connect(self._lose_pages)
        self.header.describe(opened)
        self.setCurrentIndex(1)
        self._use_view(shows_pages=supply is not None)
        self.text.show_text(opened.outline, opened.cited[0] if opened.cited else 0)
        self.pages.show_pages(supply)
        self.find_bar.use_text(opened.outline.text)
        self.view.go_to_page(opened.span.page or 1)
        self._show_passage()

    def _use_view(self, shows_pages: bool) -> None:
        self._views.setCurrentWidget(self.pages if shows_pages else self._text_page)
        self.header.offer_switch(bool(self._opened and self._opened.pages), shows_pages)

    def _switch_view(self) -> None:
        page, marks = self.view.page, self.view.marks
        self._use_view(shows_pages=self.view is self.text)
        self.view.go_to_page(page)
        stretch = marks.current or marks.cited
        if stretch and self._opened and self._opened.outline.page_at(stretch[0]) == page:
            self.view.reveal(stretch)

    def _mark(self) -> None:
        marks = Marks(self._opened.cited if self._opened else None, self.find_bar.matches, self.find_bar.current)
        self.text.set_marks(marks)
        self.pages.set_marks(marks)
        if marks.current:
            self.view.reveal(marks.current)

    def _show_passage(self) -> None:
        if self._opened and self._opened.cited:
            self.view.reveal(self._opened.cited)

    def _show_document(self) -> None:
        if self._opened:
            self.open(replace(self._opened.span, quote=""))

    def _unlock(self, password: str) -> None:
        if self._opened:
            self._passwords[self._opened.span.document_id] = password
            self.open(self._opened.span)

    def _lose_pages(self, cause: str) -> None:
        if self._opened:
            self._show(replace(self._opened, pages=None, trouble=Trouble.UNREADABLE, cause=cause))

    def _zoom(self, steps: float) -> None:
        self.view.set_zoom(max(_LEAST_ZOOM, min(self.view.zoom * _ZOOM_STEP**steps, _MOST_ZOOM)) if steps else 1.0)

    def _show_state(self) -> None:
        if self._opened:
            outline, pages, view = self._opened.outline, self._opened.pages, self.view
            self.toolbar.show_state(
                view.page, len(pages.sizes) if pages else outline.page_count, outline.labels, view.zoom
            )
            self.toolbar.show_names(view.names)

    def _fetch_names(self, start: int, end: int) -> None:
        self._naming.drop()
        if self._opened and not self._opened.is_only_quote:
            document_id = self._opened.span.document_id
            self._naming.run(
                lambda engine, _: engine.graph.names_in(document_id, start, end), self.text.set_names, self.notice.say
            )
