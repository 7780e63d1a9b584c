"""`rag.find`: every passage that holds some words, counted exactly. No model is involved."""

import csv
import os
from collections.abc import Collection, Iterator
from datetime import date
from itertools import batched
from pathlib import Path
from threading import Event

from sqlalchemy import Connection, select
from tantivy import DocAddress, FieldType, Occur, Order, Query, Searcher

from minirag_core.errors import InvalidInput
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.keyword_entries import LITERAL, MOMENT, NAMES, SCHEMA
from minirag_core.indexing.keyword_view import KeywordView, ids_at, one_of
from minirag_core.query_param import QueryParam
from minirag_core.records import Passage
from minirag_core.retrieval.finding_records import LONGEST_PAGE, LONGEST_QUERY, ORDERS, FindParam, Found
from minirag_core.retrieval.finding_snippets import matches_in, occurrence
from minirag_core.retrieval.finding_syntax import Node, Not, Phrase, parse, wanted
from minirag_core.store import passages
from minirag_core.store.database import current_revision
from minirag_core.store.exporting import exporting
from minirag_core.store.schema import documents
from minirag_core.text.cells import safe_cell
from minirag_core.text.literal import moment_number
from minirag_core.text.places import place
from minirag_core.text.words import name_key

_MOST_ENDINGS = 10_000  # tantivy refuses a phrase whose pattern fits more than 16,384 words
_SORTING = {"newest": (MOMENT, Order.Desc), "oldest": (MOMENT, Order.Asc), "document": ("id", Order.Asc)}


class Finder:
    def __init__(self, indexes: Indexes) -> None:
        self._indexes = indexes
        self._types: tuple[int, dict[str, list[int]]] = (-1, {})

    def __call__(self, query: str, param: FindParam | None = None, offset: int = 0, limit: int = 50) -> Found:
        param = _checked(query, param)
        if not (isinstance(offset, int) and isinstance(limit, int) and offset >= 0 and 0 <= limit <= LONGEST_PAGE):
            raise InvalidInput(f"offset must be 0 or more, and limit from 0 to {LONGEST_PAGE:,}.")
        searcher, matching, phrases = self._prepare(query, param)
        counts = _passages_by_document(searcher, matching)
        page = _hits(searcher, matching, param.order, offset, min(limit, sum(counts) - offset))
        return Found(sum(counts), len(counts), [occurrence(each, phrases) for each in self._passages(searcher, page)])

    def export(
        self, query: str, file: str | os.PathLike[str], param: FindParam | None = None, cancel: Event | None = None
    ) -> int:
        """Write every result as CSV, and return how many there are. If cancelled, it writes nothing."""
        param = _checked(query, param)
        searcher, matching, phrases = self._prepare(query, param)
        hits = _hits(searcher, matching, param.order, 0, searcher.num_docs)
        written = 0
        # Without a byte order mark, Excel takes the file for the system's old encoding.
        with exporting(Path(file)) as draft, draft.open("w", encoding="utf-8-sig", newline="") as stream:
            table = csv.writer(stream, quoting=csv.QUOTE_ALL)  # or a locale that splits at ";" would make new cells
            table.writerow(["Document", "Place", "Date", "Heading", "Matches", "Text", "Path"])
            for each in self._passages(searcher, hits):
                if cancel and cancel.is_set():
                    raise InvalidInput("The export was cancelled.")
                matched = ", ".join(each.text[start:end] for start, end in matches_in(each.text, phrases))
                cells = (each.title, place(each), each.date or "", each.heading, matched, each.text, each.document)
                table.writerow(map(safe_cell, cells))
                written += 1
        return written

    def types(self) -> list[str]:
        """The suffixes that the library's documents have."""
        return sorted(self._documents_by_type())

    def _prepare(self, query: str, param: FindParam) -> tuple[Searcher, Query, list[Phrase]]:
        view = self._indexes.keywords.view(None)
        node = parse(query, param.typing)
        if node is None and not param.entity:
            return view.searcher, Query.empty_query(), []
        words = _query(view.searcher, node) if node else Query.all_query()
        filters = [(Occur.Must, Query.const_score_query(each, 0.0)) for each in self._filters(view, param)]
        phrases = list(dict.fromkeys(wanted(node or parse(f'"{param.entity}"'))))
        return view.searcher, Query.boolean_query([(Occur.Must, words), *filters]), phrases

    def _filters(self, view: KeywordView, param: FindParam) -> Iterator[Query]:
        if param.documents is not None:
            yield one_of("document", map(int, param.documents))
        if param.types is not None:
            by_type = self._documents_by_type()
            suffixes = {f".{each.lower().lstrip('.')}" if each else "" for each in param.types}
            yield one_of("document", [id_ for each in suffixes for id_ in by_type.get(each, [])])
        if param.entity:
            yield view.edge(NAMES, name_key(param.entity))
        if param.since or param.until:
            first, last = (day.isoformat()[:10] for day in (param.since or date.min, param.until or date.max))
            bounds = moment_number(first), moment_number(f"{last}T23:59")
            yield Query.range_query(SCHEMA, MOMENT, FieldType.Unsigned, *bounds)

    def _documents_by_type(self) -> dict[str, list[int]]:
        with self._indexes.database.read() as connection:
            if self._types[0] != (revision := current_revision(connection)):
                self._types = revision, _read_types(connection)
        return self._types[1]

    def _passages(self, searcher: Searcher, hits: list[DocAddress]) -> Iterator[Passage]:
        for batch in map(list, batched(hits, LONGEST_PAGE)):
            ids = ids_at(searcher, batch)
            with self._indexes.database.read() as connection:
                rows = {row.id: row for row in passages.by_ids(connection, ids)}
            yield from (passages.excerpt(rows[id_]) for id_ in ids if id_ in rows)  # else removed this very moment


def _checked(query: str, param: FindParam | None) -> FindParam:
    param = param or FindParam()
    if not isinstance(query, str) or len(query) > LONGEST_QUERY:
        raise InvalidInput(f"A search is a text of at most {LONGEST_QUERY:,} characters.")
    if param.order not in ORDERS:
        raise InvalidInput(f"There is no order {param.order!r}. Choose one of: {', '.join(ORDERS)}.")
    if not all(day is None or isinstance(day, date) for day in (param.since, param.until)):
        raise InvalidInput("since and until must be dates, such as datetime.date(2026, 3, 1).")
    if param.types is not None and (isinstance(param.types, str) or not isinstance(param.types, Collection)):
        raise InvalidInput('types must be a list of suffixes, such as [".pdf"].')
    QueryParam(documents=param.documents).check()
    return param


def _read_types(connection: Connection) -> dict[str, list[int]]:
    by_type: dict[str, list[int]] = {}
    query = select(*documents.c["id", "path", "is_file"]).where(documents.c.passage_count > 0)
    for id_, path, is_file in connection.execute(query):
        by_type.setdefault(os.path.splitext(path)[1].lower() if is_file else "", []).append(id_)  # noqa: PTH122
    return by_type


def _query(searcher: Searcher, node: Node) -> Query:
    if isinstance(node, Phrase):
        return _begun(searcher, node.words) if node.begun else _phrase(node.words)
    if isinstance(node, Not):
        everything = Query.const_score_query(Query.all_query(), 0.0)
        return Query.boolean_query([(Occur.Must, everything), (Occur.MustNot, _query(searcher, node.part))])
    return Query.boolean_query(
        [(Occur.Must if node.needs_all else Occur.Should, _query(searcher, part)) for part in node.parts]
    )


def _phrase(words: tuple[str, ...]) -> Query:
    if len(words) == 1:
        return Query.term_query(SCHEMA, LITERAL, words[0], "freq")
    return Query.phrase_query(SCHEMA, LITERAL, list(words))


def _begun(searcher: Searcher, words: tuple[str, ...]) -> Query:
    """The word as it stands ranks above longer ones. phrase_prefix_query would stop at 50 of those, and miscount."""
    *head, last = words
    if not head:
        longer = [Query.regex_query(SCHEMA, LITERAL, f"{last}.+")]
    elif len(endings := searcher.terms_with_prefix(LITERAL, last)) <= _MOST_ENDINGS:
        longer = [Query.const_score_query(Query.regex_phrase_query(SCHEMA, LITERAL, [*head, f"{last}.+"]), 1.0)]
    else:
        starts = {word[: len(last) + 1] for word, _ in endings} - {last}
        longer = [_begun(searcher, (*head, start)) for start in sorted(starts)]
    return Query.boolean_query([(Occur.Should, each) for each in (_phrase(words), *longer)])


def _passages_by_document(searcher: Searcher, query: Query) -> list[int]:
    # Searcher.cardinality is only an estimate.
    most = max(1, searcher.num_docs)
    counting = {"documents": {"terms": {"field": "document", "size": most, "segment_size": most}}}
    return [bucket["doc_count"] for bucket in searcher.aggregate(query, counting)["documents"]["buckets"]]


def _hits(searcher: Searcher, query: Query, order: str, offset: int, limit: int) -> list[DocAddress]:
    if limit <= 0:
        return []
    field, direction = _SORTING.get(order, (None, Order.Desc))
    return [address for _, address in searcher.search(query, limit, False, field, offset, direction).hits]
