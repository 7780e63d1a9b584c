"""Shows a scene, and moves smoothly from one camera or scene to the next."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QRectF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.desktop.graph.camera import CLOSEST, Camera
from app.desktop.graph.frame import Frame, Light, Spot
from app.desktop.graph.labels import place_labels, place_lit_labels
from app.desktop.graph.lettering import Label, Lettering
from app.desktop.graph.painting import Painting
from app.desktop.graph.scene import Points, Scene
from app.desktop.graph.views import Selection
from app.desktop.theme import GRID, colours

_GLIDE_MS, _FADE_MS = 320, 160
_RUNNING = QVariantAnimation.State.Running
_RESTYLING = (
    QEvent.Type.FontChange,
    QEvent.Type.PaletteChange,
    QEvent.Type.StyleChange,
    QEvent.Type.DevicePixelRatioChange,
)
_MOST_GLIDING = 1000  # nodes


class GraphCanvas(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, mouseTracking=True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumHeight(12 * GRID)
        self.scene = Scene()
        self.chosen_camera: Camera | None = None  # None keeps the whole scene in view
        self.selected = Spot()
        self.selected_edges = np.zeros(0, np.intp)
        self.drawing_to: complex | None = None  # the pointer, while a relation is dragged from `drawing_from`
        self.drawing_from = 0
        self._selection, self._hovered = Selection(), Spot()
        self._light: Light | None = None
        self._strength = 0.0
        self._fitted = self._from_camera = Camera()
        self._from_points: Points | None = None
        self._sharpening = QTimer(self, singleShot=True, interval=_GLIDE_MS)
        self._sharpening.timeout.connect(self.redraw)
        self._glide, self._fade = self._animation(_GLIDE_MS, self.redraw), self._animation(_FADE_MS, self.update)

    @property
    def extent(self) -> complex:
        return complex(self.width(), self.height())

    @property
    def camera(self) -> Camera:
        """Where it is, or is going."""
        return self.chosen_camera or self._fitted

    @property
    def is_moving(self) -> bool:
        return self._glide.state() == _RUNNING

    @cached_property
    def frame(self) -> Frame:
        camera, points = self.camera, self.scene.points
        if self.is_moving:
            share = self._glide.currentValue()
            camera = self._from_camera.towards(camera, share)
            points = points if self._from_points is None else self._from_points + (points - self._from_points) * share
        return Frame(self.scene, points, camera, self.extent)

    @cached_property
    def labels(self) -> list[Label]:
        return place_labels(self.frame, self.lettering, self._covered())

    @cached_property
    def lettering(self) -> Lettering:
        return Lettering(self.font())

    def show_scene(self, scene: Scene, camera: Camera | None) -> None:
        """Nodes that both scenes have glide to their new places."""
        before, self.scene, self.chosen_camera = self.frame, scene, camera
        self._hovered, self._light, self.drawing_to = Spot(), None, None
        self.__dict__.pop("lettering", None)
        self._refit()
        self._glide.stop()
        if len(scene.keys) < _MOST_GLIDING and before.scene.keys:
            start = self.camera.to_screen(scene.points, self.extent)
            for row, key in enumerate(scene.keys):
                if (old := before.scene.rows.get(key)) is not None and before.in_view[old]:
                    start[row] = before.at[old]
            self._start_glide(self.camera, self.camera.to_scene(start, self.extent))
        self.select(self._selection)
        self.redraw()

    def select(self, selection: Selection) -> None:
        ends = [self.scene.rows_of(each) for each in selection.relations[:1]]
        edge = self.scene.edge_between(*ends[0]) if ends and len(ends[0]) == 2 else None
        self._selection, self.selected = selection, Spot(tuple(self.scene.rows_of(selection.keys)), edge)
        self.selected_edges = Light(self.scene, self.selected).edges
        self._relight()

    def hover(self, spot: Spot) -> None:
        if spot != self._hovered:
            self._hovered = spot
            self._relight()

    def look(self, camera: Camera | None, glide: bool = True) -> None:
        before, self.chosen_camera = self.frame.camera, camera
        self._glide.stop()
        if self.devicePixelRatio() > 1 and len(self.scene.keys) > _MOST_GLIDING:
            self._sharpening.start()  # a dense screen has too many pixels to draw a large scene sharply while it moves
        if camera is None:
            self._refit()
        if glide:
            self._start_glide(before, None)
        self.redraw()

    def zoom(self, factor: float, fixed: complex | None = None, glide: bool = True) -> None:
        scale = min(max(self.camera.scale * factor, self._fitted.scale / 2), CLOSEST)
        self.look(self.camera.zoomed(scale, self.extent / 2 if fixed is None else fixed, self.extent), glide)

    def reveal_selected(self) -> None:
        at = self.camera.to_screen(self.scene.points[list(self.selected.rows[:1])], self.extent)
        if len(at) and not QRectF(self.rect()).contains(at[0].real, at[0].imag):
            self.look(replace(self.camera, centre=complex(self.scene.points[self.selected.rows[0]])))

    def move_node(self, row: int, to: complex) -> None:
        self.chosen_camera = self.camera
        self.scene.points[row] = self.camera.to_scene(to, self.extent)
        self.redraw()

    def handle(self) -> complex | None:
        """Where the knob for drawing a relation is: beside the one selected entity."""
        if len(self.selected.rows) != 1:
            return None
        radius = self.frame.radii(np.array(self.selected.rows))[0]
        return complex(self.frame.at[self.selected.rows[0]] + (radius + 12) * (0.87 - 0.5j))

    def picture(self) -> Callable[[QPainter], None]:
        """Paints what is shown now, on any device and any thread."""
        parts, labels, foreground = (self.frame, self.lettering, colours()), self.labels, self._foreground()

        def paint(painter: QPainter) -> None:
            Painting(painter, *parts).scene(labels)
            foreground(Painting(painter, *parts))

        return paint

    def redraw(self) -> None:
        for name in ("frame", "labels", "_backdrop"):
            self.__dict__.pop(name, None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            self._foreground()(painting := Painting(painter, self.frame, self.lettering, colours()))
            if self.drawing_to is not None:
                painting.handle(self.drawing_to, self.frame.at[self.drawing_from])
            elif (handle := self.handle()) is not None:
                painting.handle(handle, None)
        self.drawn.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit()
        self.redraw()
        self.reveal_selected()

    def event(self, event: QEvent) -> bool:
        if event.type() in _RESTYLING:
            self.__dict__.pop("lettering", None)
            self.redraw()
        return super().event(event)

    @cached_property
    def _backdrop(self) -> QPixmap:
        """All that a hover or a selection leaves as it is."""
        ratio = 1 if self._sharpening.isActive() else self.devicePixelRatio()
        backdrop = QPixmap(self.size() * ratio)
        backdrop.setDevicePixelRatio(ratio)
        with QPainter(backdrop) as painter:
            Painting(painter, self.frame, self.lettering, colours()).scene(self.labels)
        return backdrop

    def _foreground(self) -> Callable[[Painting], None]:
        light, selected = self._light, np.array(self.selected.rows, int)
        strength = self._strength * (self._fade.currentValue() if self._fade.state() == _RUNNING else 1)
        labels, others = self.labels, list[Label]()
        if light:
            labels, others = place_lit_labels(self.frame, self.lettering, light, labels, self._covered())

        def paint(painting: Painting) -> None:
            if light:
                painting.light(light, strength)
            painting.labels(others, 1 - 0.7 * strength)
            painting.rings(selected)
            painting.labels(labels)

        return paint

    def _relight(self) -> None:
        """A view's own subject is not lit while it is merely selected: that would hide the rest of the view."""
        is_subject = self.selected.edge is None and set(self.selected.rows) <= self.scene.marked
        spot = self._hovered or (Spot() if is_subject else self.selected)
        if spot and not self._light:
            self._fade.start()
        self._light = Light(self.scene, spot) if spot else None
        self._strength = 1 if self._hovered else 0.8
        self.update()

    def _refit(self) -> None:
        margins = 4 * GRID + 8j * GRID if self.scene.is_overview else 14 * GRID + 8j * GRID
        self._fitted = Camera.fitting(self.scene.points, self.extent - margins, not self.scene.is_overview)

    def _covered(self) -> list[QRectF]:
        return [QRectF(each.geometry()) for each in self.children() if isinstance(each, QWidget) and each.isVisible()]

    def _start_glide(self, camera: Camera, points: Points | None) -> None:
        self._from_camera, self._from_points = camera, points
        self._glide.start()

    def _animation(self, milliseconds: int, step: Callable[[], None]) -> QVariantAnimation:
        animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=milliseconds)
        animation.setEasingCurve(QEasingCurve.Type.OutCubic)
        animation.valueChanged.connect(lambda _: step())
        return animation
