"""Questions about a whole document or library. No few nearest passages answer them, so these read across it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sqlalchemy import Connection

from minirag_core.graph.overlay import load_overlay
from minirag_core.records import Document, Passage
from minirag_core.retrieval.trimming import best_window
from minirag_core.store import documents, passages
from minirag_core.store.rows import PassageRow, Role
from minirag_core.text.words import terms

_ASKS = re.compile(
    r"\b(?:summar(?:y|i[sz]e)|overview|sum up|tl;?dr"
    r"|(?:main|key|major|common|recurring) (?:themes|topics|points|ideas))\b"
    r"|^what(?: is|'s| are) (?:this|these|my|the) \w+ about\W*$",
    re.IGNORECASE,
)
_ASKING_TERMS = frozenset(
    terms(
        """summary summarise summarize overview sum tl dr tldr main key major common recurring themes topics points
        ideas document file library notes text report paper article book chats collection everything whole entire
        please give write short brief briefly across discussed covered tell txt md pdf docx pptx"""
    )
)
_SAMPLED_PASSAGES = 3000  # the most that are looked at, evenly spread, to choose the few that the model reads
_EXCERPT_TOKENS = 70
_MOST_NAMES_A_PASSAGE = 12


@dataclass(frozen=True)
class Overview:
    sources: list[Passage]
    passage_count: int
    document_count: int

    def coverage(self, read: Sequence[Passage]) -> str:
        drawn_from = len({each.document_id for each in read})
        across = (
            f"in {drawn_from} of {self.document_count:,} documents" if self.document_count > 1 else "of the document"
        )
        return f"\n\nThis draws on excerpts from {len(read)} of the {self.passage_count:,} passages {across}."


def overview_for(connection: Connection, question: str, scope: Sequence[int] | None, budget: int) -> Overview | None:
    """None for an ordinary question, and for a summary of some topic, which an ordinary search serves."""
    if not _ASKS.search(question):
        return None
    chosen = documents.all_documents(connection) if scope is None else documents.by_ids(connection, scope)
    chosen = _named(question, [each for each in chosen if each.passages])
    if not chosen:
        return None
    ids = passages.ids_of_documents(connection, [each.id for each in chosen])
    rows = sorted(passages.by_ids(connection, ids[:: 1 + len(ids) // _SAMPLED_PASSAGES]), key=lambda row: row.id)
    count = max(2, budget // _EXCERPT_TOKENS)
    groups = _communities(connection, rows)[:count] if len(chosen) > 1 else []
    if len(groups) < 2:
        groups = [[rows[index] for index in part] for part in np.array_split(range(len(rows)), min(count, len(rows)))]
    limit = max(_EXCERPT_TOKENS, budget // len(groups))
    return Overview([_most_typical(group, limit) for group in groups], len(ids), len(chosen))


def _named(question: str, candidates: list[Document]) -> list[Document]:
    """All of them, unless the question goes on to name something: then those whose title or file name that is."""
    subject = set(terms(question)) - _ASKING_TERMS
    return [each for each in candidates if subject <= set(terms(f"{each.title} {each.name}"))]


def _communities(connection: Connection, rows: list[PassageRow]) -> list[list[PassageRow]]:
    """The passages of each community of entities, largest first."""
    import networkx as nx

    edits, stored = load_overlay(connection), passages.mentions_of(connection, [row.id for row in rows])
    mentions = {row.id: edits.mentions(row.id, stored[row.id]) for row in rows}
    names = {row.id: sorted({m.key for m in mentions[row.id] if m.role is not Role.SPEAKER}) for row in rows}
    together = Counter(pair for keys in names.values() for pair in combinations(keys[:_MOST_NAMES_A_PASSAGE], 2))
    graph = nx.Graph((one, other, {"weight": weight}) for (one, other), weight in together.items())
    found = nx.community.louvain_communities(graph, seed=0) if together else []
    community_of = {key: number for number, keys in enumerate(found) for key in keys}
    members = defaultdict(list)
    for row in rows:
        if votes := Counter(community_of[key] for key in names[row.id] if key in community_of):
            members[votes.most_common(1)[0][0]].append(row)
    return sorted(members.values(), key=len, reverse=True)


def _most_typical(group: list[PassageRow], limit: int) -> Passage:
    """The passage, and its sentences, richest in the words that the group keeps using."""
    vocabularies = [set(terms(row.text)) for row in group]
    weights = {term: uses**0.5 for term, uses in Counter(term for each in vocabularies for term in each).items()}
    _, row = max(
        zip(vocabularies, group, strict=True), key=lambda pair: round(sum(weights[term] for term in pair[0]), 6)
    )
    return passages.excerpt(row, *best_window(row.text, weights, limit))
