"""`naive`: vectors only."""

from minirag_core.retrieval.pool import Hit, Pool


def rank(pool: Pool) -> list[Hit]:
    found = pool.by_meaning(pool.top_k)
    return [Hit(each, float(cosine)) for each, cosine in zip(found, pool.cosines(found)[:, 0], strict=True)]
