"""Takes the README's picture: the real window, answering a question about the sample library.

xvfb-run -a -s "-screen 0 2560x1600x24" python scripts/screenshot.py docs/window.png --model MODEL.gguf
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from app.desktop.library import sample
from app.desktop.remembered import keep_in
from app.desktop.theme import set_appearance, start_theme
from app.desktop.window import MainWindow
from minirag_core import MiniRAG, default_library


def wait_until(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=200)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def rest(window: MainWindow) -> None:
    for _ in range(3):  # one piece of work often starts the next
        wait_until(lambda: not (window.library.busy or window.tasks.busy or window.panes.documents.model.busy))


def main(home: str) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--model", default="", help="a GGUF file; without one the answer is quoted")
    parser.add_argument("--question", default=sample.QUESTIONS[0])
    parser.add_argument("--show", choices=("source", "graph"), default="source")
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    os.environ.update(XDG_DATA_HOME=home, QT_SCALE_FACTOR="2")
    keep_in(home)
    application = QApplication([])
    application.setFont(QFont("Inter", 10))  # where it is installed
    start_theme(application)
    set_appearance("dark" if options.dark else "light")
    window = MainWindow(default_library(), lambda folder: MiniRAG(folder, llm_model=options.model))
    window.resize(1280, 720)
    window.show()
    window.libraries.open_sample()
    rest(window)
    window.panes.chat.ask(options.question)
    rest(window)
    if options.show == "source":
        window.panes.chat.last_turn.sources.cards[0].click()
        rest(window)
    window.grab().save(str(options.picture))
    window.close()
    window.tasks.wait(None)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(temporary)
