"""Each entity's description: the sentence of its own passages that best says what it is."""

import re

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.arrays import Ints, opens_run, run_starts
from minirag_core.curation.snapshot import Snapshot
from minirag_core.store import graph_rows
from minirag_core.store.rows import Role

_MOST_READ = 48  # sentences of one entity
# What follows the name. Each group is named for its merit below.
_SEQUEL = re.compile(
    r"(?: \([^()]*\))?(?:(?P<definition> (?:is|was|are|were) (?:an?|the|one of|my|our)\b|是| (?:means|refers to)\b)"
    r"|(?P<apposition>, (?:an?|the|my|our)\b)|(?P<clause>, (?:who|which)\b)|(?P<other_subject>['’]s\b| [A-Z]))"
)
_MERITS = {"definition": 4, "apposition": 2.5, "clause": 1.5, "other_subject": -1}
_READABLE = range(40, 320)


def describing_mentions(connection: Connection, graph: Snapshot, entities: Ints) -> dict[int, int]:
    """A mention for each entity that has one."""
    found = graph.found
    rows = _candidates(graph, entities)
    texts = graph_rows.texts(connection, np.unique(found.passage[rows]))
    columns = (graph.entity, found.passage, found.start, found.end, found.role)
    names = found.spellings[found.spelling[rows]]
    best: dict[int, tuple[float, int]] = {}
    for row, name, entity, passage, start, end, role in zip(
        rows.tolist(), names, *(column[rows].tolist() for column in columns), strict=True
    ):
        merit = _merit(texts[passage][start:end], name, role)
        if entity not in best or merit > best[entity][0]:
            best[entity] = merit, row
    return {entity: row for entity, (_, row) in best.items()}


def _candidates(graph: Snapshot, entities: Ints) -> Ints:
    """A document introduces a name where it first uses it."""
    rows = graph.mentions_of(entities)
    rows = rows[np.argsort(graph.entity[rows] * 2 + (graph.found.role[rows] == Role.SPEAKER), kind="stable")]
    entity, role = graph.entity[rows], graph.found.role[rows]
    is_later = ~opens_run(entity, graph.found.document[rows])
    length = graph.found.end[rows] - graph.found.start[rows]
    is_unwieldy = (length < _READABLE.start) | (length >= _READABLE.stop)
    rank = np.where(role == Role.TITLE, 0, 1 + is_later + 2 * is_unwieldy + 4 * (role == Role.SPEAKER))
    rows = rows[np.argsort(entity * 16 + rank, kind="stable")]
    selected: Ints = rows[np.arange(len(rows)) - run_starts(opens_run(entity)) < _MOST_READ]
    return selected


def _merit(sentence: str, name: str, role: int) -> float:
    merit = 2.0 * (len(sentence) in _READABLE) + 3 * (role == Role.TITLE) - 2 * sentence.endswith(("?", "？"))
    merit += sentence.endswith((".", "。"))
    if role == Role.SPEAKER:  # what someone says is seldom about them
        return merit - 3
    if (at := sentence.rfind(name)) < 0:
        return merit - 1
    if (sequel := _SEQUEL.match(sentence, at + len(name))) and sequel.lastgroup:
        # Late in a sentence, as in "Prices in Oslo are a shock", it is something else that is being defined.
        merit += 1 if sequel["definition"] and at > len("The ") else _MERITS[sequel.lastgroup]
    return merit + 1 / (1 + at / 10)
