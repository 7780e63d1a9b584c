"""Writes each row of a table on one line with its column names, so that a row makes sense alone."""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat

from minirag_core.reading.characters import one_line

Row = Sequence[str | None]  # None is a place covered by the merged cell to its left
Table = Sequence[Row]

# Names and merged cells are repeated on every row. Anything longer is content, and is given once.
LONGEST_REPEATED_CELL = 120


def row_lines(table: Table) -> list[str]:
    rows = [cells for row in table if any(cells := [cell and one_line(cell) for cell in row])]
    first = next((at for at, row in enumerate(rows) if not _is_caption(row)), len(rows))
    captions, rows = rows[:first], rows[first:]
    if len(rows) < 2 or not _is_header(rows[0]):
        return [_line([], row) for row in captions + rows]
    names, body = spread(rows[0]), rows[1:]
    if len(body) > 1 and _is_subheader(rows[0], body[0]):
        pairs = zip(names, spread(body[0]), strict=True)
        names, body = [upper if upper == lower else f"{upper} {lower}".strip() for upper, lower in pairs], body[1:]
    # The name of a column with nothing under it, as in a blank form, would otherwise be lost.
    used = {name for row in body for name, cell in zip(names, row, strict=False) if cell}
    if not used.issuperset(filter(None, names)):
        captions.append(list(dict.fromkeys(names)))
    return [_line([], row) for row in captions] + [_line(names, row) for row in body]


def _is_caption(row: Row) -> bool:
    return len(row) > 1 and all(cell is None for cell in row[1:])


def _is_header(row: Row) -> bool:
    cells = spread(row)
    # "Tenant: | Ada" opens a list of labels and values, which has no column names.
    is_labelled_value = cells[0].endswith(":") and not cells[-1].endswith(":")
    return not is_labelled_value and all(len(cell) <= LONGEST_REPEATED_CELL for cell in cells)


def _is_subheader(header: Row, row: Row) -> bool:
    """Whether the row divides the header's merged cells, under a corner cell that is blank or spans both rows."""
    return None in header and len(row) == len(header) and row[0] in (header[0], "") and _is_header(row)


def spread(row: Row) -> list[str]:
    """A merged cell's text in each place that it covers."""
    return list(accumulate(row, lambda left, cell: left if cell is None else cell, initial=""))[1:]


def _line(names: list[str], row: Row) -> str:
    named = zip(chain(names, repeat("")), row, strict=False)
    return "; ".join(f"{name.rstrip(':')}: {cell}" if name else cell for name, cell in named if cell)
