"""Says that only the ticked documents are used, while any are."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.desktop.language import plural
from app.desktop.widgets import ElidedLabel, button, column, row


class ScopeLine(QWidget):
    cleared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.documents: list[int] | None = None
        self.text = ElidedLabel(role="muted")
        self.clear_button = button(self.tr("Use all documents"), self.cleared.emit, "link")
        column(self).addLayout(row(self.text, self.clear_button))
        self.hide()

    def set_documents(self, document_ids: set[int]) -> None:
        self.documents = sorted(document_ids) or None
        number = len(document_ids)
        self.text.setText(plural(self.tr("Using only %Ln ticked document(s)", "", number), number))
        self.setVisible(bool(document_ids))
