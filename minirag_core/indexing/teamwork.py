"""On a shared library, looks out for what other processes have done, and for what they left undone."""

import logging
from collections.abc import Callable
from threading import Thread

from minirag_core.errors import MiniRAGError
from minirag_core.indexing.indexer import Indexer
from minirag_core.records import Document, Status
from minirag_core.store import documents, edits
from minirag_core.store.database import current_revision

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 1.0


class Lookout:
    def __init__(self, indexer: Indexer, wake: Callable[[], None], follow_settings: Callable[[], None]) -> None:
        self._indexer = indexer
        self._wake = wake
        self._follow_settings = follow_settings
        self._revision: int | None = None
        self._last_edit: edits.Step | None = None
        self._listed: dict[int, Document] = {}
        Thread(target=self._keep_looking, name="lookout", daemon=True).start()

    def _keep_looking(self) -> None:
        while not self._indexer.closing.wait(_SECONDS_BETWEEN_LOOKS):
            try:
                self._look()
            except MiniRAGError as error:  # the server is away, and is looked for again
                log.debug("%s", error)
            except Exception:  # the thread must live to take over work
                log.exception("Following the shared library failed")

    def _look(self) -> None:
        indexer = self._indexer
        with indexer.indexes.database.read() as connection:
            revision = current_revision(connection)
            has_work = documents.any_with(connection, Status.WAITING, Status.SEARCHABLE)
        if revision != self._revision:
            self._follow_settings()
            indexer.indexes.catch_up()
            indexer.purge.schedule()
            if indexer.news.listener:
                self._tell_changes()
            self._revision = revision
        if has_work:  # perhaps a dead worker's, whose claim has ended with its connection
            self._wake()

    def _tell_changes(self) -> None:
        with self._indexer.indexes.database.read() as connection:
            listed = {each.id: each for each in documents.all_documents(connection)}
            last_edit = edits.next_step(connection, undone=False)
        if last_edit != self._last_edit:
            self._last_edit = last_edit
            self._indexer.news.announce("graph")
        before, self._listed = self._listed, listed
        changed = [id_ for id_, each in listed.items() if before.get(id_) != each]
        self._indexer.news.changed(changed, before.keys() - listed.keys())
