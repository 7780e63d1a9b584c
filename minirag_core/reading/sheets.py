"""Finds the header of a spreadsheet, where nothing marks it: it may stand under titles, and take several rows."""

import re
from itertools import zip_longest

from minirag_core.reading.tables import LONGEST_REPEATED_CELL, Row, Table, spread

_FIGURE = re.compile(r"[-+−(<>~$€£¥₹., ]*\d")  # how a number, a date or a time begins
_NO_VALUE = re.compile(r"[-–—?.]*|#?n/?a|nan|null|none|unknown|tb[acd]", re.IGNORECASE)
_UNITS_LABEL = re.compile(r"\W*units?\W*", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{4}[\w ]*")  # and no symbol
_LONGEST_UNIT = 16
_SAMPLE_ROWS = 50


def split_sheet(rows: Table) -> tuple[Table, Table]:
    """The titles and notes above the header, and the table with its header in one row."""
    start = _header_position(rows)
    if start and _names_groups(rows[start - 1], rows[start:]):
        start -= 1
    titles, table = rows[:start], rows[start:]
    for joined in (_with_groups, _with_units):
        is_open = len(table) > 2 and None not in table[0]  # merged cells say for themselves what they span
        if is_open and (header := joined(table[0], table[1], _figure_columns(table[2:]))):
            table = [header, *table[2:]]
    return titles, table


def _header_position(rows: Table) -> int:
    """Titles and notes fill one cell, or less than half as many as the fullest row."""
    filled = [sum(map(bool, spread(row))) if sum(map(bool, row)) > 1 else 1 for row in rows]
    fullest = max(filled, default=0)
    return next((at for at, count in enumerate(filled) if count > 1 and 2 * count >= fullest), 0)


def _names_groups(row: Row, table: Table) -> bool:
    """A sparse row is no title if it tells apart columns that have the same name."""
    names = [name for name in table[0] if name]
    is_needed = len(set(names)) < len(names) and sum(map(bool, row)) > 1 and None not in row
    return is_needed and _with_groups(row, table[0], _figure_columns(table[1:])) is not None


def _figure_columns(body: Table) -> set[int]:
    columns = ([cell for cell in column if cell and _has_value(cell)] for column in zip_longest(*body[:_SAMPLE_ROWS]))
    return {at for at, cells in enumerate(columns) if cells and all(map(_FIGURE.match, cells))}


def _with_groups(upper: Row, lower: Row, figures: set[int]) -> Row | None:
    """A group's name stands over the first of its columns, and the row under it has words where figures follow."""
    pairs = list(zip_longest(upper, lower))
    groups = spread([group or None for group, _ in pairs])
    spanned = {at for at, (own, name) in enumerate(pairs) if groups[at] and name and own == ""}
    has_span = bool(spanned & figures or (spanned and not lower[0]))  # or it is a column that merely has no name
    names = {at: name for at, name in enumerate(lower) if name}
    are_names = not any(_FIGURE.match(name) or not _has_value(name) for name in names.values())
    if not (has_span and are_names and figures & names.keys()) or max(map(len, names.values())) > LONGEST_REPEATED_CELL:
        return None
    return [f"{group} {name}".strip() if name else own or "" for group, (own, name) in zip(groups, pairs, strict=True)]


def _with_units(names: Row, row: Row, figures: set[int]) -> Row | None:
    """Short words over figures only. A row of data would have its label too, and a section's title nothing else."""
    units = {at: cell for at, cell in enumerate(row) if cell and _has_value(cell)}
    if any(_FIGURE.match(unit) or len(unit) > _LONGEST_UNIT for unit in units.values()):
        return None
    if units.keys() <= {0} or any(at not in figures and not _UNITS_LABEL.fullmatch(units[at]) for at in units):
        return None
    if 0 in units and not _UNITS_LABEL.fullmatch(units[0]) and any(map(_WORD.fullmatch, units.values())):
        return None
    header = [name or "" for name, _ in zip_longest(names, row)]
    for at in figures & units.keys():
        unit = f"({units[at].strip('()[]')})"
        header[at] = f"{header[at].removesuffix(unit)} {unit}"
    return header


def _has_value(cell: str) -> bool:
    return not _NO_VALUE.fullmatch(cell)
