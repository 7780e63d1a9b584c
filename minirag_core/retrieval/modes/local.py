"""`local`: the passages of the question's entities, then those of their neighbours in the graph."""

from dataclasses import replace

from minirag_core.indexing.keyword_entries import NAMES
from minirag_core.retrieval.paths import best_path, direct_path, expand
from minirag_core.retrieval.pool import Hit, Pool
from minirag_core.retrieval.question import StartNode, rarity
from minirag_core.text.words import terms

_EXPANDED = 3
_NEAREST_PASSAGES = 3


def rank(pool: Pool) -> list[Hit]:
    if not pool.question.starts:
        pool = replace(pool, question=replace(pool.question, starts=_nearest_entities(pool)), candidates={})
    question = pool.question
    own = pool.by_start_nodes(pool.top_k)
    hops = [expand(pool, each, direct_path(question, each), question.shares) for each in own[:_EXPANDED]]
    reached = [(each, path) for each in pool.candidates.values() if (path := best_path(question, each, hops))]
    cosines = pool.cosines([each for each, _ in reached])[:, 0]
    hits = [
        Hit(each, min(1.0, path.score) / 2 + question.coverage(each.vocabulary) + float(cosine), path)
        for (each, path), cosine in zip(reached, cosines, strict=True)
    ]
    return sorted(hits, key=lambda hit: -hit.score)


def _nearest_entities(pool: Pool) -> list[StartNode]:
    """For a question that names none: the entities of the passages nearest to it."""
    nearest = pool.by_meaning(_NEAREST_PASSAGES) or pool.by_keywords(pool.question.shares, _NEAREST_PASSAGES)
    names = {mention.key: mention.name for each in nearest for mention in each.mentions}
    view = pool.view
    return [
        StartNode(key, name, rarity(view.frequency(NAMES, key), view.size), frozenset(terms(name)))
        for key, name in names.items()
    ]
