"""What a reading of pages has beyond its text: printed labels, and where OCR found each line."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from minirag_core.reading.blocks import Reading

Point = tuple[float, float]  # as shares of the shown page's width and height, from its top left
Quad = Sequence[Point]  # four corners, clockwise from the top of the first letter


@dataclass(frozen=True)
class PagedReading(Reading):
    page_labels: dict[int, str] = field(default_factory=dict)  # by page, where its label is not its number
    unscanned: tuple[int, ...] = ()  # the pages that wait for OCR
    boxes: bytes = b""  # from pack_boxes. It holds text, so it must be erased with the text.


class ScannedLine(NamedTuple):
    text: str
    quad: Quad


def pack_boxes(pages: Mapping[int, Sequence[ScannedLine]]) -> bytes:
    return zlib.compress(json.dumps(pages, separators=(",", ":")).encode()) if pages else b""


def unpack_boxes(packed: bytes) -> dict[int, list[ScannedLine]]:
    pages = json.loads(zlib.decompress(packed)) if packed else {}
    return {
        int(number): [ScannedLine(text, [(x, y) for x, y in quad]) for text, quad in lines]
        for number, lines in pages.items()
    }
