"""One question with its sources and its answer."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLayout, QWidget

from app.desktop.chat.answer_text import AnswerText
from app.desktop.chat.entry import Entry, Stage
from app.desktop.chat.model_trouble import ModelBanner
from app.desktop.chat.question import Question
from app.desktop.chat.sources import Sources
from app.desktop.chat.why import Why
from app.desktop.theme import GRID, scaled
from app.desktop.widgets import Label, Message, button, column, icon_button, row
from app.desktop.wording import joined
from minirag_core import AnswerKind, StreamedBlocks, answer_blocks, with_sources

_COPIED_MS = 1500


class Turn(QWidget):
    source_opened = Signal(object)  # Span
    explained = Signal(object)  # Entry
    unfolded = Signal(QWidget)
    settings_wanted = Signal()
    resent = Signal(object, str)  # Entry, and the question to ask in its place

    def __init__(self, entry: Entry, parent: QWidget) -> None:
        super().__init__(parent)  # now, since a new parent would have every part styled again
        self.entry = entry
        self.question = Question(entry.question)
        self.notices = Message("notice")
        self.sources: Sources | None = None
        self.text = AnswerText(self.tr("Answer"))
        self.error: ModelBanner | None = None
        self._streamed = StreamedBlocks()
        self.state = Label(role="muted")
        self.state.setFont(scaled(self.font(), 0.9))
        self.why: Why | None = None
        self.why_button = button(self.tr("Why this answer"), self.toggle_why, "link")
        self.copy_button = icon_button("copy", self.tr("Copy with sources"), self.copy)
        self.again_button = icon_button("refresh-cw", self.tr("Regenerate"), self.regenerate)
        self._copied = QTimer(self, singleShot=True, interval=_COPIED_MS)
        footer = row(self.state, self.why_button, self.copy_button, self.again_button)
        footer.setStretch(0, 1)
        footer.setSpacing(GRID // 4)
        self._layout = column(self, spacing=3 * GRID // 2)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        for widget in (self.question, self.notices, self.text):
            self._layout.addWidget(widget)
        self._layout.addLayout(footer)
        self.text.cited.connect(self.source_opened)
        self.question.resent.connect(self._resend)
        self._copied.timeout.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        entry, answer = self.entry, self.entry.answer
        if (notices := "\n".join(entry.retrieval.notices) if entry.retrieval else "") != self.notices.text():
            self.notices.say(notices)
        self._show_sources()
        if answer:
            self.text.show_blocks(answer_blocks(answer), entry.sources)
        elif entry.streamed:
            self.text.show_blocks(self._streamed.so_far(entry.streamed, len(entry.sources)), entry.sources)
        self.text.setVisible(not self.text.document().isEmpty())
        if entry.error and not self.error:
            self.error = ModelBanner()
            self.error.settings_wanted.connect(self.settings_wanted)
            self._layout.insertWidget(self._layout.indexOf(self.text) + 1, self.error)
            self.error.say(entry.error)
        self.state.setText(self._state())
        self.why_button.setVisible(bool(answer and answer.sources))
        self.copy_button.setVisible(bool(answer and answer.text))
        self.set_last(self.question.is_last)
        self.updateGeometry()

    def set_last(self, is_last: bool) -> None:
        self.question.is_last = is_last
        self.again_button.setVisible(is_last and self.entry.stage is Stage.ENDED)

    def fit(self, width: int) -> int:
        """Take this width, and the height that goes with it."""
        self.ensurePolished()
        for part in (self.question, self.sources, self.text, self.why):
            if part:
                part.fit(width)
        self.show()
        for inner in reversed(self.findChildren(QLayout)):  # Qt would pass changes up only later, a level at a time
            inner.activate()
        self.resize(width, self._layout.totalHeightForWidth(width))
        return self.height()

    def is_in_use(self) -> bool:
        focused = QApplication.focusWidget()
        return self.question.editor is not None or (focused is not None and self.isAncestorOf(focused))

    def tab_stops(self) -> list[QWidget]:
        cards = [*self.sources.cards, self.sources.all_button] if self.sources else []
        actions = [self.why_button, self.copy_button, self.again_button]
        error = self.error
        mending = [error.settings_button, error.details_button, error.dismiss_button] if error else []
        editor = self.question.editor
        editing = [editor.box, editor.cancel_button, editor.send_button] if editor else []
        return [
            self.question.edit_button,
            *editing,
            *cards,
            self.text,
            *mending,
            *actions,
            *([self.why.text] if self.why else []),
        ]

    def copy(self) -> None:
        if self.entry.answer:
            QApplication.clipboard().setText(with_sources(self.entry.answer))
            self.state.setText(self.tr("Copied with its sources"))
            self._copied.start()

    def regenerate(self) -> None:
        self._resend(self.entry.question)

    def toggle_why(self) -> None:
        if self.why:
            self.why.hide()
            self.why.deleteLater()
            self.why = None
        elif self.entry.answer:
            self.why = Why(self.entry.answer)
            self.why.text.cited.connect(self.source_opened)
            self._layout.addWidget(self.why)
            self.why.show()
            self.unfolded.emit(self.why)
            self.explained.emit(self.entry)

    def _resend(self, question: str) -> None:
        self.resent.emit(self.entry, question)

    def _show_sources(self) -> None:
        if self.sources and self.sources.sources != self.entry.sources:
            self.sources.hide()
            self.sources.deleteLater()
            self.sources = None
        if self.entry.sources and not self.sources:
            self.sources = Sources(self.entry.sources)
            self.sources.opened.connect(self.source_opened)
            self._layout.insertWidget(self._layout.indexOf(self.text), self.sources)
            self.sources.show()
        if self.sources and (answer := self.entry.answer):
            self.sources.prefer({citation.number for each in answer.sentences for citation in each.citations})

    def _state(self) -> str:
        entry = self.entry
        if entry.stage is not Stage.ENDED:
            return {
                Stage.SEARCHING: self.tr("Searching…"),
                Stage.READING: self.tr("Reading the sources…") if entry.sources else self.tr("Thinking…"),
                Stage.WRITING: self.tr("Writing…"),
                Stage.STOPPING: self.tr("Stopping…"),
            }[entry.stage]
        if entry.answer is None or entry.stopped:
            return self.tr("Stopped") if entry.stopped else self.tr("Not answered")
        kind = {
            AnswerKind.WRITTEN: self.tr("Written from these sources"),
            AnswerKind.QUOTED: self.tr("Quoted word for word"),
            AnswerKind.DECLINED: self.tr("No answer was found in your documents"),
            AnswerKind.UNSOURCED: self.tr("From the model alone, not from your documents"),
        }.get(entry.answer.kind, "")
        if entry.answer.truncated:
            kind = joined(self.tr("Incomplete"), kind)
        return joined(kind, self.tr("{number} s").format(number=self.locale().toString(entry.answer.seconds, "f", 1)))
