"""A place in a document that the source pane can open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from minirag_core import Citation, Document, Passage


@dataclass(frozen=True)
class Span:
    document_id: int
    document: str
    page: int | None = None
    start: int = 0
    quote: str = ""  # what stood at `start` when it was cited

    @property
    def end(self) -> int:
        return self.start + len(self.quote)

    @classmethod
    def of_passage(cls, passage: Passage) -> Self:
        return cls(passage.document_id, passage.document, passage.page, passage.start, passage.text)

    @classmethod
    def covering(cls, citations: Sequence[Citation], passage: Passage) -> Self:
        """From the first to the last of the passage's sentences that one mark stands for."""
        start, end = min(each.start for each in citations), max(each.end for each in citations)
        quote = passage.text[start - passage.start : end - passage.start]
        return cls(passage.document_id, passage.document, passage.page, start, quote)

    @classmethod
    def of_document(cls, document: Document) -> Self:
        return cls(document.id, document.path)
