"""`light` (or `hybrid`) and `mix`: other modes' rankings, fused by reciprocal rank."""

from collections.abc import Callable
from dataclasses import replace

from minirag_core.retrieval.modes import global_, local, naive
from minirag_core.retrieval.pool import Hit, Pool

_RANK_OFFSET = 10


def light(pool: Pool) -> list[Hit]:
    return _fuse(pool, local.rank, global_.rank)


def mix(pool: Pool) -> list[Hit]:
    return _fuse(pool, local.rank, global_.rank, naive.rank)


def _fuse(pool: Pool, *modes: Callable[[Pool], list[Hit]]) -> list[Hit]:
    fused: dict[int, Hit] = {}
    for rank in modes:
        ranking = rank(replace(pool, candidates={}))  # each mode ranks only what it gathered itself
        for place, hit in enumerate(ranking):
            earlier = fused.get(hit.candidate.row.id, replace(hit, score=0.0))
            fused[hit.candidate.row.id] = replace(earlier, score=earlier.score + 1 / (_RANK_OFFSET + place))
    return sorted(fused.values(), key=lambda hit: -hit.score)
