"""What every reader produces: one text, and the blocks that it is made of."""

from dataclasses import dataclass, field
from enum import StrEnum


class BlockKind(StrEnum):
    HEADING = "heading"
    TEXT = "text"
    ROW = "row"  # a table row on one line, each cell after its column's name: "Item: Tea; Price: 3"


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    start: int  # offsets in Reading.text
    end: int
    page: int | None  # page or slide, from 1
    heading: str  # the nearest heading above; a heading's own text
    date: str | None = None  # when a chat message or a mail was sent, in ISO 8601
    sender: str | None = None  # of a mail; a chat message begins with its own


@dataclass(frozen=True)
class Reading:
    text: str
    blocks: list[Block]  # in order, and never overlapping
    title: str | None  # only where the document itself gives one
    date: str | None = field(default=None, kw_only=True)  # from its metadata
