"""What the stages of one run of indexing share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.news import News
from minirag_core.indexing.reader import Reader
from minirag_core.indexing.recipes import Chunking
from minirag_core.indexing.unpacking import Unpacked
from minirag_core.indexing.workers import Cancelled
from minirag_core.models.suite import Models
from minirag_core.records import Document, Progress

_LEAST_SECONDS = 3  # so that a file which changes all the time cannot keep the rest from being done


@dataclass
class Run:
    indexes: Indexes
    models: Models
    chunking: Chunking
    reader: Reader
    unpacked: Unpacked
    passwords: dict[int, str]  # by document id, and only ever in memory
    news: News
    progress: Callable[[Progress], None] | None
    cancelled: Callable[[], bool]
    urgent: Callable[[], bool]  # whether there is new work that should go first
    looked_at: set[int] = field(default_factory=set)
    worked_on: set[int] = field(default_factory=set)  # ids of the documents that got passages or vectors
    skipped: list[str] = field(default_factory=list)
    removed: list[Document] = field(default_factory=list)
    embedded: int = 0
    reindexed: tuple[int, int] | None = None  # documents done and their total, shown in place of each stage's own
    _started: dict[str, float] = field(default_factory=dict)

    def check_wanted(self) -> None:
        """Called where stopping loses no work."""
        worked = monotonic() - self._started.setdefault("working", monotonic())
        if self.cancelled() or (worked > _LEAST_SECONDS and self.urgent()):
            raise Cancelled

    def report(self, stage: str, done: int, total: int, changed: Iterable[int] = (), **more: Any) -> None:
        if self.reindexed:
            stage, (done, total) = "reindexing", self.reindexed
        if not done and not self.reindexed:
            self._started.pop(stage, None)
        seconds = monotonic() - self._started.setdefault(stage, monotonic())
        step = Progress(stage, done, total, seconds_left=seconds * (total - done) / done if done else None, **more)
        if self.progress or self.news.listener:
            step = self.news.tell(step, changed)
        if self.progress:
            self.progress(step)
