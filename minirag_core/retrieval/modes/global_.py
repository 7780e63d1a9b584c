"""`global`: the graph's relations whose sentences match the question's topic, with the passages that state them."""

from collections import defaultdict
from itertools import combinations

from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.records import GraphPath
from minirag_core.retrieval.pool import Candidate, Hit, Pool
from minirag_core.text.sentences import Span


def rank(pool: Pool) -> list[Hit]:
    pool.by_keywords(pool.question.shares, pool.top_k)
    pool.by_meaning(pool.top_k)
    found = list(pool.candidates.values())
    hits = (_best_relation(pool, *pair) for pair in zip(found, pool.cosines(found)[:, 0].tolist(), strict=True))
    return sorted(filter(None, hits), key=lambda hit: -hit.score)


def _best_relation(pool: Pool, candidate: Candidate, cosine: float) -> Hit | None:
    question, edits = pool.question, pool.view.edits
    related: dict[Span, dict[str, str]] = defaultdict(dict)
    for mention in candidate.mentions:
        related[mention.start, mention.end][mention.key] = edits.name(mention.key, mention.name)
    hits = []
    for (start, end), names in related.items():
        if any(not edits.is_cut(*pair) for pair in combinations(names, 2)):
            score = question.coverage(candidate.context.union(text_terms(candidate.row.text[start:end]))) + cosine
            hits.append(
                Hit(candidate, score, GraphPath(tuple(names.values()), (candidate.row.id,), score), (start, end))
            )
    return max(hits, key=lambda hit: hit.score, default=None)
