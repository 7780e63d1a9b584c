"""Asks where a shared library is, and tries it before closing."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from app.desktop.tasks import Tasks
from app.desktop.theme import GRID
from app.desktop.widgets import Label, Message, button, column
from minirag_core import NamedLibrary


class ConnectDialog(QDialog):
    connected = Signal(object, bool)  # its folder, and whether the password was saved

    def __init__(self, parent: QWidget, tasks: Tasks) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Connect to a shared library"))
        self._tasks = tasks
        self.name = QLineEdit(placeholderText=self.tr("What to call it here"))
        self.database = QLineEdit(placeholderText="postgresql://user@host:5432/database")
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText=self.tr("Kept in your keyring"))
        self.chroma = QLineEdit(placeholderText="http://host:8000")
        self.workspace = QLineEdit(placeholderText=self.tr("Optional"))
        self.error = Message("error")
        self.connect_button = button(self.tr("Connect"), self._try, "primary")
        self._lay_out()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow(self.tr("&Name"), self.name)
        form.addRow(self.tr("&Database"), self.database)
        form.addRow(self.tr("&Password"), self.password)
        form.addRow(self.tr("C&hroma server"), self.chroma)
        form.addRow(self.tr("&Workspace"), self.workspace)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.connect_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=2 * GRID)
        layout.addWidget(Label(self.tr("Everyone who uses it sees its documents, graph and chats."), "muted"))
        layout.addLayout(form)
        layout.addWidget(self.error)
        layout.addWidget(buttons)
        self.connect_button.setDefault(True)
        self.database.setMinimumWidth(44 * GRID)
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)

    def _try(self) -> None:
        name, *places = (each.text().strip() for each in (self.name, self.database, self.chroma, self.workspace))
        password = self.password.text()
        self.error.say("")
        self.connect_button.setEnabled(False)
        trying = self._tasks.start(lambda _: _connect(name, places, password), self._done, self._fail)
        self.finished.connect(lambda: trying.abandon())

    def _done(self, result: tuple[NamedLibrary, bool]) -> None:
        self.accept()
        self.connected.emit(result[0].path, result[1])

    def _fail(self, cause: str) -> None:
        self.error.say(cause)
        self.connect_button.setEnabled(True)


def _connect(name: str, places: list[str], password: str) -> tuple[NamedLibrary, bool]:
    from minirag_core import Backend, connect_library

    backend = Backend(*places)
    return connect_library(name, backend.with_password(password) if password and backend.database_url else backend)
