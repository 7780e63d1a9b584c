"""The columns that a table's cells fall in, and their names."""

from collections.abc import Sequence
from dataclasses import dataclass

from minirag_core.reading.pdf.bands import Band, stacked
from minirag_core.reading.pdf.layout import Line, rows_from_top

Cells = dict[int, Line]  # by column


@dataclass(frozen=True)
class Grid:
    columns: list[tuple[float, float]]  # left and right edges, in order

    @classmethod
    def of(cls, body: Sequence[Band], header: Sequence[Band] = ()) -> Grid:
        """The fullest rows set the columns. A cell that spans several, as a group's name does, changes none."""
        grid = cls([])
        for band in sorted(body, key=lambda band: -len(band.cells)):
            for cell in band.cells if band.is_split else ():
                grid._take(cell)
        # A name need not stand right over its figures, so only a name too many makes a column: an empty one.
        for band in header:
            for cell in band.cells if len(band.cells) > len(grid.columns) else ():
                if not grid.under(cell):
                    grid._take(cell)
        return grid

    def under(self, cell: Line) -> list[int]:
        start, end = cell.left, cell.right
        return [at for at, (left, right) in enumerate(self.columns) if start < right and left < end]

    def place(self, band: Band) -> Cells | None:
        """None if the band's cells do not each have a column of their own."""
        places = [self.under(cell) for cell in band.cells]
        cells = {at[0] if at else self._nearest(cell): cell for at, cell in zip(places, band.cells, strict=True)}
        return cells if len(cells) == len(places) else None

    def names(self, header: Sequence[Band]) -> list[str]:
        """Each column's lines of the header, from the top down."""
        stacks: list[list[Line]] = [[] for _ in self.columns]
        for row in reversed(rows_from_top(piece for band in header for piece in band.pieces)):
            row.sort(key=lambda piece: piece.left)
            groups = _repeating_groups(stacks, [piece for piece in row if self.under(piece) != [0]])
            for piece in row:
                for at in groups.get(piece) or self._named_by(piece):
                    stacks[at].insert(0, piece)
        return [stacked(stack).text if stack else "" for stack in stacks]

    def _named_by(self, piece: Line) -> list[int]:
        """The columns that it stands well over, or else the nearest."""
        over = [
            at
            for at, (left, right) in enumerate(self.columns)
            if min(right, piece.right) - max(left, piece.left) > min(right - left, piece.right - piece.left) / 3
        ]
        return over or [self._nearest(piece)]

    def _nearest(self, cell: Line) -> int:
        gaps = [max(left, cell.left) - min(right, cell.right) for left, right in self.columns]
        return gaps.index(min(gaps))

    def _take(self, cell: Line) -> None:
        under = self.under(cell)
        if not under:
            self.columns.append((cell.left, cell.right))
            self.columns.sort()
        elif len(under) == 1:
            left, right = self.columns[under[0]]
            self.columns[under[0]] = min(left, cell.left), max(right, cell.right)


def _repeating_groups(stacks: list[list[Line]], pieces: list[Line]) -> dict[Line, range]:
    """Where the names below repeat ("Men, Women, Men, Women") once for each piece above, each piece's columns."""
    below = [[line.text for line in stack] for stack in stacks[1:]]
    size, spare = divmod(len(below), len(pieces) or 1)
    if len(pieces) < 2 or size < 2 or spare or not all(below) or below != below[:size] * len(pieces):
        return {}
    return {piece: range(1 + at * size, 1 + (at + 1) * size) for at, piece in enumerate(pieces)}
