"""A GGUF model, run in this process by llama.cpp."""

import atexit
from collections.abc import Iterator, Sequence
from functools import partial
from threading import Event, Lock, RLock

from minirag_core.errors import ModelError
from minirag_core.models.chat import ConstrainedModel, Message, Schema, Stopped, open_question, relay
from minirag_core.models.gguf_file import model_file, own_file
from minirag_core.models.llama.loaded import LoadedModel
from minirag_core.models.llama.runtime import Brake, on_best_device


class LlamaCppChat(ConstrainedModel):
    def __init__(self, model: str, context_tokens: int) -> None:
        self._name = model
        self._context_tokens = context_tokens
        self._model: LoadedModel | None = None
        self._closed = Event()
        self._turn = Lock()  # one reply at a time; taken before _lifetime
        self._lifetime = RLock()  # loading and freeing; a lock apart, so that counting tokens waits for no reply

    @property
    def identity(self) -> str:
        file = own_file(self._name)
        return f"llama_cpp:{file.name}:{file.stat().st_size}" if file else f"llama_cpp:{self._name}"

    def warm_up(self, prefix: Sequence[Message]) -> None:
        for _ in self._relayed_reply(open_question(prefix), 0, Event(), None):
            pass

    def room_left(self, messages: Sequence[Message]) -> int:
        self._download_if_needed()
        with self._lifetime:
            model = self._loaded()
            return model.window - len(model.vocabulary.encode(messages))

    def stream_json(
        self, messages: Sequence[Message], max_tokens: int, cancel: Event, schema: Schema | None
    ) -> Iterator[str]:
        return self._relayed_reply(messages, max_tokens, cancel, schema)

    def close(self) -> None:
        self._closed.set()
        with self._turn, self._lifetime:
            if self._model:
                self._model.free()
                self._model = None
        atexit.unregister(self.close)

    def _relayed_reply(
        self, messages: Sequence[Message], max_tokens: int, cancel: Event, schema: Schema | None
    ) -> Iterator[str]:
        brake = Brake()

        def reply(stopped: Stopped) -> Iterator[str]:
            self._download_if_needed()
            with self._turn:
                if not stopped():
                    model = self._loaded()
                    with brake.fitted_to(model.context):
                        yield from model.reply(messages, max_tokens, stopped, schema)

        try:
            yield from relay(reply, cancel, self._closed)
        finally:
            brake.pull()

    def _download_if_needed(self) -> None:
        """Called outside the locks, so that closing never waits for a download."""
        if not self._model and not self._closed.is_set():
            model_file(self._name)

    def _loaded(self) -> LoadedModel:
        with self._lifetime:
            if self._closed.is_set():
                raise ModelError(f"The model {self._name} has been closed.")
            if not self._model:
                self._model = on_best_device(partial(LoadedModel, model_file(self._name), self._context_tokens))
                atexit.register(self.close)  # the process would crash if it ended in the middle of a batch
            return self._model
