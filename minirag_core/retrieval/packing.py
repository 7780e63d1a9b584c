"""Fills a token budget from a ranking: the best passages whole, the rest trimmed, and no copies."""

from collections.abc import Iterable
from itertools import islice

from minirag_core.records import GraphPath, Passage
from minirag_core.retrieval.pool import Hit
from minirag_core.retrieval.question import Question
from minirag_core.retrieval.trimming import best_window
from minirag_core.store.passages import excerpt
from minirag_core.text.words import estimate_tokens

_KEPT_WHOLE = 3
_TRIMMED_TOKENS = 100


def pack(question: Question, hits: Iterable[Hit], budget: int, most: int) -> tuple[list[Passage], list[GraphPath]]:
    """The best passage is returned even when its best sentence alone is over the budget."""
    passages: list[Passage] = []
    paths = []
    for hit in islice(_without_copies(hits), most):
        row = hit.candidate.row
        limit = min(budget, _TRIMMED_TOKENS) if len(passages) >= _KEPT_WHOLE else budget
        weights = question.weights_beyond(hit.candidate.context)
        passage = excerpt(row, *best_window(row.text, weights, limit, hit.focus), hit.score)
        budget -= estimate_tokens(passage.text)
        if budget < 0 and passages:
            break
        passages.append(passage)
        if hit.path:
            paths.append(hit.path)
    return passages, paths


def _without_copies(hits: Iterable[Hit]) -> Iterable[Hit]:
    """The same words on another date or under another title are another fact, and one changed digit is too."""
    seen = set()
    for hit in hits:
        row = hit.candidate.row
        identity = (row.title, row.heading, row.date, " ".join(row.text.split()))
        if identity not in seen:
            seen.add(identity)
            yield hit
