"""One window a library: a second launch hands its files to the first, which comes to the front."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

SECONDS_TO_REACH = 5.0  # the first window may still be starting


class Doorbell(QObject):
    rung = Signal(object)  # the paths that the second launch was given

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lock: QLockFile | None = None
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def answer_for(self, library: Path) -> bool:
        """False if another window does. A lock decides, since two launches may come at the same moment."""
        self.close()
        lock = QLockFile(f"{_place(library)}.lock")
        lock.setStaleLockTime(0)  # stale only once its process is gone
        if not lock.tryLock(0):
            return lock.error() != QLockFile.LockError.LockFailedError
        self._lock = lock
        QLocalServer.removeServer(_address(library))  # left by a crash
        self._server.listen(_address(library))
        return True

    def close(self) -> None:
        self._server.close()
        if self._lock:
            self._lock.unlock()
            self._lock = None

    def ring_or_answer(self, library: Path, paths: Sequence[Path]) -> bool:
        """Whether another window took the paths. If none did, this one answers from now on."""
        deadline = time.monotonic() + SECONDS_TO_REACH
        while not self.answer_for(library) and time.monotonic() < deadline:
            socket = QLocalSocket()
            socket.connectToServer(_address(library))
            if socket.waitForConnected(1000):
                socket.write(json.dumps([str(path.absolute()) for path in paths]).encode() + b"\n")
                while socket.bytesToWrite() and socket.waitForBytesWritten(1000):
                    pass
                return True
            time.sleep(0.05)
        return False

    def _accept(self) -> None:
        while socket := self._server.nextPendingConnection():
            socket.readyRead.connect(lambda socket=socket: self._read(socket))
            socket.disconnected.connect(socket.deleteLater)

    def _read(self, socket: QLocalSocket) -> None:
        if socket.canReadLine():
            self.rung.emit([Path(name) for name in json.loads(bytes(socket.readLine().data()))])


def _place(library: Path) -> Path:
    """In a folder that is this user's alone."""
    digest = hashlib.sha256(os.fsencode(library.resolve())).hexdigest()[:16]
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.RuntimeLocation), f"minirag-{digest}")


def _address(library: Path) -> str:
    return _place(library).name if os.name == "nt" else str(_place(library))  # Windows names a pipe, not a file
