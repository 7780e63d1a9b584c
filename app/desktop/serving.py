"""The switch that serves the open library to other programs on this computer."""

import os
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QStatusBar

from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.theme import GRID
from app.desktop.widgets import Label

if TYPE_CHECKING:
    from app.server.serving import Server
    from minirag_core import MiniRAG


class ServerAccess(NamedTuple):
    url: str
    key: str  # empty if the server has accounts only
    is_key_required: bool  # for the owner's own programs


class Serving(QObject):
    def __init__(self, library: OpenLibrary, status: QStatusBar) -> None:
        super().__init__(library)
        self._library = library
        self._server: Server | None = None  # set and cleared in the library's line of changes
        self.switch = QAction(self.tr("Ser&ve to Other Programs"), self, checkable=True)
        self.copy_key = QAction(self.tr("Copy the Server's &Key"), self, enabled=False)
        self.copy_key.triggered.connect(self._copy_key)
        self._key = ""
        self.address = Label(role="muted")
        self.address.setWordWrap(False)
        self.address.setContentsMargins(0, 0, 2 * GRID, 0)
        status.addPermanentWidget(self.address)
        self.address.hide()
        library.closing.connect(lambda: self.switch.setChecked(False))
        self.switch.toggled.connect(self._toggle)

    def _toggle(self) -> None:
        if self.switch.isChecked():
            self._library.run_to_the_end(lambda engine, _: self._start(engine), self._started, self._failed)
        else:
            self.copy_key.setEnabled(False)
            self._library.change(lambda _: self._stop(), lambda _: self.address.hide())

    def _start(self, engine: MiniRAG) -> ServerAccess:
        from app.server.config import read_config
        from app.server.generated_key import load_or_create_key
        from app.server.peer_credentials import can_identify_users
        from app.server.serving import Server

        config = read_config({"host": "127.0.0.1"}, os.environ)
        key = config.key if config.needs_login else load_or_create_key(engine.working_dir)
        self._server = Server(engine, config)
        self._server.start()
        return ServerAccess(self._server.url, key, config.needs_login or not can_identify_users())

    def _stop(self) -> None:
        if server := self._server:
            self._server = None
            server.stop()

    def _started(self, access: ServerAccess) -> None:
        self._key = access.key
        self.copy_key.setEnabled(bool(access.key) and self.switch.isChecked())
        self.address.setText(self.tr("Serving at {url}").format(url=access.url))
        self.address.show()
        if access.key and access.is_key_required:
            self._library.noted.emit(self.tr("Other programs need a key: choose File > Copy the Server's Key."))

    def _copy_key(self) -> None:
        QGuiApplication.clipboard().setText(self._key)

    def _failed(self, cause: Problem) -> None:
        self.switch.setChecked(False)
        self._library.failed.emit(cause)
