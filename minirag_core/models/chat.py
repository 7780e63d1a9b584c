"""What the engine needs of a language model, and the relay by which a slow one stays cancellable."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, Protocol

from minirag_core.errors import ModelError

Message = dict[str, str]  # {"role": "system" | "user" | "assistant", "content": ...}
Schema = dict[str, Any]  # a JSON schema
Stopped = Callable[[], bool]

CANCEL_POLL_SECONDS = 0.05


class UnusableReply(ModelError):
    """The model ran, but its reply to this prompt is empty or incomplete."""


class ReplyTruncated(UnusableReply):
    """Raised after the last delta of a reply that a token limit cut off."""

    def __init__(self, message: str = "The model's reply was cut off by its token limit.") -> None:
        super().__init__(message)


class ChatModel(Protocol):
    """Safe to call from several threads. Failures are ModelError, with what to do about them."""

    def warm_up(self, prefix: Sequence[Message]) -> None:
        """Load the model and read the messages that later prompts begin with."""

    def room_left(self, messages: Sequence[Message]) -> int:
        """Tokens of the context window that these messages leave free; negative if they overflow it."""

    def stream(self, messages: Sequence[Message], max_tokens: int, cancel: Event) -> Iterator[str]:
        """Yield the reply piece by piece, without any thinking. Ends early once `cancel` is set."""

    def close(self) -> None:
        """Free the model for good. Running and later streams end as if cancelled."""


class ConstrainedModel(ABC):
    """What our own bindings can do beyond a ChatModel."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """Names the model wherever it is kept or served."""

    @abstractmethod
    def stream_json(
        self, messages: Sequence[Message], max_tokens: int, cancel: Event, schema: Schema | None
    ) -> Iterator[str]:
        """As `stream`, but the reply follows `schema` if one is given, and a cut-off one raises `ReplyTruncated`."""

    def stream(self, messages: Sequence[Message], max_tokens: int, cancel: Event) -> Iterator[str]:
        with suppress(ReplyTruncated):
            yield from self.stream_json(messages, max_tokens, cancel, None)


def relay[Piece](produce: Callable[[Stopped], Iterator[Piece]], *cancels: Event) -> Iterator[Piece]:
    """Yield what `produce` yields on a thread of its own; it is told when nobody listens any more.

    The consumer never waits on a call that cannot be interrupted, and never holds the producer's locks.
    """
    abandoned = Event()
    results: SimpleQueue[Piece | Exception | None] = SimpleQueue()

    def stopped() -> bool:
        return any(event.is_set() for event in (abandoned, *cancels))

    def work() -> None:
        try:
            for piece in produce(stopped):
                results.put(piece)
        except Exception as error:
            results.put(error)
        finally:
            results.put(None)

    if stopped():
        return
    Thread(target=work, name="chat model", daemon=True).start()
    try:
        while not stopped():
            try:
                result = results.get(timeout=CANCEL_POLL_SECONDS)
            except Empty:
                continue
            if result is None or stopped():  # a stopped producer may flush text that it was withholding
                return
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        abandoned.set()


def open_question(prefix: Sequence[Message]) -> list[Message]:
    """The prefix as a whole prompt: chat templates expect the user to speak last."""
    if prefix and prefix[-1]["role"] == "user":
        return list(prefix)
    return [*prefix, {"role": "user", "content": "?"}]
