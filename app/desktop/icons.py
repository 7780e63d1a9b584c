"""The icon set: Lucide's drawings, tinted as they are painted, so that they follow a change of theme."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer

from app.desktop.theme import colours

ICON_SIZE = QSize(16, 16)


@cache
def icon(name: str, colour: str = "muted") -> QIcon:
    """`name` is a file in resources/icons, and `colour` a field of Colours."""
    return QIcon(_Tinted(files("resources").joinpath("icons", f"{name}.svg").read_text(encoding="utf-8"), colour))


def app_icon() -> QIcon:
    return QIcon(str(files("resources") / "icon.svg"))


class _Tinted(QIconEngine):
    def __init__(self, drawing: str, colour: str) -> None:
        super().__init__()
        self._drawing, self._colour = drawing, colour

    def clone(self) -> QIconEngine:
        return _Tinted(self._drawing, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        painter.drawPixmap(rect, self.pixmap(rect.size() * painter.device().devicePixelRatioF(), mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        tint = getattr(colours(), "faint" if mode == QIcon.Mode.Disabled else self._colour)
        key = f"{hash(self._drawing)} {tint} {size.width()} {size.height()}"
        picture = QPixmap()
        if not QPixmapCache.find(key, picture) and not size.isEmpty():
            picture = QPixmap(size)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                QSvgRenderer(self._drawing.replace("currentColor", tint).encode()).render(painter)
            QPixmapCache.insert(key, picture)
        return picture
