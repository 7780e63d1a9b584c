"""Asks for a library's name, and says beside the field what is wrong with it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from app.desktop.theme import GRID
from app.desktop.widgets import Label, Message, button, column
from minirag_core import MiniRAGError


class NameDialog(QDialog):
    def __init__(self, parent: QWidget, verb: str, detail: str, name: str, use: Callable[[str], object]) -> None:
        """`use` raises a MiniRAGError to refuse the name."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(verb)
        self._use = use
        self.name = QLineEdit(name, placeholderText=self.tr("Name"))
        self.name.setAccessibleName(self.tr("The library's name"))
        self.name.selectAll()
        self.error = Message("error")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(agree := button(verb, self._try_name, "primary"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=2 * GRID)
        for widget in (Label(detail, "muted"), self.name, self.error, buttons):
            layout.addWidget(widget)
        agree.setDefault(True)
        self.name.setMinimumWidth(48 * GRID)
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)

    def _try_name(self) -> None:
        try:
            self._use(self.name.text().strip())
        except MiniRAGError as error:
            self.error.say(str(error))
        else:
            self.accept()
