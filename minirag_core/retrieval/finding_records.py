"""What `rag.find` takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from minirag_core.records import Passage

LONGEST_QUERY = 1000  # characters
LONGEST_PAGE = 1000  # occurrences
ORDERS = ("relevance", "newest", "oldest", "document")
Stretch = tuple[int, int]


@dataclass(frozen=True)
class FindParam:
    since: date | None = None  # both days count; what has no date is then left out
    until: date | None = None
    types: Sequence[str] | None = None  # file suffixes such as ".pdf"; "" is text that came from no file
    entity: str | None = None  # only passages that mention it, under any of its names
    documents: Sequence[int] | None = None
    order: str = "relevance"
    typing: bool = False  # the last word may be unfinished, unless a space or a quotation mark follows it


@dataclass(frozen=True)
class Occurrence:
    """A passage that matches."""

    passage: Passage
    matches: list[Stretch]  # offsets in the passage's text
    snippet: str  # one line that holds every match
    highlights: list[Stretch]  # the matches, as offsets in the snippet


@dataclass(frozen=True)
class Found:
    total: int  # passages, on all pages
    documents: int
    occurrences: list[Occurrence]
