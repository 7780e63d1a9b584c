"""Renaming, exporting and deleting a saved conversation, each after asking the user."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from app.desktop.open_library import OpenLibrary
from app.desktop.save_dialog import ask_where
from app.desktop.theme import GRID
from app.desktop.widgets import confirm
from minirag_core import LONGEST_TITLE


class Filing(QObject):
    renamed = Signal(int, str)
    deleted = Signal(int)
    exported = Signal(str)  # in words for the user
    failed = Signal(object)  # Problem

    def __init__(self, library: OpenLibrary, parent: QWidget) -> None:
        super().__init__(parent)
        self._library = library
        self._widget = parent

    def rename(self, conversation_id: int, title: str) -> None:
        def save(name: str) -> None:
            if name := " ".join(name.split()):
                self._library.run_to_the_end(
                    lambda engine, _: engine.conversations.rename(conversation_id, name),
                    lambda _: self.renamed.emit(conversation_id, name),
                    self.failed.emit,
                )

        dialog = QInputDialog(self._widget)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(self.tr("Rename Chat"))
        dialog.setLabelText(self.tr("&Name:"))
        dialog.setTextValue(title)
        dialog.setOkButtonText(self.tr("Rename"))
        dialog.resize(56 * GRID, 0)
        for field in dialog.findChildren(QLineEdit):
            field.setMaxLength(LONGEST_TITLE)
        dialog.textValueSelected.connect(save)
        dialog.open()

    def export(self, conversation_id: int, title: str) -> None:
        def write(file: Path) -> None:
            self._library.write_file(
                file,
                lambda engine, _: engine.conversations.export(conversation_id, file),
                lambda _: self.exported.emit(self.tr("Exported to {file}").format(file=file)),
                self.failed.emit,
            )

        formats = {"docx": self.tr("Word"), "md": self.tr("Markdown")}
        ask_where(self._widget, self.tr("Export Chat"), title, formats, write)

    def delete(self, conversation_id: int, title: str) -> None:
        def remove() -> None:
            self._library.run_to_the_end(
                lambda engine, _: engine.conversations.delete(conversation_id),
                lambda _: self.deleted.emit(conversation_id),
                self.failed.emit,
            )

        question = self.tr("Delete “{title}”?").format(title=title)
        confirm(self._widget, question, self.tr("This cannot be undone."), self.tr("Delete"), remove)
