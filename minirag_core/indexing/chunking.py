"""Cuts a document into passages: between messages and rows where it can, else between sentences."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from minirag_core.reading.blocks import Block, BlockKind, Reading
from minirag_core.text.sentences import Span, sentence_spans, speaker_at, starts_line, strip_span
from minirag_core.text.words import estimate_tokens

_LONGEST_PAUSE = timedelta(hours=3)


@dataclass(frozen=True)
class Chunk:
    start: int
    end: int
    page: int | None
    heading: str
    date: str | None = None  # of its first message
    sender: str | None = None


def chunk(reading: Reading, size: int, overlap: int) -> list[Chunk]:
    """No chunk is longer than `size` tokens, or crosses a page, a heading or a pause in a conversation."""
    chunks = []
    for section in _sections(reading.blocks):
        units = [unit for block in section for unit in _units(reading.text, block, size)]
        page, heading = section[-1].page, section[-1].heading
        for start, end in _pack(reading.text, units, size, overlap):
            first = section[bisect_right(section, start, key=lambda block: block.start) - 1]
            chunks.append(Chunk(start, end, page, heading, first.date or section[-1].date, first.sender))
    return chunks


def _sections(blocks: list[Block]) -> Iterator[list[Block]]:
    section: list[Block] = []
    for block in blocks:
        if section:
            opens_section = block.kind is BlockKind.HEADING and section[-1].kind is not BlockKind.HEADING
            if opens_section or block.page != section[-1].page or _is_other_occasion(section[-1], block):
                yield section
                section = []
        section.append(block)
    if section:
        yield section


def _is_other_occasion(before: Block, block: Block) -> bool:
    if not (before.date and block.date) or before.date == block.date:
        return before.sender != block.sender
    pause = datetime.fromisoformat(block.date) - datetime.fromisoformat(before.date)
    return block.sender is not None or before.date[:10] != block.date[:10] or abs(pause) > _LONGEST_PAUSE


def _units(text: str, block: Block, size: int) -> Iterator[Span]:
    """The stretches of a block that stay in one piece."""
    body = text[block.start : block.end]
    groups: list[list[Span]] = []
    keep_together = False
    for start, end in sentence_spans(body):
        if starts_line(body, start):
            groups.append([])
            keep_together = block.kind is BlockKind.ROW or speaker_at(body, start) is not None
        elif not (groups and keep_together):
            groups.append([])
        groups[-1].append((block.start + start, block.start + end))
    for group in groups:
        if estimate_tokens(text[group[0][0] : group[-1][1]]) <= size:
            yield group[0][0], group[-1][1]
        else:
            for start, end in group:
                yield from _cut(text, start, end, size)


def _cut(text: str, start: int, end: int, size: int) -> Iterator[Span]:
    """Cut a sentence that is longer than a chunk, at a space if it has one."""
    while start < end:
        stop = start + len(text[start : min(end, start + 4 * size)].encode()[: 4 * size].decode(errors="ignore"))
        if stop < end and (space := text.rfind(" ", start + 1, stop + 1)) > 0:
            stop = space
        piece = strip_span(text, start, stop)
        if piece[0] < piece[1]:
            yield piece
        start = stop


def _pack(text: str, units: list[Span], size: int, overlap: int) -> Iterator[Span]:
    def tokens(first: int, last: int) -> int:
        return estimate_tokens(text[units[first][0] : units[last][1]])

    if not units:
        return
    # Even lengths, so that a section does not end in a scrap that means nothing alone.
    total = tokens(0, len(units) - 1)
    even = total / ceil(total / size)
    first = 0
    for unit in range(1, len(units)):
        if tokens(first, unit) > size or tokens(first, unit - 1) >= even + overlap:
            yield units[first][0], units[unit - 1][1]
            previous, first = first, unit
            while first - 1 > previous and tokens(first - 1, unit - 1) <= overlap and tokens(first - 1, unit) <= size:
                first -= 1
    yield units[first][0], units[-1][1]
