"""`rag.background`: a thread that does whatever indexing waits, and follows the watched folders."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from threading import Condition, Thread

from minirag_core.errors import BackendDown, MiniRAGError
from minirag_core.indexing import pipeline
from minirag_core.indexing.indexer import Indexer, OnProgress
from minirag_core.indexing.selection import Targets
from minirag_core.indexing.teamwork import Lookout
from minirag_core.indexing.watcher import Watcher
from minirag_core.indexing.workers import Cancelled
from minirag_core.paths import PathLike

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60


class Background:
    def __init__(self, indexer: Indexer, follow_settings: Callable[[], None]) -> None:
        self._follow_settings = follow_settings
        self._indexer = indexer
        self.trouble = ""  # why its last round of work failed
        self._failed: Callable[[str], None] = log.warning
        self._thread: Thread | None = None
        self._watcher: Watcher | None = None
        self._state = Condition()  # guards all that follows
        self._paused = self._is_due = self._is_working = self._was_cut_off = False
        self._changed: set[str] | None = set()  # paths to look at; None for everything
        indexer.after_caller = self._after_caller

    def start(self, listener: OnProgress | None = None, failed: Callable[[str], None] | None = None) -> None:
        """Returns at once. Both are called on the engine's threads; `listener` with every change, whoever made it."""
        self._indexer.news.listener, self._failed = listener, failed or log.warning
        self._indexer.purge.schedule()
        with self._state:
            if not self._watcher and self._indexer.indexes.database.is_shared:
                Lookout(self._indexer, self._take_up_work, self._follow_settings)
            self._watcher = self._watcher or Watcher(self._indexer.indexes, self._indexer.news, self.look_at)
        self.look_at(None)

    def add(self, paths: PathLike | Iterable[PathLike]) -> list[str]:
        """Queue files and folders. Returns the files that are skipped, since their format is not read."""
        skipped = self._indexer.queue(paths)[1]
        self.wake()
        return skipped

    def retry(self, targets: Targets, password: str | None = None) -> None:
        """Queue documents to be read again, whatever their state."""
        self._indexer.queue_again(targets, password)
        self.wake()

    def read_at_once(self, files: int) -> None:
        """In place of the number that suits this computer's cores and memory."""
        self._indexer.readers = files

    @property
    def paused(self) -> bool:
        return self._paused

    def pause(self) -> None:
        with self._state:
            self._paused = True
            self._state.notify_all()

    def resume(self) -> None:
        self._paused = False
        self.wake()

    def wait(self, timeout: float | None = None) -> bool:
        """Until it has nothing to do, is paused or has failed. False if the time ran out first."""
        with self._state:
            return self._state.wait_for(lambda: not self._is_working and (self._paused or not self._is_due), timeout)

    def wake(self) -> None:
        with self._state:
            if self._indexer.closing.is_set():
                return
            self._is_due, self.trouble = True, ""
            self._state.notify_all()
            if not self._thread:
                self._thread = Thread(target=self._serve, name="indexing", daemon=True)
                self._thread.start()
                self._indexer.has_background = True

    def look_at(self, paths: set[str] | None) -> None:
        """These paths of watched folders may have changed; None for any."""
        with self._state:
            if self._watcher:
                self._remember(paths)
                self.wake()

    def close(self) -> None:
        with self._state:
            self._is_due = False
            self._state.notify_all()
        if self._watcher:
            self._watcher.close()

    def _take_up_work(self) -> None:
        """Neither interrupts work, nor hurries the retry of a failure, unless that was a server's being away."""
        with self._state:
            if not self._is_working and (self._was_cut_off or not self.trouble):
                self.wake()

    def _after_caller(self) -> None:
        if self._thread:  # which also tells the listener when all is done
            self.wake()

    def _remember(self, paths: set[str] | None) -> None:
        self._changed = None if paths is None or self._changed is None else self._changed | paths

    def _serve(self) -> None:
        indexer, has_failed = self._indexer, False
        while True:
            with self._state:
                if has_failed and not self._state.wait_for(
                    lambda: self._is_due or indexer.closing.is_set(), _RETRY_SECONDS
                ):
                    self._is_due = True
                self._state.wait_for(lambda: indexer.closing.is_set() or (self._is_due and not self._must_stop()))
                if indexer.closing.is_set():
                    self._is_due = False
                    return
                changed, self._changed, self._is_due, self._is_working = self._changed, set(), False, True
            try:
                has_failed = not self._work(changed)
            finally:
                with self._state:
                    self._is_working = False
                    self._state.notify_all()

    def _must_stop(self) -> bool:
        return self._paused or bool(self._indexer.callers)

    def _work(self, changed: set[str] | None) -> bool:
        indexer, trouble = self._indexer, ""
        try:
            with indexer.run(None, self._must_stop, urgent=lambda: self._is_due) as run:
                if changed is None or changed:
                    indexer.sync(run, changed)
                changed = set()
                pipeline.finish(run)
        except Cancelled:
            self.wake()
        except MiniRAGError as error:
            trouble, self._was_cut_off = str(error), isinstance(error, BackendDown)
        except Exception as error:  # the thread must live to do the next thing
            log.exception("Indexing failed")
            trouble = f"Indexing failed: {error!r}"
        with self._state:
            self._remember(changed)
            self.trouble = trouble
        if not indexer.closing.is_set():
            if trouble:
                self._failed(trouble)
            if self._paused or not self._is_due:
                with suppress(MiniRAGError):
                    indexer.news.announce("idle")
        return not trouble
