"""The chat: a welcome, a conversation or the saved ones, above the question box."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from app.desktop.chat.commands import Commands
from app.desktop.chat.composer import Composer
from app.desktop.chat.entry import Entry
from app.desktop.chat.filing import Filing
from app.desktop.chat.header import Header
from app.desktop.chat.history import History
from app.desktop.chat.model_trouble import ModelTrouble
from app.desktop.chat.open_chat import OpenChat
from app.desktop.chat.transcript import WIDEST, Transcript
from app.desktop.chat.turn import Turn
from app.desktop.open_library import OpenLibrary
from app.desktop.scope import ScopeLine
from app.desktop.theme import GRID
from app.desktop.widgets import Banner, Message, column, row
from minirag_core import AnswerKind, Conversation, QueryParam, Statistics

_REDRAW_MS = 30  # a fast model sends words more often than they can be seen
_ROOM_FOR_HEADER = 36 * GRID  # its commands are in the menu too


class ChatPane(QWidget):
    source_opened = Signal(object)  # Span
    graph_wanted = Signal(object, object)  # an answer's sources, and the paths to them
    scope_cleared = Signal()
    settings_wanted = Signal()

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__()
        self.setProperty("role", "page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.chat = OpenChat(library, self)
        self.filing = Filing(library, self)
        self.welcome = QScrollArea(widgetResizable=True)
        self.transcript = Transcript(self._make_turn)
        self.history = History(library, self.filing)
        self.banner = Banner()
        self.trouble = ModelTrouble(library)
        self.no_documents = Message("notice")
        self._is_empty = False
        library.counted.connect(self._note_count)
        self.scope = ScopeLine()
        self.composer = Composer()
        self._pages = QStackedWidget()
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self.commands = Commands(self)
        self.menu_actions = self.commands.menu
        self.header = Header(self.commands)
        self._lay_out()
        self._connect()
        self._show_state()
        QTimer.singleShot(0, self, self.chat.resume)

    @property
    def last_turn(self) -> Turn:
        return self.transcript.turns[-1]

    def set_welcome(self, widget: QWidget) -> None:
        self.welcome.setWidget(widget)
        for layer in (widget, self.welcome.viewport()):
            layer.setAutoFillBackground(False)

    def set_scope(self, document_ids: set[int]) -> None:
        self.scope.set_documents(document_ids)

    def focus(self) -> None:
        self.show_history(False)

    def start_find(self) -> None:
        self.show_history(True)

    def ask(self, question: str) -> None:
        if not self.chat.answering:
            self.chat.ask(question, self._options())

    def start_over(self) -> None:
        self.chat.start_over()
        self.graph_wanted.emit([], [])

    def refresh(self) -> None:
        """Call when conversations may have been erased."""
        self.chat.close_if_gone()
        self.history.refresh()

    def show_history(self, shown: bool) -> None:
        self._pages.setCurrentWidget(self.history if shown else self.transcript if self.chat.entries else self.welcome)
        self.composer.setVisible(not shown)
        if shown:
            self.history.refresh()
        (self.history.search if shown else self.composer.question).setFocus()
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.header.setVisible(self.height() >= _ROOM_FOR_HEADER)

    def _lay_out(self) -> None:
        self._pages.setMinimumHeight(1)  # they scroll, and the question box does not
        for page in (self.welcome, self.transcript, self.history):
            self._pages.addWidget(page)
        bottom = QWidget(maximumWidth=WIDEST)
        controls = column(bottom)
        for widget in (self.trouble, self.banner, self.no_documents, self.scope, self.composer):
            controls.addWidget(widget)
        centred = row(None, bottom, None)
        centred.setSpacing(0)
        centred.setStretch(1, 1)
        centred.setContentsMargins(2 * GRID, GRID // 2, 2 * GRID, 2 * GRID)
        layout = column(self, spacing=0)
        layout.addWidget(self.header)
        layout.addWidget(self._pages, 1)
        layout.addLayout(centred)

    def _connect(self) -> None:
        self.composer.asked.connect(self.ask)
        self.composer.stopped.connect(self.chat.stop)
        self.composer.question.recalled.connect(self.commands.edit.trigger)
        self.scope.cleared.connect(self.scope_cleared)
        self.trouble.settings_wanted.connect(self.settings_wanted)
        self.chat.replaced.connect(self._show_entries)
        self.chat.changed.connect(self._redraw_soon)
        self.chat.state_changed.connect(self._show_state)
        self.chat.sources_found.connect(self._explain)
        self.chat.answered.connect(self._announce)
        self._redraw.timeout.connect(self._redraw_last)
        self.history.list.chosen.connect(self._open)
        self.filing.renamed.connect(self._renamed)
        self.filing.deleted.connect(self.refresh)
        for message in (self.chat.failed, self.filing.failed, self.filing.exported, self.history.failed):
            message.connect(self.banner.say)

    def _note_count(self, held: Statistics) -> None:
        self._is_empty = not held.documents
        self._show_state()

    def _make_turn(self, entry: Entry) -> Turn:
        turn = Turn(entry, self.transcript.viewport())
        turn.source_opened.connect(self.source_opened)
        turn.explained.connect(self._explain)
        turn.unfolded.connect(self.transcript.reveal)
        turn.settings_wanted.connect(self.settings_wanted)
        turn.resent.connect(self._resend)
        turn.question.editing_ended.connect(self.composer.question.setFocus)
        return turn

    def _options(self) -> QueryParam:
        return QueryParam(mode=self.composer.mode.currentText(), documents=self.scope.documents)

    def _resend(self, entry: Entry, question: str) -> None:
        self.chat.ask_instead(entry, question, self._options())

    def _open(self, conversation: Conversation) -> None:
        if conversation.id == self.chat.id:
            self.show_history(False)
        else:
            self.chat.open(conversation.id)
            self.graph_wanted.emit([], [])

    def _renamed(self, conversation_id: int, title: str) -> None:
        if conversation_id == self.chat.id:
            self.chat.set_title(title)
        self.history.refresh()

    def _explain(self, entry: Entry) -> None:
        self.graph_wanted.emit(entry.sources, entry.retrieval.paths if entry.retrieval else [])

    def _announce(self, answer: str) -> None:
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, answer))
        self.trouble.note_answer(self.chat.entries[-1])

    def _show_entries(self) -> None:
        self.show_history(False)
        self.transcript.show_entries(self.chat.entries)

    def _redraw_soon(self) -> None:
        if not self._redraw.isActive():
            self._redraw.start()

    def _redraw_last(self) -> None:
        if self.transcript.turns:
            self.last_turn.refresh()

    def _show_state(self) -> None:
        listing = self._pages.currentWidget() is self.history
        self._redraw_last()
        self.composer.set_answering(self.chat.answering)
        self.commands.update(listing)
        last = self.chat.entries[-1] if self.chat.entries and not listing else None
        self.trouble.follow(last)
        is_in_vain = self._is_empty and last and last.answer and last.answer.kind is AnswerKind.DECLINED
        advice = self.tr("This library has no documents to answer from yet. Drop files or a folder on the window.")
        self.no_documents.say(advice if is_in_vain else "")
        self.header.title.setText(self.tr("Saved chats") if listing else self.chat.title or self.tr("New chat"))
