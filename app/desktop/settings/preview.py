"""One of the user's documents, cut into passages as the draft would cut it."""

from PySide6.QtCore import QStringListModel, QTimer
from PySide6.QtGui import QColor, QShowEvent, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from app.desktop.errand import Errand
from app.desktop.language import plural
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.captions import Caption
from app.desktop.settings.draft import Draft
from app.desktop.settings.fields import ComboBox, Form, Row
from app.desktop.theme import GRID, colours
from app.desktop.wording import joined
from minirag_core import Document, Passage

CHUNKING = ("chunk_size", "chunk_overlap_size")
MS_AFTER_TYPING = 250
_MOST_DOCUMENTS = 200
_MOST_CHARACTERS = 20_000  # laying out a whole book would hold up the window


class Preview(Form):
    def __init__(self, draft: Draft, library: OpenLibrary) -> None:
        super().__init__()
        self._draft = draft
        self._listing, self._cutting = Errand(library, self), Errand(library, self)
        self._documents: list[Document] = []
        self._shown: object = None
        self.document = ComboBox()
        self.choice = Row(Caption(self.tr("Preview")), self.document)
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setMinimumHeight(22 * GRID)
        self.text.setProperty("role", "field")
        self.text.setAccessibleName(self.tr("The document's passages"))
        self.add(self.choice, self.text)
        self.pause = QTimer(self, singleShot=True, interval=MS_AFTER_TYPING)
        self.pause.timeout.connect(self._cut)
        draft.changed.connect(self.pause.start)
        self.document.activated.connect(self._cut)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._documents:
            self._listing.run(lambda engine, _: _best_examples(engine.documents()), self._offer, self.choice.explain)

    def _offer(self, documents: list[Document]) -> None:
        self._documents = documents
        self.document.setModel(QStringListModel([each.name for each in documents], self))
        self.document.setEnabled(bool(documents))
        self.text.setPlaceholderText("" if documents else self.tr("Add a document to see how it is cut."))
        self._cut()

    def _cut(self) -> None:
        if not self._documents or self._draft.problems.keys() & CHUNKING:
            return
        document = self._documents[self.document.currentIndex()]
        sizes = {name: getattr(self._draft.settings, name) for name in CHUNKING}
        if (document, sizes) != self._shown:
            self._shown = (document, sizes)
            self._cutting.run(
                lambda engine, _: engine.upkeep.preview(document.id, **sizes), self._show, self.choice.explain
            )

    def _show(self, passages: list[Passage]) -> None:
        theme, plain, shared, block = colours(), QTextCharFormat(), QTextCharFormat(), QTextBlockFormat()
        shared.setBackground(QColor(theme.highlight))
        block.setBackground(QColor(theme.tint))
        block.setBottomMargin(GRID)
        self.text.clear()
        cursor, reached, room, shown = QTextCursor(self.text.document()), 0, _MOST_CHARACTERS, 0
        cursor.beginEditBlock()
        for shown, passage in enumerate(passages, 1):
            cursor.setBlockFormat(block) if shown == 1 else cursor.insertBlock(block)
            text, repeated = passage.text.replace("\n", " ")[:room], max(0, reached - passage.start)
            cursor.insertText(text[:repeated], shared)
            cursor.insertText(text[repeated:], plain)
            reached, room = passage.end, room - len(text)
            if room <= 0:
                break
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.choice.explain("")
        self.choice.set_hint(
            joined(
                plural(self.tr("%Ln passage(s)", "", len(passages)), len(passages)),
                self.tr("the first {number} shown").format(number=shown) if shown < len(passages) else "",
                self.tr("shared sentences are marked") if self._draft.settings.chunk_overlap_size else "",
            )
        )


def _best_examples(documents: list[Document]) -> list[Document]:
    """Those of about a dozen passages show the most at a glance."""
    readable = [each for each in documents if each.passages]
    return sorted(readable, key=lambda each: (abs(each.passages - 12), each.name))[:_MOST_DOCUMENTS]
