"""What can be done to a chat from a menu or the keyboard."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from app.desktop.actions import action

if TYPE_CHECKING:
    from app.desktop.chat.pane import ChatPane

Key = QKeySequence.StandardKey


class Commands(QObject):
    def __init__(self, pane: ChatPane) -> None:
        super().__init__(pane)
        self._pane = pane
        chat, filing = pane.chat, pane.filing

        def on_this_chat(perform: Callable[[int, str], object]) -> Callable[[], object]:
            return lambda: chat.id is not None and perform(chat.id, chat.title)

        self.new = action(self, self.tr("&New Chat"), pane.start_over, Key.New)
        self.saved = action(self, self.tr("Sa&ved Chats"), self._toggle_history, "Ctrl+Shift+H")
        self.saved.setCheckable(True)
        self.ask = action(self, self.tr("&Ask a Question"), pane.focus, "Ctrl+L")
        self.stop = action(self, self.tr("&Stop Answering"), chat.stop, Key.Cancel)
        self.regenerate = action(self, self.tr("Re&generate"), lambda: pane.last_turn.regenerate(), "Ctrl+R")
        self.edit = action(self, self.tr("&Edit Last Question"), self._edit, "Ctrl+E")
        self.copy = action(self, self.tr("&Copy Answer with Sources"), lambda: pane.last_turn.copy(), "Ctrl+Shift+C")
        self.rename = action(self, self.tr("&Rename Chat…"), on_this_chat(filing.rename))
        self.export = action(self, self.tr("E&xport Chat…"), on_this_chat(filing.export), "Ctrl+Shift+E")
        self.delete = action(self, self.tr("&Delete Chat…"), on_this_chat(filing.delete))
        self.filing = [self.rename, self.export, self.delete]
        self.menu: list[QAction | None] = [
            *(self.new, self.saved, None),
            *(self.ask, self.stop, self.regenerate, self.edit, self.copy, None),
            *self.filing,
        ]

    def update(self, listing: bool) -> None:
        chat = self._pane.chat
        last = chat.entries[-1] if chat.entries and not listing else None
        self.saved.setChecked(listing)
        self.stop.setEnabled(chat.answering)
        self.regenerate.setEnabled(last is not None and not chat.answering)
        self.edit.setEnabled(last is not None)
        self.copy.setEnabled(last is not None and last.answer is not None)
        for each in self.filing:
            each.setEnabled(chat.id is not None and not listing)

    def _toggle_history(self) -> None:
        self._pane.show_history(self.saved.isChecked())

    def _edit(self) -> None:
        question = self._pane.last_turn.question
        question.edit()
        self._pane.transcript.reveal(question)
