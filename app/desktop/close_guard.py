"""Keeps the window open until its file writes end, and shows the failures that would otherwise go unseen."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from app.desktop.file_writes import FileWrite, FileWrites
from app.desktop.problems import Problem
from app.desktop.widgets import create_message_box


class CloseGuard(QObject):
    def __init__(self, window: QWidget, writes: FileWrites) -> None:
        super().__init__(window)
        self._window, self._writes = window, writes
        self._wait_box: QMessageBox | None = None  # set while the window is waiting to close
        writes.failed.connect(self._show_failure)
        writes.ended.connect(self._retry_close)

    def defer_close(self) -> bool:
        """Return whether a write is pending. If so, the window closes when all have ended, unless one fails."""
        self._stop_waiting()
        if not (pending := self._writes.pending):
            return False
        title, text = self.tr("Quit"), self.tr("MiniRAG will quit as soon as this is finished.")
        self._wait_box = box = create_message_box(
            self._window, title, text, "\n".join(write.activity for write in pending)
        )
        keep_open = box.addButton(self.tr("Keep Open"), QMessageBox.ButtonRole.RejectRole)
        box.setDefaultButton(keep_open)
        box.setEscapeButton(keep_open)
        if all(write.is_cancellable and not write.task.cancel.is_set() for write in pending):
            box.addButton(self.tr("Cancel Export and Quit"), QMessageBox.ButtonRole.DestructiveRole)
        box.finished.connect(lambda: self._handle_answer(box))
        box.open()
        return True

    def _handle_answer(self, box: QMessageBox) -> None:
        if box is self._wait_box:  # otherwise `_stop_waiting` closed it
            self._wait_box = None
            if box.buttonRole(box.clickedButton()) == QMessageBox.ButtonRole.DestructiveRole:
                for write in self._writes.pending:
                    write.task.cancel.set()
                self.defer_close()

    def _stop_waiting(self) -> None:
        box, self._wait_box = self._wait_box, None
        if box:
            box.reject()

    def _retry_close(self) -> None:
        if self._wait_box:
            self._stop_waiting()
            self._window.close()

    def _show_failure(self, write: FileWrite, problem: Problem) -> None:
        """Use a dialog, since the pane that would show `problem` may be hidden or replaced."""
        if self._wait_box or write.is_detached:
            self._stop_waiting()
            text = self.tr("{activity} failed.").format(activity=write.activity)
            box = create_message_box(self._window, self.tr("Error"), text, problem)
            box.addButton(QMessageBox.StandardButton.Ok)
            box.open()
