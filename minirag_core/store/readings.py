"""A document's reading as it is stored, so that it can be shown and chunked anew without its file."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from minirag_core.reading.blocks import Block, BlockKind
from minirag_core.reading.boxes import PagedReading
from minirag_core.store.schema import document_texts, documents, passages

_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*+")
_ROW = re.compile(r"(?:[^:;]{1,120}: .*?|[^:;.]{1,80}); [^:;]{1,120}: ")
_LONGEST_HEADING = 200


def reading_of(connection: Connection, document_id: int) -> PagedReading | None:
    query = select(*document_texts.c["deflated", "layout"], documents.c.title).join_from(document_texts, documents)
    if not (row := connection.execute(query.where(documents.c.id == document_id)).first()):
        return None
    text = zlib.decompress(row.deflated).decode()
    if row.layout:
        fields = json.loads(zlib.decompress(row.layout))
        return _readings().validate_python(fields | {"text": text, "boxes": bytes.fromhex(fields.get("boxes", ""))})
    # Format 1 kept no layout, but its passages tell where the pages and headings are.
    places = select(*passages.c["end", "page", "heading"]).where(passages.c.document_id == document_id)
    blocks = _blocks(text, connection.execute(places.order_by(passages.c.start)).all())
    return PagedReading(text, list(blocks), row.title or None)


@cache
def _readings() -> TypeAdapter[PagedReading]:
    return TypeAdapter(PagedReading)


def _blocks(text: str, places: Sequence[Any]) -> Iterator[Block]:
    """`places` has the end, page and heading of each passage, in order."""
    following = iter(places)
    end, page, heading = 0, None, ""
    for paragraph in _PARAGRAPH.finditer(text):
        start, body = paragraph.start(), paragraph[0]
        while end <= start:
            end, page, heading = next(following, (len(text), page, heading))
        # Headings that follow one another share a passage, which carries only the last.
        if body == heading or (heading and len(body) < _LONGEST_HEADING and _precedes(text, paragraph.end(), heading)):
            yield Block(BlockKind.HEADING, start, paragraph.end(), page, heading)
        elif _is_table(body):
            for line in body.split("\n"):
                yield Block(BlockKind.ROW, start, start + len(line), page, heading)
                start += len(line) + 1
        else:
            yield Block(BlockKind.TEXT, start, paragraph.end(), page, heading)


def _is_table(paragraph: str) -> bool:
    """Whether half of its lines or more are as rows are written: "Item: Tea; Price: 3"."""
    lines = paragraph.split("\n") if "; " in paragraph else []
    rows = sum(_ROW.match(line) is not None for line in lines)
    return rows > 0 and 2 * rows >= len(lines)


def _precedes(text: str, offset: int, heading: str) -> bool:
    return text.startswith(f"\n\n{heading}\n", offset)
