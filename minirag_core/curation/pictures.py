"""The parts of the graph that are drawn: a neighbourhood, a path, and the arrays of a picture."""

from collections.abc import Mapping

import numpy as np

from minirag_core.curation.arrays import Floats, Ints, Mask, Placed, opens_run
from minirag_core.curation.records import UNGROUPED, Community, Picture
from minirag_core.curation.snapshot import Snapshot
from minirag_core.records import EntityType

_MAIN_ENTITIES = 5
_NAMING_ENTITIES = 3


def neighbourhood(graph: Snapshot, centres: Ints, depth: int, limit: int, allowed: Mask) -> tuple[Ints, Ints, Mask]:
    """The entities to show, their hops from the centres, and all that lie within the depth."""
    shown, hops = centres, np.zeros(len(centres), int)
    within = graph.mask(centres)[:-1]
    strength = np.log1p(graph.weights + 1) * (1 + graph.origins)  # what a model or the user says counts more
    for hop in range(1, depth + 1):
        reached = (_ties(graph, within, strength) > 0) & ~within
        if not reached.any():
            break
        within = within | reached
        ties = _ties(graph, graph.mask(shown)[:-1], strength) * (reached & allowed) * (0.2 + graph.importance)
        next_to = np.flatnonzero(ties)
        # A hub's own neighbours would otherwise use up the limit, and a greater depth would show nothing more.
        room = max(0, limit - len(shown))
        best = next_to[np.argsort(-ties[next_to], kind="stable")[: room if hop == depth else (room + 1) // 2]]
        shown, hops = np.append(shown, best), np.append(hops, np.full(len(best), hop))
    return shown, hops, within


def _ties(graph: Snapshot, chosen: Mask, strength: Floats) -> Floats:
    ties = np.zeros(len(graph.keys))
    for one, other in ((graph.low, graph.high), (graph.high, graph.low)):
        own = chosen[one]
        ties += np.bincount(other[own], strength[own], len(ties))
    return ties


def path(graph: Snapshot, source: int, target: int) -> Ints:
    """The relations to walk. A step through a hub or a date explains little, so it counts as longer."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    tolls = np.log1p(graph.degrees) / 40 + graph.is_a(EntityType.DATE)
    tolls[[source, target]] = 0
    lengths = 1 + tolls[graph.low] + tolls[graph.high] + 0.1 / (1 + graph.weights + graph.origins)
    links = csr_array((lengths, (graph.low, graph.high)), shape=(len(tolls), len(tolls)))
    onward = dijkstra(links, directed=False, indices=target, return_predecessors=True)[1]
    steps = []
    while onward[source] >= 0:
        steps.append(graph.relation_between(source, onward[source]))
        source = int(onward[source])
    return np.array(steps, int)


def picture(
    graph: Snapshot,
    placed: Placed,
    pins: Mapping[str, tuple[float, float]],
    shown: Ints,
    totals: tuple[int, int] | None = None,
    hops: Ints | None = None,
) -> Picture:
    """`totals` counts the entities and relations from which those shown were chosen."""
    row = np.full(len(graph.keys), -1, np.int32)
    row[shown] = np.arange(len(shown))
    relations = np.flatnonzero((row[graph.low] >= 0) & (row[graph.high] >= 0))
    positions = np.stack([placed.points[shown].real, placed.points[shown].imag], axis=1).astype(np.float32)
    pinned = np.zeros(len(shown), bool)
    for key, point in pins.items():
        if (number := graph.number(key)) >= 0 and row[number] >= 0:
            positions[row[number]], pinned[row[number]] = point, True
    entity_count, relation_count = totals or (len(shown), len(relations))
    return Picture(
        keys=[graph.keys[number] for number in shown.tolist()],
        names=graph.names[shown].tolist(),
        types=graph.types[shown],
        importance=graph.importance[shown].astype(np.float32),
        degrees=graph.degrees[shown].astype(np.int32),
        hops=np.zeros(len(shown), np.int32) if hops is None else hops.astype(np.int32),
        positions=positions,
        pinned=pinned,
        membership=placed.communities[shown].astype(np.int32),
        edges=np.stack([row[graph.low[relations]], row[graph.high[relations]]], axis=1),
        weights=graph.weights[relations].astype(np.int32),
        origins=graph.origins[relations].astype(np.int8),
        communities=communities(graph, placed, shown),
        hidden_entities=entity_count - len(shown),
        hidden_relations=relation_count - len(relations),
    )


def communities(graph: Snapshot, placed: Placed, shown: Ints) -> list[Community]:
    ranked = graph.by_importance(shown)
    ranked = ranked[np.argsort(placed.communities[ranked].astype(np.int16), kind="stable")]
    starts = np.flatnonzero(opens_run(placed.communities[ranked]))
    found = []
    for members in np.split(ranked, starts[1:]) if len(ranked) else []:
        id_, points = int(placed.communities[members[0]]), placed.points[members]
        name = "" if id_ == UNGROUPED else ", ".join(graph.names[members[:_NAMING_ENTITIES]])
        keys, centre = tuple(graph.keys[number] for number in members[:_MAIN_ENTITIES]), points.mean()
        radius = float(np.abs(points - centre).max()) + 0.5
        found.append(Community(id_, name, keys, len(members), float(centre.real), float(centre.imag), radius))
    return sorted(found, key=lambda community: -community.size)
