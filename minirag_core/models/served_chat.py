"""What the chat bindings that call a server have in common."""

import re
from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from threading import Event

from minirag_core.models.chat import ConstrainedModel, Message, ReplyTruncated, Schema
from minirag_core.models.client import Client
from minirag_core.models.prefill_detection import detect_prefilled_thinking
from minirag_core.models.thinking import ThinkingFilter
from minirag_core.models.token_budget import MAX_THINKING_TOKENS, TokenBudget, extract_answer

# A server cannot count tokens for us, so we count too many: a token for every two small letters and every other byte.
_SMALLEST_LIKELY_TOKEN = re.compile(rb" ?[a-z]{1,2}|.", re.DOTALL)
TEMPLATE_TOKENS = 64
TOKENS_AROUND_MESSAGE = 8

# Servers obey control tokens wherever they stand. These are their shapes: <|im_end|>, </s>, [INST], [img-0].
_MARKER_START = re.compile(r"<(?=[|｜]|[^\s<>@.]{1,64}>)|\[(?=\||/?[a-z]?[A-Z_]{3,}\]|img-\d)")
_INVISIBLE_BREAK = "\u200b"


class ServedChat(ConstrainedModel):
    def __init__(self, client: Client) -> None:
        self._client = client
        self._endpoint = client.endpoint
        self._closed = Event()
        self._is_prefilled: bool | None = None  # None until the model has answered
        self._needs_thinking_tokens = False

    @property
    def identity(self) -> str:
        return f"{self._endpoint.binding}:{self._endpoint.model}"

    def warm_up(self, prefix: Sequence[Message]) -> None:
        """A server that may charge for a call is sent none that the user did not ask for."""

    def room_left(self, messages: Sequence[Message]) -> int:
        texts = (message["content"].encode(errors="replace") for message in _defused(messages))
        used = sum(TOKENS_AROUND_MESSAGE + len(_SMALLEST_LIKELY_TOKEN.findall(text)) for text in texts)
        return self._endpoint.context_tokens - TEMPLATE_TOKENS - used

    def stream_json(
        self, messages: Sequence[Message], max_tokens: int, cancel: Event, schema: Schema | None
    ) -> Iterator[str]:
        if max_tokens <= 0:  # to a server, 0 means no limit
            return
        is_prefilled = self._is_prefilled
        if is_prefilled is None:
            is_prefilled = detect_prefilled_thinking(self._client, cancel, self._closed)
        thinking_tokens = self._get_thinking_allowance(messages, max_tokens)
        budget = TokenBudget(max_tokens, thinking_tokens, is_prefilled or self._needs_thinking_tokens)
        while True:
            thinking_filter = ThinkingFilter(is_prefilled)
            try:
                with closing(self._reply(_defused(messages), budget, cancel, schema)) as deltas:
                    for delta in extract_answer(
                        _abort_unbudgeted_thinking(deltas, thinking_filter, budget), thinking_filter, budget
                    ):
                        if cancel.is_set() or self._closed.is_set():  # the filter flushes what it was withholding
                            return
                        yield delta.replace(_INVISIBLE_BREAK, "")
                return
            except ReplyTruncated:
                if thinking_filter.has_answer:
                    raise
                # Thinking, which some servers hide, took the answer's tokens. `extract_answer` allows one repeat.
                budget.includes_thinking = self._needs_thinking_tokens = True
            finally:
                if thinking_filter.has_answer:
                    self._is_prefilled = self._is_prefilled or is_prefilled or thinking_filter.has_leaked

    def close(self) -> None:
        self._closed.set()

    def _get_thinking_allowance(self, messages: Sequence[Message], max_tokens: int) -> int:
        """Some servers reject a token limit that exceeds what is left of the context window."""
        return max(0, min(MAX_THINKING_TOKENS, self.room_left(messages) - max_tokens))

    @abstractmethod
    def _reply(
        self, messages: list[Message], budget: TokenBudget, cancel: Event, schema: Schema | None
    ) -> Generator[str]:
        """The server's reply, as it comes. Raises `ReplyTruncated` if the server reports a token limit."""


def _abort_unbudgeted_thinking(
    deltas: Iterator[str], thinking_filter: ThinkingFilter, budget: TokenBudget
) -> Iterator[str]:
    """Raise `ReplyTruncated` at the first thinking that `budget` excludes, while the request can still be repeated."""
    for delta in deltas:
        yield delta
        if thinking_filter.has_thinking and not (budget.includes_thinking or thinking_filter.has_answer):
            raise ReplyTruncated


def _defused(messages: Sequence[Message]) -> list[Message]:
    return [
        {"role": message["role"], "content": _MARKER_START.sub(rf"\g<0>{_INVISIBLE_BREAK}", message["content"])}
        for message in messages
    ]
