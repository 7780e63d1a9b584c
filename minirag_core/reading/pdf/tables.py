"""Tables with their column names. Wrong names are worse than none, so a table with no clear header stays as lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from minirag_core.reading.pdf.bands import Band, is_value, stacked, stretches
from minirag_core.reading.pdf.grid import Cells, Grid
from minirag_core.reading.pdf.layout import Line

_LONGEST_NAME = 100
_LONGEST_PLAIN_NAME = 30  # in a header that neither its type nor the figures under it set apart
_MOST_HEADER_LINES = 8
_MOST_LINES_BEFORE_HEADER = 3
_MOST_LINES_AT_BREAK = 3  # between a table and the edge of the page, if it goes on overleaf
_TIGHT = 0.4  # line heights between two lines of one cell, at most
_WIDEST_HEADER_GAP = 1.5
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Table:
    grid: Grid
    names: list[str]
    rows: list[list[str]]

    def with_header(self) -> list[list[str]]:
        """Neighbours under one name are one column, which a wide space had cut in two."""
        numbered = groupby(enumerate(self.names), key=lambda column: column[1] or column[0])
        starts = [next(columns)[0] for _, columns in numbered]
        spans = list(pairwise([*starts, len(self.names), None]))
        body = [[" ".join(filter(None, row[start:end])) for start, end in spans] for row in self.rows]
        return [[*(self.names[start] for start in starts), ""], *body]


Part = list[Line] | Table


def parts(lines: list[Line], page_before: list[Part]) -> list[Part]:
    """A page as tables and the lines between them."""
    found: list[Part] = []
    unfinished, lines_above = _unfinished_table(page_before), 0
    for stretch, bands in stretches(lines):
        carried = unfinished if lines_above <= _MOST_LINES_AT_BREAK else None
        lines_above += len(stretch)
        for part in (_split(bands, carried) if bands else None) or [stretch]:
            if isinstance(part, list) and found and isinstance(found[-1], list):
                found[-1] += part
            elif part:
                found.append(part)
    return found


def _unfinished_table(page: list[Part]) -> Table | None:
    if page and isinstance(page[-1], list) and len(page[-1]) <= _MOST_LINES_AT_BREAK:
        page = page[:-1]
    return page[-1] if page and isinstance(page[-1], Table) else None


def _split(bands: list[Band], carried: Table | None) -> list[Part] | None:
    """The lines above the table, the table, and the lines below it."""
    end = _end(bands)
    below = [line for band in bands[end:] for line in band.lines]
    if carried and (table := _continued(bands[:end], carried)):
        return [table, below]
    for start in range(min(end - 1, _MOST_LINES_BEFORE_HEADER + 1)):
        if table := _headed(bands[start:end], may_be_plain=start == 0):
            return [[line for band in bands[:start] for line in band.lines], table, below]
    return None


def _end(bands: list[Band]) -> int:
    """After the last row and the rest of its cells. A caption or a note is no row."""
    end = max(at for at, band in enumerate(bands) if band.is_split) + 1
    left = bands[end - 1].cells[0]
    while end < len(bands) and bands[end].gap_after(bands[end - 1]) < _TIGHT:
        cell = bands[end].cells[0]
        if cell.left < left.right and not cell.text[0].islower():
            break
        end += 1
    return end


def _continued(bands: list[Band], before: Table) -> Table | None:
    """The rest of a table from the page before, whose header is not repeated, or was dropped as a running line."""
    length = _header_length(bands)
    grid = Grid.of(bands)
    if len(grid.columns) != len(before.names):  # some columns may be empty here
        if any(len(before.grid.under(cell)) != 1 for band in bands if band.is_split for cell in band.cells):
            return None
        grid = before.grid
    if length and all(map(str.endswith, before.names, grid.names(bands[:length]), strict=False)):
        bands = bands[length:]
    elif length and _is_set_apart(bands[:length], bands[length:]):
        return None
    rows = _rows(bands, grid)
    return Table(grid, before.names, rows) if rows else None


def _headed(bands: list[Band], may_be_plain: bool) -> Table | None:
    length = _header_length(bands)
    header, body = bands[:length], bands[length:]
    if not header or not any(band.is_split for band in body):
        return None
    is_set_apart = _is_set_apart(header, body)
    if not (is_set_apart or (may_be_plain and _is_plain_header(header, body))):
        return None
    grid = Grid.of(body, header)
    names = grid.names(header)
    if max(map(len, names)) > _LONGEST_NAME or sum(map(bool, names[1:])) < (len(names) - 1) * 0.75:
        return None
    rows = _rows(body, grid)
    return Table(grid, names, rows) if rows else None


def _header_length(bands: list[Band]) -> int:
    first = bands[0]
    if first.has_values or not first.is_split:
        return 0
    edge = min(band.cells[0].right for band in bands if band.is_split)  # of the first column
    has_figures = any(band.has_values for band in bands[: _MOST_HEADER_LINES + 1])
    for at in range(1, min(len(bands), _MOST_HEADER_LINES + 1)):
        if not _is_in_header(bands[at], bands[:at], edge, has_figures):
            return at
    return 1


def _is_in_header(band: Band, above: list[Band], edge: float, has_figures: bool) -> bool:
    gap = band.gap_after(above[-1])
    if band.has_values or gap > _WIDEST_HEADER_GAP:
        return False
    is_in_corner = band.cells[0].left < edge
    runs_on = all(cell.text[0].islower() or cell.text[0] == "(" for cell in band.cells) and gap < _TIGHT
    if is_in_corner and not band.is_split and not runs_on and gap > 0:  # the label of the first rows
        return False
    if has_figures and (runs_on or len(band.cells) > max(len(each.cells) for each in above) + 1):
        return True
    if above[0].is_bold:
        return band.is_bold or (runs_on and not is_in_corner)
    return not (is_in_corner and any(each.cells[0].left < edge for each in above)) and (has_figures or gap < _TIGHT)


def _is_set_apart(header: list[Band], body: list[Band]) -> bool:
    """By bold type, or by having words where the rows have figures."""
    rows = [band for band in body if band.is_split]
    if header[0].is_bold and not all(band.is_bold for band in rows):
        return True
    if any(":" in cell.text for cell in header[0].cells) or not (rows and rows[0].has_values):
        return False
    with_values = sum(band.has_values for band in rows)
    if max(len(band.cells) for band in rows) > 2:
        return with_values >= len(rows) * 0.75
    # Two columns may be labels and their values. And a table of contents has a number on its first line too.
    return with_values == len(rows) > 1


def _is_plain_header(header: list[Band], body: list[Band]) -> bool:
    cells = header[0].cells
    rows = [band for band in body if band.is_split]
    is_wording = all(
        len(cell.text) <= _LONGEST_PLAIN_NAME and not _DIGIT.search(cell.text) and ":" not in cell.text
        for cell in cells
    )
    return is_wording and len(rows) > 1 and len(cells) >= max(3, *(len(band.cells) for band in rows))


def _rows(body: list[Band], grid: Grid) -> list[list[str]]:
    placed = [grid.place(band) for band in body]
    if placed.count(None) > len(body) / 4:
        return []
    # A row that fits no columns is given whole, under no name.
    loose = len(grid.columns)
    cells = [each or {loose: stacked(band.cells)} for band, each in zip(body, placed, strict=True)]
    return [[row[at].text if at in row else "" for at in range(max(loose, max(row) + 1))] for row in _join(body, cells)]


def _join(body: list[Band], cells: list[Cells]) -> Iterator[Cells]:
    """Put together the bands that are lines of one row."""
    gaps = [band.gap_after(above) for above, band in pairwise(body)]
    usual = sorted(gaps)[len(gaps) * 3 // 4] if gaps else 0
    row = cells[0] if cells else {}
    for gap, below in zip(gaps, cells[1:], strict=True):
        if gap < _TIGHT and _is_same_row(row, below, is_closer=gap < usual - 0.15):
            row = row | {at: stacked([row[at], cell]) if at in row else cell for at, cell in below.items()}
        else:
            yield row
            row = below
    if row:
        yield row


def _is_same_row(above: Cells, below: Cells, is_closer: bool) -> bool:
    if any(at in above and is_value(cell.text) and is_value(above[at].text) for at, cell in below.items()):
        return False
    if 0 not in below:
        return is_closer or below.keys() <= above.keys()
    runs_on = below[0].text[0].islower() and not (0 in above and above[0].text[0].islower())
    if len(above) == 1:  # the first line of a long label
        return runs_on or (is_closer and not above.get(0, below[0]).is_bold and len(below) > 1)
    return len(below) < len(above) and (runs_on or is_closer)
