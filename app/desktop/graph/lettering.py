"""The map's fonts, and the labels that are set in them."""

from enum import IntEnum, auto
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics

from app.desktop.theme import GRID, scaled

WIDEST = 19 * GRID
_PADDING = 3


class Style(IntEnum):
    NODE = auto()
    MARKED = auto()
    COMMUNITY = auto()
    CAPTION = auto()


class Label(NamedTuple):
    style: Style
    subject: int  # a node's row, a community's place in the scene, or an edge
    text: str
    area: QRectF

    @property
    def is_of_node(self) -> bool:
        return self.style in (Style.NODE, Style.MARKED)


class Lettering:
    """The fonts, and the texts that have been measured in them."""

    def __init__(self, font: QFont) -> None:
        self.fonts = {
            Style.NODE: scaled(font, 0.88),
            Style.MARKED: scaled(font, 0.92, bold=True),
            Style.COMMUNITY: scaled(font, 0.85, bold=True),
            Style.CAPTION: scaled(font, 0.8),
        }
        self._metrics = {style: QFontMetrics(each) for style, each in self.fonts.items()}
        self._measured: dict[tuple[Style, str], tuple[str, int, int]] = {}

    def measure(self, style: Style, text: str) -> tuple[str, int, int]:
        """The text as it fits, its width and its height."""
        if (style, text) not in self._measured:
            metrics = self._metrics[style]
            printable = "".join(each if each.isprintable() else " " for each in text)
            short = metrics.elidedText(printable, Qt.TextElideMode.ElideRight, WIDEST)
            self._measured[style, text] = short, metrics.horizontalAdvance(short) + 2 * _PADDING, metrics.height()
        return self._measured[style, text]
