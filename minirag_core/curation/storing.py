"""Storing a change of the edits, with all that follows from it: notes, mentions of created entities, and indexes."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from minirag_core.curation.notes import plan_notes, store_notes
from minirag_core.curation.spotting import plan_spots, store_spots
from minirag_core.graph.overlay import Overlay
from minirag_core.indexing.indexes import Indexes
from minirag_core.models.embedder import Embedder
from minirag_core.store import edits, graph_rows
from minirag_core.store.database import current_revision


@contextmanager
def storing(indexes: Indexes, embedder: Embedder, changes: edits.Changes) -> Iterator[Connection]:
    """Gives the transaction to write the changes in. What is slow is done before it begins."""
    with indexes.database.read() as connection:
        facts, stored_notes, seen = edits.facts(connection), graph_rows.notes(connection), current_revision(connection)
    before = Overlay(facts)
    after = before.with_changes(changes)
    notes = plan_notes(stored_notes, after, embedder)
    spots = plan_spots(before, after, indexes.keywords, seen)
    with indexes.database.write() as (connection, revision):
        yield connection
        store_notes(connection, revision, notes, embedder.name)
        store_spots(connection, revision, spots)
    indexes.catch_up()
