"""Background writes of the user's files: exports, backups and whole libraries. They outlive the open library."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from app.desktop.problems import Problem
from app.desktop.tasks import Task, Tasks


@dataclass(eq=False)
class FileWrite:
    activity: str  # for the user, such as "Saving “graph.json”"
    task: Task
    is_cancellable: bool  # whether the work stops, and deletes its temporary files, when `task.cancel` is set
    is_detached: bool = False  # whether the widgets that its callbacks update are gone


class FileWrites(QObject):
    succeeded = Signal(object)  # FileWrite
    failed = Signal(object, object)  # FileWrite, Problem
    ended = Signal()  # after either of those, or after a cancellation

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.pending: list[FileWrite] = []  # until the outcome has been delivered on the window's thread
        self._tasks = tasks

    def start[T](
        self,
        activity: str,
        work: Callable[[Task], T],
        done: Callable[[T], Any],
        failed: Callable[[Problem], Any],
        after: Task | None = None,
        is_cancellable: bool = False,
    ) -> FileWrite:
        """Like `Tasks.start`, but `work` runs whatever is closed meanwhile."""

        def on_done(result: T) -> None:
            self.succeeded.emit(write)
            self._end(write, lambda: done(result))

        def on_failed(problem: Problem) -> None:
            if not write.task.cancel.is_set():
                self.failed.emit(write, problem)
            self._end(write, lambda: failed(problem))

        write = FileWrite(activity, self._tasks.start(work, on_done, on_failed, after, True), is_cancellable)
        self.pending.append(write)
        return write

    def _end(self, write: FileWrite, callback: Callable[[], object]) -> None:
        self.pending.remove(write)
        try:
            if not write.is_detached:
                callback()
        finally:
            self.ended.emit()
