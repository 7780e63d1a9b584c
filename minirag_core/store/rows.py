"""The shapes in which the engine's parts hand data to the store and get it back."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.records import EntityType, Status


class Role(IntEnum):
    NAMED = 0
    SPEAKER = 1
    TITLE = 2
    PHRASE = 3
    ENRICHED = 4
    USER = 5


class Mention(NamedTuple):
    """An edge from an entity to a passage. Entities that share a sentence are related."""

    key: str
    name: str
    type: EntityType
    role: Role
    start: int  # the mentioning sentence, as offsets in the passage's text
    end: int


@dataclass(frozen=True)
class Fingerprint:
    """What a document was indexed from. Work is done again only when this differs."""

    size: int
    modified_ns: int
    digest: str  # of the file's bytes, or of the inserted text
    recipe: str  # the chunk settings and the version of the extraction rules

    @property
    def seen(self) -> tuple[int, int]:
        return self.size, self.modified_ns


@dataclass(frozen=True)
class NewPassage:
    start: int
    end: int
    page: int | None
    heading: str
    text: str
    digest: bytes  # of the text to embed, so that equal passages share their vectors
    mentions: list[Mention]
    date: str | None = None
    page_label: str | None = None
    sender: str | None = None


@dataclass(frozen=True)
class NewVersion:
    document_id: int
    fingerprint: Fingerprint
    title: str
    date: str | None
    dateline: str
    text: str
    passages: list[NewPassage]
    layout: bytes | None = None  # all of the reading but its text, so that it can be chunked and shown without its file
    unscanned: int = 0
    error: UnreadableFile | None = None  # why the text is not all that the file holds now


@dataclass(frozen=True)
class Kept:
    """The file was looked at, and the document's contents stay as they are."""

    document_id: int
    fingerprint: Fingerprint | None = None
    unscanned: int = 0
    error: UnreadableFile | None = None


@dataclass(frozen=True)
class Failure:
    document_id: int
    fingerprint: Fingerprint
    error: UnreadableFile


Outcome = NewVersion | Kept | Failure


class Tracked(NamedTuple):
    """What tells whether a document is up to date."""

    id: int
    path: str
    is_file: bool
    status: Status
    cause: Cause | None
    size: int | None
    modified_ns: int | None
    digest: str
    recipe: str
    passages: int
    unscanned: int

    @property
    def seen(self) -> tuple[int | None, int | None]:
        return self.size, self.modified_ns


class PassageRow(NamedTuple):
    id: int
    document_id: int
    position: int
    start: int
    end: int
    page: int | None
    heading: str
    text: str
    digest: bytes
    path: str
    version: int
    title: str  # empty when the document gives none
    date: str | None
    dateline: str
    vectors: bytes | None
    page_label: str | None = None
    sender: str | None = None
