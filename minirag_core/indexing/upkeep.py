"""`rag.upkeep`: checking, purging, backing up, and looking ahead at other index settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from minirag_core.indexing import checking, reindexing
from minirag_core.indexing.indexer import Indexer, OnProgress
from minirag_core.paths import PathLike, absolute
from minirag_core.records import Estimate, Passage, Problem
from minirag_core.settings import Settings
from minirag_core.store.backups import back_up


class Upkeep:
    def __init__(self, indexer: Indexer, saved_settings: Callable[[], Settings]) -> None:
        self._indexer = indexer
        self._indexes = indexer.indexes
        self._saved_settings = saved_settings

    def check(self, progress: OnProgress | None = None) -> list[Problem]:
        """Verify the database and the indexes, and repair what can be."""
        with self._indexer.turn():
            problems = checking.check(self._indexer, progress)
        if all(each.repaired for each in problems):
            self.purge()
        return problems

    def check_reachable(self) -> None:
        """Raises if the database, or a shared library's Chroma server, does not answer."""
        self._indexes.database.revision()
        self._indexes.vectors.check_reachable()

    def is_purge_due(self) -> bool:
        return self._indexer.purge.due() is not None

    def purge(self) -> None:
        """Take removed documents' text off the disk now, without waiting for the background."""
        self._indexer.purge.now()

    def backup(self, file: PathLike) -> Path:
        """Write documents, edits, chats and settings to one file. Keys are never among them."""
        self._indexes.drop_leftovers()
        settings = self._saved_settings().model_dump_json(exclude_unset=True, indent=2).encode()
        back_up(self._indexes.database, settings, path := absolute(file))
        return path

    def estimate(self, **changes: Any) -> Estimate:
        """What these changes of settings would have to index again."""
        models = self._indexer.models
        return reindexing.estimate(self._indexes, models, models.settings.changed(**changes))

    def preview(self, document_id: int, **changes: Any) -> list[Passage]:
        """The passages that a document would have with these changes of settings."""
        return reindexing.preview(self._indexes, document_id, self._indexer.models.settings.changed(**changes))
