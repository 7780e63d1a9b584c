"""Works out, off the window's thread, what can be shown of a span now."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from app.desktop.source.span import Span
from minirag_core import Cause, Outline, PagedReading, Stretch, UnreadableFile, find_again

if TYPE_CHECKING:
    from minirag_core import MiniRAG, Pages


class Trouble(Enum):
    NONE = auto()
    REMOVED = auto()  # from the library
    NO_TEXT = auto()  # waiting, or failed
    QUOTE_GONE = auto()
    QUOTE_MOVED = auto()
    FILE_MISSING = auto()
    FILE_CHANGED = auto()
    LOCKED = auto()
    UNREADABLE = auto()


@dataclass(frozen=True)
class Opened:
    span: Span
    path: str  # where the document is now
    outline: Outline
    cited: Stretch | None
    trouble: Trouble = Trouble.NONE
    cause: str = ""  # in the engine's words
    pages: Pages | None = None
    version: int | None = None  # None if only the quote can be shown

    @property
    def is_only_quote(self) -> bool:
        return self.version is None

    def is_like(self, other: Opened) -> bool:
        is_same_state = (self.path, self.version, self.trouble) == (other.path, other.version, other.trouble)
        return is_same_state and self.outline.text == other.outline.text


def only_quote(span: Span, path: str, trouble: Trouble, cause: str = "") -> Opened:
    cited = (0, len(span.quote)) if span.quote else None
    return Opened(span, path, Outline(PagedReading(span.quote, [], None)), cited, trouble, cause)


def open_span(engine: MiniRAG, span: Span, password: str | None) -> Opened:
    from minirag_core import (
        FileState,
        Pages,
        is_paged,  # too slow to load before the window is up
    )

    source = engine.sources.get(span.document_id)
    if source is None:
        return only_quote(span, span.document, Trouble.REMOVED)
    document, reading = source.document, source.reading
    if reading is None:
        return only_quote(span, document.path, Trouble.NO_TEXT, document.error or "")
    cited = find_again(reading.text, span.quote, span.start) if span.quote else None
    if span.quote and cited is None:
        return only_quote(span, document.path, Trouble.QUOTE_GONE)

    troubles = {FileState.MISSING: Trouble.FILE_MISSING, FileState.CHANGED: Trouble.FILE_CHANGED}
    trouble = troubles.get(source.file_state, Trouble.NONE)
    outline, pages, cause = Outline(reading), None, ""
    if trouble is Trouble.NONE and document.is_file and is_paged(Path(document.path)):
        try:
            pages = Pages(Path(document.path), reading, password)
        except UnreadableFile as error:
            trouble, cause = Trouble.LOCKED if error.cause is Cause.PASSWORD else Trouble.UNREADABLE, str(error)
    if trouble is Trouble.NONE and cited and cited[0] != span.start:
        trouble = Trouble.QUOTE_MOVED
    return Opened(span, document.path, outline, cited, trouble, cause, pages, document.version)
