"""Leads from a model that is missing, or does not work, to the settings that mend it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from app.desktop.chat.entry import Entry
from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.settings.captions import with_labels
from app.desktop.widgets import Banner, button, column, row
from minirag_core import AnswerKind, ModelError


class ModelBanner(Banner):
    settings_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.settings_button = button(self.tr("Open the settings"), self.settings_wanted.emit)
        self.words.addWidget(self.settings_button, 0, Qt.AlignmentFlag.AlignLeft)

    def say(self, text: str) -> None:
        super().say(text)
        is_of_model = isinstance(text, Problem) and isinstance(text.error, ModelError)
        self.settings_button.setVisible(is_of_model)
        if is_of_model:
            self.message.setText(with_labels(text))


class ModelTrouble(QWidget):
    """Above the question box: why the model did not load, or the offer of one under a quoted answer."""

    settings_wanted = Signal()

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__()
        self._library = library
        self._cause = ""
        self._last: Entry | None = None
        self.banner = ModelBanner()
        self.offer = button(self.tr("Add a model to get written answers"), self.settings_wanted.emit, "link")
        layout = column(self, spacing=0)
        layout.addWidget(self.banner)
        layout.addLayout(row(None, self.offer, None))
        self.banner.settings_wanted.connect(self.settings_wanted)
        library.models_failed.connect(self._fail)
        library.settings_changed.connect(lambda: self._fail(""))
        self._fail("")

    def follow(self, last: Entry | None) -> None:
        """`last` is the turn above, if one is shown."""
        self._last = last
        if self._cause and last and last.error == self._cause:
            self.banner.hide()  # the turn says the same
        settings, kind = self._library.settings, last.answer.kind if last and last.answer else None
        has_none = settings is not None and not (settings.llm_model or settings.query_llm_model)
        self.offer.setVisible(has_none and kind is AnswerKind.QUOTED)
        self.setVisible(not (self.banner.isHidden() and self.offer.isHidden()))

    def note_answer(self, entry: Entry) -> None:
        """A server that was down at the start may have been started since."""
        if self._cause and entry.answer and entry.answer.kind in (AnswerKind.WRITTEN, AnswerKind.UNSOURCED):
            self._fail("")
            self._library.models_loaded.emit()

    def _fail(self, cause: str) -> None:
        self._cause = cause
        self.banner.say(cause)
        self.follow(self._last)
