"""Where the documents name entities: each mention in date order, the names in a text, and passage nodes."""

from collections import defaultdict

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.arrays import Ints, opens_run
from minirag_core.curation.details import sentences
from minirag_core.curation.records import ENTITY_TYPES, EntityMention, NameSpan, Page, PassageNode
from minirag_core.curation.snapshot import Snapshot
from minirag_core.store import graph_rows, passages
from minirag_core.text.dates import date_term, find_dates
from minirag_core.text.sentences import Span
from minirag_core.text.words import STOP_WORDS, WORD, fold


def in_date_order(connection: Connection, graph: Snapshot, entity: int, page: slice) -> Page[EntityMention]:
    found = graph.found
    rows = graph.mentions_of([entity])
    rows = rows[opens_run(found.passage[rows], found.start[rows])]
    dates = graph_rows.dates(connection, np.unique(found.passage[rows]))
    order = np.argsort([dates.get(id_, "undated") for id_ in found.passage[rows].tolist()], kind="stable")
    shown, items = rows[order][page], []
    for row, sentence in zip(shown.tolist(), sentences(connection, graph, shown), strict=True):
        start, end = next(iter(_spans(graph, row, sentence.text)), (0, len(sentence.text)))
        spelling = found.spellings[found.spelling[row]]
        items.append(
            EntityMention(graph.keys[entity], spelling, sentence, sentence.start + start, sentence.start + end)
        )
    return Page(items, len(rows), page.start)


def names_in(connection: Connection, graph: Snapshot, document_id: int, start: int, end: int | None) -> list[NameSpan]:
    found = graph.found
    in_stretch = (found.offset + found.end > start) & (True if end is None else found.offset + found.start < end)
    rows = np.flatnonzero((found.document == document_id) & (graph.entity >= 0) & in_stretch)
    named = [
        (sentence.start + first, sentence.start + last, int(graph.entity[row]))
        for row, sentence in zip(rows.tolist(), sentences(connection, graph, rows), strict=True)
        for first, last in _spans(graph, row, sentence.text)
    ]
    spans: list[NameSpan] = []
    for first, last, entity in sorted(named, key=lambda span: (span[0], -span[1])):
        if not spans or first >= spans[-1].end:
            spans.append(
                NameSpan(first, last, graph.keys[entity], graph.names[entity], ENTITY_TYPES[graph.types[entity]])
            )
    return [span for span in spans if span.end > start and (end is None or span.start < end)]


def passage_nodes(connection: Connection, graph: Snapshot, entities: Ints, limit: int) -> Page[PassageNode]:
    rows, size = graph.mentions_of(entities), max(1, len(graph.keys))
    ids, named = np.divmod(np.unique(graph.found.passage[rows] * size + graph.entity[rows]), size)
    distinct, counts = np.unique(ids, return_counts=True)
    best = distinct[np.argsort(-counts, kind="stable")[:limit]]
    keys, is_shown = defaultdict(list), np.isin(ids, best)
    for id_, entity in zip(ids[is_shown].tolist(), named[is_shown].tolist(), strict=True):
        keys[id_].append(graph.keys[entity])
    by_id = {row.id: row for row in passages.by_ids(connection, keys)}
    nodes = [PassageNode(passages.excerpt(by_id[id_]), tuple(keys[id_])) for id_ in best.tolist()]
    return Page(nodes, len(distinct), 0)


def _spans(graph: Snapshot, mention: int, sentence: str) -> list[Span]:
    """A mention records its sentence, and a full name where the sentence may have only a part of it."""
    found = graph.found
    key = found.keys[found.key[mention]]
    if key.startswith(date_term("")):
        return [(date.start, date.end) for date in find_dates(sentence) if key in map(date_term, date.readings)]
    parts = set(WORD.findall(fold(found.spellings[found.spelling[mention]]))) - STOP_WORDS
    words = [(fold(word[0]), *word.span()) for word in WORD.finditer(sentence)]
    spans = []
    for first, (word, start, _) in enumerate(words):
        joined, last = word, first
        while joined != key and key.startswith(joined) and last + 1 < len(words):
            last += 1
            joined += words[last][0]
        if joined == key:
            spans.append((start, words[last][2]))
    if not spans and not key.isascii() and (at := sentence.find(key)) >= 0:  # in a script without spaces
        return [(at, at + len(key))]
    return spans or [(start, end) for word, start, end in words if word in parts and not sentence[start].islower()]
