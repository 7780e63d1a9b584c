"""Paints a frame. Nodes and edges go to Qt in batches, so the number of calls does not grow with the graph."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from app.desktop.graph.frame import Frame, Light
from app.desktop.graph.lettering import Label, Lettering, Style
from app.desktop.graph.look import KIND_COLOURS
from app.desktop.graph.scene import FOUND, MENTION, PASSAGE, TOLD, WALKED, Floats, Rows
from app.desktop.theme import Colours

_SIZE_STEP = 1.15  # discs within this ratio of each other are drawn in one batch
_LARGEST_DUST = 3
_RGB = np.array([QColor(each).getRgb() for each in KIND_COLOURS])[:, :3]
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine


def point(at: complex) -> QPointF:
    return QPointF(at.real, at.imag)


def faded(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


def _opacity(frame: Frame) -> float:
    """Of the overview's unnamed nodes, which come forward as the camera nears."""
    return min(0.42 + frame.camera.scale / 110, 0.85)


class Painting:
    def __init__(self, painter: QPainter, frame: Frame, lettering: Lettering, theme: Colours) -> None:
        self._painter, self._frame, self._scene = painter, frame, frame.scene
        self._lettering, self._theme = lettering, theme
        self._area = QRectF(0, 0, frame.size.real, frame.size.imag)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def scene(self, labels: list[Label]) -> None:
        frame, theme, edges = self._frame, self._theme, self._frame.edges
        self._painter.fillRect(self._area, QColor(theme.page))
        self._communities()
        self._dust()
        kinds = self._scene.edge_kinds[edges]
        ink = 0.13 if self._scene.is_overview else float(np.clip(2.6 / (len(edges) + 1) ** 0.5, 0.09, 0.4))
        marked = list(self._scene.marked)
        is_central = np.isin(self._scene.one[edges], marked) | np.isin(self._scene.other[edges], marked)
        self._lines(edges[(kinds == FOUND) & ~is_central], QPen(faded(theme.muted, 0.75 * ink), 0))
        self._lines(edges[(kinds == FOUND) & is_central], QPen(faded(theme.muted, min(0.45, 1.6 * ink)), 0))
        self._lines(
            edges[kinds == MENTION], QPen(faded(KIND_COLOURS[PASSAGE], min(0.8, 3 * ink)), 0, Qt.PenStyle.DashLine)
        )
        self._lines(edges[kinds == TOLD], QPen(faded(theme.muted, min(0.8, 3 * ink)), 0))
        self._lines(edges[kinds == WALKED], QPen(faded(theme.accent, 0.14), 7))
        self._lines(edges[kinds == WALKED], QPen(QColor(theme.accent), 1.8))
        if self._scene.is_overview:  # the named ones stand out, so that each label is seen to belong to its node
            self._nodes(frame.discs, opacity=_opacity(frame))
            self._nodes(np.array([label.subject for label in labels if label.is_of_node], int), least=3.2)
        else:
            self._nodes(frame.discs)

    def light(self, light: Light, strength: float) -> None:
        """Everything else fades."""
        self._painter.fillRect(self._area, faded(self._theme.page, 0.72 * strength))
        few = len(light.edges) < 40
        opacity = strength * float(np.clip(4 / (len(light.edges) + 1) ** 0.5, 0.25, 0.8))
        self._lines(light.edges, QPen(faded(self._theme.accent, opacity), 1.4 if few else 0))
        self._nodes(light.rows[self._frame.in_view[light.rows]], least=2)

    def rings(self, rows: Rows) -> None:
        """Around what is selected."""
        rows = rows[self._frame.in_view[rows]]
        self._dots(rows, self._frame.radii(rows) + 8, faded(self._theme.accent, 0.22))
        self._ringed(rows, self._theme.accent)
        self._nodes(rows, least=2)

    def labels(self, labels: list[Label], opacity: float = 1) -> None:
        painter, theme = self._painter, self._theme
        painter.setOpacity(opacity)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(theme.page, 0.78))
        for label in labels:
            painter.drawRoundedRect(label.area, 4, 4)
        for style, font in self._lettering.fonts.items():
            painter.setFont(font)
            painter.setPen(
                faded(theme.accent if style is Style.CAPTION else theme.text, 0.82 if style is Style.NODE else 1)
            )
            for label in labels:
                if label.style is style:
                    painter.drawText(label.area, _CENTRED, label.text)
        painter.setOpacity(1)

    def handle(self, at: complex, start: complex | None) -> None:
        """The knob that is dragged to draw a relation, with its line if it is being dragged from `start`."""
        painter, accent = self._painter, QColor(self._theme.accent)
        if start is not None:
            painter.setPen(QPen(accent, 1.6, Qt.PenStyle.DashLine))
            painter.drawLine(point(start), point(at))
        painter.setPen(QPen(accent, 1.2))
        painter.setBrush(QColor(self._theme.page))
        painter.drawEllipse(point(at), 6, 6)
        painter.drawLines([QLineF(point(at - arm), point(at + arm)) for arm in (3, 3j)])

    def _communities(self) -> None:
        frame, painter = self._frame, self._painter
        painter.setPen(Qt.PenStyle.NoPen)
        for community in filter(lambda each: each.name, self._scene.communities):
            at = frame.camera.to_screen(complex(community.x, community.y), frame.size)
            radius = (community.radius + 0.2) * frame.camera.scale
            if abs(at - frame.size / 2) < radius + abs(frame.size) / 2:
                main = self._scene.kinds[self._scene.rows[community.keys[0]]]
                painter.setBrush(faded(KIND_COLOURS[main], float(np.clip(8 / radius, 0.06, 0.22))))
                painter.drawEllipse(point(at), radius, radius)

    def _dust(self) -> None:
        """The many small nodes are stamped into one image by numpy."""
        frame, rows = self._frame, self._frame.dust
        if not len(rows):
            return
        radius = min(_LARGEST_DUST, float(frame.radii(rows[-1:])[0]))
        border = 24  # wider than a frame's margin and a stamp, so that no index is out of range
        width, height = int(frame.size.real) + 2 * border, int(frame.size.imag) + 2 * border
        at, kinds = frame.at[rows] + border * (1 + 1j), self._scene.kinds[rows]
        places = at.imag.astype(np.intp) * width + at.real.astype(np.intp)
        pixels = np.zeros(width * height, np.uint32)
        reach = range(-_LARGEST_DUST, _LARGEST_DUST + 1)
        for distance, offset in sorted(
            ((abs(complex(x, y)), y * width + x) for x in reach for y in reach), reverse=True
        ):
            if (cover := min(1, radius + 0.45 - distance)) > 0.1:
                opacity = cover * _opacity(frame)
                colours = (_RGB * opacity).astype(np.uint32) @ [1 << 16, 1 << 8, 1] + (int(255 * opacity) << 24)
                pixels[places + offset] = colours.astype(np.uint32)[kinds]
        image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        self._painter.drawImage(-border, -border, image)

    def _lines(self, edges: Rows, pen: QPen) -> None:
        one, other = self._frame.at[self._scene.one[edges]], self._frame.at[self._scene.other[edges]]
        columns = [each.tolist() for each in (one.real, one.imag, other.real, other.imag)]
        if pen.width() == 0:  # a hairline, which is quick to draw, and fainter the denser the screen is
            ink = pen.color().alphaF() * self._painter.device().devicePixelRatioF()
            pen.setColor(faded(pen.color().name(), min(1, ink)))
        self._painter.setPen(pen)
        self._painter.drawLines(list(map(QLineF, *columns, strict=True)))

    def _nodes(self, rows: Rows, least: float = 0, opacity: float = 1) -> None:
        scene, radii = self._scene, np.maximum(self._frame.radii(rows), least)
        self._ringed(rows[np.isin(rows, list(scene.marked))], self._theme.accent)
        for kind in np.unique(scene.kinds[rows]).tolist():
            own = scene.kinds[rows] == kind
            self._dots(rows[own], radii[own], faded(KIND_COLOURS[kind], opacity))
        pinned = np.isin(rows, list(scene.pinned))
        self._dots(rows[pinned], 0.4 * radii[pinned], QColor(self._theme.page))

    def _ringed(self, rows: Rows, colour: str) -> None:
        radii = np.maximum(self._frame.radii(rows), 2)
        self._dots(rows, radii + 3.6, QColor(colour), step=1.01)
        self._dots(rows, radii + 2, QColor(self._theme.page), step=1.01)

    def _dots(self, rows: Rows, radii: Floats, colour: QColor, step: float = _SIZE_STEP) -> None:
        """A point drawn with a wide pen is a disc, or for a passage a square."""
        if not len(rows):
            return
        sizes = 2 * np.round(np.log(radii) / np.log(step)).astype(int) + (self._scene.kinds[rows] == PASSAGE)
        for size in np.unique(sizes).tolist():
            at, is_square = self._frame.at[rows[sizes == size]], size % 2
            cap = Qt.PenCapStyle.SquareCap if is_square else Qt.PenCapStyle.RoundCap
            self._painter.setPen(QPen(colour, 2 * step ** (size // 2), c=cap))
            self._painter.drawPointsNp(at.real.copy(), at.imag.copy())
