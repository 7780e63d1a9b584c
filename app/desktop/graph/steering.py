"""Turns the pointer, the wheel, a pinch and the keys on the canvas into moves and commands."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from app.desktop.graph.camera import Camera
from app.desktop.graph.canvas import GraphCanvas
from app.desktop.graph.frame import Spot
from app.desktop.graph.lettering import Style
from app.desktop.graph.painting import point
from app.desktop.graph.views import Selection
from app.desktop.theme import GRID
from app.desktop.widgets import plain_tooltip
from minirag_core import Community

ZOOM_STEP = 1.5
_Key, _Modifier, _Cursor = Qt.Key, Qt.KeyboardModifier, Qt.CursorShape
_ARROWS: dict[int, complex] = {_Key.Key_Right: 1, _Key.Key_Left: -1, _Key.Key_Down: 1j, _Key.Key_Up: -1j}


@dataclass
class _Drag:
    last: complex
    row: int | None  # None pans
    relates: bool
    has_moved: bool = False


class Steering(QObject):
    picked = Signal(object)  # Selection
    entered = Signal(str)  # the key of an entity to focus on
    passage_picked = Signal(object)  # Passage
    moved = Signal(int)  # the row of a node that was dragged
    related = Signal(str, str)

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._drag: _Drag | None = None
        self._clicked = ""  # by the time of a double click, the first click may have moved the picture
        canvas.installEventFilter(self)

    def forget(self) -> None:
        """Rows mean nothing in another scene."""
        if self._drag and self._drag.row is not None:
            self._drag = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._take_pointer(event, _place(event.position()))
        elif isinstance(event, QWheelEvent):
            is_notch = event.pixelDelta().isNull()  # a touchpad is smooth already
            self._canvas.zoom(1.002 ** event.angleDelta().y(), _place(event.position()), glide=is_notch)
            return True
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self._canvas.zoom(1 + event.value(), _place(event.position()), glide=False)
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._take_key(event)
        elif event.type() == QEvent.Type.Leave:
            self._canvas.hover(Spot())
        return False

    def _take_pointer(self, event: QMouseEvent, at: complex) -> None:
        kind, is_left = event.type(), event.button() == Qt.MouseButton.LeftButton
        if kind == QEvent.Type.MouseMove:
            (self._drag_to if self._drag else self._hover)(at)
        elif kind == QEvent.Type.MouseButtonPress and is_left:
            self._press(at, bool(event.modifiers() & _Modifier.ShiftModifier))
        elif kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.RightButton:
            if not (spot := self._spot_at(at)).rows or spot.rows[0] not in self._canvas.selected.rows:
                self._pick(spot)
        elif kind == QEvent.Type.MouseButtonRelease and is_left and self._drag:
            self._release(self._drag, at, bool(event.modifiers() & _Modifier.ControlModifier))
        elif kind == QEvent.Type.MouseButtonDblClick and is_left:
            if self._clicked:
                self.entered.emit(self._clicked)
            else:
                self._canvas.zoom(ZOOM_STEP**2, at)

    def _press(self, at: complex, shifted: bool) -> None:
        if self._is_on_handle(at):
            self._drag = _Drag(at, self._canvas.selected.rows[0], relates=True)
        else:
            row = self._canvas.frame.node_at(at)
            if row is not None and self._canvas.frame.radii(np.array([row]))[0] < 3 and not shifted:
                row = None  # among crowded specks, a drag is meant to pan
            self._drag = _Drag(at, row, shifted and row is not None and row not in self._canvas.scene.passages)

    def _drag_to(self, at: complex) -> None:
        canvas, drag = self._canvas, self._drag
        if not drag or not (drag.has_moved or abs(at - drag.last) >= QApplication.startDragDistance() / 2):
            return
        if drag.row is None:
            canvas.setCursor(_Cursor.ClosedHandCursor)
            canvas.hover(Spot())
            canvas.look(canvas.frame.camera.panned(at - drag.last), glide=False)
        elif drag.relates:
            canvas.drawing_from, canvas.drawing_to = drag.row, at
            canvas.hover(Spot(self._spot_at(at).rows))
            canvas.update()
        else:
            canvas.move_node(drag.row, at)
        drag.last, drag.has_moved = at, True

    def _release(self, drag: _Drag, at: complex, adds: bool) -> None:
        canvas, scene, spot = self._canvas, self._canvas.scene, self._spot_at(at)
        self._drag, canvas.drawing_to, self._clicked = None, None, ""
        if not drag.has_moved:
            if not (drag.relates and self._is_on_handle(at)):
                self._click(spot, at, adds)
        elif drag.row is not None and not drag.relates:
            self.moved.emit(drag.row)
        elif drag.row is not None and spot.rows and spot.rows[0] not in (drag.row, *scene.passages):
            self.related.emit(scene.keys[drag.row], scene.keys[spot.rows[0]])
        canvas.unsetCursor()
        canvas.update()

    def _click(self, spot: Spot, at: complex, adds: bool) -> None:
        canvas, scene = self._canvas, self._canvas.scene
        if community := self._community_at(at):
            corners = complex(community.x, community.y) + community.radius * np.array([-1 - 1j, 1 + 1j])
            canvas.look(Camera.fitting(corners, 0.9 * canvas.extent))
        elif spot.rows and spot.rows[0] in scene.passages:
            self.passage_picked.emit(scene.passages[spot.rows[0]])
        elif adds:
            both = (*canvas.selected.rows, *spot.rows)
            self._pick(Spot(tuple(row for row in both if both.count(row) == 1)))
        else:
            self._clicked = scene.keys[spot.rows[0]] if spot.rows else ""
            self._pick(spot)

    def _pick(self, spot: Spot) -> None:
        scene = self._canvas.scene
        keys = tuple(scene.keys[row] for row in spot.rows if row not in scene.passages)
        self.picked.emit(Selection(keys, () if spot.edge is None else (scene.ends(spot.edge),)))

    def _hover(self, at: complex) -> None:
        canvas, on_handle = self._canvas, self._is_on_handle(at)
        spot = Spot() if on_handle else self._spot_at(at)
        canvas.hover(spot)
        is_live = spot or self._community_at(at)
        canvas.setCursor(
            _Cursor.CrossCursor if on_handle else _Cursor.PointingHandCursor if is_live else _Cursor.ArrowCursor
        )
        passage = canvas.scene.passages.get(spot.rows[0]) if spot.rows else None
        hint = self.tr("Drag to another entity to relate the two") if on_handle else ""
        canvas.setToolTip(plain_tooltip(passage.text[:300] if passage else hint))

    def _spot_at(self, at: complex) -> Spot:
        canvas = self._canvas
        for label in canvas.labels:
            if label.area.contains(point(at)):
                is_caption = label.style is Style.CAPTION
                return Spot((label.subject,) if label.is_of_node else (), label.subject if is_caption else None)
        if (row := canvas.frame.node_at(at)) is not None:
            return Spot((row,))
        # The overview's edges are too many to aim at, except those of what is selected.
        edges = canvas.selected_edges if canvas.scene.is_overview else canvas.frame.edges
        return Spot(edge=canvas.frame.edge_at(at, edges))

    def _community_at(self, at: complex) -> Community | None:
        for label in self._canvas.labels:
            if label.style is Style.COMMUNITY and label.area.contains(point(at)):
                return self._canvas.scene.communities[label.subject]
        return None

    def _is_on_handle(self, at: complex) -> bool:
        return (handle := self._canvas.handle()) is not None and abs(handle - at) <= 7

    def _take_key(self, event: QKeyEvent) -> bool:
        canvas, key = self._canvas, event.key()
        if key in _ARROWS and event.modifiers() & _Modifier.ShiftModifier:
            canvas.look(canvas.camera.panned(-12 * GRID * _ARROWS[key]))
        elif key in _ARROWS:
            self._step(_ARROWS[key])
        elif key in (_Key.Key_Return, _Key.Key_Enter) and canvas.selected.rows:
            self.entered.emit(canvas.scene.keys[canvas.selected.rows[0]])
        elif key in (_Key.Key_Plus, _Key.Key_Equal, _Key.Key_Minus):
            canvas.zoom(1 / ZOOM_STEP if key == _Key.Key_Minus else ZOOM_STEP)
        elif key == _Key.Key_Escape:
            self.forget()
            canvas.drawing_to = None
            self._pick(Spot())
        else:
            return False
        return True

    def _step(self, direction: complex) -> None:
        canvas = self._canvas
        rows = [row for row in canvas.frame.discs[:200].tolist() if row not in canvas.scene.passages]
        chosen = canvas.selected.rows
        row = canvas.frame.next_towards(chosen[-1], direction, rows) if chosen else next(iter(rows), None)
        if row is not None:
            self._pick(Spot((row,)))


def _place(position: QPointF) -> complex:
    return complex(position.x(), position.y())
