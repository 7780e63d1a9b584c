"""What embedders of the user's choosing have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Event

import numpy as np
from numpy.typing import NDArray

from minirag_core.errors import ModelError
from minirag_core.models.embedder import Embedder, unit
from minirag_core.models.endpoints import Endpoint
from minirag_core.settings import embedder_name

Rows = list[list[float]]

# Families that were trained with a prefix on questions, and on passages. Changing one changes libraries' vectors.
_PREFIXES = {
    r"nomic-embed-text": ("search_query: ", "search_document: "),
    r"\be5-(?:small|base|large)": ("query: ", "passage: "),
    r"mxbai-embed-large|\bbge-(?:small|base|large)(?!-zh)": (
        "Represent this sentence for searching relevant passages: ",
        "",
    ),
    r"embeddinggemma": ("task: search result | query: ", "title: none | text: "),
}


class BoundEmbedder(Embedder, ABC):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(embedder_name(endpoint.binding, endpoint.model))
        self._endpoint = endpoint
        self._closed = Event()
        self._width = endpoint.width
        families = (each for family, each in _PREFIXES.items() if re.search(family, endpoint.label, re.IGNORECASE))
        self._question_prefix, self._passage_prefix = next(families, ("", ""))

    def load(self) -> None:
        """A server is sent nothing until there is something to embed."""

    def close(self) -> None:
        self._closed.set()

    def embed_passages(self, texts: Sequence[str], cancel: Event | None = None) -> list[NDArray[np.float32]]:
        return self._embed(texts, self._passage_prefix, cancel or Event())

    def embed_questions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return unit(np.stack([parts.mean(axis=0) for parts in self._embed(texts, self._question_prefix, Event())]))

    @abstractmethod
    def _vectors(self, texts: list[str], prefix: str, cancel: Event) -> list[Rows]:
        """For each text, a row for each of the parts that the model needs it in."""

    def _embed(self, texts: Sequence[str], prefix: str, cancel: Event) -> list[NDArray[np.float32]]:
        sendable = [text.encode(errors="replace").decode().strip() or "." for text in texts]  # servers refuse ""
        return [unit(self._checked(rows)) for rows in self._vectors(sendable, prefix, cancel)]

    def _checked(self, rows: Rows) -> NDArray[np.float32]:
        unusable = ModelError(f"{self._endpoint.label} gave no usable vectors. Check that it is an embedding model.")
        try:
            vectors = np.array(rows, dtype=np.float32)
        except ValueError, TypeError:
            raise unusable from None
        if vectors.ndim != 2 or not np.isfinite(vectors).all() or not vectors.any(axis=1).all():
            raise unusable
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise ModelError(
                f"{self._endpoint.label} gave vectors of {vectors.shape[1]} numbers, not {self._width}. "
                "Check embedding_model and embedding_dim."
            )
        return vectors


def halves(text: str) -> list[str]:
    """Cut at a space near the middle, if there is one."""
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2 + 1, middle + 1)
    cut = space if space > 0 else middle
    return [text[:cut], text[cut:]]
