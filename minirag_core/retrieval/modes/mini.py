"""`mini`: keyword, vector and graph candidates, chosen one at a time by what each adds to those before it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from minirag_core.indexing.preparation import text_to_embed
from minirag_core.retrieval.paths import Hop, best_path, expand
from minirag_core.retrieval.pool import Candidate, Hit, Pool
from minirag_core.retrieval.question import Question
from minirag_core.retrieval.signals import Evidence, Signals
from minirag_core.retrieval.trimming import best_window
from minirag_core.retrieval.weights import RERANKED_WEIGHTS, WEIGHTS
from minirag_core.text.sentences import Span

Rerank = Callable[[Sequence[tuple[str, str]]], list[float]]

_EXPANDED = 4  # the first passages chosen are walked on from
_FROM_SAME_DOCUMENT = 3
_RERANKED = 12
_RERANKED_TOKENS = 110


def rank(pool: Pool, rerank: Rerank | None) -> Iterator[Hit]:
    evidence = gather(pool)
    if not evidence.candidates:
        return iter(())
    if rerank:
        read_best(evidence, rerank)
    return (hit for hit, _, _ in choose(evidence, RERANKED_WEIGHTS if evidence.relevance else WEIGHTS))


def gather(pool: Pool) -> Evidence:
    pool.by_keywords(pool.question.shares, pool.top_k * 3 // 4)
    for shares in pool.part_shares:
        pool.by_keywords(shares, pool.top_k // 4)
    pool.by_start_nodes(pool.top_k // 4)
    pool.by_meaning(pool.top_k * (3 + len(pool.question.parts)) // 4, with_parts=True)
    if pool.question.naming.documents:
        within = pool.within(pool.question.naming.documents)
        within.by_keywords(pool.question.shares, pool.top_k // 2)
        within.by_meaning(pool.top_k // 2)
    evidence = Evidence(pool)
    evidence.refresh()
    return evidence


def read_best(evidence: Evidence, rerank: Rerank) -> None:
    """Have the reranker read the best candidates, each with the part of the question that it fits."""
    question = evidence.pool.question
    best = [
        (hit.candidate, evidence.best_part(index)) for hit, index, _ in islice(choose(evidence, WEIGHTS), _RERANKED)
    ]
    asked = [question.topic, *question.parts]
    logits = rerank([(asked[part], _gist(question, each)) for each, part in best])
    for (each, part), logit in zip(best, logits, strict=False):  # no logits, if the reranker could not be loaded
        evidence.relevance[each.row.id] = part, logit


def _gist(question: Question, candidate: Candidate) -> str:
    row = candidate.row
    start, end = best_window(row.text, question.weights_beyond(candidate.context), _RERANKED_TOKENS)
    return text_to_embed(row.title, row.heading, row.text[start:end])


def choose(evidence: Evidence, weights: dict[str, float]) -> Iterator[tuple[Hit, int, Signals]]:
    """Each hit, with its index among the candidates and the signals that it was chosen by."""
    pool = evidence.pool
    chosen: list[int] = []
    hops: list[Hop] = []
    standing = evidence.standing_signals(hops)
    while len(chosen) < len(evidence.candidates):
        signals = standing | evidence.novelty(chosen)
        scores = np.fromiter(weights.values(), float) @ np.array([signals[name] for name in weights])
        scores[chosen] = -np.inf
        index = int(scores.argmax())
        candidate = evidence.candidates[index]
        path = best_path(pool.question, candidate, hops)
        yield Hit(candidate, float(scores[index]), path, _focus(candidate, hops)), index, signals
        chosen.append(index)
        if len(chosen) <= _EXPANDED:
            covered = evidence.has[chosen].max(axis=0)
            uncovered = {
                term: pool.question.shares[term]
                for term, seen in zip(pool.question.weights, covered, strict=True)
                if not seen
            }
            hops.append(expand(pool, candidate, path, uncovered))
            pool.following(candidate)
            if uncovered and pool.question.parts:  # one document may answer several parts
                pool.within([candidate.row.document_id]).by_keywords(uncovered, _FROM_SAME_DOCUMENT)
            evidence.refresh()
            standing = evidence.standing_signals(hops)


def _focus(candidate: Candidate, hops: list[Hop]) -> Span | None:
    """The sentence that introduces the entity by which a passage was reached."""
    for hop in hops:
        link = hop.best_bridge(candidate)
        if link and link[0] in candidate.titles and (mention := candidate.names.get(link[0])):
            return mention.start, mention.end
    return None
