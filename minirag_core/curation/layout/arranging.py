"""From the graph to its arrangement: what draws entities together, then communities, then places."""

import numpy as np
from scipy.sparse import csr_array

from minirag_core.curation.arrays import Mask, Placed, opens_run
from minirag_core.curation.layout.communities import find_communities
from minirag_core.curation.layout.placing import place_all, place_new
from minirag_core.curation.snapshot import Snapshot
from minirag_core.records import EntityType

_DATE_PULL = 0.2  # unrelated things happen on the same day
_NEARBY_PULL = 0.3


def arrange(graph: Snapshot) -> Placed:
    links = _links(graph)
    placed = Placed(np.zeros(len(graph.keys), complex), np.zeros(len(graph.keys), int))
    placed.communities[graph.alive] = communities = find_communities(links)
    placed.points[graph.alive] = place_all(links, communities, graph.importance[graph.alive])
    return placed


def add_to(graph: Snapshot, placed: Placed, known: Mask) -> None:
    """Place the entities that are not known, and move no other."""
    points, communities = placed.points[graph.alive], placed.communities[graph.alive]
    place_new(_links(graph), points, communities, known[graph.alive])
    placed.points[graph.alive], placed.communities[graph.alive] = points, communities


def _links(graph: Snapshot) -> csr_array:
    """The relations, and a weak link from each name to the next in its document, which gives lone ones a home."""
    rows = np.flatnonzero(graph.entity >= 0)
    named = graph.entity[rows]
    follows = np.flatnonzero(~opens_run(graph.found.document[rows]) & opens_run(named))
    follows = follows[np.minimum(graph.degrees[named[follows]], graph.degrees[named[follows - 1]]) < 3]
    one, other = np.append(graph.low, named[follows - 1]), np.append(graph.high, named[follows])
    pulls = np.where(graph.is_a(EntityType.DATE), _DATE_PULL, 1)
    weights = np.append(np.sqrt(graph.weights + graph.origins), np.full(len(follows), _NEARBY_PULL))
    weights *= pulls[one] * pulls[other]
    row, size = (np.cumsum(graph.alive) - 1).astype(np.int32), int(graph.alive.sum())
    links = csr_array((weights.astype(np.float32), (row[one], row[other])), shape=(size, size))
    return links + links.T
