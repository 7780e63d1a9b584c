"""Drives the frozen program's real window, where there is no Python to do it from outside.

minirag --self-test DOCUMENTS MODEL.gguf QUESTION PICTURE.png
"""

import json
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from app.desktop.main import open_engine, run
from app.desktop.window import MainWindow

_LOOKS_AT_REST = 3  # one piece of work often starts the next


class Driver(QObject):
    window_is_up = Signal()

    def __init__(self, model: str, question: str, picture: str) -> None:
        super().__init__()
        self._script = self._steps(model, question, picture)
        self._rested = 0
        self.window_is_up.connect(self._begin)

    def open(self, folder: Path):
        """The window calls this once it has painted itself."""
        print("up", flush=True)
        self.window_is_up.emit()
        self._engine = open_engine(folder)
        return self._engine

    def _begin(self) -> None:
        [self._window] = (each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
        self._window.library.failed.connect(self._fail)
        self._window.library.open_failed.connect(self._fail)
        self._window.library.models_failed.connect(self._fail)
        QTimer(self, interval=200, timeout=self._look).start()

    def _look(self) -> None:
        self._rested = 0 if self._window.library.busy or self._window.tasks.busy else self._rested + 1
        if self._rested == _LOOKS_AT_REST:
            self._rested = 0
            try:
                next(self._script, None)
            except Exception as error:
                self._fail(repr(error))

    def _fail(self, cause: str) -> None:
        print(json.dumps({"failed": str(cause)}), flush=True)
        QApplication.exit(1)

    def _steps(self, model: str, question: str, picture: str):
        window = self._window
        window.library.change_settings({"llm_model": model})
        yield
        window.panes.chat.ask(question)
        yield
        turn = window.panes.chat.last_turn
        turn.sources.cards[0].click()
        yield
        window.grab().save(picture)
        answer, documents = turn.entry.answer, self._engine.documents()
        report = {
            "documents": {each.name: each.error or each.status for each in documents},
            "answer": answer.text,
            "kind": answer.kind,
            "notices": answer.retrieval.notices,
            "has_graph": window.panes.graph is not None,
        }
        print(json.dumps(report), flush=True)
        window.close()


def main(documents: str, model: str, question: str, picture: str) -> int:
    driver = Driver(model, question, picture)
    return run(Path(picture).with_name("self-test library"), [Path(documents)], driver.open)
