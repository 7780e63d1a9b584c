"""Each entity's place in the overview, kept on disk so that it stays put. The file holds no text."""

import logging
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from minirag_core.curation.arrays import Ints, Placed, Points, places_in
from minirag_core.curation.found import checksums
from minirag_core.curation.records import UNGROUPED
from minirag_core.curation.snapshot import Snapshot
from minirag_core.errors import InvalidInput
from minirag_core.store.exporting import replacing

log = logging.getLogger(__name__)

_MOST_CHANGED = 0.3  # the share of entities that came or went, above which the old arrangement no longer fits


class _Stored(NamedTuple):
    checksums: Ints  # sorted
    points: Points
    communities: Ints
    is_original: NDArray[np.bool_]  # placed when all were, and not added since
    originals: Ints  # how many were placed then


_NOTHING = _Stored(np.zeros(0, int), np.zeros(0, complex), np.zeros(0, int), np.zeros(0, bool), np.zeros(1, int))


class Positions:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = Lock()
        self._stored: _Stored | None = None
        self._placed: WeakKeyDictionary[Snapshot, Placed] = WeakKeyDictionary()

    def of(self, graph: Snapshot) -> Placed:
        with self._lock:
            if graph not in self._placed:
                self._placed[graph] = self._place(graph, self._stored or self._load())
            return self._placed[graph]

    def rearrange(self, graph: Snapshot) -> None:
        with self._lock:
            self._placed[graph] = self._place(graph, _NOTHING)

    def _place(self, graph: Snapshot, stored: _Stored) -> Placed:
        sums = np.append(graph.found.checksums, checksums(list(graph.added)))
        places = places_in(stored.checksums, sums)
        known, is_original = places >= 0, np.append(stored.is_original, False)[places]
        placed = Placed(np.append(stored.points, 0)[places], np.append(stored.communities, UNGROUPED)[places])
        self._stored = stored
        if not (graph.alive & ~known).any() and is_original.sum() >= (1 - _MOST_CHANGED) * stored.originals[0]:
            return placed
        from minirag_core.curation.layout import arranging  # scipy is slow to import, and most visits do not need it

        numbers, originals = np.flatnonzero(graph.alive), stored.originals
        if is_original[numbers].sum() > (1 - _MOST_CHANGED) * max(len(numbers), originals[0]):
            arranging.add_to(graph, placed, known)
            known |= graph.alive
        elif len(numbers):
            placed, known, is_original = arranging.arrange(graph), graph.alive, graph.alive
            originals = np.array([len(numbers)])
        rows = np.flatnonzero(known)[np.argsort(sums[known])]
        self._save(_Stored(sums[rows], placed.points[rows], placed.communities[rows], is_original[rows], originals))
        return placed

    def _load(self) -> _Stored:
        try:
            with self._file.open("rb") as file, np.load(file) as arrays:
                return _Stored(*(arrays[name] for name in _Stored._fields))
        except OSError, ValueError, KeyError, EOFError, BadZipFile, NotImplementedError, RuntimeError:
            return _NOTHING  # missing or damaged

    def _save(self, stored: _Stored) -> None:
        self._stored = stored
        try:
            with replacing(self._file) as draft, draft.open("wb") as file:
                np.savez(file, **stored._asdict())
        except InvalidInput as error:  # a full disk is no reason to withhold the picture
            log.warning("The graph's arrangement was not saved: %s", error)
