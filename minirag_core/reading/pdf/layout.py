"""Text as it lies on a page. Measures are in points, turned so that text runs rightwards and lines downwards."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter, sub
from typing import NamedTuple

from minirag_core.reading.boxes import ScannedLine

_TABLE_GAP = 1.5  # in line heights; justified text stays below it
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SECTION_NUMBER = re.compile(r"^(?:(?:chapter|appendix|part|section) \w+|[\d.]+|[a-z](?:\.\d+)+)[.:]? ")


class Line(NamedTuple):
    """A line, or the piece of one that lies between two wide gaps."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float  # of the font
    is_bold: bool = False
    start: int = 0  # PDFium's index of the first character
    is_tabular: bool = False
    pieces: tuple[Line, ...] = ()  # of a line that has several

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_level_with(self, other: Line) -> bool:
        return self.top < (other.top + other.bottom) / 2 < self.bottom or (
            other.top < (self.top + self.bottom) / 2 < other.bottom
        )


@dataclass
class Page:
    number: int
    height: float
    lines: list[Line]  # in reading order
    notes: list[str] = field(default_factory=list)  # form values and comments
    label: str = ""
    unscanned: bool = False  # it waits for OCR
    scanned: list[ScannedLine] = field(default_factory=list)
    outline: set[str] = field(default_factory=set)  # the outline_key of each bookmark that leads here

    def is_in_outline(self, text: str) -> bool:
        return bool(self.outline) and outline_key(text) in self.outline


def outline_key(text: str) -> str:
    """Bookmarks often leave out the number that the heading has on the page."""
    return _SECTION_NUMBER.sub("", " ".join(text.casefold().split()))


def group_level(pieces: Iterable[Line]) -> list[list[Line]]:
    """Runs of pieces that stand side by side."""
    rows: list[list[Line]] = []
    top = middle = bottom = -inf
    for piece in pieces:  # is_level_with, written out: this is the innermost loop of reading
        next_top, next_bottom = piece.top, piece.bottom
        next_middle = (next_top + next_bottom) / 2
        if top < next_middle < bottom or next_top < middle < next_bottom:
            rows[-1].append(piece)
        else:
            rows.append([piece])
        top, middle, bottom = next_top, next_middle, next_bottom
    return rows


def rows_from_top(pieces: Iterable[Line]) -> list[list[Line]]:
    return group_level(sorted(pieces, key=lambda piece: piece.top + piece.bottom))


def from_top_left(pieces: Iterable[Line]) -> list[Line]:
    return [piece for row in rows_from_top(pieces) for piece in sorted(row, key=attrgetter("left"))]


def runs_leftwards(pieces: Iterable[Line]) -> bool:
    """Whether most letters are of a script that is read from right to left."""
    text = "".join([piece.text for piece in pieces])
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def merge(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    texts, lefts, _, rights, _, _, bold, *_ = zip(*row, strict=True)
    main = row[texts.index(max(texts, key=len))]
    # The gap after a bullet or a clause number does not make a table.
    first = 1 if len(texts[0]) <= 4 else 0
    gap = max(map(sub, sorted(lefts[first:])[1:], sorted(rights[first:]), strict=False), default=0)
    is_tabular = gap > _TABLE_GAP * main.height
    box = min(lefts), main.top, max(rights), main.bottom
    return Line(" ".join(texts), *box, main.size, all(bold), row[0].start, is_tabular, tuple(row))
