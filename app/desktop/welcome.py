"""What an empty chat shows: how to begin, the sample's questions, and the offer of a model."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from app.desktop.icons import icon
from app.desktop.library import sample
from app.desktop.library.adding import Adding
from app.desktop.library.tree import Tree
from app.desktop.open_library import OpenLibrary
from app.desktop.settings.downloads import Downloads
from app.desktop.settings.model_card import ModelCard
from app.desktop.theme import GRID
from app.desktop.widgets import Label, app_picture, button, column, row
from minirag_core import Status


class QuestionButton(QPushButton):
    def __init__(self, question: str) -> None:
        super().__init__(icon("message-square", "accent"), f" {question}")
        self.question = question
        self.setProperty("role", "question")
        self.setAccessibleName(question)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - 6 * GRID  # beside the icon and the padding
        self.setText(self.fontMetrics().elidedText(f" {self.question}", Qt.TextElideMode.ElideRight, room))


class Welcome(QWidget):
    asked = Signal(str)
    sample_wanted = Signal()
    own_library_wanted = Signal()
    emptiness_changed = Signal(bool)

    def __init__(self, library: OpenLibrary, adding: Adding, downloads: Downloads) -> None:
        super().__init__()
        self._sample_path = str(sample.folder())
        self._is_empty: bool | None = None
        self._picture = app_picture()
        self.title, self.text = Label(self.tr("Opening the library…"), "title"), Label(role="muted")
        self.folder_button = button(self.tr("Add a folder"), adding.choose_folder, "primary")
        self.files_button = button(self.tr("Add files"), adding.choose_files)
        self.sample_button = button(self.tr("Or try the sample library"), self.sample_wanted.emit, "link")
        self.own_button = button(self.tr("Go to my own documents"), self.own_library_wanted.emit, "link")
        self.questions = [QuestionButton(text) for text in sample.QUESTIONS]
        self.card = ModelCard(library, downloads)
        self._beginning, self._trying, self._middle = QWidget(), QWidget(), QWidget(maximumWidth=65 * GRID)
        self._lay_out()

    def follow(self, tree: Tree) -> None:
        samples = [folder for folder in tree.watched() if folder.path == self._sample_path]
        is_sample, is_empty = bool(samples), not (tree.files or samples)
        if is_empty:
            title = self.tr("Ask your own documents")
            text = self.tr("Drop files or a folder anywhere on this window: PDFs, Word files, slides, mail, notes.")
        elif is_sample:
            title = self.tr("A café in a lighthouse")
            text = self.tr("These documents are made up. Try a question, then click a citation.")
        else:
            title = self.tr("What would you like to know?")
            text = self.tr("Every answer shows the passages that it comes from.")
        self.title.setText(title)
        self.text.setText(text)
        self._picture.setVisible(not is_sample)
        self._beginning.setVisible(is_empty)
        self._trying.setVisible(is_sample)
        states = {tree.files[each].document.status for folder in samples for each in folder.document_ids()}
        for question in self.questions:
            question.setEnabled(bool(states) and Status.WAITING not in states)
        if is_empty != self._is_empty:
            self._is_empty = is_empty
            self.emptiness_changed.emit(is_empty)

    def _ask(self, question: str, _checked: bool = False) -> None:
        self.asked.emit(question)

    def _lay_out(self) -> None:
        beginning, trying, middle = column(self._beginning), column(self._trying, spacing=6), column(self._middle)
        beginning.addLayout(row(None, self.folder_button, self.files_button, None))
        beginning.addLayout(row(None, self.sample_button, None))
        for question in self.questions:
            question.clicked.connect(partial(self._ask, question.question))
            trying.addWidget(question)
        trying.addLayout(row(None, self.own_button, None))
        middle.addWidget(self._picture)
        middle.addSpacing(GRID // 2)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            middle.addWidget(label)
        middle.addSpacing(GRID)
        for part in (self._beginning, self._trying):
            middle.addWidget(part)
            part.hide()
        middle.addSpacing(GRID)
        middle.addWidget(self.card)
        centred = row(None, self._middle, None)
        centred.setSpacing(0)
        centred.setStretch(1, 1)
        layout = column(self, spacing=0)
        layout.setContentsMargins(2 * GRID, 0, 2 * GRID, GRID)
        layout.addStretch(2)
        layout.addLayout(centred)
        layout.addStretch(3)
