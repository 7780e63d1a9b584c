"""Work on background threads, with its results delivered on the window's thread."""

import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from app.desktop.problems import Problem


class Task:
    """One piece of background work, as both the worker and whoever started it see it."""

    def __init__(self, post: Callable[[Task, Callable[[], object]], None]) -> None:
        self.cancel = Event()
        self.ended = Event()
        self.abandoned = False
        self._post = post

    def report[T](self, callback: Callable[[T], object], value: T) -> None:
        """Have the window's thread call `callback(value)`."""
        self._post(self, lambda: callback(value))

    def abandon(self) -> None:
        """Cancel, and drop even the reports that are on their way: their receiver is gone or has moved on."""
        self.abandoned = True
        self.cancel.set()


class Tasks(QObject):
    _reported = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._threads: dict[Task, Thread] = {}
        self._closed = False
        self._reported.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads.values())

    def start[T](
        self,
        work: Callable[[Task], T],
        done: Callable[[T], Any],
        failed: Callable[[Problem], Any],
        after: Task | None = None,
        to_the_end: bool = False,
    ) -> Task:
        """Run `work` once `after` has ended, then `done` with its result or `failed` with a cause in plain words.

        Work that is abandoned before it starts is left undone, unless it is to run `to_the_end`.
        """
        task = Task(self._reported.emit)
        if self._closed:
            task.abandon()

        def perform() -> None:
            try:
                if after:
                    after.ended.wait()
                if to_the_end or not task.abandoned:
                    task.report(done, work(task))
            except Exception as error:
                if not task.abandoned:
                    task.report(failed, Problem.of(error))
            finally:
                task.ended.set()

        (own := Thread(target=perform, name="window task", daemon=True)).start()
        # Started first, and never changed in place, since `wait` reads this from another thread.
        self._threads = {other: thread for other, thread in self._threads.items() if thread.is_alive()} | {task: own}
        return task

    def channel(self) -> Task:
        """For reports from threads that are not ours."""
        return Task(self._reported.emit)

    def abandon_all(self) -> None:
        self._closed = True
        for task in self._threads:
            task.abandon()

    def wait(self, seconds: float | None) -> bool:
        """Whether every thread ended in time."""
        began = time.monotonic()
        for thread in list(self._threads.values()):
            thread.join(None if seconds is None else max(0, began + seconds - time.monotonic()))
        return not self.busy

    @Slot(object, object)
    def _deliver(self, task: Task, call: Callable[[], object]) -> None:
        if not (task.abandoned or self._closed):
            call()
