"""A scene through a camera: what is drawn, how large, and what lies under the pointer.

However large the scene, a frame has a bounded number of discs, edges and labels. The other nodes in view are dust.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.desktop.graph.camera import Camera
from app.desktop.graph.scene import PASSAGE, Floats, Points, Rows, Scene

_MOST_DISCS = 1500
_MOST_EDGES = 1400
_MOST_LIT_EDGES = 250
_PIXELS_AN_EDGE = 700
_EDGES_A_BATCH = 60_000
_MARGIN = 16
_REACH = 4  # pixels by which the pointer may miss


@dataclass(frozen=True)
class Spot:
    """Some nodes, or one edge."""

    rows: tuple[int, ...] = ()
    edge: int | None = None

    def __bool__(self) -> bool:
        return bool(self.rows) or self.edge is not None


class Light:
    """A spot with all that it touches."""

    def __init__(self, scene: Scene, spot: Spot) -> None:
        self.spot = spot
        edges = scene.edges_at(spot.rows) if spot.edge is None else np.array([spot.edge])
        self.edges = edges[:_MOST_LIT_EDGES]
        self.rows: Rows = np.union1d(np.append(scene.one[self.edges], scene.other[self.edges]), spot.rows).astype(int)


class Frame:
    def __init__(self, scene: Scene, points: Points, camera: Camera, size: complex) -> None:
        self.scene, self.camera, self.size = scene, camera, size
        self.at = camera.to_screen(points, size)
        offsets = self.at - size / 2
        self.in_view = np.abs(offsets.real) < size.real / 2 + _MARGIN
        self.in_view &= np.abs(offsets.imag) < size.imag / 2 + _MARGIN
        rows = np.flatnonzero(self.in_view)
        is_disc = (np.arange(len(rows)) < _MOST_DISCS) | (scene.kinds[rows] == PASSAGE)
        self.discs, self.dust = rows[is_disc], rows[~is_disc]

    def radii(self, rows: Rows) -> Floats:
        """They grow with the zoom until they are easy to hit; further zooming makes room for labels."""
        importance, scale = self.scene.importance[rows], self.camera.scale
        if not self.scene.is_overview:
            return np.asarray((3.5 + 7 * importance**1.5) * np.clip(scale / 55, 0.3, 1.6) ** 0.5)
        natural = np.maximum(0.24 * scale * np.sqrt(1 + 12 * importance**3), 0.5 + 3.5 * importance**3)
        natural = np.maximum(natural, 2.2 * (self.scene.kinds[rows] == PASSAGE))
        return np.asarray(np.minimum(natural, (2.4 + 8 * importance**1.5) * max(1, scale / 20) ** 0.3))

    @cached_property
    def edges(self) -> Rows:
        """In the overview, the most prominent of those with both ends in view: all would be a hairball."""
        scene = self.scene
        if not scene.is_overview:
            return np.flatnonzero(self.in_view[scene.one] | self.in_view[scene.other])[: 2 * _MOST_EDGES]
        most = min(_MOST_EDGES, int(self.size.real * self.size.imag / _PIXELS_AN_EDGE))
        is_disc, found = np.zeros(len(self.at), bool), np.zeros(0, np.intp)
        is_disc[self.discs] = True
        for first in range(0, len(scene.one), _EDGES_A_BATCH):
            near = first + np.flatnonzero(is_disc[scene.one[first : first + _EDGES_A_BATCH]])
            found = np.append(found, near[is_disc[scene.other[near]]])
            if len(found) >= most:
                break
        return found[:most]

    def shown(self) -> tuple[int, int]:
        """How many entities and relations can be seen."""
        entities = (self.scene.kinds[self.discs] != PASSAGE).sum() + len(self.dust)
        return int(entities), int(self.scene.is_relation[self.edges].sum())

    def node_at(self, point: complex) -> int | None:
        gaps = np.abs(self.at[self.discs] - point) - self.radii(self.discs)
        return int(self.discs[gaps.argmin()]) if len(gaps) and gaps.min() < _REACH else None

    def edge_at(self, point: complex, edges: Rows) -> int | None:
        edges = edges[self.scene.is_relation[edges]]
        start = self.at[self.scene.one[edges]]
        line = self.at[self.scene.other[edges]] - start
        along = np.clip(((point - start) * line.conj()).real / np.maximum(np.abs(line) ** 2, 1e-9), 0, 1)
        gaps = np.abs(start + along * line - point)
        return int(edges[gaps.argmin()]) if len(gaps) and gaps.min() < _REACH else None

    def next_towards(self, row: int, direction: complex, among: list[int]) -> int | None:
        """For the arrow keys: the nearest node that lies that way."""
        offsets = (self.at[among] - self.at[row]) / direction
        costs = np.where(offsets.real > 0, offsets.real + 2 * np.abs(offsets.imag), np.inf)
        return among[costs.argmin()] if np.isfinite(costs).any() else None
