"""Rerankers on a server. Text Embeddings Inference has one payload, and Jina and Cohere share another."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import batched
from math import isfinite, log
from threading import Event
from typing import Any

from minirag_core.models.client import Client
from minirag_core.models.routes import rerank_path

_BATCH = 32  # the most that TEI takes by default
_STRONGEST = 11.0  # the built-in reranker's range, which the thresholds for declining were fitted to


class ServedReranker:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._is_tei = client.endpoint.binding == "tei"
        self._gives_logits = False
        self._closed = Event()

    def load(self) -> None:
        """A server is sent nothing until there is something to score."""

    def close(self) -> None:
        self._closed.set()

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        texts_of: dict[str, list[str]] = defaultdict(list)
        for question, text in dict.fromkeys(pairs):
            texts_of[question].append(text)
        scores: dict[tuple[str, str], float] = {}
        for question, texts in texts_of.items():
            for batch in map(list, batched(texts, _BATCH)):
                scores.update(zip(((question, text) for text in batch), self._call(question, batch), strict=True))
        # The interfaces promise probabilities, but llama-server answers in Jina's with logits.
        self._gives_logits = self._gives_logits or any(not 0 <= score <= 1 for score in scores.values())
        logits = (scores[pair] if self._gives_logits else _logit(scores[pair]) for pair in pairs)
        return [max(-_STRONGEST, min(_STRONGEST, logit)) for logit in logits]

    def _call(self, question: str, texts: list[str]) -> list[float]:
        body: dict[str, object] = {"query": question}
        if self._is_tei:
            body |= {"texts": texts, "truncate": True}
        else:
            model = self._client.endpoint.model
            body |= {"documents": texts, "top_n": len(texts), **({"model": model} if model else {})}
        return self._client.fetch(rerank_path(self._client), body, partial(self._scores, len(texts)), self._closed)

    def _scores(self, count: int, reply: Any) -> list[float]:
        results, name = (reply, "score") if self._is_tei else (reply["results"], "relevance_score")
        by_index = {result["index"]: float(result[name]) for result in results}
        if not all(map(isfinite, by_index.values())):
            raise ValueError("a score is not a number")
        return [by_index[index] for index in range(count)]


def _logit(probability: float) -> float:
    """Undoes the sigmoid that servers put on a cross-encoder's output."""
    return log(max(probability, 1e-9) / max(1 - probability, 1e-9))
