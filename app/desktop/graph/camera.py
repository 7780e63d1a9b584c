"""Which part of a scene the map shows. Places are complex numbers, in the scene and on the screen."""

from dataclasses import dataclass, replace
from typing import Self

from app.desktop.graph.scene import Points

CLOSEST = 260.0  # pixels between neighbouring nodes
_WIDEST_FIT = 110.0  # a handful of nodes need not fill the pane
_MOST_STRETCH = 2.0


@dataclass(frozen=True)
class Camera:
    centre: complex = 0j
    scale: float = 1.0
    stretch: float = 1.0  # of the width, so that a small scene fills a pane of any shape

    @classmethod
    def fitting(cls, points: Points, room: complex, may_stretch: bool = False) -> Self:
        if not len(points):
            return cls()
        low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
        across = min(_WIDEST_FIT * _MOST_STRETCH, max(room.real, 1) / max((high - low).real, 1e-9))
        down = min(_WIDEST_FIT, max(room.imag, 1) / max((high - low).imag, 1e-9))
        stretch = min(max(across / down, 1 / _MOST_STRETCH), _MOST_STRETCH) if may_stretch else 1
        return cls((low + high) / 2, min(across / stretch, down), stretch)

    def to_screen[P: (complex, Points)](self, points: P, size: complex) -> P:
        offsets = (points - self.centre) * self.scale
        return (offsets if self.stretch == 1 else offsets + offsets.real * (self.stretch - 1)) + size / 2

    def to_scene[P: (complex, Points)](self, points: P, size: complex) -> P:
        offsets = (points - size / 2) / self.scale
        return offsets + offsets.real * (1 / self.stretch - 1) + self.centre

    def panned(self, pixels: complex) -> Self:
        return replace(self, centre=self.to_scene(-pixels, 0j))

    def zoomed(self, scale: float, fixed: complex, size: complex) -> Self:
        """What is at the `fixed` pixel stays there."""
        changed = replace(self, scale=scale)
        return changed.panned(fixed - changed.to_screen(self.to_scene(fixed, size), size))

    def towards(self, other: Camera, share: float) -> Camera:
        """The width of the view changes evenly, so that the point which is zoomed about stays still."""
        return Camera(
            self.centre + (other.centre - self.centre) * share,
            1 / ((1 - share) / self.scale + share / other.scale),
            self.stretch + (other.stretch - self.stretch) * share,
        )
