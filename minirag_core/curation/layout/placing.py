"""Where entities go. Each community is a disc beside those it has most to do with, and is filled evenly.

Points are complex numbers. An ordinary entity has an area of 1 to itself, and an important one more.
"""

import numpy as np
from scipy.sparse import csr_array

from minirag_core.curation.arrays import Floats, Ints, Mask, Points, best_of_each, opens_run, run_starts
from minirag_core.curation.layout.communities import between
from minirag_core.curation.records import UNGROUPED

_HUB_AREA = 12
_GAP = 0.12  # around a disc, as a share of its radius
_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)
_WIDE = 1.25  # windows are wider than tall
_MOVES = 600_000  # entities times rounds, so that a large graph takes fewer rounds
_FEWEST_ROUNDS, _MOST_ROUNDS = 6, 60
_OUTSIDE_PULL = 0.15
_GOLDEN_TURN = np.pi * (3 - 5**0.5)
_TRIES = 8


def place_all(links: csr_array, communities: Ints, importance: Floats) -> Points:
    areas = 1 + _HUB_AREA * importance.astype(float) ** 3
    radii = np.sqrt(np.bincount(communities, areas) / np.pi)
    centres = _pack_discs(radii * (1 + _GAP) + (radii > 0), between(links, communities).toarray())[communities]
    pairs = links.tocoo()
    inside = communities[pairs.row] == communities[pairs.col]
    weights = pairs.data * np.where(inside, 1, _OUTSIDE_PULL)
    totals = np.bincount(pairs.row, weights, len(areas)).clip(1e-9)
    pull = csr_array((weights * inside, links.indices, links.indptr), shape=links.shape)
    towards = centres[pairs.col[~inside]] - centres[pairs.row[~inside]]
    outward = _sums(pairs.row[~inside], weights[~inside] * towards / np.abs(towards), len(areas)) * radii[communities]
    random = np.random.default_rng(0)
    points = (random.normal(size=len(areas)) + 1j * random.normal(size=len(areas))) * radii[communities] / 2
    for _ in range(int(np.clip(_MOVES // len(areas), _FEWEST_ROUNDS, _MOST_ROUNDS))):
        for _ in range(2):
            points = 0.4 * points + 0.6 * (pull @ points.real + 1j * (pull @ points.imag) + outward) / totals
        points = _fill_evenly(points, communities, areas)
    # Exact rings would look like a structure that the graph does not have.
    return np.asarray(centres + points + 0.15 * np.exp(2j * np.pi * random.random(len(areas))))


def place_new(links: csr_array, points: Points, communities: Ints, placed: Mask) -> None:
    """Fill in the points and communities of entities not yet placed: each beside its closest placed neighbour."""
    placed = placed.copy()
    while len(waiting := np.flatnonzero(~placed)):
        to_placed = (links[waiting] * placed).tocoo()
        best = best_of_each(to_placed.row, to_placed.data)
        best = best[to_placed.data[best] > 0]
        if len(best):
            new, hosts = waiting[to_placed.row[best]], to_placed.col[best]
            near, communities[new] = points[hosts], communities[hosts]
        else:
            loose = points[placed & (communities == UNGROUPED)]
            middle = loose.mean() if len(loose) else points[placed].real.max() + 2 + len(waiting) ** 0.5
            new, near, communities[waiting] = waiting, np.full(len(waiting), middle, complex), UNGROUPED
        points[new] = _free_spots(near, points[placed])
        placed[new] = True


def as_rows(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def _free_spots(near: Points, taken: Points) -> Points:
    """Those near one point each try their own stretch of a spiral around it, and take the emptiest spot."""
    from scipy.spatial import KDTree  # slow to import, and the first picture does not need it

    hosts = np.unique(near, return_inverse=True)[1]
    order = np.argsort(hosts, kind="stable")
    turn = np.empty(len(near), int)
    turn[order] = np.arange(len(near)) - run_starts(opens_run(hosts[order]))
    steps = turn[:, None] * _TRIES + np.arange(_TRIES)
    spots = near[:, None] + np.sqrt(1 + steps / 3) * np.exp(1j * (_GOLDEN_TURN * steps + hosts[:, None]))
    room = KDTree(as_rows(taken), balanced_tree=False).query(as_rows(spots))[0]
    return np.asarray(spots[np.arange(len(near)), room.argmax(axis=1)])


def _pack_discs(radii: Floats, links: Floats) -> Points:
    centres = np.zeros(len(radii), complex)
    order = sorted(np.flatnonzero(radii), key=lambda disc: (disc == UNGROUPED, -radii[disc]))
    for count, disc in enumerate(order[1:], 1):
        others = np.array(order[:count])
        apart = radii[others] + radii[disc]
        touching = (centres[others, None] + apart[:, None] * _DIRECTIONS).ravel()
        distances = np.abs(touching[:, None] - centres[others])
        ties = links[disc, others] / max(links[disc, others].sum(), 1e-9)
        costs = distances @ ties + 2 * np.hypot(touching.real / _WIDE, touching.imag * _WIDE)
        centres[disc] = touching[np.where((distances >= apart - 1e-6).all(axis=1), costs, np.inf).argmin()]
    return centres


def _fill_evenly(points: Points, communities: Ints, areas: Floats) -> Points:
    """Spread each community over rings, keeping the order of its entities outwards and around."""
    points = points - (_sums(communities, points, 0) / np.bincount(communities).clip(1))[communities]
    distances = np.abs(points)
    order = np.argsort(communities + distances / (distances.max() + 1))
    rings = np.empty(len(points), int)
    rings[order] = np.sqrt(_area_before(communities[order], areas[order]) / np.pi)
    ring_ids = communities * (rings.max() + 1) + rings
    order = np.argsort(ring_ids + np.angle(points) / 7)
    shares = np.empty(len(points))
    shares[order] = _area_before(ring_ids[order], areas[order]) + areas[order] / 2
    shares /= np.bincount(ring_ids, areas)[ring_ids]
    is_alone = (rings == 0) & (np.bincount(ring_ids)[ring_ids] == 1)
    return np.asarray(np.where(is_alone, 0, rings + 0.6) * np.exp(2j * np.pi * (shares - 0.5)))


def _area_before(groups: Ints, areas: Floats) -> Floats:
    before = np.cumsum(areas) - areas
    return np.asarray(before - before[run_starts(opens_run(groups))])


def _sums(groups: Ints, points: Points, size: int) -> Points:
    return np.asarray(np.bincount(groups, points.real, size) + 1j * np.bincount(groups, points.imag, size))
