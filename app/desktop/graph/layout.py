"""Places for the nodes of a small scene: related ones lie close together, and each has room for its label."""

from collections.abc import Mapping

import numpy as np

from app.desktop.graph.scene import WALKED, Floats, Points, Scene

_ROUNDS, _SPREADING_ROUNDS = 30, 30
_LABEL_SHAPE = 1.9  # a node with its label is about this much wider than tall
_OFF_THE_PATH = 0.75  # the length of other edges beside a walked one's, so that a path stands clear
_LOYALTY = 6  # how strongly a node keeps the place that it had, against the pull of all others


def lay_out(scene: Scene, before: Mapping[str, complex]) -> Points:
    """Stress majorisation, then room is made. A node has an area of about 1, as in the overview."""
    known = np.array([key in before for key in scene.keys])
    old = np.array([before.get(key, 0) for key in scene.keys], complex)
    if known.all() or len(known) == 1:
        return old
    apart = _distances(scene)
    apart *= 0.5 * len(known) ** 0.5 / apart.mean()
    nudges = 0.3 * np.exp(2.4j * np.arange(len(known)))  # points that coincide cannot push each other
    if known.any():
        points = np.where(known, old, old[known][apart[:, known].argmin(axis=1)] + nudges)
    else:
        points = _projected(apart) + nudges
    weights = 1 / np.maximum(apart, 1e-9) ** 2
    np.fill_diagonal(weights, 0)
    loyalty = _LOYALTY * known * weights.sum(axis=1)
    free = np.ones(len(known), bool)
    free[[row for row in scene.pinned if known[row]]] = False
    for _ in range(_ROUNDS):
        offsets = points[:, None] - points
        wished = weights @ points + (weights * apart / np.maximum(np.abs(offsets), 1e-9) * offsets).sum(axis=1)
        points = np.where(free, (wished + loyalty * old) / (weights.sum(axis=1) + loyalty), old)
    return _spread(points, free * np.where(known, 0.15, 0.4))


def _distances(scene: Scene) -> Floats:
    """Along the edges. One between two busy nodes is longer, which opens out a dense neighbourhood."""
    size = len(scene.keys)
    degrees = np.bincount(np.append(scene.one, scene.other), minlength=size)
    lengths = 1 + 0.25 * np.log(np.minimum(degrees[scene.one], degrees[scene.other]))
    if (walked := scene.edge_kinds == WALKED).any():
        lengths = np.where(walked, 1.25, lengths * _OFF_THE_PATH + 0.25)
    apart = np.full((size, size), np.inf, np.float32)
    apart[scene.one, scene.other] = apart[scene.other, scene.one] = lengths
    np.fill_diagonal(apart, 0)
    for via in np.flatnonzero(degrees > 1):
        np.minimum(apart, apart[:, via, None] + apart[via], out=apart)
    reached = np.isfinite(apart)
    return np.where(reached, apart, 0.7 * apart[reached].max() + 1).astype(float)  # islands lie near the rest


def _projected(apart: Floats) -> Points:
    """Classical scaling: the two directions in which the distances differ most."""
    squares = apart**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    return np.asarray(vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) @ np.array([1j, 1]))


def _spread(points: Points, mobility: Floats) -> Points:
    wide, tall = _LABEL_SHAPE**0.5, _LABEL_SHAPE**-0.5
    points = points.real / wide + 1j * points.imag / tall
    for _ in range(_SPREADING_ROUNDS):
        offsets = points[:, None] - points
        distances = np.maximum(np.abs(offsets), 1e-9)
        points = points + mobility * (offsets * (np.maximum(1 - distances, 0) / distances)).sum(axis=1)
    return np.asarray(points.real * wide + 1j * points.imag * tall)
