"""The saved conversations, to search and reopen."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDateTime, QLocale, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from app.desktop.actions import action
from app.desktop.chat.filing import Filing
from app.desktop.errand import Errand
from app.desktop.excerpts import Excerpt, ExcerptList, SearchField
from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID
from app.desktop.widgets import EmptyState, column, row
from minirag_core import Conversation


class History(QWidget):
    failed = Signal(object)  # Problem

    def __init__(self, library: OpenLibrary, filing: Filing) -> None:
        super().__init__()
        self._listing = Errand(library, self, in_turn=True)
        self.list = ExcerptList(self.tr("Saved chats"), lines=1)
        self.search = SearchField(self.tr("Search your chats"), self.list)
        self.empty = EmptyState("", "")
        self.empty.hide()
        top = row(self.search)
        top.setContentsMargins(2 * GRID, 0, 2 * GRID, 0)
        layout = column(self)
        layout.addLayout(top)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.empty, 1)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._offer(self.tr("&Rename…"), "F2", filing.rename)
        self._offer(self.tr("&Export…"), "", filing.export)
        self._offer(self.tr("&Delete…"), QKeySequence.StandardKey.Delete, filing.delete)
        self.search.textChanged.connect(self.refresh)

    def refresh(self) -> None:
        if not self.isHidden():
            words = self.search.text()
            self._listing.run(lambda engine, _: engine.conversations.all(words), self._show, self.failed.emit)

    def _offer(self, text: str, keys: QKeySequence.StandardKey | str, perform: Callable[[int, str], object]) -> None:
        offered = action(self, text, lambda: (chosen := self.list.current) and perform(chosen.id, chosen.title), keys)
        offered.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.addAction(offered)

    def _show(self, conversations: list[Conversation]) -> None:
        rows = [Excerpt(each, each.title, _when(each), each.excerpt) for each in conversations]
        if rows != self.list.excerpts.rows:  # or the selection would be lost
            self.list.excerpts.replace(rows)
        if self.search.text().strip():
            self.empty.say(self.tr("No chat holds these words"), self.tr("Names, questions and answers are searched."))
        else:
            self.empty.say(self.tr("No chats yet"), self.tr("Each chat is saved with the library as you go."))
        self.list.setVisible(bool(conversations))
        self.empty.setVisible(not conversations)


def _when(conversation: Conversation) -> str:
    moment = QDateTime.fromSecsSinceEpoch(int(conversation.updated.timestamp()))
    if conversation.updated.astimezone().date() == date.today():
        return QLocale().toString(moment.time(), "HH:mm")
    return QLocale().toString(moment.date(), "d MMM yyyy")
