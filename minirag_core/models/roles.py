"""A language model as one role sees it: behind the queue, and within the role's limits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import Self

from minirag_core.models.chat import (
    ChatModel,
    ConstrainedModel,
    Message,
    Schema,
    Stopped,
    UnusableReply,
    open_question,
    relay,
)
from minirag_core.models.priority import Priority, Queue, Turn
from minirag_core.models.thinking import without_thinking

EMPTY_REPLY_MESSAGE = "The model's reply was empty. Try again, or choose another model."


@dataclass(frozen=True)
class RoleModel:
    """A ChatModel whose streams are questions, and which also runs background work."""

    role: str
    model: ChatModel
    queue: Queue
    concurrency: int
    retired: Event  # set when the model is closed or replaced
    total_tokens: int | None = None

    @property
    def identity(self) -> str:
        """The same for as long as the model's replies are."""
        kind = type(self.model)
        return (
            self.model.identity
            if isinstance(self.model, ConstrainedModel)
            else f"custom:{kind.__module__}.{kind.__qualname__}"
        )

    def within(self, total_tokens: int | None) -> Self:
        """The model with a smaller window, if a number is given."""
        return replace(self, total_tokens=total_tokens or self.total_tokens)

    def warm_up(self, prefix: Sequence[Message]) -> None:
        self.model.warm_up(prefix)

    def room_left(self, messages: Sequence[Message]) -> int:
        room = self.model.room_left(messages)
        if self.total_tokens is None:
            return room
        return min(room, self.total_tokens - (self.model.room_left(open_question([])) - room))

    def stream(self, messages: Sequence[Message], max_tokens: int, cancel: Event) -> Iterator[str]:
        turn = Turn(self.role, self.concurrency, Priority.QUESTION)
        return self._in_turn(turn, lambda halt: self.model.stream(messages, max_tokens, halt), cancel)

    def stream_answer(self, messages: Sequence[Message], max_tokens: int, cancel: Event) -> Iterator[str]:
        """As `stream`, but a cut-off reply raises `ReplyTruncated`. A caller's own ChatModel cannot report that."""
        if not isinstance(model := self.model, ConstrainedModel):
            return self.stream(messages, max_tokens, cancel)
        turn = Turn(self.role, self.concurrency, Priority.QUESTION)
        return self._in_turn(turn, lambda halt: model.stream_json(messages, max_tokens, halt, None), cancel)

    def complete(
        self,
        messages: Sequence[Message],
        max_tokens: int,
        cancel: Event,
        schema: Schema | None = None,
        priority: Priority = Priority.EXTRACTION,
    ) -> str | None:
        """The whole reply, or None if cancelled. Work that a question interrupts is run again.

        An empty reply raises `ModelError`, and JSON for `schema` that is cut off raises `ReplyTruncated`.
        """

        def reply(halt: Event) -> Iterator[str]:
            if schema and isinstance(self.model, ConstrainedModel):
                return self.model.stream_json(messages, max_tokens, halt, schema)
            return without_thinking(self.model.stream(messages, max_tokens, halt))

        while True:
            turn = Turn(self.role, self.concurrency, priority)
            text = "".join(self._in_turn(turn, reply, cancel))
            if cancel.is_set() or self.retired.is_set():
                return None
            if turn.preempted:
                continue
            if not text:
                raise UnusableReply(EMPTY_REPLY_MESSAGE)
            return text

    def close(self) -> None:
        """Does nothing: other roles may share the model, and `Models` closes it."""

    def _in_turn(self, turn: Turn, reply: Callable[[Event], Iterator[str]], cancel: Event) -> Iterator[str]:
        # The relay's thread holds the turn, so a stream that is left half read keeps nobody waiting.
        def produce(stopped: Stopped) -> Iterator[str]:
            with self.queue.taking(turn, stopped) as admitted:
                if admitted:
                    yield from reply(turn.halt)

        try:
            yield from relay(produce, cancel, self.retired)
        finally:
            turn.halt.set()
