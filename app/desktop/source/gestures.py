"""The keys and the wheel that find and zoom. While the focus is in the pane they are its own, not the menus'."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent

_WHEEL_NOTCH = 120


class Gestures(QObject):
    def __init__(
        self, pane: QObject, find: Callable[[], None], step: Callable[[int], None], zoom: Callable[[float], None]
    ) -> None:
        super().__init__(pane)
        keys, bound = QKeySequence.StandardKey, QKeySequence.keyBindings
        self._zoom = zoom
        self._actions: list[tuple[list[QKeySequence], Callable[[], None]]] = [
            (bound(keys.Find), find),
            (bound(keys.FindNext), partial(step, 1)),
            (bound(keys.FindPrevious), partial(step, -1)),
            ([*bound(keys.ZoomIn), QKeySequence("Ctrl+="), QKeySequence("Ctrl+Shift++")], partial(zoom, 1)),
            (bound(keys.ZoomOut), partial(zoom, -1)),
            ([QKeySequence("Ctrl+0")], partial(zoom, 0)),
        ]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent) and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            if event.angleDelta().y():
                self._zoom(event.angleDelta().y() / _WHEEL_NOTCH)
            return True
        if isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyRelease:
            for sequences, act in self._actions:
                if QKeySequence(event.keyCombination()) in sequences:
                    event.accept()
                    if event.type() == QEvent.Type.KeyPress:
                        act()
                    return True
        return False
