"""Runs of equal values in sorted arrays, which is how the graph groups things without a Python loop."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Points = NDArray[np.complex128]


class Placed(NamedTuple):
    """A row for each key of the graph."""

    points: Points
    communities: Ints


def opens_run(*columns: NDArray[Any]) -> Mask:
    """True for each row that differs from the one before it."""
    opens = np.zeros(len(columns[0]), bool)
    opens[:1] = True
    for column in columns:
        opens[1:] |= column[1:] != column[:-1]
    return opens


def run_starts(opens: Mask) -> Ints:
    """For each row, the first row of its run."""
    return np.maximum.accumulate(np.where(opens, np.arange(len(opens)), 0))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """range(start, start + length) for each pair, end to end."""
    return np.asarray(np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum()))


def pairs_within(opens: Mask, reach: int) -> tuple[Ints, Ints]:
    """Every two rows of one run that are at most `reach` apart, the earlier first."""
    rows = np.arange(len(opens))
    earlier = (rows - run_starts(opens)).clip(max=reach)
    return ranges(rows - earlier, earlier), np.repeat(rows, earlier)


def best_of_each(groups: Ints, scores: Floats | Ints) -> Ints:
    """The first row with the highest score in each run of `groups`."""
    if not len(groups):
        return np.zeros(0, int)
    opens = opens_run(groups)
    tops = np.maximum.reduceat(scores, np.flatnonzero(opens))
    rows = np.flatnonzero(scores == tops[np.cumsum(opens) - 1])
    return rows[opens_run(groups[rows])]


def places_in(known: Ints, wanted: Ints) -> Ints:
    """Where each wanted value is in the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, places, -1)
