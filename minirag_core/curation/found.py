"""The graph as it was found in the documents, before any edit, in arrays.

Everything is ordered by key, document and place, so nothing depends on the order of adding or on re-indexing.
"""

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minirag_core.curation.arrays import Ints, best_of_each, opens_run, pairs_within, ranges
from minirag_core.curation.records import ENTITY_TYPES
from minirag_core.graph.subgraph import type_votes
from minirag_core.store.graph_rows import FIELD_JOINT, OFFSETS, ROLES, Described
from minirag_core.store.rows import Role

_MOST_PARTNERS = 24  # in a sentence that is a long list, so that relations grow only in step with the text
_READABLE = (25, 300)  # characters in a sentence that shows a relation well
_IMPLIED, _COSTS = 40, 64
_TYPE_NUMBERS = {each.value: number for number, each in enumerate(ENTITY_TYPES)}


class Found:
    def __init__(self, passages: Ints, mentions: Ints, spellings: list[str], described: Sequence[Described]) -> None:
        self.described = described
        spelled = self._take_mentions(passages, mentions)
        self._vote(spelled, spellings)
        self._pair_up()

    def number(self, key: str) -> int:
        """The key's place among the keys, or -1."""
        place = bisect_left(self.keys, key)
        return place if self.keys[place : place + 1] == [key] else -1

    @cached_property
    def key_texts(self) -> NDArray[Any]:
        return np.array(self.keys, np.dtypes.StringDType())

    @cached_property
    def checksums(self) -> Ints:
        return checksums(self.keys)

    def _take_mentions(self, passages: Ints, mentions: Ints) -> Ints:
        """One row of each array for each mention, in reading order. Returns the numbers of their spellings."""
        ids, documents, starts, ends = passages[np.lexsort((passages[:, 0], passages[:, 1]))].T
        by_id = np.argsort(ids)
        sentences, ends_and_roles, spelled = mentions.T
        place = by_id[np.searchsorted(ids[by_id], sentences // OFFSETS)]
        # Where passages overlap, a sentence counts in the first. A model reads each apart, so what it found stays.
        repeated = np.where(opens_run(documents), 0, np.roll(ends, 1) - starts)
        rows = np.flatnonzero((ends_and_roles // ROLES > repeated[place]) | (ends_and_roles % ROLES == Role.ENRICHED))
        rows = rows[np.argsort((place * OFFSETS + sentences % OFFSETS)[rows], kind="stable")]
        self.document = documents[place[rows]]
        self.passage, self.start = np.divmod(sentences[rows], OFFSETS)
        self.offset = starts[place[rows]]  # of the passage in its document
        self.end, self.role = np.divmod(ends_and_roles[rows], ROLES)
        return np.asarray(spelled[rows])

    def _vote(self, spelled: Ints, spellings: list[str]) -> None:
        """An entity's name and type are those that its mentions use most."""
        uses = np.bincount(spelled, minlength=len(spellings))
        used = sorted(np.flatnonzero(uses).tolist(), key=spellings.__getitem__)
        fields = FIELD_JOINT.join([spellings[number] for number in used]).split(FIELD_JOINT) if used else []
        keys, names, uses = np.array(fields[0::3], object), np.array(fields[1::3], object), uses[used]
        opens_key, opens_name = opens_run(keys), opens_run(keys, names)
        key_of, name_of = np.cumsum(opens_key) - 1, np.cumsum(opens_name) - 1
        self.keys: list[str] = keys[opens_key].tolist()
        self.spellings, self.spelling_key = names[opens_name], key_of[opens_name]
        self.names = self.spellings[best_of_each(self.spelling_key, np.bincount(name_of, uses))]
        types = np.fromiter(map(_TYPE_NUMBERS.__getitem__, fields[2::3]), int, len(used))
        votes = np.zeros((len(self.keys), len(ENTITY_TYPES)), int)
        np.add.at(votes, (key_of, types), uses * np.array([type_votes(each) for each in ENTITY_TYPES])[types])
        alphabetical = np.argsort(ENTITY_TYPES)
        self.types = alphabetical[votes[:, alphabetical].argmax(axis=1)].astype(np.int8)
        renumbered = np.zeros(len(spellings), int)
        renumbered[used] = name_of
        self.spelling = renumbered[spelled]
        self.key = self.spelling_key[self.spelling]

    def _pair_up(self) -> None:
        """Pairs of mentions that relate their entities. The lower its cost, the better a pair shows the relation."""
        opens = opens_run(self.passage, self.start)
        sentence = np.cumsum(opens) - 1
        length = self.end - self.start
        cost = np.bincount(sentence)[sentence].clip(max=30) + 3 * ((length < _READABLE[0]) | (length > _READABLE[1]))
        (a, b), (c, d) = pairs_within(opens, _MOST_PARTNERS), self._partners()
        c, d = c[sentence[c] != sentence[d]], d[sentence[c] != sentence[d]]
        e, f, told = self._described_pairs()
        one, other = np.concatenate([a, c, e]), np.concatenate([b, d, f])
        costs = np.concatenate([cost[b], np.full(len(c), _IMPLIED), np.zeros(len(e), int)])
        # Sorted by the keys, so that sorting them again after an edit takes next to no time.
        low, high = np.minimum(self.key[one], self.key[other]), np.maximum(self.key[one], self.key[other])
        order = np.argsort((low * len(self.keys) + high) * _COSTS + costs, kind="stable")
        self.pair_one, self.pair_other, self.pair_cost = one[order], other[order], costs[order]
        self.pair_described = np.concatenate([np.full(len(a) + len(c), -1), told])[order]

    def _partners(self) -> tuple[Ints, Ints]:
        """People who talk to each other are related, and a document's subject to what its opening names."""
        speakers = np.flatnonzero(self.role == Role.SPEAKER)
        first_words = np.unique(self.passage[speakers] * len(self.keys) + self.key[speakers], return_index=True)[1]
        speakers = np.sort(speakers[first_words])
        earlier, later = pairs_within(opens_run(self.passage[speakers]), _MOST_PARTNERS)
        opens = opens_run(self.passage)
        titles = np.flatnonzero(self.role == Role.TITLE)
        bounds, own = np.append(np.flatnonzero(opens), len(opens)), (np.cumsum(opens) - 1)[titles]
        sizes = np.diff(bounds)[own]
        return (
            np.concatenate([speakers[earlier], np.repeat(titles, sizes)]),
            np.concatenate([speakers[later], ranges(bounds[own], sizes)]),
        )

    def _described_pairs(self) -> Ints:
        """For each relation that a model described: a mention of each end, in one sentence if any has both."""
        rows = np.flatnonzero(np.isin(self.passage, [each.passage_id for each in self.described]))
        named: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)
        for row, passage, key, start in np.stack(
            [rows, self.passage[rows], self.key[rows], self.start[rows]], 1
        ).tolist():
            named[passage, self.keys[key]][start] = row
        pairs = []
        for number, each in enumerate(self.described):
            if (sources := named[each.passage_id, each.source]) and (targets := named[each.passage_id, each.target]):
                start = min(sources.keys() & targets.keys() or targets)
                pairs.append((sources.get(start, sources[min(sources)]), targets[start], number))
        return np.array(pairs, int).reshape(-1, 3).T


def checksums(keys: Sequence[str]) -> Ints:
    """What stands for the keys on disk, where no name may be left behind by a removed document."""
    return np.fromiter(map(zlib.crc32, map(str.encode, keys)), np.int64, len(keys))
