"""Vectors from a GGUF model, run in this process by llama.cpp."""

import atexit
from functools import partial
from pathlib import Path
from threading import Event, RLock

from minirag_core.errors import ModelError
from minirag_core.models.bound_embedder import BoundEmbedder, Rows, halves
from minirag_core.models.endpoints import Endpoint
from minirag_core.models.gguf_file import model_file
from minirag_core.models.llama.runtime import batch_of, context_options, llama_cpp, load_weights, on_best_device
from minirag_core.models.llama.vocabulary import tokenise


class LlamaCppEmbedder(BoundEmbedder):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._model: _Model | None = None
        self._turn = RLock()  # held for one text, so that a question never waits for a whole batch

    def load(self) -> None:
        self._loaded()

    def close(self) -> None:
        super().close()
        with self._turn:
            if self._model:
                self._model.free()
                self._model = None
        atexit.unregister(self.close)

    def _vectors(self, texts: list[str], prefix: str, cancel: Event) -> list[Rows]:
        return [self._rows(text, prefix, cancel) for text in texts]

    def _rows(self, text: str, prefix: str, cancel: Event) -> Rows:
        if cancel.is_set():
            raise ModelError("The embedding was cancelled.")
        with self._turn:
            model = self._loaded()
            tokens = model.tokens(prefix + text)
            if len(tokens) <= model.window or len(text) == 1:
                return [model.vector(tokens[: model.window])]
        return [row for half in halves(text) for row in self._rows(half, prefix, cancel)]

    def _loaded(self) -> _Model:
        with self._turn:
            if self._closed.is_set():
                raise ModelError(f"The model {self._endpoint.label} has been closed.")
            if not self._model:
                file = model_file(self._endpoint.model)
                self._model = on_best_device(partial(_Model, file, self._endpoint.context_tokens))
                atexit.register(self.close)
            return self._model


class _Model:
    def __init__(self, file: Path, context_tokens: int, on_gpu: bool) -> None:
        llama = llama_cpp()
        self._weights = load_weights(file, on_gpu)
        self.window: int = min(context_tokens, llama.llama_model_n_ctx_train(self._weights) or context_tokens)
        options = context_options(self.window, self.window, on_gpu)
        options.embeddings = True
        self._context = llama.llama_init_from_model(self._weights, options)
        if not self._context:
            self.free()
            raise ModelError(f"There is not enough memory for {file}. Lower embedding_context_tokens.")
        if llama.llama_pooling_type(self._context) in (llama.LLAMA_POOLING_TYPE_NONE, llama.LLAMA_POOLING_TYPE_RANK):
            self.free()
            raise ModelError(f"{file} is not an embedding model. Choose another for embedding_model.")

    def tokens(self, text: str) -> list[int]:
        return tokenise(llama_cpp().llama_model_get_vocab(self._weights), text, framed=True)

    def vector(self, tokens: list[int]) -> list[float]:
        llama = llama_cpp()
        if memory := llama.llama_get_memory(self._context):
            llama.llama_memory_clear(memory, True)
        batch, _array = batch_of(tokens)
        if status := llama.llama_decode(self._context, batch):
            raise ModelError(f"llama.cpp failed with status {status}. Free some memory, or use a smaller model.")
        return list(llama.llama_get_embeddings_seq(self._context, 0)[: llama.llama_model_n_embd_out(self._weights)])

    def free(self) -> None:
        if self._context:
            llama_cpp().llama_free(self._context)
        llama_cpp().llama_model_free(self._weights)
