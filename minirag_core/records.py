"""What the engine hands to its callers: plain, immutable values."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePath

from minirag_core.errors import Cause


class Status(StrEnum):
    WAITING = "waiting"
    SEARCHABLE = "searchable"  # by keyword and graph; its vectors are still being made
    INDEXED = "indexed"
    FAILED = "failed"


class EntityType(StrEnum):
    PERSON = "person"
    ORGANISATION = "organisation"
    PLACE = "place"
    DATE = "date"
    WORK = "work"
    CONCEPT = "concept"


@dataclass(frozen=True)
class Document:
    id: int
    path: str  # absolute for a file; for inserted text, its name
    is_file: bool
    status: Status
    error: str | None  # why it FAILED, or why a part of it could not be read
    title: str
    date: str | None  # ISO 8601, with the time where the document gives one
    version: int  # rises when the text changes
    passages: int
    cause: Cause | None = None  # the kind of `error`
    unscanned: int = 0  # pages that wait for OCR

    @property
    def name(self) -> str:
        return PurePath(self.path).name if self.is_file else self.path


@dataclass(frozen=True)
class Progress:
    """One step of indexing. Every file is read first; then the vectors are made; OCR comes last.

    "reading" counts files, "embedding" passages, "scanning" pages and "reindexing" documents. The background's
    listener also gets "changed" for documents alone, "folders" when the watched ones change, "graph" after an edit,
    "chats" after chats are deleted, "settings", and "idle".
    """

    stage: str
    done: int
    total: int
    documents: tuple[Document, ...] = ()  # those whose status changed in this step
    partly_done: dict[int, float] = field(default_factory=dict)  # document id: share of its vectors or OCR done
    reading: tuple[int, ...] = ()  # ids of the documents that are being read
    removed: tuple[int, ...] = ()
    seconds_left: float | None = None  # of this stage


@dataclass(frozen=True)
class AddReport:
    indexed: list[Document]
    unchanged: list[Document]
    failed: list[Document]
    skipped: list[str]  # files in a folder whose format is not read
    passages_embedded: int
    removed: list[Document] = field(default_factory=list)  # their files left a watched folder


@dataclass(frozen=True)
class Track:
    """Work that was accepted, and its documents as they are now."""

    id: str
    documents: list[Document]

    @property
    def progress(self) -> int:
        """From 0 to 100. Reading counts for half."""
        done = {Status.WAITING: 0, Status.SEARCHABLE: 50}
        return sum(done.get(each.status, 100) for each in self.documents) // len(self.documents)

    @property
    def state(self) -> str:
        if self.progress < 100:
            return "processing" if self.progress else "pending"
        return "failed" if any(each.error for each in self.documents) else "completed"


@dataclass(frozen=True)
class WatchedFolder:
    path: str
    available: bool  # if not, its documents are kept until it is back or relocated


@dataclass(frozen=True)
class Estimate:
    """What a change of settings would have to index again."""

    documents: int
    passages: int
    seconds: float


@dataclass(frozen=True)
class Problem:
    text: str
    repaired: bool


@dataclass(frozen=True)
class NamedLibrary:
    name: str
    path: Path
    is_default: bool


@dataclass(frozen=True)
class Statistics:
    documents: int
    passages: int
    entities: int


@dataclass(frozen=True)
class Passage:
    """A stretch of a document: `text` is characters `start` to `end` of the document's extracted text."""

    id: int
    document_id: int
    document: str  # the document's path
    version: int
    title: str
    date: str | None  # its own, as a message has; else the document's
    page: int | None  # page or slide, from 1
    heading: str
    start: int
    end: int
    text: str
    score: float = 0.0
    page_label: str | None = None  # as printed, where that is not the page's number
    sender: str | None = None  # of a mail or message


@dataclass(frozen=True)
class GraphPath:
    """How the graph led from the question to a passage."""

    entities: tuple[str, ...]  # names in walking order
    passage_ids: tuple[int, ...]  # the passages walked through; the last is the one reached
    score: float


@dataclass(frozen=True)
class Retrieval:
    question: str
    mode: str
    passages: list[Passage]  # best first
    paths: list[GraphPath]
    seconds: float
    rerank_seconds: float = 0.0  # the part of `seconds` that the reranker took
    notices: tuple[str, ...] = ()  # what the user should know, such as a model that could not be fetched
    relevance: float | None = None  # the reranker's best logit, if it ran


@dataclass(frozen=True)
class Citation:
    """The exact span that supports a sentence of an answer."""

    number: int  # as in "[1]": the place of its passage among the answer's sources
    document_id: int
    document: str
    version: int
    page: int | None
    start: int
    end: int
    quote: str
    page_label: str | None = None


@dataclass(frozen=True)
class Sentence:
    text: str
    citations: tuple[Citation, ...]  # empty when nothing supports the sentence


class AnswerKind(StrEnum):
    WRITTEN = "written"  # by the language model, from the sources
    QUOTED = "quoted"  # the sources' own sentences, word for word; the text says why
    DECLINED = "declined"  # the library does not hold the answer; the sources are the nearest passages
    UNSOURCED = "unsourced"  # by the language model alone, in bypass mode


@dataclass(frozen=True)
class Answer:
    text: str  # all that was streamed, citation marks included
    kind: AnswerKind
    sentences: list[Sentence]
    sources: list[Passage]  # "[1]" is the first
    retrieval: Retrieval
    first_text_seconds: float
    seconds: float
    truncated: bool = False  # the model's reply was cut off: `text` has "[incomplete]", and a notice gives the cause


@dataclass(frozen=True)
class Entity:
    key: str  # the same for every spelling of the name
    name: str
    type: EntityType
    mentions: int  # in the whole library
    on_path: bool  # the search walked through it
    passage_ids: tuple[int, ...]  # those of the given passages that name it


@dataclass(frozen=True)
class Relation:
    source: str  # entity keys
    target: str
    sentence: str  # one that shows the relation
    passage_id: int
    weight: int


@dataclass(frozen=True)
class Subgraph:
    entities: list[Entity]
    relations: list[Relation]
