"""Says what saving the draft would have to index again, and how long that would take."""

from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from app.desktop.errand import Errand
from app.desktop.language import plural
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.captions import with_labels
from app.desktop.settings.draft import Draft
from app.desktop.settings.preview import CHUNKING, MS_AFTER_TYPING
from app.desktop.widgets import Message, button, row
from app.desktop.wording import duration
from minirag_core import Estimate


class Cost(QFrame):
    def __init__(self, draft: Draft, library: OpenLibrary) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._draft = draft
        self._errand = Errand(library, self)
        self._changes: dict[str, Any] = {}
        self.message = Message("")
        self.time_button = button(self.tr("How long?"), self._estimate)
        self.setLayout(layout := row(self.message, self.time_button))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(0, 1)
        self.pause = QTimer(self, singleShot=True, interval=MS_AFTER_TYPING)
        self.pause.timeout.connect(self._estimate)
        draft.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        draft = self._draft
        is_new_embedder = draft.settings.embedder_name != draft.saved.embedder_name
        names = [name for name in draft.changes if name in CHUNKING or (is_new_embedder and "embedding" in name)]
        is_usable = draft.is_complete and not draft.problems
        changes = {name: draft.changes[name] for name in names if is_usable}
        if changes == self._changes:
            return
        self._changes = changes
        self._errand.drop()
        self.pause.stop()
        self.setVisible(bool(changes))
        self.message.say(self.tr("Saving indexes your documents again, in the background.") if changes else "")
        # Timing a new embedder downloads it, or sends it passages. That is for the user to ask for.
        self.time_button.setVisible(is_new_embedder)
        if changes and not is_new_embedder:
            self.pause.start()

    def _estimate(self) -> None:
        changes = self._changes
        self.time_button.hide()
        self.message.setText(self.tr("Timing the embedder on a few of your passages…"))
        self._errand.run(lambda engine, _: engine.upkeep.estimate(**changes), self._show, self._fail)

    def _show(self, estimate: Estimate) -> None:
        documents = plural(self.tr("%Ln document(s)", "", estimate.documents), estimate.documents)
        passages = plural(self.tr("%Ln passage(s)", "", estimate.passages), estimate.passages)
        text = self.tr("Saving indexes {documents} again: about {passages} in {time}. You can keep asking meanwhile.")
        self.message.say(text.format(documents=documents, passages=passages, time=duration(estimate.seconds)))
        self.setVisible(bool(estimate.documents))

    def _fail(self, cause: str) -> None:
        self.message.say(with_labels(cause))
        self.time_button.show()
