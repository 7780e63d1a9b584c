"""Vectors from an Ollama or OpenAI-compatible server."""

import re
from itertools import batched, chain
from threading import Event
from typing import Any

from minirag_core.errors import ModelError
from minirag_core.models.bound_embedder import BoundEmbedder, Rows, halves
from minirag_core.models.client import Client
from minirag_core.models.failures import Refusal
from minirag_core.models.routes import ollama_path, openai_path

_BATCH = 16
_BYTES_A_TOKEN = 3  # few, since an OpenAI-compatible server may cut off what is too long without a word
_TOO_LONG = re.compile(r"context (?:length|size|window)|too (?:long|large)|less than \d+ tokens", re.IGNORECASE)
_SHORTEST_PART = 16  # characters


class ServedEmbedder(BoundEmbedder):
    def __init__(self, client: Client) -> None:
        super().__init__(client.endpoint)
        self._client = client

    def _vectors(self, texts: list[str], prefix: str, cancel: Event) -> list[Rows]:
        split = [self._fitting(text) for text in texts]
        parts = list(chain.from_iterable(split))
        batches = map(list, batched(parts, _BATCH))
        made = iter([rows for batch in batches for rows in self._accepted(batch, prefix, cancel)])
        return [[row for _ in own for row in next(made)] for own in split]

    def _fitting(self, text: str) -> list[str]:
        if len(text.encode()) <= _BYTES_A_TOKEN * self._endpoint.context_tokens:
            return [text]
        return [part for half in halves(text) for part in self._fitting(half)]

    def _accepted(self, texts: list[str], prefix: str, cancel: Event) -> list[Rows]:
        """One text that is too long fails its whole batch, so it is sought out, and split."""
        try:
            return [[row] for row in self._call([prefix + text for text in texts], cancel)]
        except Refusal as refusal:
            if not _TOO_LONG.search(refusal.cause) or max(map(len, texts)) < _SHORTEST_PART:
                raise
        if len(texts) > 1:
            return [rows for text in texts for rows in self._accepted([text], prefix, cancel)]
        return [list(chain.from_iterable(self._accepted(halves(texts[0]), prefix, cancel)))]

    def _call(self, texts: list[str], cancel: Event) -> Rows:
        client = self._client
        body: dict[str, object] = {"model": self._endpoint.model, "input": texts}
        if self._endpoint.binding == "ollama":
            path, read, body = ollama_path(client, "embed"), _ollama_rows, {**body, "truncate": False}
        else:
            path, read = openai_path(client, "embeddings"), _openai_rows
        rows = client.fetch(path, body, read, cancel, self._closed)
        if len(rows) != len(texts):
            raise ModelError(f"{self._endpoint.host} gave {len(rows)} vectors for {len(texts)} texts.")
        return rows


def _ollama_rows(reply: Any) -> Rows:
    return list(reply["embeddings"])


def _openai_rows(reply: Any) -> Rows:
    return [item["embedding"] for item in sorted(reply["data"], key=lambda item: item.get("index", 0))]
