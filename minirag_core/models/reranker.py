"""A cross-encoder: it reads a question and a passage together, and says how well they fit."""

from collections.abc import Sequence
from typing import Protocol

from minirag_core.models.encoder import Encoder

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
_WINDOW = 512


class Scorer(Protocol):
    def load(self) -> None: ...

    def close(self) -> None: ...

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """A logit for each question and passage, from about -11 (unrelated) to 11 (answers it)."""


class Reranker:
    """The built-in one."""

    def __init__(self) -> None:
        self._encoder = Encoder(REPOSITORY, "relevance")

    def load(self) -> None:
        self._encoder.load()

    def close(self) -> None:
        """It holds nothing that is not freed by itself."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        encodings = self._encoder.encode(pairs, _WINDOW)
        return [logit.item() for logit in self._encoder.run([(each.ids, each.type_ids) for each in encodings])]
