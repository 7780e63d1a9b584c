"""The candidates of one search, and the ways to gather them. Every mode is built from these."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from minirag_core.graph.instant import title_keys
from minirag_core.graph.overlay import Overlay
from minirag_core.indexing.keyword_entries import NAMES, TITLES, document_terms, text_terms
from minirag_core.indexing.keyword_view import KeywordView
from minirag_core.records import GraphPath
from minirag_core.retrieval.question import Question, term_shares
from minirag_core.store import embeddings, passages
from minirag_core.store.embeddings import Vectors
from minirag_core.store.rows import Mention, PassageRow
from minirag_core.store.vector_index import VectorIndex
from minirag_core.text.sentences import Span

_cached_terms = lru_cache(maxsize=8192)(text_terms)


@dataclass(eq=False)
class Candidate:
    row: PassageRow
    mentions: list[Mention]
    cosines: NDArray[np.float32] | None = None  # with the question, then each of its parts; None without vectors

    def __post_init__(self) -> None:
        row = self.row
        self.terms = _cached_terms(row.text)
        self.context = frozenset(document_terms(row.path, row.title, row.date, row.dateline))
        self.vocabulary = self.context.union(self.terms, _cached_terms(row.heading))
        self.titles = title_keys(row.title)
        self.names = {mention.key: mention for mention in self.mentions}

    def apply(self, edits: Overlay) -> None:
        self.mentions = edits.mentions(self.row.id, self.mentions)
        self.titles = edits.titles(self.row.document_id, self.titles)
        self.names = {each.key: each._replace(name=edits.name(each.key, each.name)) for each in self.mentions}


@dataclass(frozen=True)
class Hit:
    """A candidate in a mode's ranking."""

    candidate: Candidate
    score: float
    path: GraphPath | None = None
    focus: Span | None = None  # a sentence that must survive trimming


@dataclass
class Pool:
    question: Question
    connection: Connection
    view: KeywordView
    vector_index: VectorIndex
    pending_vectors: Future[Vectors] | None  # of the question and its parts; None while the library has no vectors
    scope: Sequence[int] | None
    top_k: int
    least_cosine: float | None
    candidates: dict[int, Candidate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.view.edits:  # the walk starts from the entity, whichever of its names the question used
            starts = (replace(node, key=self.view.edits.root(node.key)) for node in self.question.starts)
            self.question = replace(self.question, starts=list({node.key: node for node in starts}.values()))

    @cached_property
    def part_shares(self) -> list[dict[str, float]]:
        return [term_shares(part) for part in self.question.parts]

    def within(self, document_ids: Iterable[int]) -> Pool:
        """Gathers into this pool, from some of the documents in scope."""
        scope = sorted(set(document_ids) if self.scope is None else set(document_ids).intersection(self.scope))
        return replace(self, scope=scope, view=KeywordView(self.view.searcher, scope, self.view.edits))

    def by_keywords(self, shares: dict[str, float], limit: int) -> list[Candidate]:
        return self.fetch(self.view.search(shares, limit))

    def by_meaning(self, limit: int, with_parts: bool = False) -> list[Candidate]:
        """Nearest to the whole question first."""
        if self.pending_vectors is None:
            return []
        queries = self.pending_vectors.result()[: None if with_parts else 1]
        ids = self.vector_index.nearest(self.connection, queries, max(1, limit // len(queries)), self.scope)
        known, found = set(self.candidates), self.fetch(sorted(ids))
        cosines = self.cosines(found)
        is_near = cosines.max(axis=1) >= (self.least_cosine or -np.inf)
        for id_ in {each.row.id for each, near in zip(found, is_near, strict=True) if not near} - known:
            del self.candidates[id_]
        return [found[index] for index in np.argsort(-cosines[:, 0], kind="stable") if is_near[index]]

    def by_start_nodes(self, limit: int) -> list[Candidate]:
        edges = {}
        for node in self.question.starts:
            edges[NAMES, node.key] = 5 * node.strength
            edges[TITLES, node.key] = 20 * node.strength
        return self.fetch(self.view.search(self.question.shares, limit, entities=edges)) if edges else []

    def following(self, candidate: Candidate) -> list[Candidate]:
        """The next passage of the same document, where the reply to a question often is."""
        return self.fetch(passages.id_after(self.connection, candidate.row))

    def fetch(self, ids: Iterable[int]) -> list[Candidate]:
        """In the order given. Rows come from SQL, so what an index has yet to drop is left out."""
        ids = list(ids)
        if new := [id_ for id_ in ids if id_ not in self.candidates]:
            mentions = passages.mentions_of(self.connection, new)
            for row in passages.by_ids(self.connection, new):
                self.candidates[row.id] = Candidate(row, mentions[row.id])
                if self.view.edits:
                    self.candidates[row.id].apply(self.view.edits)
        return [self.candidates[id_] for id_ in ids if id_ in self.candidates]

    def cosines(self, candidates: list[Candidate]) -> NDArray[np.float32]:
        """A row for each candidate. One whose vectors are still being made counts as average."""
        width = 1 + len(self.question.parts)
        unscored = [each for each in candidates if each.cosines is None and each.row.vectors]
        if unscored and self.pending_vectors is not None:
            packed = [each.row.vectors or b"" for each in unscored]
            for each, row in zip(unscored, embeddings.similarities(packed, self.pending_vectors.result()), strict=True):
                each.cosines = row
        known = [each.cosines for each in candidates if each.cosines is not None]
        average = np.mean(known, axis=0) if 0 < len(known) < len(candidates) else np.zeros(width, np.float32)
        return np.array([average if each.cosines is None else each.cosines for each in candidates]).reshape(-1, width)
