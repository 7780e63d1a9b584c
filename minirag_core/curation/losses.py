"""What the graph would lose with some documents. Only the passages that can decide that are read."""

from collections import defaultdict
from itertools import count

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.following import mention_rows
from minirag_core.curation.found import Found
from minirag_core.curation.snapshot import Snapshot
from minirag_core.graph.overlay import load_overlay
from minirag_core.store import graph_rows, passages

_MOST_KEYS = 5000  # past which the whole graph is quicker


def part_around(connection: Connection, documents: frozenset[int]) -> Snapshot | None:
    """These documents, and whatever else names two of their entities or keeps one alive."""
    own, edits = passages.ids_of_documents(connection, documents), load_overlay(connection)
    if len(own) > _MOST_KEYS or edits.partings:  # a parted mention is stored under another's key
        return None
    named = {each.key for found in passages.mentions_of(connection, own).values() for each in found}
    keys = {member for key in named for member in edits.members(edits.root(key))}
    if len(keys) > _MOST_KEYS:
        return None
    rows = graph_rows.passages_of(connection, {*own, *graph_rows.witnesses(connection, keys, own)})
    spellings: dict[str, int] = defaultdict(count().__next__)
    mentions = np.concatenate([np.zeros((0, 3), np.int64), *mention_rows(connection, rows[:, 0], spellings)])
    return Snapshot(Found(rows, mentions, list(spellings), graph_rows.described(connection)), edits)


def lost_with(graph: Snapshot, documents: frozenset[int]) -> tuple[int, int]:
    left = graph.within(frozenset(np.unique(graph.found.document).tolist()) - documents, keeps_own=True)
    return int(graph.alive.sum() - left.alive.sum()), len(graph.low) - len(left.low)
