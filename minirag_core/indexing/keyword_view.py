"""Searching the keyword index: BM25, phrases, and the graph's edges from entities to passages."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import cast

from tantivy import DocAddress, Occur, Query, Searcher

from minirag_core.graph.overlay import Overlay
from minirag_core.indexing.keyword_entries import LITERAL, NAMES, SCHEMA, WORDS


class KeywordView:
    """The index at one moment. Searches return passages of the documents in scope only.

    The index holds entities as they were found. Edits are applied to each query, so an edit rewrites nothing here.
    """

    def __init__(self, searcher: Searcher, scope: Sequence[int] | None, edits: Overlay) -> None:
        self.searcher = searcher
        self.edits = edits
        self._filters = [] if scope is None else [_filter("document", scope)]
        self.size = searcher.num_docs
        self._last: tuple[Mapping[str, float], int, dict[int, float]] = ({}, 0, {})

    def frequency(self, field: str, term: str) -> int:
        if field != WORDS and term in self.edits.entities:
            found = self.searcher.search(self.edge(field, term), 1, count=True)
            return int(found.count)  # type: ignore[attr-defined]  # the stubs lack it
        return self.searcher.doc_freq(field, term)

    def search(
        self,
        words: Mapping[str, float],
        limit: int,
        *,
        entities: Mapping[tuple[str, str], float] | None = None,
        among: Iterable[int] | None = None,
    ) -> dict[int, float]:
        """Scores by passage id, best first.

        With `entities`, a passage must have one of these (field, key) pairs, and gains its bonus.
        """
        is_plain = entities is None and among is None
        if is_plain and self._last[0] == words and self._last[1] >= max(1, limit):  # a search asks twice for the same
            return dict(islice(self._last[2].items(), max(1, limit)))
        matches = [Query.boost_query(_term(WORDS, term, "freq"), boost) for term, boost in words.items()]
        if entities is None:
            clauses = [(Occur.Must, _any(matches))]
        else:
            edges = [Query.const_score_query(self.edge(*edge), bonus) for edge, bonus in entities.items()]
            clauses = [(Occur.Must, _any(edges)), (Occur.Should, _any(matches))]
        filters = self._filters if among is None else [_filter("id", among), *self._filters]
        query = Query.boolean_query([*clauses, *filters]) if filters or len(clauses) > 1 else clauses[0][1]
        hits = self.searcher.search(query, max(1, limit), count=False).hits
        ids = ids_at(self.searcher, [address for _, address in hits])
        found = {id_: score for id_, (score, _) in zip(ids, hits, strict=True)}
        if is_plain:
            self._last = dict(words), limit, found
        return dict(found)

    def with_phrase(self, words: list[str]) -> list[int]:
        """The ids of all passages that have these literal words in a row, in scope or not."""
        query = Query.phrase_query(SCHEMA, LITERAL, [*words]) if len(words) > 1 else _term(LITERAL, words[0], "freq")
        hits = self.searcher.search(query, max(1, self.size), count=False).hits
        return ids_at(self.searcher, [address for _, address in hits])

    def edge(self, field: str, key: str) -> Query:
        """The passages of an entity."""
        if key not in self.edits.entities:
            return _term(field, key, "basic")
        root = self.edits.resolve(key)
        queries = []
        for member in self.edits.members(root) if root else ():
            left = one_of("id", self.edits.left.get(member, ()))
            queries.append(Query.boolean_query([(Occur.Must, _term(field, member, "basic")), (Occur.MustNot, left)]))
            if field == NAMES and member in self.edits.joined:
                queries.append(one_of("id", self.edits.joined[member]))
        return _any(queries)


def ids_at(searcher: Searcher, addresses: list[DocAddress]) -> list[int]:
    return cast(list[int], searcher.fast_field_values("id", addresses))


def one_of(field: str, ids: Iterable[int]) -> Query:
    return Query.term_set_query(SCHEMA, field, list(ids))


def _term(field: str, term: str, detail: str) -> Query:
    return Query.term_query(SCHEMA, field, term, detail)


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _filter(field: str, ids: Iterable[int]) -> tuple[Occur, Query]:
    return Occur.Must, Query.const_score_query(one_of(field, ids), 0.0)
