"""Times the Graph pane, widened in a window of 1280 by 800, on the library that benchmarks/graph.py makes.

xvfb-run -a -s "-screen 0 1400x900x24" python benchmarks/graph_window.py LIBRARY
The library is made first if it does not exist.
"""

import gc
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from graph import build, report
from PySide6.QtCore import QEventLoop, SignalInstance
from PySide6.QtWidgets import QApplication, QMenu

from app.desktop.graph.frame import Spot
from app.desktop.graph.pane import GraphPane
from app.desktop.graph.views import Overview
from app.desktop.open_library import OpenLibrary
from app.desktop.remembered import keep_in
from app.desktop.theme import start_theme
from minirag_core import MiniRAG

FRAMES = 40


def until(signal: SignalInstance, cause: Callable[[], object]) -> None:
    loop = QEventLoop()
    signal.connect(loop.quit)
    cause()
    loop.exec()


def report_frames(label: str, pane: GraphPane, move: Callable[[int], object]) -> None:
    walls, cpus = [], []
    for number in range(FRAMES):
        wall, cpu = time.perf_counter(), time.process_time()
        move(number)
        pane.map.canvas.repaint()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    rates = (
        f"{1 / median(walls):.0f} frames a second (by CPU time {1 / median(cpus):.0f}, at worst {1 / max(cpus):.0f})"
    )
    print(f"{label}: {rates}; target 30")


def open_paused(folder: Path) -> MiniRAG:
    """The made-up library has no vectors, and the window would set about making them."""
    rag = MiniRAG(folder)
    rag.background.pause()
    return rag


def measure(folder: Path, application: QApplication) -> None:
    library, menu = OpenLibrary(folder, open_paused, application), QMenu()
    for failure in (library.open_failed, library.models_failed, library.failed):
        failure.connect(sys.exit)
    until(library.models_loaded, library.open)
    gc.freeze()  # as the window does
    pane = GraphPane(library, menu)
    pane.resize(1280, 800)
    browser, canvas, toolbar = pane.browser, pane.map.canvas, pane.toolbar

    def draw(cause: Callable[[], object]) -> None:
        until(browser.staged, cause)
        canvas.repaint()

    def rest() -> None:
        while library.tasks.busy or canvas.is_moving:
            application.processEvents()

    report("first picture", "target 2,000", partial(draw, pane.show))
    print("{:,} entities, {:,} relations".format(*browser.scene.totals))
    until(canvas.drawn, canvas.update)
    for zoom in (1, 3, 8, 20, 60):
        canvas.look(None, glide=False)
        canvas.zoom(zoom, glide=False)
        report_frames(f"pan at {zoom}x", pane, lambda n: canvas.look(canvas.camera.panned(12 * 1j ** (n / 10)), False))
    canvas.look(None, glide=False)
    report_frames("zoom from 1x to 100x", pane, lambda _: canvas.zoom(100 ** (1 / FRAMES), glide=False))
    canvas.look(None, glide=False)
    report_frames("hover over the hubs", pane, lambda n: canvas.hover(Spot((n,))))

    places = np.geomspace(1, len(browser.scene.keys), 12).astype(int) - 1  # hubs to leaves
    keys, names = ([each[place] for place in places] for each in (browser.scene.keys, browser.scene.names))
    typed = [partial(toolbar.field.setText, name[:n]) for name in names for n in (1, 3, 8)]
    report("search, listed", "target 100", *(partial(until, toolbar.finder.found, each) for each in typed))
    toolbar.field.clear()
    report(
        "neighbourhood, drawn",
        "target 100",
        *(partial(draw, partial(browser.focus_on, key)) for key in keys),
        between=rest,
    )
    report("back to the overview", "no target", lambda: (browser.go(Overview()), canvas.repaint()))
    library.stop()
    library.release()


if __name__ == "__main__":
    library_folder = Path(sys.argv[1])
    if not (library_folder / "library.sqlite3").exists():
        build(library_folder)
    with TemporaryDirectory() as scratch:
        keep_in(scratch)
        start_theme(running := QApplication([]))
        measure(library_folder, running)
