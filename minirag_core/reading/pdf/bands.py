"""Finds the stretches of a page that are set out like a table. Only the places of the words are used, not rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from minirag_core.reading.pdf.layout import Line, from_top_left, rows_from_top
from minirag_core.reading.pdf.paragraphs import join_lines

_VALUE = re.compile(r"[-+−–(<>~ ]*(?:[$€£¥₹]|[A-Z]{3} )? ?[-(]?\.?\d[\d.,'’ ]*(?:[%kKmM€£½]|bn|[A-Z]{3})?[)*¹²³]*")
_YEAR_OR_DATE = re.compile(r"(?:\d\d?\.\d\d?\.)?(?:19|20)\d\d[*¹²³]*")  # these also name columns
_BELONGS_TO_NEXT = re.compile(r"[$€£¥₹•◦▪■●○‣❏*\uf000-\uf0ff]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]")
_SECTION_NUMBER = re.compile(r"\w{1,2}(?:\.\d+)+\.?")
_BELONGS_TO_LAST = ("%", ")", "%)")
_TALLEST_CELL = 15  # lines; a column of the page has more
_SHORT_LINE = 30  # characters
_WIDEST_ROW_GAP = 3.0  # line heights


@dataclass(slots=True)
class Band:
    """Lines that stand side by side: a row, or one line of it."""

    lines: list[Line]
    pieces: list[Line]
    cells: list[Line]  # from left to right
    top: float
    bottom: float
    line_height: float
    is_bold: bool
    has_values: bool

    @classmethod
    def of(cls, lines: list[Line]) -> Band:
        pieces = [piece for line in lines for piece in _join_scraps(line)]
        cells = _cells(pieces) if len(lines) > 1 else pieces
        top, bottom = min([line.top for line in lines]), max([line.bottom for line in lines])
        has_values = any(is_value(cell.text) for cell in cells[1:])
        return cls(lines, pieces, cells, top, bottom, lines[0].height, all(p.is_bold for p in pieces), has_values)

    @property
    def is_split(self) -> bool:
        return len(self.cells) > 1

    def gap_after(self, above: Band) -> float:
        """In line heights."""
        return (self.top - above.bottom) / (self.line_height or 1)


def is_value(text: str) -> bool:
    return bool(_VALUE.fullmatch(text)) and not _YEAR_OR_DATE.fullmatch(text)


def stretches(lines: list[Line]) -> Iterator[tuple[list[Line], list[Band]]]:
    """All the lines in order, in stretches. One that may be a table comes with its bands."""
    run: list[Band] = []
    last_split: Band | None = None
    for group in _side_by_side(lines):
        if last_split is None and len(group) == 1 and not (group[0].is_tabular or len(group[0].pieces) > 1):
            yield group, []
            continue
        for band in _bands(group):
            if last_split and not _continues(run[-1], last_split, band):
                yield [line for each in run for line in each.lines], run
                run, last_split = [], None
            if band.is_split:
                last_split = band
            if last_split:
                run.append(band)
            else:
                yield band.lines, []
    if run:
        yield [line for each in run for line in each.lines], run


def _side_by_side(lines: list[Line]) -> list[list[Line]]:
    """Drawing that jumps up and to the right has finished a cell of several lines, and begun the next."""
    groups: list[list[Line]] = []
    bottoms: list[float] = []
    for line in lines:
        middle = (line.top + line.bottom) / 2
        first = len(groups)
        if groups and middle < bottoms[-1]:
            while first and middle < bottoms[first - 1] and groups[first - 1][0].left < line.left:
                first -= 1
        beside = [each for group in groups[first:] for each in group] if first < len(groups) else []
        if beside and (len(groups) - first <= _TALLEST_CELL or all(len(each.text) < _SHORT_LINE for each in beside)):
            groups[first:], bottoms[first:] = [[*beside, line]], [max(line.bottom, *bottoms[first:])]
        else:
            groups.append([line])
            bottoms.append(line.bottom)
    return groups


def _bands(group: list[Line]) -> list[Band]:
    """One, unless a table was drawn column by column, which shows in figures that stand over figures."""
    if len(group) > 2:
        rows = [sorted(row, key=attrgetter("left")) for row in rows_from_top(group)]
        if sum(any(is_value(line.text) for line in row[1:]) for row in rows) > max(1, len(rows) / 2):
            return list(map(Band.of, rows))
    return [Band.of(group)]


def _continues(last: Band, last_split: Band, band: Band) -> bool:
    if not -1 < band.gap_after(last) < _WIDEST_ROW_GAP:
        return False
    if not band.is_split:  # the rest of a cell, or a label over some rows; but not a paragraph or a heading
        cell = band.cells[0]
        is_across = cell.left < last_split.cells[0].right and cell.right > last_split.cells[-1].left
        is_caption = cell.left > last_split.cells[0].right and band.gap_after(last) > 0.8 and not is_value(cell.text)
        return not (is_across or is_caption) and cell.size < last_split.cells[0].size * 1.15
    if band.has_values:
        return True
    is_full = len(band.cells) >= len(last_split.cells) - 1
    is_bold_header = band.is_bold and not last_split.is_bold and (is_full or band.gap_after(last) > 1)
    is_plain_header = is_full and last_split.has_values and not last.is_split and last.gap_after(last_split) > 0.5
    return not (is_bold_header or is_plain_header)


def _join_scraps(line: Line) -> list[Line]:
    """A line's pieces, less the cuts after a bullet or a currency sign and those in loosely justified text."""
    if not line.pieces:
        return [line]
    first, *others = sorted(line.pieces, key=attrgetter("left"))
    others = [piece for piece in others if piece.text.strip(". ")]  # what is left of a leader
    if len(others) == 1 and _SECTION_NUMBER.fullmatch(first.text) and others[0].left - first.right < 2 * line.height:
        return [line]
    joined = [first]
    for piece in others:
        last = joined[-1]
        is_prose = piece.left - last.right < piece.height and piece.text[0].isalpha() and not line.is_tabular
        if is_prose or piece.text in _BELONGS_TO_LAST or (len(last.text) < 7 and _BELONGS_TO_NEXT.fullmatch(last.text)):
            joined[-1] = piece._replace(text=f"{last.text} {piece.text}", left=last.left)
        else:
            joined.append(piece)
    return joined


def _cells(pieces: list[Line]) -> list[Line]:
    stacks: list[list[Line]] = []
    right = float("-inf")
    for piece in sorted(pieces, key=attrgetter("left")):
        if piece.left > right:
            stacks.append([])
        stacks[-1].append(piece)
        right = max(right, piece.right)
    return [stacked(from_top_left(stack)) for stack in stacks]


def stacked(lines: list[Line]) -> Line:
    """The lines of one cell, as one."""
    if len(lines) == 1:
        return lines[0]
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    return lines[0]._replace(text=join_lines(lines, set()), left=left, right=right)
