"""The ways in: files, folders, and whatever is dropped or pasted."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QWidget

from app.desktop.actions import action
from app.desktop.library.paste_dialog import PasteDialog
from app.desktop.open_library import OpenLibrary
from app.desktop.remembered import recall, remember

if TYPE_CHECKING:
    from minirag_core import MiniRAG


class Adding(QObject):
    started = Signal()
    queued = Signal(object)  # the paths of the files that were skipped for their format

    def __init__(self, library: OpenLibrary, pane: QWidget) -> None:
        super().__init__(pane)
        self._library, self._pane = library, pane
        self.menu = [
            action(self, self.tr("Add &Files…"), self.choose_files, QKeySequence.StandardKey.Open),
            action(self, self.tr("Add F&older…"), self.choose_folder, "Ctrl+Shift+O"),
            action(self, self.tr("&Paste Text…"), self.paste, "Ctrl+Shift+V"),
        ]

    def add(self, paths: Sequence[Path]) -> None:
        if paths:
            self.started.emit()
            self._library.change(lambda engine: _add(engine, paths), self.queued.emit)

    def take(self, carried: QMimeData | None) -> None:
        if carried and (paths := local_paths(carried)):
            self.add(paths)
        else:
            PasteDialog(self._library, carried.text() if carried else "", self._pane).open()

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData())

    def choose_files(self) -> None:
        from minirag_core import SUFFIXES

        patterns = " ".join(f"*{suffix}" for suffix in sorted(SUFFIXES))
        kinds = f"{self.tr('Documents')} ({patterns});;{self.tr('All files')} (*)"
        brief = QFileDialog.Option.HideNameFilterDetails
        names, _ = QFileDialog.getOpenFileNames(self._pane, self.tr("Add files"), _last_place(), kinds, options=brief)
        self._add_chosen(names)

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._pane, self.tr("Add a folder"), _last_place()):
            self._add_chosen([name])

    def _add_chosen(self, names: list[str]) -> None:
        if names:
            remember("library/last place", str(Path(names[0]).parent))
            self.add([Path(name) for name in names])


def local_paths(carried: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in carried.urls() if url.isLocalFile()]


def can_take(carried: QMimeData) -> bool:
    """A web link is not fetched, and its address alone is no document."""
    return bool(local_paths(carried)) or (carried.hasText() and not carried.hasUrls())


def _last_place() -> str:
    return recall("library/last place", str(Path.home()))


def _add(engine: MiniRAG, paths: Sequence[Path]) -> list[str]:
    skipped = engine.background.add(paths)
    for folder in filter(Path.is_dir, paths):
        engine.folders.watch(folder)
    return skipped
