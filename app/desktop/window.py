"""The main window: it shows one library at a time, and takes what is dropped on it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow

from app.desktop.close_guard import CloseGuard
from app.desktop.columns import WIDTHS
from app.desktop.enrichment import Enriching
from app.desktop.file_writes import FileWrite, FileWrites
from app.desktop.icons import app_icon
from app.desktop.library.adding import can_take
from app.desktop.library.libraries import Libraries
from app.desktop.menus import add_menus
from app.desktop.open_library import OpenEngine, OpenLibrary
from app.desktop.remembered import recall, remember
from app.desktop.serving import Serving
from app.desktop.settings.downloads import Downloads
from app.desktop.status_bar import StatusBar
from app.desktop.tasks import Task, Tasks
from app.desktop.theme import GRID
from app.desktop.widgets import Label, resize_within_screen
from app.desktop.workspace import Workspace


class MainWindow(QMainWindow):
    library_changed = Signal(object)  # the new OpenLibrary

    def __init__(self, folder: Path, open_engine: OpenEngine) -> None:
        super().__init__()
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        self.setMinimumSize(79 * GRID, 36 * GRID)  # less than the panes ask for, to fit 1280 x 720 at 200%
        self.tasks = Tasks(self)  # work that outlives a library
        self.writes = FileWrites(self.tasks)
        self.writes.succeeded.connect(self._report_detached_write)
        self._close_guard = CloseGuard(self, self.writes)
        self.downloads = Downloads(self.tasks)
        self.libraries = Libraries(self)
        self._open_engine = open_engine
        self._releases: dict[Path, Task] = {}
        self._first_paint = self.tasks.channel()  # loading the engine any sooner would hold it up
        self._is_open = False
        self._drop_hint = Label(self.tr("Drop to add to the library"), "drop")
        self._drop_hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._drop_hint.setParent(self)
        self._drop_hint.hide()
        if not self.restoreGeometry(recall("window/geometry", QByteArray())):
            resize_within_screen(self, sum(WIDTHS), 100 * GRID)
        self.open(folder)

    def open(self, folder: Path) -> None:
        """Everything that shows a library is made anew, so that nothing of the one before can linger."""
        self.release()
        name = self.libraries.name_of(folder)
        self.setWindowTitle(f"{name} – MiniRAG Desktop")
        self.library = OpenLibrary(folder, self._open_engine, self, self.writes)
        self.library.open(after=self._releases.get(folder, self._first_paint))
        self.panes = Workspace(self.library, self.downloads, name, self.libraries.menu, self)
        self.status = StatusBar(self.library, self.downloads)
        self.enriching = Enriching(self.library, self.panes, self.status.enriching)
        self.status.model_clicked.connect(self.panes.open_settings)
        self.panes.reopen_wanted.connect(lambda: self.open(folder))
        self.panes.welcome.sample_wanted.connect(self.libraries.open_sample)
        self.panes.welcome.own_library_wanted.connect(self.libraries.open_default)
        self.setCentralWidget(self.panes)
        self.setStatusBar(self.status)
        self.serving = Serving(self.library, self.status)
        add_menus(self)
        self._is_open = True
        self.panes.chat.focus()
        self.library_changed.emit(self.library)

    def release(self) -> Task | None:
        """Stop the library's work and let go of it, in the background."""
        if not self._is_open:
            return None
        self._is_open, library = False, self.library
        library.stop()
        self._first_paint.ended.set()
        self.panes.setEnabled(False)
        self._releases[library.folder] = self.tasks.start(
            lambda _: library.release(), lambda _: self._discard(library), self.show_problem, to_the_end=True
        )
        return self._releases[library.folder]

    def show_problem(self, cause: str) -> None:
        self.library.failed.emit(cause)

    def come_forward(self, paths: Sequence[Path]) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()
        self.panes.documents.adding.add(paths)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._first_paint.ended.is_set():
            QTimer.singleShot(0, self, self._first_paint.ended.set)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_take(event.mimeData()) and not event.source() and self.panes.columns.isVisible():
            # Never the proposed action: after a "move", a file manager deletes the originals.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._drop_hint.setGeometry(self.panes.geometry().adjusted(GRID, GRID, -GRID, -GRID))
            self._drop_hint.raise_()
            self._drop_hint.show()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._drop_hint.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._drop_hint.hide()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.panes.documents.adding.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._close_guard.defer_close():
            event.ignore()
            return
        remember("window/geometry", self.saveGeometry())
        self.release()
        self.tasks.abandon_all()

    def _report_detached_write(self, write: FileWrite) -> None:
        if write.is_detached:
            self.library.noted.emit(self.tr("{activity} is finished.").format(activity=write.activity))

    def _discard(self, library: OpenLibrary) -> None:
        if library is not self.library:
            library.deleteLater()
