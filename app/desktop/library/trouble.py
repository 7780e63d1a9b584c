"""The card under the tree: what is wrong with a file or folder, and how to put it right."""

from PySide6.QtWidgets import QFrame, QLineEdit

from app.desktop.library.commands import Commands
from app.desktop.library.states import is_missing
from app.desktop.library.tree import File, Row
from app.desktop.theme import GRID
from app.desktop.widgets import ElidedLabel, Message, button, column, row
from app.desktop.wording import sentence
from minirag_core import Cause


class TroubleCard(QFrame):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._rows: list[Row] = []
        self.name = ElidedLabel(role="heading")
        self.cause = Message("muted")
        self.password = QLineEdit(placeholderText=self.tr("Password"), echoMode=QLineEdit.EchoMode.Password)
        self.password.setAccessibleName(self.tr("The file's password"))
        self.retry_button = button(self.tr("Retry"), lambda: commands.retry(self._rows, self._take_password()))
        self.locate_button = button(self.tr("Locate…"), lambda: commands.locate(self._rows[0]))
        self.remove_button = button(self.tr("Remove"), lambda: commands.ask_to_remove(self._rows), "link")
        self.password.returnPressed.connect(self.retry_button.click)
        layout = column(self, margin=3 * GRID // 2, spacing=6)
        for widget in (self.name, self.cause, self.password):
            layout.addWidget(widget)
        layout.addLayout(row(self.retry_button, self.locate_button, None, self.remove_button))
        self.hide()

    def explain(self, troubled: Row | None) -> None:
        document = troubled.document if isinstance(troubled, File) else None
        if not troubled or not (is_missing(troubled) or (document and document.error)):
            self.hide()
            return
        if self._rows != [troubled]:
            self.password.clear()
        self._rows = [troubled]
        self.name.setText(troubled.name)
        gone = self.tr("This folder has been moved, or its drive is unplugged. Its documents can still be asked.")
        self.cause.say(sentence(document.error) if document else gone)
        self.password.setVisible(document is not None and document.cause is Cause.PASSWORD)
        self.retry_button.setVisible(document is not None)
        self.locate_button.setVisible(document is None)
        self.show()

    def _take_password(self) -> str | None:
        password = self.password.text()
        self.password.clear()
        return password or None
