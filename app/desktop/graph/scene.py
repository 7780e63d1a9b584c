"""What the map draws, as arrays with a row for each node or edge. It is built off the window's thread."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from minirag_core import ENTITY_TYPES, Community, GraphRelation, Passage, Picture

Points = NDArray[np.complex128]  # x + yj
Rows = NDArray[np.intp]
Floats = NDArray[np.float64]

PASSAGE = len(ENTITY_TYPES)  # the kind of node that follows the entity types
FOUND, TOLD, MENTION, WALKED = range(4)  # kinds of edge: by rule, by the model or the user, to a passage, on a path
_PASSAGE_IMPORTANCE = 0.25


@dataclass(eq=False)
class Scene:
    """Earlier nodes and edges matter more: they are the last to be left out."""

    keys: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    kinds: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    importance: Floats = field(default_factory=lambda: np.zeros(0))
    points: Points = field(default_factory=lambda: np.zeros(0, complex))
    one: Rows = field(default_factory=lambda: np.zeros(0, np.intp))  # the two ends of each edge
    other: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    edge_kinds: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    is_relation: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))
    rows: dict[str, int] = field(default_factory=dict)  # by key
    pinned: set[int] = field(default_factory=set)
    marked: set[int] = field(default_factory=set)  # the centre of a neighbourhood, or the nodes of a path
    passages: dict[int, Passage] = field(default_factory=dict)  # by row
    captions: dict[int, str] = field(default_factory=dict)  # by edge
    communities: list[Community] = field(default_factory=list)
    membership: Rows = field(default_factory=lambda: np.zeros(0, np.intp))  # of the entities
    is_overview: bool = False
    totals: tuple[int, int] = (0, 0)  # the library's entities and relations
    subjects: tuple[str, ...] = ()  # the names of what the scene is about
    neighbours: tuple[int, int] = (0, 0)  # shown, and within reach
    steps: list[GraphRelation] = field(default_factory=list)  # of a path

    @classmethod
    def of(cls, picture: Picture) -> Self:
        one, other = picture.edges.T
        lesser = np.minimum(picture.importance[one], picture.importance[other])
        prominence = lesser + np.log1p(picture.weights, dtype=np.float32) / 8 + picture.origins
        order = np.argsort((prominence * -2000).astype(np.int16), kind="stable")  # 16 bits sort in linear time
        return cls(
            keys=picture.keys,
            names=picture.names,
            kinds=picture.types.astype(np.intp),
            importance=picture.importance.astype(float),
            points=picture.positions @ np.array([1, 1j]),
            one=one[order].astype(np.intp),
            other=other[order].astype(np.intp),
            edge_kinds=np.where(picture.origins[order] > 0, TOLD, FOUND),
            is_relation=np.ones(len(order), bool),
            rows=dict(zip(picture.keys, range(len(picture.keys)), strict=True)),
            membership=picture.membership.astype(np.intp),
        )

    def rows_of(self, keys: Iterable[str]) -> list[int]:
        return [self.rows[key] for key in keys if key in self.rows]

    def ends(self, edge: int) -> tuple[str, str]:
        return self.keys[self.one[edge]], self.keys[self.other[edge]]

    def edges_at(self, rows: Iterable[int]) -> Rows:
        chosen = np.zeros(len(self.keys), bool)
        chosen[list(rows)] = True
        return np.flatnonzero(chosen[self.one] | chosen[self.other])

    def edge_between(self, one: int, other: int) -> int | None:
        found = np.flatnonzero(
            ((self.one == one) & (self.other == other)) | ((self.one == other) & (self.other == one))
        )
        return int(found[0]) if len(found) else None

    def behind(self, rows: list[int], centres: list[int]) -> set[int]:
        """The nodes whose every shortest way from the centres leads through one of `rows`."""
        seen, rim, clear, hidden = set(centres), set(centres), set(centres), set[int]()
        while rim:
            rim = self._next_to(rim) - seen
            clear = self._next_to(clear.difference(rows)) & rim
            seen, hidden = seen | rim, hidden | (rim - clear)
        return hidden

    def add_passages(self, passages: list[tuple[Passage, str, list[int]]]) -> list[int]:
        """Each comes with its label and the rows that it names. It starts beside the rarest of those."""
        rows = list(range(len(self.keys), len(self.keys) + len(passages)))
        keys = [f"passage {passage.id} {passage.start}" for passage, _, _ in passages]
        hosts = [self.points[min(named, key=self.importance.__getitem__)] if named else 0 for _, _, named in passages]
        self.keys, self.names = self.keys + keys, self.names + [label for _, label, _ in passages]
        self.rows.update(zip(keys, rows, strict=True))
        self.passages.update(zip(rows, (passage for passage, _, _ in passages), strict=True))
        self.kinds = np.append(self.kinds, np.full(len(rows), PASSAGE))
        self.importance = np.append(self.importance, np.full(len(rows), _PASSAGE_IMPORTANCE))
        self.points = np.append(self.points, np.array(hosts, complex) + 0.7 * np.exp(2.4j * np.arange(len(rows))))
        self._add_edges([(row, each) for row, (_, _, named) in zip(rows, passages, strict=True) for each in named])
        return rows

    def walk(self, rows: list[int]) -> None:
        """Light a path. Two steps that only a passage joins get an edge too."""
        self.marked.update(rows)
        for one, other in pairwise(rows):
            if one != other:
                if self.edge_between(one, other) is None:
                    self._add_edges([(one, other)])
                self.edge_kinds[self.edge_between(one, other)] = WALKED

    def _next_to(self, rows: set[int]) -> set[int]:
        edges = self.edges_at(rows)
        return {*self.one[edges].tolist(), *self.other[edges].tolist()}

    def _add_edges(self, pairs: list[tuple[int, int]]) -> None:
        one, other = np.array(pairs, np.intp).reshape(-1, 2).T
        self.one, self.other = np.append(self.one, one), np.append(self.other, other)
        self.edge_kinds = np.append(self.edge_kinds, np.full(len(pairs), MENTION))
        self.is_relation = np.append(self.is_relation, np.zeros(len(pairs), bool))
