"""A chat model in memory."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from minirag_core.errors import ModelError
from minirag_core.models.chat import Message, ReplyTruncated, Schema, Stopped
from minirag_core.models.llama.runtime import batch_of, context_options, llama_cpp, load_weights
from minirag_core.models.llama.sampling import sampling
from minirag_core.models.llama.vocabulary import Vocabulary
from minirag_core.models.thinking import ThinkingFilter
from minirag_core.models.token_budget import TokenBudget, extract_answer

BATCH_TOKENS = 512
_ABORTED = 2  # llama_decode's status


class LoadedModel:
    """The weights, and the model's memory of the tokens that it last read."""

    def __init__(self, file: Path, context_tokens: int, on_gpu: bool) -> None:
        llama = llama_cpp()
        self.context = None
        self._weights = load_weights(file, on_gpu)
        self.window: int = min(context_tokens, llama.llama_model_n_ctx_train(self._weights) or context_tokens)
        self._remembered: list[int] = []
        try:
            self.vocabulary = Vocabulary(self._weights, file)
            self.context = self._new_context(on_gpu)
        except ModelError:
            self.free()
            raise

    def reply(
        self, messages: Sequence[Message], max_tokens: int, stopped: Stopped, schema: Schema | None
    ) -> Iterator[str]:
        prompt = self.vocabulary.encode(messages)
        room = self.window - len(prompt)
        if room <= 0:
            raise ModelError(
                f"The prompt has {len(prompt)} tokens and does not fit the model's context window of {self.window}. "
                "Ask a shorter question, or raise llm_context_tokens."
            )
        self._read(prompt[self._keep_shared_start(prompt) :], stopped)
        if max_tokens <= 0:
            return
        # `encode` closes a pre-filled thinking block, but a model that was trained always to think may still do so.
        is_prefilled = not schema and self.vocabulary.has_prefilled_thinking(messages)
        thinking_filter, budget = ThinkingFilter(is_prefilled), TokenBudget(max_tokens)

        def update_token_limit() -> int:
            budget.includes_thinking = is_prefilled or thinking_filter.has_thinking
            return min(budget.total_tokens, room)

        with sampling(self._weights, self.context, schema) as sample:
            yield from extract_answer(self._write(sample, update_token_limit, stopped), thinking_filter, budget)

    def _write(self, sample: Callable[[], int], get_token_limit: Callable[[], int], stopped: Stopped) -> Iterator[str]:
        characters = codecs.getincrementaldecoder("utf-8")("replace")  # a token can end inside a character
        for token_count in count(1):
            if stopped():
                return
            token = sample()
            if self.vocabulary.ends_reply(token):
                return
            yield characters.decode(self.vocabulary.spell(token))
            if token_count >= get_token_limit():
                raise ReplyTruncated
            self._read([token], stopped)

    def free(self) -> None:
        if self.context:
            llama_cpp().llama_free(self.context)
        llama_cpp().llama_model_free(self._weights)

    def _new_context(self, on_gpu: bool) -> Any:
        options = context_options(self.window, BATCH_TOKENS, on_gpu)
        if context := llama_cpp().llama_init_from_model(self._weights, options):
            return context
        raise ModelError(f"There is not enough memory for a context of {self.window} tokens. Lower llm_context_tokens.")

    def _keep_shared_start(self, prompt: list[int]) -> int:
        """Forget all but what this prompt begins with. Its last token is always read, to get a prediction."""
        pairs = enumerate(zip(self._remembered, prompt[:-1], strict=False))
        shared = next((index for index, (old, new) in pairs if old != new), min(len(self._remembered), len(prompt) - 1))
        memory = llama_cpp().llama_get_memory(self.context)
        if not llama_cpp().llama_memory_seq_rm(memory, 0, shared, -1):  # recurrent models cannot forget in part
            llama_cpp().llama_memory_clear(memory, True)
            shared = 0
        del self._remembered[shared:]
        return shared

    def _read(self, tokens: list[int], stopped: Stopped) -> None:
        for start in range(0, len(tokens), BATCH_TOKENS):
            if stopped():
                return
            batch = tokens[start : start + BATCH_TOKENS]
            native, _array = batch_of(batch)
            status = llama_cpp().llama_decode(self.context, native)
            if status == _ABORTED:
                return
            if status:
                raise ModelError(f"llama.cpp failed with status {status}. Free some memory, or use a smaller model.")
            self._remembered += batch
