"""The window's hold on one library. Engine calls run off the window's thread, and changes are broadcast."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.desktop.file_writes import FileWrite, FileWrites
from app.desktop.problems import Problem
from app.desktop.tasks import Task, Tasks
from minirag_core import LibraryError, Progress

if TYPE_CHECKING:
    from minirag_core import MiniRAG, Settings

Failed = Callable[[Problem], Any]
OpenEngine = Callable[[Path], "MiniRAG"]
MS_BETWEEN_BROADCASTS = 5000  # while indexing goes on
MS_AFTER_EDIT = 200
SECONDS_FOR_TASKS = 0.6
SECONDS_FOR_CHANGES = 60  # a drive that hangs must not keep a program without a window alive


class OpenLibrary(QObject):
    opened = Signal()
    open_failed = Signal(object)  # Problem
    closing = Signal()
    failed = Signal(object)  # a cause that has no better place than the top of the window
    noted = Signal(str)  # good news
    listed = Signal(object)  # every Document, once; `progressed` brings the changes
    progressed = Signal(object)  # Progress
    folders_listed = Signal(object)  # every WatchedFolder
    counted = Signal(object)  # Statistics
    documents_changed = Signal()
    graph_changed = Signal()
    enrichment_wanted = Signal()
    settings_changed = Signal(object)  # Settings
    settings_refused = Signal(object)  # Problem
    models_loaded = Signal()
    models_failed = Signal(object)  # Problem

    def __init__(
        self, folder: Path, open_engine: OpenEngine, parent: QObject, writes: FileWrites | None = None
    ) -> None:
        super().__init__(parent)
        self.folder = folder
        self.hosts: list[str] = []  # the servers of a shared library
        self.tasks = Tasks(self)
        self.settings: Settings | None = None
        self.settled = Event()  # on release: the user's changes are made, and what they removed is off the disk
        self._open_engine = open_engine
        self._writes = writes or FileWrites(self.tasks)
        self._own_writes: list[FileWrite] = []
        self._engine: MiniRAG | None = None
        self._opening: Task | None = None
        self._last_change: Task | None = None
        self._loading: Task | None = None
        self._counting: Task | None = None
        self._broadcast = QTimer(self, singleShot=True)
        self._broadcast.timeout.connect(self.documents_changed)
        # The window broadcasts its own edits at once, which stops this. It is left with those of other programs.
        self._edited = QTimer(self, singleShot=True, interval=MS_AFTER_EDIT)
        self._edited.timeout.connect(self.graph_changed)
        self.graph_changed.connect(self._edited.stop)
        self.documents_changed.connect(self.graph_changed)
        self.graph_changed.connect(self._count)

    @property
    def busy(self) -> bool:
        indexing = self._engine and not self._engine.background.paused and not self._engine.background.wait(0)
        return bool(indexing or self.tasks.busy or self._broadcast.isActive() or self._edited.isActive())

    def open(self, after: Task | None = None) -> None:
        channel = self.tasks.channel()

        def work(task: Task) -> Settings:
            self._engine = engine = self._open_engine(self.folder)
            self.hosts = engine.backend.hosts
            task.report(self.folders_listed.emit, engine.folders.all())
            task.report(self.listed.emit, engine.documents())
            engine.background.start(
                lambda step: channel.report(self._advance, step), lambda cause: channel.report(self.failed.emit, cause)
            )
            return engine.settings

        self._opening = self._last_change = self.tasks.start(work, self._opened, self.open_failed.emit, after, True)

    def run[T](
        self, work: Callable[[MiniRAG, Task], T], done: Callable[[T], Any], failed: Failed, after: Task | None = None
    ) -> Task:
        """Like `Tasks.start`, but it waits for the library to open and hands `work` the engine."""
        return self.tasks.start(lambda task: work(self._open_one(), task), done, failed, after or self._opening)

    def run_to_the_end[T](self, work: Callable[[MiniRAG, Task], T], done: Callable[[T], Any], failed: Failed) -> Task:
        """For what must not be lost: it runs even if the window closes first, and in the order of these calls."""
        task = self.tasks.start(lambda task: work(self._open_one(), task), done, failed, self._last_change, True)
        self._last_change = task
        return task

    def change[T](self, change: Callable[[MiniRAG], T], done: Callable[[T], Any] = lambda _: None) -> None:
        self.run_to_the_end(lambda engine, _: change(engine), done, self.failed.emit)

    def write_file[T](
        self,
        file: Path,
        work: Callable[[MiniRAG, Task], T],
        done: Callable[[T], Any],
        failed: Failed,
        is_cancellable: bool = False,
    ) -> None:
        """Run `work` after the changes made so far, without delaying later ones. `release` waits for it."""
        activity = self.tr("Saving “{name}”").format(name=file.name)
        write = self._writes.start(
            activity, lambda task: work(self._open_one(), task), done, failed, self._last_change, is_cancellable
        )
        self._own_writes.append(write)

    def change_settings(self, changes: dict[str, Any]) -> None:
        """Once they are saved, either `models_loaded` or `models_failed` tells whether the new settings work."""

        def work(engine: MiniRAG, _: Task) -> Settings:
            engine.change_settings(**changes)
            return engine.settings

        self.run_to_the_end(work, self._use, self.settings_refused.emit)

    def inherit(self, settings: Settings) -> None:
        """An untouched library takes these settings, so that the model need not be chosen again."""

        def work(engine: MiniRAG) -> Settings:
            if not engine.settings.model_fields_set and not engine.statistics().documents:
                engine.change_settings(**settings.model_dump(exclude_unset=True))
            return engine.settings

        self.change(work, self._use_if_new)

    def enrich(self) -> None:
        self.enrichment_wanted.emit()

    def stop(self) -> None:
        """Cancel all work except changes and file writes. Nothing is heard from this library any more."""
        self.closing.emit()
        for write in self._own_writes:
            write.is_detached = True
        self._broadcast.stop()
        self._edited.stop()
        self.tasks.abandon_all()

    def release(self) -> None:
        """After `stop`, and off the window's thread: blocks until the library is free for others."""
        try:
            if self._opening:
                self._opening.ended.wait()
            for write in self._own_writes:  # without a timeout, since closing the engine would fail the write
                write.task.ended.wait()
            if self._last_change:
                self._last_change.ended.wait(SECONDS_FOR_CHANGES)
            with suppress(LibraryError):
                if not (self._engine and self._engine.upkeep.is_purge_due()):
                    self.settled.set()
            self.tasks.wait(SECONDS_FOR_TASKS)  # a stopped answer is still being saved
            if self._engine:
                self._engine.close()
        finally:
            self.settled.set()
        self.tasks.wait(None)

    def _open_one(self) -> MiniRAG:
        if self._engine is None:
            raise LibraryError(self.tr("The library is not open."))
        return self._engine

    def _opened(self, settings: Settings) -> None:
        self.settings = settings
        self.opened.emit()
        self._count()
        self._use(settings)

    def _use_if_new(self, settings: Settings) -> None:
        if settings != self.settings:
            self._use(settings)

    def _use(self, settings: Settings) -> None:
        self.settings = settings
        self.settings_changed.emit(settings)
        if self._loading:
            self._loading.abandon()
        self._loading = self.run(
            lambda engine, _: engine.warm_up(), lambda _: self.models_loaded.emit(), self.models_failed.emit
        )

    def _advance(self, step: Progress) -> None:
        if step.stage == "settings":  # the command line or a teammate may have changed them
            self.change(lambda engine: engine.settings, self._use_if_new)
            return
        if step.stage == "graph":
            self._edited.start()
            return
        if step.stage == "chats":  # the chat pane reloads on `documents_changed`
            self._broadcast.start(0)
            return
        self.progressed.emit(step)
        if step.stage == "folders":
            self.change(lambda engine: engine.folders.all(), self.folders_listed.emit)
        if step.removed or (step.stage == "idle" and self._broadcast.isActive()):
            self._broadcast.start(0)
        elif step.documents and not self._broadcast.isActive():
            self._broadcast.start(0 if step.stage == "changed" else MS_BETWEEN_BROADCASTS)

    def _count(self) -> None:
        if self._counting:
            self._counting.abandon()
        self._counting = self.run(lambda engine, _: engine.statistics(), self.counted.emit, self.failed.emit)
