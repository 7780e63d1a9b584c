"""Which parts of the canvas are taken, as one number for each line of cells, with a bit for each cell."""

_CELL = 3  # pixels


class Room:
    def __init__(self, size: complex, origin: complex) -> None:
        """The cells are aligned with `origin`. If they did not move with the scene, labels would flicker in a pan."""
        self._lines = [0] * (int(size.imag) // _CELL + 3)
        self._left, self._top = origin.real % _CELL - _CELL, origin.imag % _CELL - _CELL

    def take(self, x: float, y: float, width: float, height: float) -> None:
        lines, bits = self._cells(x, y, width, height)
        self._lines[lines] = [line | bits for line in self._lines[lines]]

    def is_free(self, x: float, y: float, width: float = 0, height: float = 0) -> bool:
        lines, bits = self._cells(x, y, width, height)
        return not any(map(bits.__and__, self._lines[lines]))

    def _cells(self, x: float, y: float, width: float, height: float) -> tuple[slice, int]:
        x, y = x - self._left, y - self._top
        first, last = max(0, int(x / _CELL)), max(0, int((x + width) / _CELL))
        return slice(max(0, int(y / _CELL)), max(0, int((y + height) / _CELL) + 1)), (2 << last) - (1 << first)
