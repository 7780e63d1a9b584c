"""Starts the window. Nothing heavy is imported before it shows."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QApplication

from app.desktop.language import load_translations
from app.desktop.library.libraries import last_used
from app.desktop.open_library import SECONDS_FOR_CHANGES, OpenEngine, OpenLibrary
from app.desktop.problems import report_uncaught, start_log
from app.desktop.single import Doorbell
from app.desktop.theme import start_theme
from app.desktop.window import MainWindow

if TYPE_CHECKING:
    from minirag_core import MiniRAG

SECONDS_TO_STOP = 1.3


def open_engine(folder: Path) -> MiniRAG:
    from app.sharing.owner import OwnedLibrary

    return OwnedLibrary(folder)


def run(library: Path | None = None, paths: Sequence[Path] = (), opener: OpenEngine = open_engine) -> int:
    """Show this library, or the one last used, and add `paths` to it. Returns the exit code once it is closed."""
    application = QApplication(sys.argv[:1])
    application.setApplicationName("MiniRAG Desktop")
    application.setDesktopFileName("app.minirag.Desktop")  # ties the window to its icon in the menu
    start_log()
    folder = (library or last_used()).expanduser().absolute()
    doorbell = Doorbell(application)
    if doorbell.ring_or_answer(folder, paths):
        return 0
    load_translations(application, QLocale())
    start_theme(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait until Qt's loop next calls it
    window = MainWindow(folder, opener)
    report_uncaught(window.show_problem)
    doorbell.rung.connect(window.come_forward)
    window.library_changed.connect(lambda opened: doorbell.answer_for(opened.folder))
    window.library.models_loaded.connect(gc.freeze)  # or each full collection walks all modules, for 100 ms
    window.show()
    window.panes.documents.adding.add(paths)
    code = application.exec()
    doorbell.close()
    deadline = monotonic() + SECONDS_TO_STOP
    for each in window.findChildren(OpenLibrary):
        each.settled.wait(SECONDS_FOR_CHANGES)
    if not window.tasks.wait(deadline - monotonic()):
        # A model load cannot be interrupted, and unloading Python under it would crash.
        # Nothing is lost: every write is a transaction, and the next start resumes the rest.
        os._exit(code)
    return code
