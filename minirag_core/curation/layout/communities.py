"""Groups of entities that belong together: the Louvain method, moving many entities at a time.

networkx has it too, but moves one entity at a time in Python, which is too slow for a large library.
"""

import numpy as np
from scipy.sparse import csr_array

from minirag_core.curation.arrays import Floats, Ints, best_of_each
from minirag_core.curation.records import UNGROUPED

_MOST_COMMUNITIES = 60
_LEAST_MEMBERS = 3
_SHIFTS = 3  # neighbours that moved at the same moment would only swap places
_SWEEPS = 3
_LEVELS = 5


def find_communities(links: csr_array) -> Ints:
    """A number for each entity: 1 for the largest community, and so on."""
    labels = np.arange(links.shape[0])
    level = links
    for _ in range(_LEVELS if links.nnz else 0):
        groups = np.unique(_move_to_best(level), return_inverse=True)[1]
        if groups.max() + 1 == level.shape[0]:
            break
        labels, level = groups[labels], between(level, groups)
    return _largest_only(labels, level)


def between(links: csr_array, labels: Ints) -> csr_array:
    """The summed links between groups, and on the diagonal within each."""
    members = _one_hot(labels, int(labels.max()) + 1)
    return members.T.tocsr() @ (links @ members)


def _one_hot(labels: Ints, count: int) -> csr_array:
    size = len(labels)
    columns, starts = labels.astype(np.int32), np.arange(size + 1, dtype=np.int32)
    return csr_array((np.ones(size, np.float32), columns, starts), shape=(size, count))


def _move_to_best(links: csr_array) -> Ints:
    size = links.shape[0]
    degrees: Floats = links.sum(axis=1)
    shares, loops = degrees / degrees.sum(), links.diagonal()
    labels = np.arange(size)
    shifts = [(rows, links[rows]) for rows in np.array_split(np.random.default_rng(0).permutation(size), _SHIFTS)]
    for movers, own_links in shifts * _SWEEPS:
        to_group = own_links @ _one_hot(labels, size)
        mover, group = np.repeat(movers, np.diff(to_group.indptr)), to_group.indices
        gains = to_group.data - shares[mover] * np.bincount(labels, degrees, size)[group]
        stays = np.flatnonzero(labels[mover] == group)
        gains[stays] += (shares * degrees - loops)[mover[stays]]
        best = best_of_each(mover, gains)
        best = best[gains[best] > 0]
        labels[mover[best]] = group[best]
    return labels


def _largest_only(labels: Ints, links: csr_array) -> Ints:
    """More communities than can be told apart are no overview, so a small one joins its closest large one."""
    sizes = np.bincount(labels)
    kept = np.argsort(-sizes, kind="stable")[: min(_MOST_COMMUNITIES, int((sizes >= _LEAST_MEMBERS).sum()))]
    numbers = np.full(len(sizes), UNGROUPED)
    to_kept = links[:, kept].tocoo()
    closest = best_of_each(to_kept.row, to_kept.data)
    numbers[to_kept.row[closest]] = to_kept.col[closest] + 1
    numbers[kept] = np.arange(len(kept)) + 1
    communities: Ints = numbers[labels]
    return communities
