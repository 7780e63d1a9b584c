"""The shape of each character on a page as it is shown, whether it was typed or scanned."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]

from minirag_core.reading.boxes import Quad, ScannedLine
from minirag_core.reading.pdf.characters import Characters, Floats, Indices, as_text, upright_text
from minirag_core.reading.pdf.columns import lines_in_reading_order
from minirag_core.reading.pdf.layout import Line
from minirag_core.reading.pdf.pieces import page_pieces
from minirag_core.viewing.matching import Stretch

_NARROW, _WIDE = " .,:;'!|ijlftrI1()", "mwMW"


@dataclass(frozen=True)
class PageText:
    text: str
    quads: Floats  # characters x 4 corners x (x, y), as in ScannedLine

    def __add__(self, other: PageText) -> PageText:
        return PageText(self.text + other.text, np.concatenate([self.quads, other.quads]))

    def shapes(self, stretches: Iterable[Stretch]) -> list[Quad]:
        """One for each run of neighbouring characters."""
        shown = [at for start, end in stretches for at in range(start, end) if not self.text[at].isspace()]
        quads = self.quads[shown]
        if not shown:
            return []
        along, down = quads[:, 1] - quads[:, 0], quads[:, 3] - quads[:, 0]
        height = np.linalg.norm(down, axis=1) + 1e-9
        step = np.diff(quads.mean(axis=1), axis=0)
        drop = np.abs((step * down[1:]).sum(axis=1)) / height[1:] ** 2
        size = np.maximum(height, np.linalg.norm(along, axis=1))
        reach = 2 * np.maximum(size[1:], size[:-1])
        breaks = np.flatnonzero((drop > 0.6) | (np.linalg.norm(step, axis=1) > reach)) + 1
        return [_around(quads[start:end]) for start, end in pairwise([0, *breaks, len(quads)])]


def scanned_text(lines: Sequence[ScannedLine]) -> PageText:
    """OCR gives the shape of a line. Its characters share that by their usual widths."""
    quads = [np.zeros((0, 4, 2))]
    for text, quad in lines:
        widths = [2 if each >= "\u2e80" else 0.55 if each in _NARROW else 1.5 if each in _WIDE else 1 for each in text]
        edges = (np.cumsum([0, *widths]) / sum(widths))[:, None]
        corners = np.array(quad)
        top, bottom = (corners[start] + edges * (corners[end] - corners[start]) for start, end in ((0, 1), (3, 2)))
        quads.append(np.stack([top[:-1], top[1:], bottom[1:], bottom[:-1]], axis=1))
    return PageText("".join(line.text for line in lines), np.concatenate(quads))


def typed_text(page: pdfium.PdfPage) -> PageText:
    """In reading order, like the stored text, so that the repeats of a sentence pair up rightly."""
    with upright_text(page) as text_page:
        characters = Characters(text_page)
        codes = characters.codes()
        order = _reading_order(page_pieces(characters, codes, page.get_bbox())[0], len(codes))
        codes, boxes = codes[order], characters.boxes(order)
    left, bottom, right, top = page.get_bbox()
    x, y = (boxes[:, [0, 2, 2, 0]] - left) / (right - left), (top - boxes[:, [1, 1, 3, 3]]) / (top - bottom)
    # Where text runs up or down the sheet, the top of a letter is at its side.
    moves = np.abs(np.diff(boxes[:, :2], axis=0))
    if len(moves) and np.median(moves[:, 1] - moves[:, 0]) > 0:
        x, y = np.roll(x, 1, axis=1), np.roll(y, 1, axis=1)
    for _ in range(page.get_rotation() // 90):
        x, y = 1 - y, x
    return PageText(as_text(codes), np.stack([x, y], axis=2))


def _reading_order(pieces: list[Line], count: int) -> Indices:
    ends = dict(pairwise([*sorted(piece.start for piece in pieces), count]))
    starts = [piece.start for line in lines_in_reading_order(pieces) for piece in line.pieces or [line]]
    return np.array([index for start in starts for index in range(start, ends[start])], np.intp)


def _around(quads: Floats) -> Quad:
    """The smallest shape that holds the characters, with sides along theirs."""
    sides = np.array([(quads[:, 1] - quads[:, 0]).sum(axis=0), (quads[:, 3] - quads[:, 0]).sum(axis=0)])
    if abs(np.linalg.det(sides)) < 1e-12:
        sides = np.eye(2)
    measures = quads.reshape(-1, 2) @ np.linalg.inv(sides)
    (left, top), (right, bottom) = measures.min(axis=0), measures.max(axis=0)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ sides
    return [(x, y) for x, y in corners.tolist()]
