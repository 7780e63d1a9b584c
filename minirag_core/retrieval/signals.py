"""The evidence for each candidate, as named columns. `mini` ranks by their weighted sum."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from minirag_core.retrieval.paths import Hop, direct_path
from minirag_core.retrieval.pool import Candidate, Pool
from minirag_core.retrieval.question import Question, capitalised_terms
from minirag_core.store.rows import Role
from minirag_core.text.sentences import speaker_at
from minirag_core.text.words import terms

Column = NDArray[np.float64]
Signals = dict[str, Column]

_WORDY_TERMS = 20
_LINKS = ("title_link", "anchored_title_link", "cued_link", "name_link", "anchored_name_link", "link_with_new_words")


@dataclass
class Evidence:
    """Signals over a pool that grows as the graph is walked."""

    pool: Pool
    relevance: dict[int, tuple[int, float]] = field(default_factory=dict)  # by passage id: part, reranker's logit
    candidates: list[Candidate] = field(default_factory=list)
    _own: list[dict[str, float]] = field(default_factory=list)
    _has: list[list[bool]] = field(default_factory=list)
    _has_label: list[list[bool]] = field(default_factory=list)  # in its document's name, title or dateline
    _bm25: dict[int, float] = field(default_factory=dict)
    _links: dict[int, list[list[float]]] = field(default_factory=lambda: defaultdict(list))

    def refresh(self) -> None:
        """Take in the pool's new candidates."""
        pool, question = self.pool, self.pool.question
        new = list(pool.candidates.values())[len(self.candidates) :]
        if not new:
            return
        self.candidates += new
        self._own += [_own_signals(question, each) for each in new]
        self._has += [[term in each.vocabulary for term in question.weights] for each in new]
        self._has_label += [[term in each.context for term in question.weights] for each in new]
        self._bm25 |= pool.view.search(question.shares, len(new), among=[each.row.id for each in new])
        self.has = np.array(self._has, dtype=float)
        self._labelled = np.array(self._has_label, dtype=bool)
        self.weights = np.fromiter(question.weights.values(), float)
        self.ids = np.array([each.row.id for each in self.candidates])
        self.documents = np.array([each.row.document_id for each in self.candidates])
        self.cosines = pool.cosines(self.candidates).astype(float)
        self.part_fit = self._part_fit()
        self._fixed = self._fixed_signals()

    def standing_signals(self, hops: list[Hop]) -> Signals:
        """Those that change only with a new hop."""
        return self._fixed | self._link_signals(hops) | self._reranker_signals()

    def best_part(self, index: int) -> int:
        """The part of the question that a candidate fits best, from 1; 0 for a question in one piece."""
        return int(self.part_fit[index].argmax()) + 1 if self.pool.question.parts else 0

    def _fixed_signals(self) -> Signals:
        bm25 = np.array([self._bm25.get(id_, 0.0) for id_ in self.ids.tolist()])
        keywords, meaning = bm25 / (bm25.max() or 1), self.cosines[:, 0]
        _, document = np.unique(self.documents, return_inverse=True)
        document_meaning = np.full(document.max() + 1, -1.0)
        np.maximum.at(document_meaning, document, meaning)
        return {name: np.array([each[name] for each in self._own], float) for name in self._own[0]} | {
            "keywords": keywords,
            "keywords_if_wordy": keywords * _wordiness(self.pool.question),
            "meaning": meaning,
            "top_keywords": np.exp(5 * (keywords - 1)),
            "top_meaning": np.exp(10 * (meaning - meaning.max())),
            "coverage": self.has @ self.weights,
            "best_of_document": (meaning - document_meaning[document]) * (not self.pool.question.naming.documents),
            "rare_words": self.has @ (self.weights / self.has.sum(axis=0).clip(1) ** 0.5),
            "best_part": self.part_fit.max(axis=1),
        }

    def _part_fit(self) -> Column:
        """For each candidate and part, near 1 where no candidate fits the part better."""
        if not self.pool.question.parts:
            return np.zeros((len(self.candidates), 1))
        in_part = np.array([[term in part for part in self.pool.part_shares] for term in self.pool.question.weights])
        weights = in_part.reshape(-1, len(self.pool.part_shares)) * self.weights[:, None]
        fit = self.has @ (weights / np.maximum(weights.sum(axis=0), 1e-9)) + 1.5 * self.cosines[:, 1:]
        return np.asarray(np.exp(4 * (fit - fit.max(axis=0))))

    def novelty(self, chosen: list[int]) -> Signals:
        """What each candidate would add to those chosen so far, given by their indexes."""
        same_document = self.documents[:, None] == self.documents[chosen]
        distance = self.ids[:, None] - self.ids[chosen]  # a document's passages have consecutive ids
        fading = 0.6 ** np.arange(len(chosen))
        new_words = self.has @ (self.weights * 0.3 ** self.has[chosen].sum(axis=0))
        return {
            "new_words": new_words,
            "new_words_if_wordy": new_words * _wordiness(self.pool.question),
            "new_labels": self._labelled @ (self.weights * ~self._labelled[chosen].any(axis=0)),
            "new_part": (self.part_fit * 0.2 ** self.part_fit[chosen].sum(axis=0)).max(axis=1),
            "same_document_other_part": np.log1p(same_document.sum(axis=1)) * float(bool(self.pool.question.parts)),
            "in_first_document": same_document[:, :1].sum(axis=1).astype(float),
            "same_document_often": np.log1p(same_document.sum(axis=1)),
            "new_named_document": self._fixed["in_named_document"] * ~same_document.any(axis=1),
            "follows_chosen": (same_document & (distance == 1)) @ fading,
        }

    def _link_signals(self, hops: list[Hop]) -> Signals:
        best = np.zeros((len(self.candidates), len(_LINKS)))
        for number, hop in enumerate(hops):
            rows = self._links[hop.source.row.id]
            rows += [_link(self.pool.question, hop, each) for each in self.candidates[len(rows) :]]
            best = np.maximum(best, 0.8**number * np.array(rows))
        return dict(zip(_LINKS, best.T, strict=True))

    def _reranker_signals(self) -> Signals:
        if not self.relevance:
            return {}
        part, logit = np.array([self.relevance.get(id_, (-1, -10.0)) for id_ in self.ids.tolist()]).T
        same_part = part[:, None] == part
        best_of_part = np.where(same_part, logit, -np.inf).max(axis=1)
        return {
            "reranked": (part >= 0).astype(float),
            "relevance": logit / 10 + 1,
            "most_relevant": (part >= 0) * np.exp((logit - best_of_part) / 2),
        }


def _own_signals(question: Question, candidate: Candidate) -> dict[str, float]:
    row = candidate.row
    titled = _title_strength(question, candidate)
    path = direct_path(question, candidate)
    return {
        "titled": titled,
        "opens_titled": titled * (row.position == 0),
        "in_named_document": row.document_id in question.naming.documents,
        "named": min(2.0, sum(node.strength**2 for node in question.starts if node.key in candidate.names)),
        "path": path.score / 3 if path else 0.0,
        "dated": not question.dates.isdisjoint(candidate.context),
        "from_named_source": bool(row.dateline) and not question.capitalised.isdisjoint(_source_terms(row.dateline)),
        "said_by_named": _said_by_named(question, candidate),
        "opening": row.position == 0,
        "length": min(1.0, len(candidate.terms) / 40),
    }


def _wordiness(question: Question) -> float:
    """From 0 to 1. The vector of a long question is a blur, so its words count for more."""
    return min(1.0, len(question.weights) / _WORDY_TERMS)


@lru_cache(maxsize=4096)
def _source_terms(dateline: str) -> frozenset[str]:
    return capitalised_terms(dateline)


def _said_by_named(question: Question, candidate: Candidate) -> float:
    """In a chat, the most of the question covered by one message from someone whom it names."""
    if not any(mention.role is Role.SPEAKER for mention in candidate.mentions):
        return 0.0
    own = (said for speaker, said in _messages(candidate.row.text) if not question.capitalised.isdisjoint(speaker))
    return max(map(question.coverage, own), default=0.0)


@lru_cache(maxsize=8192)
def _messages(text: str) -> list[tuple[list[str], set[str]]]:
    """The terms of each message's speaker, and of the whole message."""
    lines = ((speaker_at(line, 0), line) for line in text.splitlines())
    return [(terms(match["speaker"]), set(terms(line))) for match, line in lines if match]


def _title_strength(question: Question, candidate: Candidate) -> float:
    """Less where the title holds more than the question does: "Paris, Texas" for "Paris"."""
    strength = max((node.strength for node in question.starts if node.key in candidate.titles), default=0.0)
    if strength and (title := terms(candidate.row.title)):
        strength *= sum(term in question.weights for term in title) / len(title)
    return strength


def _link(question: Question, hop: Hop, candidate: Candidate) -> list[float]:
    link = hop.best_bridge(candidate)
    if link is None:
        return [0.0] * len(_LINKS)
    key, _ = link
    bridge = hop.bridges[key]
    anchored = _title_strength(question, hop.source)
    by_title = bridge.to_title * (1.0 if candidate.row.position == 0 else 0.5) if key in candidate.titles else 0.0
    by_name = 0.0 if by_title else bridge.to_mention
    new_words = sum(
        question.weights[term] for term in (candidate.vocabulary & question.weights.keys()) - hop.source.vocabulary
    )
    return [
        by_title,
        by_title * anchored,
        (by_title or by_name / 2) * bridge.cued,
        by_name,
        by_name * anchored,
        (by_title or by_name) ** 0.5 * new_words,
    ]
