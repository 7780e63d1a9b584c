"""The token limit of a reply, with separate allowances for its answer and its thinking."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from minirag_core.models.chat import ReplyTruncated, UnusableReply
from minirag_core.models.thinking import ThinkingFilter

MAX_THINKING_TOKENS = 8192
_REMEDY = "Raise llm_context_tokens, or choose a model that can answer without thinking."


class TruncatedByThinking(ReplyTruncated):
    """The answer began, but thinking had left it fewer tokens than its limit."""


@dataclass
class TokenBudget:
    answer_tokens: int
    thinking_tokens: int = MAX_THINKING_TOKENS
    includes_thinking: bool = False  # set once the model is known to think

    @property
    def total_tokens(self) -> int:
        return self.answer_tokens + (self.thinking_tokens if self.includes_thinking else 0)


def extract_answer(deltas: Iterable[str], thinking_filter: ThinkingFilter, budget: TokenBudget) -> Iterator[str]:
    """Yield the answer in `deltas`, and raise `ReplyTruncated` if it runs on into the thinking allowance."""
    try:
        # A delta is at least one token, so this count never stops an answer that is within its limit.
        for delta_count, delta in enumerate(thinking_filter.filter_deltas(deltas), 1):
            if budget.includes_thinking and delta_count > budget.answer_tokens:
                break
            yield delta
        else:
            return
    except ReplyTruncated:
        if not budget.includes_thinking:
            raise
        if thinking_filter.has_answer:
            raise TruncatedByThinking(f"The answer is incomplete: thinking left too few tokens. {_REMEDY}") from None
        raise UnusableReply(f"The model spent all its tokens on thinking, and wrote no answer. {_REMEDY}") from None
    raise ReplyTruncated
