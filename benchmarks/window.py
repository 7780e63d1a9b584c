"""The window's speed, each part in a real process of its own: starting, stalls, a long list, and closing.

xvfb-run -a python benchmarks/window.py start
xvfb-run -a python benchmarks/window.py busy DOCUMENTS --model MODEL.gguf [--seconds 40]
xvfb-run -a python benchmarks/window.py list [--size 50000]
xvfb-run -a python benchmarks/window.py use LIBRARY --question TEXT
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

Until = Callable[[], object]  # a scene yields one of these to let the window run until it is true


class Clock:
    """The time between turns of the event loop, and how much of it the window's thread spent working."""

    def __init__(self) -> None:
        self.ticks: list[tuple[float, float]] = []

    def tick(self) -> None:
        self.ticks.append((time.perf_counter(), time.thread_time()))

    def report(self, name: str) -> None:
        self.tick()
        wall, cpu = ([1000 * (b[clock] - a[clock]) for a, b in pairwise(self.ticks)] for clock in (0, 1))
        print(
            f"{name}: longest stall {max(wall):.0f} ms ({max(cpu):.0f} ms of own CPU), median turn "
            f"{median(wall):.1f} ms, {sum(each >= 100 for each in wall)} of {len(wall):,} turns reached 100 ms",
            flush=True,
        )
        self.ticks = self.ticks[-1:]


def start(window, clock: Clock, options) -> Iterator[Until]:
    print(f"up {time.time()} {time.process_time()}", flush=True)
    yield lambda: True


def use(window, clock: Clock, options) -> Iterator[Until]:
    print(f"up {time.time()} {time.process_time()}", flush=True)
    panes, library = window.panes, window.library

    def timed(name: str, act: Callable, is_done: Until) -> Iterator[Until]:
        began = time.time()
        act()
        yield is_done
        print(f"figure {time.time() - began} {name}, s", flush=True)
        yield lambda: panes.graph and not library.busy

    for name in ("then to the first quoted answer", "the next"):
        yield from timed(name, lambda: panes.chat.ask(options.question), lambda: not panes.chat.chat.answering)
        panes.chat.start_over()
    browser, search, files = panes.graph.browser, panes.search, panes.documents.model.tree.files
    focus = partial(browser.focus_on, browser.scene.keys[0])
    yield from timed("an entity's neighbourhood", focus, lambda: not browser.is_loading)
    panes.go_to(search)
    yield from timed("finding a word", lambda: search.field.setText("people"), lambda: not search.is_searching)
    (note := options.home / "note.txt").write_text(options.question, encoding="utf-8")
    before = set(files)
    adding = partial(panes.documents.adding.add, [note])
    yield from timed(
        "a file searchable", adding, lambda: any(files[id_].document.passages for id_ in files.keys() - before)
    )
    removing = partial(library.change, lambda engine: engine.remove(note))
    yield from timed("removing it", removing, lambda: files.keys() == before)
    print(f"figure {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6} peak memory, MB", flush=True)


def busy(window, clock: Clock, options) -> Iterator[Until]:
    library, chat, loaded, answers = window.library, window.panes.chat, [], 0
    library.models_loaded.connect(lambda: loaded.append(True))
    library.models_failed.connect(sys.exit)
    yield lambda: loaded
    clock.report("loading the engine and the models")
    window.panes.documents.adding.add([options.documents])
    deadline = time.monotonic() + options.seconds
    yield lambda: any(file.document.passages for file in window.panes.documents.model.tree.files.values())
    while time.monotonic() < deadline:
        chat.ask(("/bypass Describe a harbour at length.", "What did the companies announce?")[answers % 2])
        yield lambda: not chat.chat.answering or time.monotonic() > deadline
        answers += 1
    clock.report(f"{options.seconds} s of indexing with {answers} answers")
    yield lambda: not chat.chat.answering or chat.chat.stop()
    chat.ask("/bypass Describe a mountain at length.")
    yield lambda: chat.chat.entries[-1].streamed
    assert chat.chat.answering, "the answer ended before the window could be closed on it"
    assert window.status.indexing.isVisible(), "indexing ended before the window could be closed on it"


def resume(window, clock: Clock, options) -> Iterator[Until]:
    steps = []
    window.library.progressed.connect(lambda step: step.done and steps.append(step))
    yield lambda: steps
    print(f"the next start resumed by itself: {window.status.indexing.text.text()}", flush=True)


def long_list(window, clock: Clock, options) -> Iterator[Until]:
    pane = window.panes.documents
    model, bar = pane.model, pane.list.verticalScrollBar()
    window.status.pause.trigger()  # the rows are the subject, not their indexing
    yield lambda: window.panes.graph and not window.library.busy
    clock.ticks.clear()
    pane.adding.add([options.documents])
    yield lambda: len(model.rows) > options.size and not window.library.busy
    clock.report(f"{options.size:,} documents arriving")
    for pixels in [84] * 300 + [bar.maximum() // 100] * 100:
        bar.setValue(bar.value() + pixels)
        yield lambda: True
    assert bar.value() == bar.maximum()
    clock.report("scrolling them by wheel and by dragging")
    for change in (
        pane.list.selectAll,
        lambda: model.toggle(pane.list.selected()),
        *(lambda text=text: pane.filter.setText(text) for text in ("r", "re", "report 12", "")),
        *(lambda order=order: model.sort_by(order) for order in ("added", "state", "type", "name")),
    ):
        change()
        yield lambda: True
    clock.report("selecting, ticking, filtering and sorting them")


def play(scene, options) -> None:
    """Starts the program as `minirag` does, and plays the scene from the window's first paint until it closes it."""
    from PySide6.QtCore import QTimer

    from app.cli.main import cli
    from app.desktop import main

    class Played(main.MainWindow):
        steps = None

        def paintEvent(self, event) -> None:
            if not self.steps:
                self.clock, self.until = Clock(), lambda: True
                self.steps = scene(self, self.clock, options)
                self.timer = QTimer(self, interval=5, timeout=self.turn)
                self.timer.start()
                QTimer.singleShot(0, self, self.turn)
            super().paintEvent(event)

        def turn(self) -> None:
            self.clock.tick()
            try:
                if self.until():
                    self.until = next(self.steps)
            except StopIteration:
                self.timer.stop()
                print(f"closing {time.time()}", flush=True)
                self.close()
            except Exception:  # the window would show it and go on
                traceback.print_exc()
                os._exit(1)

    main.MainWindow = Played
    cli(["--library", str(options.documents if scene is use else options.home / "library")])


def launch(scene: str, home: str, *more: str) -> dict[str, float]:
    """Prints what the scene says, and returns the seconds that it took to come up and to exit."""
    environment = os.environ | {f"XDG_{kind}": home for kind in ("CONFIG_HOME", "STATE_HOME", "RUNTIME_DIR")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled once, not at every start
    command = [sys.executable, __file__, *sys.argv[1:2], *more, *sys.argv[2:], "--scene", scene, "--home", home]
    began, times = time.time(), {}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            match line.split():
                case ["up", moment, cpu]:
                    times |= {"up": float(moment) - began, "cpu": float(cpu)}
                case ["closing", moment]:
                    process.wait()
                    times["exit"] = time.time() - float(moment)
                case ["figure", value, *name]:
                    times[" ".join(name)] = float(value)
                case _:
                    print(line, end="", flush=True)
    if process.returncode:
        sys.exit(f"{scene} ended with code {process.returncode}")
    return times


def measure(options, home: str) -> None:
    if options.part == "start":
        runs = [launch("start", home) for _ in range(5)]
        up, cpu, gone = (median(run[kind] for run in runs) for kind in ("up", "cpu", "exit"))
        print(f"window up: {up:.2f} s ({cpu:.2f} s of CPU); closing while it loads: {gone:.2f} s (medians of 5)")
    elif options.part == "use":
        times = launch("use", home)
        print(json.dumps({"up, s": times["up"]} | {name: value for name, value in times.items() if "," in name}))
    elif options.part == "busy":
        Path(home, "library").mkdir()
        Path(home, "library", "settings.json").write_text(json.dumps({"llm_model": str(options.model.absolute())}))
        print(f"closing amid indexing and answering: exit code 0 after {launch('busy', home)['exit']:.2f} s")
        print(f"closing amid indexing: exit code 0 after {launch('resume', home)['exit']:.2f} s")
    else:
        (folder := Path(home, "reports")).mkdir()
        for number in range(options.size):
            (folder / f"Report {number * 7919 % options.size}.txt").write_text("A report.")
        launch("long_list", home, str(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("start", "busy", "list", "use"))
    parser.add_argument("documents", type=Path, nargs="?")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--question")
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--size", type=int, default=50_000)
    parser.add_argument("--scene", help=argparse.SUPPRESS)
    parser.add_argument("--home", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.part == "busy" and not (given.documents and given.model):
        parser.error("busy needs DOCUMENTS and --model")
    if given.scene:
        play(globals()[given.scene], given)
    else:
        with TemporaryDirectory() as temporary:
            measure(given, temporary)
