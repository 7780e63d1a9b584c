"""Adds a text that is in no file."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from app.desktop.open_library import OpenLibrary
from app.desktop.theme import GRID
from app.desktop.widgets import Banner, button, column, resize_within_screen

if TYPE_CHECKING:
    from minirag_core import MiniRAG

WORDS_OF_A_NAME = 6


class PasteDialog(QDialog):
    def __init__(self, library: OpenLibrary, text: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Add text"))
        self._library = library
        self.name = QLineEdit(placeholderText=self.tr("Name (optional)"))
        self.name.setAccessibleName(self.tr("Name"))
        self.text = QPlainTextEdit(placeholderText=self.tr("Paste or type the text"), tabChangesFocus=True)
        self.text.setProperty("role", "field")
        self.text.setAccessibleName(self.tr("Text"))
        self.banner = Banner()
        self.add_button = button(self.tr("Add to library"), self._add, "primary")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.add_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=2 * GRID)
        for widget in (self.name, self.text, self.banner, buttons):
            layout.addWidget(widget)
        self.add_button.setDefault(True)
        self.add_button.setEnabled(False)
        self.text.textChanged.connect(lambda: self.add_button.setEnabled(not self.text.document().isEmpty()))
        self.text.setPlainText(text)
        (self.name if text else self.text).setFocus()
        resize_within_screen(self, 70 * GRID, 50 * GRID)

    def _add(self) -> None:
        """The dialog stays until the text is stored, since it may be the only copy."""
        text = self.text.toPlainText()
        first_words = text.lstrip("# \n")[:80].split("\n")[0].split()[:WORDS_OF_A_NAME]
        name = self.name.text().strip() or " ".join(first_words) or self.tr("Text")
        self.add_button.setEnabled(False)
        adding = self._library.run_to_the_end(
            lambda engine, _: engine.insert(text, _free_name(engine, name)), lambda _: self.accept(), self._fail
        )
        self.finished.connect(lambda: adding.abandon())

    def _fail(self, cause: str) -> None:
        self.banner.say(cause)
        self.add_button.setEnabled(True)


def _free_name(engine: MiniRAG, wanted: str) -> str:
    """A text would replace the document that has its name."""
    taken, name, number = {document.path for document in engine.documents()}, wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} ({number})"
    return name
