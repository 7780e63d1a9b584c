"""The graph at one moment, with the user's edits laid over it. Entities and relations are rows of arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minirag_core.curation.arrays import Floats, Ints, Mask, best_of_each, opens_run, places_in
from minirag_core.curation.found import Found
from minirag_core.curation.records import ENTITY_TYPES, ORIGINS, NotInGraph, Origin
from minirag_core.graph.overlay import Overlay
from minirag_core.records import EntityType
from minirag_core.store.graph_rows import OFFSETS
from minirag_core.store.rows import Role
from minirag_core.text.words import fold, name_key

_MINOR = 0.3  # what a date or a mere phrase counts for, beside a name
_FEWEST_FOR_FULL_IMPORTANCE = 20


class Snapshot:
    """Every key has a row; `alive` tells which of them are entities now."""

    def __init__(
        self, found: Found, edits: Overlay, documents: frozenset[int] | None = None, keeps_own: bool = True
    ) -> None:
        self.found, self.edits, self.documents = found, edits, documents
        self._keeps_own = keeps_own
        self._whole: Snapshot | None = None
        self._take_entities()
        self._take_mentions()
        self._take_relations()

    @property
    def whole(self) -> Snapshot:
        return self._whole or self

    def within(self, documents: frozenset[int], keeps_own: bool = False) -> Snapshot:
        """The graph that these documents alone would give; with `keeps_own`, what the user made stays too."""
        narrowed = Snapshot(self.found, self.edits, documents, keeps_own)
        narrowed._whole = self
        return narrowed

    def number(self, key: str) -> int:
        return self.added[key] if key in self.added else self.found.number(key)

    def look_up(self, entity: str) -> int | None:
        """By key, or by any name."""
        for key in (entity, name_key(entity), f"@{entity}"):
            if (number := self.number(key)) >= 0 and self.root[number] >= 0 and self.alive[self.root[number]]:
                return int(self.root[number])
        return None

    def require(self, entity: str) -> int:
        number = self.look_up(entity) if isinstance(entity, str) else None
        if number is None:
            raise NotInGraph(
                f"The graph has no entity {entity!r}{'' if self.documents is None else ' in those documents'}."
            )
        return number

    def relation_between(self, one: int, other: int) -> int | None:
        place = int(places_in(self._codes, self._code(np.array([one]), np.array([other])))[0])
        return place if place >= 0 else None

    def mask(self, numbers: Ints | Sequence[int]) -> Mask:
        """With a last place, always False, for the -1 of a mention that has no entity."""
        chosen = np.zeros(len(self.keys) + 1, bool)
        chosen[np.asarray(numbers, int)] = True
        return chosen

    def mentions_of(self, numbers: Ints | Sequence[int]) -> Ints:
        return np.flatnonzero(self.mask(numbers)[self.entity])

    def is_standalone(self, member: str) -> bool:
        """Return whether the merged key `member` would be an entity if it were unmerged, rather than a bare alias."""
        keys = self.edits.members(member)
        is_mentioned = self.mask([self.number(key) for key in keys])[self.owner] & (self.found.role != Role.USER)
        relations = (relation for relation in self.edits.relations.values() if not relation.deleted)
        is_related = any(relation.source in keys or relation.target in keys for relation in relations)
        return bool(is_mentioned.any() or is_related or self.edits.description(member))

    def is_a(self, entity_type: EntityType) -> Mask:
        return np.asarray(self.types == ENTITY_TYPES.index(entity_type))

    @cached_property
    def importance(self) -> Floats:
        """How much an entity is written about, and how much it connects, on a logarithmic scale from 0 to 1."""
        counted = self.entity >= 0
        phrases = np.bincount(self.entity[counted & (self.found.role == Role.PHRASE)], minlength=len(self.keys))
        is_minor = self.is_a(EntityType.DATE) | (2 * phrases > self.mention_counts)
        scores = np.log1p((self.mention_counts + self.degrees / 2) * np.where(is_minor, _MINOR, 1))
        return np.asarray(scores / scores.max(initial=np.log(_FEWEST_FOR_FULL_IMPORTANCE)), np.float32)

    @cached_property
    def key_texts(self) -> NDArray[Any]:
        return np.append(self.found.key_texts, np.array(list(self.added), self.found.key_texts.dtype))

    @cached_property
    def name_ranks(self) -> Ints:
        folded = [fold(name) for name in self.names]
        return np.argsort(sorted(range(len(folded)), key=folded.__getitem__))

    @cached_property
    def sources(self) -> Ints:
        """The end that each relation is read from: as the user or the model put it, else the first by key."""
        sources: Ints = self.low.copy()
        told = np.flatnonzero(self._is_described)
        sources[told] = self.entity[self.found.pair_one[self.pair[told]]]
        for edit in self.drawn.values():
            source = self.number(edit.source)
            if (relation := self.relation_between(source, self.number(edit.target))) is not None:
                sources[relation] = source
        return sources

    @cached_property
    def targets(self) -> Ints:
        return np.asarray(self.low + self.high - self.sources)

    def by_importance(self, numbers: Ints) -> Ints:
        return numbers[np.argsort(-self.importance[numbers], kind="stable")]

    def _take_entities(self) -> None:
        found, edits = self.found, self.edits
        new = [key for key in edits.entities if found.number(key) < 0]
        self.added = {key: number for number, key in enumerate(new, len(found.keys))}
        self.keys = found.keys + new
        self.names = np.append(found.names, np.array([edits.entities[key].found_name for key in new], object))
        types = [ENTITY_TYPES.index(EntityType(edits.entities[key].found_type)) for key in new]
        self.types = np.append(found.types, np.array(types, np.int8))
        self.root = np.arange(len(self.keys))  # -1 for what is deleted
        self._users_own = np.zeros(len(self.keys), bool)
        for key, edit in edits.entities.items():
            number, root = self.number(key), edits.resolve(key)
            self.root[number] = self.number(root) if root else -1
            self.names[number] = edit.name or self.names[number]
            if edit.type:
                self.types[number] = ENTITY_TYPES.index(EntityType(edit.type))
            if root and (edit.created or edit.description):
                self._users_own[self.root[number]] = True

    def _take_mentions(self) -> None:
        found = self.found
        self.owner = found.key.copy()  # after partings, before merges
        moved = self.edits.moved
        for row in np.flatnonzero(np.isin(found.passage, [passage for passage, _, _ in moved])).tolist():
            if target := moved.get((int(found.passage[row]), int(found.start[row]), found.keys[found.key[row]])):
                self.owner[row] = self.number(target)
        self.entity = self.root[self.owner]
        if self.documents is not None:
            self.entity[~np.isin(found.document, list(self.documents))] = -1
        self.mention_counts = np.bincount(self.entity + 1, minlength=len(self.keys) + 1)[1:]
        self.alive = (self.mention_counts > 0) | (self._users_own & self._keeps_own)

    def _take_relations(self) -> None:
        found = self.found
        one, other = self.entity[found.pair_one], self.entity[found.pair_other]
        pairs = np.flatnonzero((one >= 0) & (other >= 0) & (one != other) & ~self._cut_pairs())
        drawn = self._drawn_codes()
        codes = np.append(self._code(one, other)[pairs], drawn)
        order = np.argsort(codes, kind="stable")
        codes, pairs = codes[order], np.append(pairs, np.full(len(drawn), -1))[order]
        best = best_of_each(codes, -np.append(found.pair_cost, OFFSETS)[pairs])
        self._codes, self.pair = codes[best], pairs[best]  # the pair that shows each relation best, or -1
        self.low, self.high = np.divmod(self._codes, max(1, len(self.keys)))
        is_described = np.append(found.pair_described, -1)[pairs] >= 0
        self._is_described = is_described[best]
        # A described pair is mostly one that the rules found too.
        counted = np.bincount((np.cumsum(opens_run(codes)) - 1)[(pairs >= 0) & ~is_described], minlength=len(best))
        self.weights = np.maximum(counted, self._is_described)
        self.origins = np.where(self._is_described, ORIGINS.index(Origin.ENRICHED), ORIGINS.index(Origin.INSTANT))
        self.origins[places_in(self._codes, drawn)] = ORIGINS.index(Origin.USER)
        self.degrees = np.bincount(np.append(self.low, self.high), minlength=len(self.keys))
        self.alive |= self.degrees > 0

    def _drawn_codes(self) -> Ints:
        self.drawn = self.edits.user_relations()
        ends = [(self.number(each.source), self.number(each.target)) for each in self.drawn.values()]
        source, target = np.array(ends, int).reshape(-1, 2).T
        in_scope = (self.alive[source] & self.alive[target]) | self._keeps_own
        return self._code(source, target)[in_scope]

    def _cut_pairs(self) -> Mask:
        """Deleting a relation cuts the mentions that it was made of, and not those that a later merge brings in."""
        members = self.edits.members
        ends = [
            (self.number(one), self.number(other))
            for edit in self.edits.relations.values()
            if edit.deleted
            for one in members(edit.source)
            for other in members(edit.target)
        ]
        if not ends:
            return np.zeros(len(self.found.pair_one), bool)
        pairs = self._code(self.owner[self.found.pair_one], self.owner[self.found.pair_other])
        return places_in(np.sort(self._code(*np.array(ends).T)), pairs) >= 0

    def _code(self, one: Ints, other: Ints) -> Ints:
        return np.asarray(np.minimum(one, other) * len(self.keys) + np.maximum(one, other))
