"""Reading order. Most programs draw text in the order that it is read, and that order is kept.

Some draw a page line by line across its columns. Such columns are found by their gutter and read one after another.
"""

from collections import Counter
from itertools import pairwise
from operator import attrgetter, ne

from minirag_core.reading.pdf.layout import Line, group_level, merge, rows_from_top, runs_leftwards

_SHORTEST_PROSE = 20  # characters in a line
_FEWEST_LINES = 3
_MOST_CUTS = 6
_BLANK_BAND = 3  # line heights; so much room right across the page ends the columns above it
_SLACK = 2.0  # points


def lines_in_reading_order(pieces: list[Line]) -> list[Line]:
    pieces = [piece for piece in pieces if piece.text]
    if runs_leftwards(pieces):
        # In a mirror, lines start on the left and columns follow rightwards, as all the later rules expect.
        mirrored = [piece._replace(left=-piece.right, right=-piece.left) for piece in pieces]
        pieces = [piece for row in group_level(mirrored) for piece in sorted(row, key=attrgetter("left"))]
    return _read_region(pieces, _MOST_CUTS)


def _read_region(pieces: list[Line], cuts_left: int) -> list[Line]:
    gutters = _gutters(pieces) if cuts_left else []
    was_cut = cuts_left < _MOST_CUTS
    rows = rows_from_top(pieces) if gutters or was_cut else []
    for gutter in gutters:
        sections = _sections(pieces, rows, gutter)
        are_columns = [is_clear and _has_columns(section, gutter) for is_clear, section in sections]
        if any(are_columns):
            regions = []
            for (_, section), has_columns in zip(sections, are_columns, strict=True):
                regions += _sides(section, gutter) if has_columns else [section]
            return [line for region in regions for line in _read_region(region, cuts_left - 1)]
    if was_cut:  # where columns were mixed up, the order of drawing means nothing
        return [row[0] if len(row) == 1 else merge(sorted(row, key=attrgetter("left"))) for row in rows]
    return list(map(merge, group_level(pieces)))


def _gutters(pieces: list[Line]) -> list[float]:
    """Places just left of where many lines of prose start and drawing jumps across, the least crossed first."""
    starts = Counter(
        [
            round(piece.left)
            for before, piece in pairwise(pieces)
            if (before.right < piece.left or piece.right < before.left) and _is_long(piece.text)
        ]
    )
    edge = min(map(attrgetter("right"), pieces), default=0)  # a gutter has text on its left
    places = [left - _SLACK for left, count in starts.most_common(_MOST_CUTS) if count >= _FEWEST_LINES and left > edge]
    return sorted(places, key=lambda gutter: (len(_crossing(pieces, gutter)), gutter))


def _crossing(pieces: list[Line], gutter: float) -> list[Line]:
    return [piece for piece in pieces if piece.left < gutter < piece.right]


def _sections(pieces: list[Line], rows: list[list[Line]], gutter: float) -> list[tuple[bool, list[Line]]]:
    """Bands of the page from the top down, and whether each is clear of the gutter. Each keeps its drawn order."""
    sections: list[tuple[bool, list[Line]]] = []
    section_of: dict[int, list[Line]] = {}
    above = rows[0][0]
    for row in rows:
        is_clear = not _crossing(row, gutter)
        if not sections or is_clear != sections[-1][0] or row[0].top - above.bottom > above.height * _BLANK_BAND:
            sections.append((is_clear, []))
        section_of.update(dict.fromkeys(map(id, row), sections[-1][1]))
        above = row[-1]
    for piece in pieces:
        section_of[id(piece)].append(piece)
    return sections


def _has_columns(section: list[Line], gutter: float) -> bool:
    left, right = _sides(section, gutter)
    are_left = [piece.left < gutter for piece in section]
    # A table drawn cell by cell jumps the gutter once a cell, not once a line.
    jumps = sum(map(ne, are_left, are_left[1:], strict=False))
    return jumps >= min(len(left), len(right)) * 0.75 and _is_prose(left) and _is_prose(right)


def _sides(section: list[Line], gutter: float) -> list[list[Line]]:
    return [[piece for piece in section if piece.left < gutter], [piece for piece in section if piece.left >= gutter]]


def _is_prose(pieces: list[Line]) -> bool:
    """Long lines, of which many start in mid-sentence. The cells of a table are short, or start with a capital."""
    long = [piece.text for piece in pieces if _is_long(piece.text)]
    running_on = sum(text[0].isalpha() and not text[0].isupper() for text in long)
    return len(long) >= max(_FEWEST_LINES, len(pieces) / 4) and running_on >= len(long) / 4


def _is_long(text: str) -> bool:
    """Chinese and Japanese say as much in half the characters."""
    return len(text) >= _SHORTEST_PROSE or (2 * len(text) >= _SHORTEST_PROSE and "\u3000" <= text[0] <= "\u9fff")
