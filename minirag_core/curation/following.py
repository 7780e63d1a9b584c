"""The graph in memory follows the database: only the passages that changed since it last looked are read."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from threading import Lock

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.found import Found
from minirag_core.curation.snapshot import Snapshot
from minirag_core.graph.overlay import load_overlay
from minirag_core.memory import release_memory
from minirag_core.store import graph_rows
from minirag_core.store.database import Database, current_revision
from minirag_core.store.graph_rows import OFFSETS, Numbers


class LiveGraph:
    def __init__(self, database: Database, give_way: Callable[[], None]) -> None:
        self._give_way = give_way
        self._database = database
        self._lock = Lock()
        self._revision = -1
        self._passages = np.zeros((0, 4), np.int64)
        self._mentions = np.zeros((0, 3), np.int64)  # sentence, end and role, and the number of its spelling
        self._spellings: dict[str, int] = defaultdict(count().__next__)
        self._snapshot: Snapshot | None = None
        self._narrowed: Snapshot | None = None  # the last one asked for

    @contextmanager
    def reading(self, documents: frozenset[int] | None = None) -> Iterator[tuple[Connection, Snapshot]]:
        """The graph and the database at the same moment."""
        with self._database.read() as connection:
            with self._lock:  # a transaction's moment is its first query, so these come in order
                snapshot = self._catch_up(connection)
                if documents is not None:
                    last = self._narrowed
                    is_current = last and last.whole is snapshot and last.documents == documents
                    self._narrowed = snapshot = last if last and is_current else snapshot.within(documents)
            yield connection, snapshot

    def _catch_up(self, connection: Connection) -> Snapshot:
        revision = current_revision(connection)
        if self._snapshot and revision == self._revision:
            return self._snapshot
        changed, edits = graph_rows.passages_since(connection, self._revision), load_overlay(connection)
        if not self._snapshot or len(changed) or graph_rows.passage_count(connection) != len(self._passages):
            self._snapshot = self._narrowed = None  # or two large graphs would be in memory at once
            release_memory()
            self._snapshot = Snapshot(self._read(connection, changed), edits)
            release_memory()
        elif edits.facts != self._snapshot.edits.facts:
            self._snapshot = Snapshot(self._snapshot.found, edits)
        self._revision = revision
        return self._snapshot

    def _read(self, connection: Connection, changed: Numbers) -> Found:
        known = self._passages[:, 0]
        kept = self._passages[np.isin(known, graph_rows.passage_ids(connection)) & ~np.isin(known, changed[:, 0])]
        mentions = [self._mentions[np.isin(self._mentions[:, 0] // OFFSETS, kept[:, 0])]]
        for number, rows in enumerate(mention_rows(connection, changed[:, 0], self._spellings)):
            mentions.append(rows)
            if number:  # a large graph takes seconds, which a question would otherwise have to share
                self._give_way()
        self._passages, self._mentions = np.concatenate([kept, changed]), np.concatenate(mentions)
        return Found(self._passages, self._mentions, list(self._spellings), graph_rows.described(connection))


def mention_rows(connection: Connection, ids: Numbers, spellings: dict[str, int]) -> Iterator[Numbers]:
    """`spellings` gives each a number."""
    for rows in graph_rows.mentions_in(connection, ids):
        numbers = np.fromiter(map(spellings.__getitem__, rows.spellings), np.int64, len(rows.spellings))
        yield np.stack([rows.sentences, rows.ends_and_roles, numbers], axis=1)
