"""Sets one part of a long text in a QTextDocument. Nothing in the text is ever taken for markup."""

import re
from bisect import bisect_left

from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat

from app.desktop.theme import GRID, colours
from minirag_core import Outline, Style

PAGE_GAP = 4 * GRID  # above the first line of a page or slide, where its number is painted
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_EMPTY_LINE = re.compile("(?<=\n)\n")
# The end of a long line of prose whose sentence goes on in the next, which is no message and no row of a table.
_HARD_WRAP = re.compile(r"\n(?<=[^\n=(){}<>+*_]{50}[\w,]\n)(?=(?:[a-zà-ÿ]+|\d+),? \w)(?![^\n:]{1,120}: )")
_PROPORTIONAL = QTextBlockFormat.LineHeightTypes.ProportionalHeight.value
_SNAP = 2000  # characters to look for the end of a line


class TextPart:
    def __init__(self, document: QTextDocument, outline: Outline, start: int, end: int) -> None:
        self.start, self.end = _line_edge(outline.text, start), _line_edge(outline.text, end)
        self.page_starts = outline.page_starts(self.start, self.end)
        self._document = document
        # Qt would fold a carriage return into its line end, and it counts in UTF-16.
        text = outline.text[self.start : self.end].replace("\r", " ")
        text = _HARD_WRAP.sub(" ", text)  # one character for one, so that offsets hold
        self._wide = [match.start() for match in _TWO_UNITS.finditer(text)]
        document.setPlainText(text)
        whole = self.cursor(self.start, self.end)
        whole.beginEditBlock()
        whole.setBlockFormat(_spacing(125))
        for line in _EMPTY_LINE.finditer(text):
            self.cursor(self.start + line.start()).setBlockFormat(_spacing(45))
        self._set_styles(outline)
        whole.endEditBlock()

    def cursor(self, start: int, end: int | None = None) -> QTextCursor:
        """Selects as much of a stretch of the whole text as this part holds."""
        cursor = QTextCursor(self._document)
        cursor.setPosition(self._position(start))
        cursor.setPosition(self._position(start if end is None else end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def offset(self, cursor: QTextCursor) -> int:
        return self.start + bisect_left(range(self.start, self.end), cursor.position(), key=self._position)

    def _position(self, offset: int) -> int:
        inside = max(self.start, min(offset, self.end)) - self.start
        return inside + bisect_left(self._wide, inside)

    def _set_styles(self, outline: Outline) -> None:
        letters, row, page = _letter_formats(), QTextBlockFormat(), QTextBlockFormat()
        row.setBottomMargin(GRID / 2)
        row.setLeftMargin(2 * GRID)  # a row that wraps hangs under its first cell
        row.setTextIndent(-2 * GRID)
        page.setTopMargin(PAGE_GAP)
        for start, end, style in outline.styles(self.start, self.end):
            if style is Style.ROW:
                self.cursor(start, end).mergeBlockFormat(row)
            else:
                self.cursor(start, end).mergeCharFormat(letters[style])
        for start, _ in self.page_starts:
            self.cursor(start).mergeBlockFormat(page)


def _letter_formats() -> dict[Style, QTextCharFormat]:
    heading, column_name, speaker = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
    heading.setFontWeight(QFont.Weight.DemiBold)
    heading.setProperty(QTextFormat.Property.FontSizeAdjustment, 1)
    column_name.setForeground(QColor(colours().muted))
    speaker.setFontWeight(QFont.Weight.DemiBold)
    return {Style.HEADING: heading, Style.COLUMN_NAME: column_name, Style.SPEAKER: speaker}


def _spacing(percent: int) -> QTextBlockFormat:
    spacing = QTextBlockFormat()
    spacing.setLineHeight(percent, _PROPORTIONAL)
    spacing.setBottomMargin(GRID / 4)
    return spacing


def _line_edge(text: str, offset: int) -> int:
    """The start of the line, so that lines wrap alike in every part."""
    if not 0 < offset < len(text):
        return max(0, min(offset, len(text)))
    return text.rfind("\n", max(0, offset - _SNAP), offset) + 1 or offset
