"""Answers that the language model words."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from threading import Event

from minirag_core.answering import prompt, quoting
from minirag_core.answering.citations import Supporter
from minirag_core.answering.stream import Truncation, Writer, with_citations
from minirag_core.errors import InvalidInput
from minirag_core.models.chat import Message, ReplyTruncated, UnusableReply
from minirag_core.models.roles import EMPTY_REPLY_MESSAGE, RoleModel
from minirag_core.models.token_budget import TruncatedByThinking
from minirag_core.query_param import QueryParam
from minirag_core.records import AnswerKind, Passage, Sentence

_LEAST_ANSWER_TOKENS = 64
_ADMITS_IGNORANCE = re.compile(
    r"\b(?:not|n't|no) (?:\w+ )?(?:mention|specif|provide|state|given|information)|\b(?:unknown|don't know)\b",
    re.IGNORECASE,
)


@dataclass
class Writing:
    """Its writers are generators, so the model is not even loaded until the sources have been shown."""

    model: RoleModel
    question: str
    param: QueryParam
    answer_tokens: int
    cancel: Event

    def unsourced(self) -> Writer:
        yield from _mark_truncation(self._stream(self._fit([], brief=False)[1]))
        return AnswerKind.UNSOURCED

    def cited(
        self, sources: list[Passage], doubtful: bool = False, coverage: Callable[[Sequence[Passage]], str] | None = None
    ) -> Writer:
        """`coverage` makes it an overview, and words the closing line from the sources that were read."""
        read, messages = self._fit(sources, brief=coverage is None)
        with closing(with_citations(self._stream(messages), Supporter(self.question, sources).support)) as items:
            held: list[str | Sentence] = []
            if doubtful:  # a first sentence that is cut off cannot be checked, so `ReplyTruncated` propagates
                for item in items:
                    held.append(item)
                    if isinstance(item, Sentence):
                        break
                if not self.cancel.is_set() and not _is_answer(held):
                    return (yield from quoting.decline(sources))
            yield from _mark_truncation(chain(held, items))
        if coverage:
            yield coverage(read)
        return AnswerKind.WRITTEN

    def _fit(self, sources: list[Passage], brief: bool) -> tuple[list[Passage], list[Message]]:
        """Drop the oldest history, then the weakest sources, until the model's own count leaves room to answer."""
        history = self.param.recent_history()
        while True:
            messages = prompt.messages(self.question, sources, history, self.param.user_prompt, brief)
            if self.model.room_left(messages) >= min(self.answer_tokens, _LEAST_ANSWER_TOKENS):
                return sources, messages
            if history:
                history = history[2:]
            elif len(sources) > 1:
                weakest = min(reversed(sources), key=lambda each: each.score)
                sources = [each for each in sources if each is not weakest]
            else:
                raise InvalidInput("The question does not fit in the model's context. Raise llm_context_tokens.")

    def _stream(self, messages: list[Message]) -> Iterator[str]:
        """Raise `ReplyTruncated` after an incomplete reply, so that its last sentence is not cited."""
        max_tokens = min(self.answer_tokens, self.model.room_left(messages))
        has_text = False
        try:
            for delta in self.model.stream_answer(messages, max_tokens, self.cancel):
                has_text = has_text or bool(delta.strip())
                yield delta
        except TruncatedByThinking:
            raise
        except ReplyTruncated:
            limit_name = "answer_tokens"
            if max_tokens < self.answer_tokens:
                is_capped = self.model.room_left(messages) < self.model.model.room_left(messages)
                limit_name = "max_total_tokens" if is_capped else "llm_context_tokens"
            raise ReplyTruncated(
                f"The answer is incomplete: it was cut off by its limit of {max_tokens} tokens. Raise {limit_name}."
            ) from None
        if self.cancel.is_set():
            return
        if self.model.retired.is_set():
            raise ReplyTruncated("The answer is incomplete: its model was closed or replaced. Ask again.")
        if not has_text:
            raise UnusableReply(EMPTY_REPLY_MESSAGE)


def _mark_truncation(items: Iterable[str | Sentence]) -> Generator[str | Sentence | Truncation]:
    """Turn `ReplyTruncated` into a `Truncation`. With no text before it there is no answer, so it stays an error."""
    has_text = False
    try:
        for item in items:
            has_text = has_text or bool(item)
            yield item
    except ReplyTruncated as error:
        if not has_text:
            raise
        yield Truncation(str(error))


def _is_answer(held: list[str | Sentence]) -> bool:
    sentence = held[-1] if held else None
    return isinstance(sentence, Sentence) and bool(sentence.citations) and not _ADMITS_IGNORANCE.search(sentence.text)
