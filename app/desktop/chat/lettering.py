"""How each piece of an answer looks."""

from functools import lru_cache

from PySide6.QtGui import QColor, QFont, QFontDatabase, QTextCharFormat

from app.desktop.language import translate
from app.desktop.theme import Colours, scaled
from minirag_core import Piece

_SMALL = 0.95


class Lettering:
    """An answer has hundreds of pieces but only a few looks, so each is made once."""

    def __init__(self, font: QFont, size: float, theme: Colours) -> None:
        self.font = scaled(font, size)
        self._small = scaled(font, min(size, _SMALL))
        self._theme = theme
        self._made: dict[tuple[frozenset[str], bool], QTextCharFormat] = {}

    def of(self, piece: Piece, bold: bool = False) -> QTextCharFormat:
        styles = piece.styles | {"strong"} if bold else piece.styles
        if piece.mark:
            styles = frozenset({"citation" if piece.mark.number else "caution"})
        if (styles, piece.unsupported) not in self._made:
            self._made[styles, piece.unsupported] = self._make(styles, piece.unsupported)
        return self._made[styles, piece.unsupported]

    def _make(self, styles: frozenset[str], unsupported: bool) -> QTextCharFormat:
        theme, look = self._theme, QTextCharFormat()
        font = QFont(self._small if styles & {"citation", "caution", "code"} else self.font)
        if "code" in styles:
            font.setFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
            look.setBackground(QColor(theme.panel))
        font.setItalic("em" in styles)
        font.setStrikeOut("s" in styles)
        if styles & {"strong", "citation"}:
            font.setWeight(QFont.Weight.DemiBold)
        look.setFont(font)
        for style, colour in (("citation", theme.accent), ("caution", theme.caution), ("muted", theme.muted)):
            if style in styles:
                look.setForeground(QColor(colour))
        if unsupported:
            look.setToolTip(translate("Answer", "The sources do not say this. The model may have made it up."))
        if unsupported and "caution" not in styles:
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
            look.setUnderlineColor(QColor(theme.caution))
        return look


@lru_cache(maxsize=8)
def lettering(font: str, size: float, theme: Colours) -> Lettering:
    """`font` is a QFont's description."""
    described = QFont()
    described.fromString(font)
    return Lettering(described, size, theme)
