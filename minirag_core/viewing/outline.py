"""What lies where in a document's stored text: pages, headings, columns' names and speakers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import StrEnum

from minirag_core.reading.blocks import Block, BlockKind
from minirag_core.reading.boxes import PagedReading
from minirag_core.text.sentences import speaker_at
from minirag_core.viewing.matching import Stretch

_COLUMN_NAME = re.compile(r"(?:^|(?<=; ))(?:(?!; |: ).){1,120}:(?= )")
_LINE_START = re.compile(r"^(?=.)", re.MULTILINE)


class Style(StrEnum):
    HEADING = "heading"
    ROW = "row"
    COLUMN_NAME = "column name"
    SPEAKER = "speaker"


class Outline:
    def __init__(self, reading: PagedReading) -> None:
        self.text = reading.text
        self.labels = reading.page_labels
        self._blocks = reading.blocks
        self._starts = [block.start for block in reading.blocks]
        self._pages: dict[int, list[Block]] = {}
        for block in reading.blocks:
            if block.page is not None:
                self._pages.setdefault(block.page, []).append(block)

    @property
    def page_count(self) -> int:
        """Up to the last page or slide with text; 0 if the format has none."""
        return max(self._pages, default=0)

    def block_at(self, offset: int) -> Block | None:
        return self._blocks[max(0, bisect_right(self._starts, offset) - 1)] if self._blocks else None

    def page_at(self, offset: int) -> int | None:
        block = self.block_at(offset)
        return block.page if block else None

    def page_stretch(self, number: int) -> Stretch:
        """Of a page with no text, the empty stretch where the next page starts."""
        if blocks := self._pages.get(number):
            return blocks[0].start, blocks[-1].end
        start = min((blocks[0].start for page, blocks in self._pages.items() if page > number), default=len(self.text))
        return start, start

    def page_starts(self, start: int, end: int) -> list[tuple[int, int]]:
        """The offset and the number of each page that starts in this stretch."""
        blocks = self._between(start, end)
        return [(b.start, b.page) for b in blocks if b.page and b.start >= start and self._pages[b.page][0] is b]

    def printed_stretches(self, number: int) -> Iterator[list[Stretch]]:
        """Each block of a page, less the columns' names that reading added to a row."""
        for block in self._pages.get(number, []):
            names = self._column_names(block.start, block.end) if block.kind is BlockKind.ROW else []
            edges = [block.start, *(edge for name in names for edge in name), block.end]
            yield list(zip(edges[::2], edges[1::2], strict=True))

    def styles(self, start: int, end: int) -> Iterator[tuple[int, int, Style]]:
        """How to set a stretch of the text."""
        for block in self._between(start, end):
            first, last = max(start, block.start), min(end, block.end)
            if block.kind is BlockKind.HEADING:
                yield first, last, Style.HEADING
            elif block.kind is BlockKind.ROW:
                yield first, last, Style.ROW
                yield from ((*name, Style.COLUMN_NAME) for name in self._column_names(first, last))
            else:
                text = self.text[first:last]
                for line in _LINE_START.finditer(text):
                    if message := speaker_at(text, line.start()):
                        yield first + message.start("speaker"), first + message.end("speaker"), Style.SPEAKER

    def _between(self, start: int, end: int) -> list[Block]:
        blocks = self._blocks[max(0, bisect_right(self._starts, start) - 1) : bisect_left(self._starts, end)]
        return [block for block in blocks if block.end > start]

    def _column_names(self, start: int, end: int) -> list[Stretch]:
        return [(start + name.start(), start + name.end()) for name in _COLUMN_NAME.finditer(self.text[start:end])]
