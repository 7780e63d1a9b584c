"""Texts to unit vectors."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil
from threading import Event

import numpy as np
from numpy.typing import NDArray

from minirag_core.models.encoder import Encoder

# Each model's repository, and the longest input that it was trained on.
EMBEDDERS = {
    "english": ("sentence-transformers/all-MiniLM-L6-v2", 256),
    "multilingual": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 128),
}


class Embedder:
    """Runs a built-in model. Subclasses get their vectors from a binding instead."""

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(EMBEDDERS[self.name][0], "mean")

    def load(self) -> None:
        self._encoder.load()

    def close(self) -> None:
        """Ends any wait for a server, and frees what would not be freed by itself."""

    def embed_passages(self, texts: Sequence[str], cancel: Event | None = None) -> list[NDArray[np.float32]]:
        """One row for each part of each text: what is longer than the window is split, never cut off."""
        if not texts:
            return []
        split = [self._parts(encoding.ids) for encoding in self._encoder.encode(texts)]
        vectors = np.stack(self._encoder.run([(part, [0] * len(part)) for parts in split for part in parts]))
        return np.split(unit(vectors), np.cumsum([len(parts) for parts in split])[:-1])

    def embed_questions(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return unit(np.stack([parts.mean(axis=0) for parts in self.embed_passages(texts)]))

    def _parts(self, ids: list[int]) -> list[list[int]]:
        opening, *body, closing = ids
        count = max(1, ceil(len(body) / (EMBEDDERS[self.name][1] - 2)))
        return [[opening, *part.tolist(), closing] for part in np.array_split(np.array(body, dtype=int), count)]


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)
