"""From a document's text to everything that is stored about it, vectors aside."""

import zlib
from hashlib import blake2b
from pathlib import PurePath

from pydantic_core import to_json

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.graph.instant import extract_mentions
from minirag_core.indexing.chunking import chunk
from minirag_core.indexing.dateline import document_dateline
from minirag_core.indexing.recipes import Chunking
from minirag_core.reading import SUFFIXES
from minirag_core.reading.blocks import Reading
from minirag_core.reading.boxes import PagedReading
from minirag_core.store.rows import Fingerprint, NewPassage, NewVersion, Tracked

_LONGEST_LABEL = 200


def text_to_embed(title: str, heading: str, text: str) -> str:
    """A passage under its title and heading. The file's name is left out, so that copies share their vectors."""
    labels = [label for label in dict.fromkeys((title, heading)) if label and not text.startswith(label)]
    return "\n".join([*labels, text])


def prepare(
    document: Tracked, reading: Reading, fingerprint: Fingerprint, chunking: Chunking, unscanned: int = 0
) -> NewVersion:
    chunks = chunk(reading, chunking.size, chunking.overlap)
    if not (chunks or unscanned):
        raise UnreadableFile("it holds no text", Cause.EMPTY)
    title = (reading.title or "")[:_LONGEST_LABEL]
    labels = reading.page_labels if isinstance(reading, PagedReading) else {}
    bodies = [(reading.text[each.start : each.end], each.heading[:_LONGEST_LABEL]) for each in chunks]
    passages = [
        NewPassage(
            *(each.start, each.end, each.page, heading, text, _digest(title, heading, text), mentions),
            date=each.date,
            sender=each.sender,
            page_label=labels.get(each.page or 0),
        )
        for each, (text, heading), mentions in zip(chunks, bodies, extract_mentions(bodies, title), strict=True)
    ]
    name = PurePath(document.path)
    dateline = document_dateline(reading, name.stem if name.suffix.lower() in SUFFIXES else "")
    layout = zlib.compress(to_json(reading, exclude={"text"}, bytes_mode="hex"))
    described = (title, dateline.date, dateline.line)
    return NewVersion(document.id, fingerprint, *described, reading.text, passages, layout, unscanned)


def _digest(title: str, heading: str, text: str) -> bytes:
    return blake2b(text_to_embed(title, heading, text).encode(), digest_size=12).digest()
