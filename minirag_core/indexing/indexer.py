"""The ways to start indexing. One run goes at a time, and a caller who waits goes before the background."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from threading import Event, RLock

from minirag_core.errors import InvalidInput, LibraryError
from minirag_core.indexing import pipeline, syncing
from minirag_core.indexing.changes import queue_files
from minirag_core.indexing.discovery import discover
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.news import News
from minirag_core.indexing.purge import Purge
from minirag_core.indexing.reader import Reader
from minirag_core.indexing.recipes import Chunking
from minirag_core.indexing.reindexing import chunking_of
from minirag_core.indexing.removal import remove_targets
from minirag_core.indexing.run import Run
from minirag_core.indexing.selection import Targets, name_texts, select_documents
from minirag_core.indexing.unpacking import Unpacked
from minirag_core.indexing.workers import COUNT, Cancelled
from minirag_core.models.suite import Models
from minirag_core.paths import PathLike
from minirag_core.records import AddReport, Document, Progress, Status
from minirag_core.store import documents, folders, tracking

OnProgress = Callable[[Progress], None]


class Indexer:
    def __init__(self, indexes: Indexes, models: Models, closing: Event) -> None:
        self.indexes = indexes
        self.models = models
        self.closing = closing
        self.news = News(indexes.database)
        self.purge = Purge(indexes, closing)
        self.callers: set[object] = set()  # one token for each who waits for the turn, or has it
        self.readers = COUNT
        self.has_background = False
        self.after_caller: Callable[[], None] = lambda: None
        self._turn = RLock()
        self._passwords: dict[int, str] = {}

    @property
    def chunking(self) -> Chunking:
        return chunking_of(self.models.settings)

    def queue(self, paths: PathLike | Iterable[PathLike]) -> tuple[list[int], list[str]]:
        """Have these files and folders wait to be read. Returns their ids, and the files that are skipped."""
        found = discover(paths, self.indexes.home)
        with self.indexes.database.write() as (connection, _):
            folders.include(connection, found.files)
            ids, queued = queue_files(connection, found.files, self.chunking)
        self.news.changed(queued)
        return ids, found.skipped

    def queue_again(self, targets: Targets, password: str | None) -> list[int]:
        if not isinstance(password, str | None):
            raise InvalidInput("A password must be a text.")
        with self.indexes.database.write() as (connection, _):
            ids = [each.id for each in select_documents(connection, targets)]
            self._passwords |= dict.fromkeys(ids, password) if password else {}
            tracking.queue(connection, ids, recipe="")
        self.news.changed(ids)
        return ids

    def add(self, paths: PathLike | Iterable[PathLike], progress: OnProgress | None, cancel: Event | None) -> AddReport:
        def choose(run: Run) -> list[int]:
            ids, run.skipped = self.queue(paths)
            return ids

        return self.index(choose, progress, cancel)

    def insert(self, texts: str | Sequence[str], ids: str | Sequence[str] | None) -> AddReport:
        return self.index(lambda run: pipeline.publish_texts(run, name_texts(texts, ids)))

    def index(
        self,
        choose: Callable[[Run], Sequence[int] | None],
        progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> AddReport:
        """Finish the documents that `choose` gives, or all for None."""
        with self.turn(), self.run(progress, cancel.is_set if cancel else lambda: False) as run:
            ids = choose(run)
            with self.indexes.database.read() as connection:
                waiting = tracking.unfinished(connection) if ids is None else []
            with suppress(Cancelled):
                pipeline.finish(run, ids, every_vector=not self.has_background)
            return _report(run, sorted({*waiting, *run.looked_at, *run.worked_on}) if ids is None else ids)

    def sync(self, run: Run, changed: set[str] | None) -> None:
        syncing.sync(run, changed)
        self.after_removal(run.removed)

    def remove(self, targets: Targets) -> list[Document]:
        with self.indexes.database.write() as (connection, revision):
            removed, unwatched = remove_targets(connection, revision, targets)
        if unwatched:
            self.news.announce("folders")
        self.after_removal(removed)
        return removed

    def after_removal(self, removed: Sequence[Document]) -> None:
        if removed:
            for each in removed:
                self._passwords.pop(each.id, None)
            self.news.changed(removed=[each.id for each in removed])
            self.purge.schedule()
            self.indexes.catch_up()

    def after_erasure(self, stage: str) -> None:
        """Schedule the purge of erased chats or edits, and announce `stage` to the listener."""
        self.purge.schedule()
        self.news.announce(stage)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """For a caller. The background stops for it, and goes on afterwards."""
        self.callers.add(token := object())
        try:
            with self._turn:
                yield
        finally:
            self.callers.discard(token)
            self.after_caller()

    @contextmanager
    def run(
        self, progress: OnProgress | None, cancelled: Callable[[], bool], urgent: Callable[[], bool] = lambda: False
    ) -> Iterator[Run]:
        """`cancelled` stops it at once. `urgent` lets it finish the files that it is reading."""

        def at_once() -> bool:
            return self.closing.is_set() or cancelled()

        unpacked = Unpacked(self.indexes.database, self.indexes.folder)
        with self._turn, closing(unpacked), closing(Reader(self.indexes.database, at_once, self.readers)) as reader:
            if self.closing.is_set():
                raise LibraryError("The library has been closed.")
            parts = (self.indexes, self.models, self.chunking, reader, unpacked, self._passwords, self.news)
            yield Run(*parts, progress, at_once, urgent)

    def close(self) -> None:
        with self._turn:
            self._passwords.clear()
            if self.indexes.database.is_open:
                self.purge.close()
                self.indexes.close()


def _report(run: Run, ids: Sequence[int]) -> AddReport:
    with run.indexes.database.read() as connection:
        after = documents.by_ids(connection, ids, notes=False)
    complete = [each for each in after if each.status is Status.INDEXED]
    return AddReport(
        indexed=[each for each in complete if each.id in run.worked_on],
        unchanged=[each for each in complete if each.id not in run.worked_on],
        failed=[each for each in after if each.status is Status.FAILED],
        skipped=run.skipped,
        passages_embedded=run.embedded,
        removed=run.removed,
    )
