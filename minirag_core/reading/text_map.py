"""Runs the OCR model that marks where a picture has text, a strip at a time so that it needs little memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from minirag_core.memory import release_memory

Planes = NDArray[np.float32]  # 1 x channels x height x width; a picture's levels run from -1 to 1

_STRIP_PIXELS = 600_000  # the model takes 200 bytes for each pixel that it sees at once
_STRIDE = 32  # it takes only multiples of this
_OVERLAP = 2 * _STRIDE
INK = 16  # levels of grey from the paper
_GUTTER = 121, 13  # pixels: the least height and width
_GUTTER_LINES = 4  # on each side, nearby: the gap between two large letters is no gutter


def text_map(model: Callable[[Planes], Planes], planes: Planes) -> Planes:
    """Where text is. The model joins lines across a narrow gutter, so blank channels between lines are cleared."""
    from scipy import ndimage  # the viewer imports this module too

    found, grey = _in_strips(model, planes), planes[0, 1]
    is_blank = ~ndimage.maximum_filter(np.abs(grey - np.median(grey)) > INK / 128, _GUTTER)
    edges = np.diff(found[0, 0] > 0.5, axis=0, prepend=False)  # two a line
    height, width = _GUTTER
    span = 2 * height
    has_lines = ndimage.uniform_filter1d(edges, span, 0, np.float32, "constant") * span > 2 * _GUTTER_LINES - 0.5
    middles = is_blank & np.roll(has_lines, 2 * width, axis=1) & np.roll(has_lines, -2 * width, axis=1)
    found[0, 0, ndimage.maximum_filter(middles, (height, width + 8))] = 0  # the map stops short of a line's ends
    return found


def _in_strips(model: Callable[[Planes], Planes], planes: Planes) -> Planes:
    """Lines are traced on the whole map afterwards, so none is cut where two strips meet."""
    axis = 2 if planes.shape[2] >= planes.shape[3] else 3
    length, breadth = planes.shape[axis], min(planes.shape[2:])
    size = _STRIP_PIXELS // breadth // _STRIDE * _STRIDE
    if length <= size:
        return model(planes)
    step = size - 2 * _OVERLAP
    strips = []
    release_memory()
    for start in range(0, length, step):
        # The last is as long as the others: in a sliver, the model sees text where there is none.
        first = max(0, min(start - _OVERLAP, length - size))
        seen = model(planes.take(range(first, first + size), axis))
        strips.append(seen.take(range(start - first, min(length, start + step) - first), axis))
        release_memory()
    return np.concatenate(strips, axis)
