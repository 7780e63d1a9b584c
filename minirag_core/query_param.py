"""The options of one question."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING

from minirag_core.errors import InvalidInput

if TYPE_CHECKING:  # the window imports this module at start-up, and pydantic is slow to import
    from minirag_core.settings import Settings

MOST_TOP_K = 1000
LONGEST_QUESTION = 10_000  # characters
_LARGEST_INTEGER = 2**63 - 1  # what SQL can hold

MODES = {
    "mini": "Keywords, meaning and paths through the graph. Best for most questions.",
    "naive": "Meaning only: the passages most like the question.",
    "local": "What is said about the people and things that the question names.",
    "global": "How things are connected: the relations that match the question's topic.",
    "light": "Local and global together.",
    "hybrid": "The same as light.",
    "mix": "Local, global and naive together.",
    "bypass": "Ask the model alone, without your documents.",
}


@dataclass
class QueryParam:
    """Options left at None take their value from the library's settings."""

    mode: str = "mini"
    stream: bool = False
    only_need_context: bool = False
    top_k: int | None = None
    conversation_history: list[dict[str, str]] = field(default_factory=list)  # {"role": ..., "content": ...}
    history_turns: int = 3
    context_tokens: int | None = None
    enable_rerank: bool | None = None
    user_prompt: str = ""  # shapes the answer, never the search
    documents: Sequence[int] | None = None  # ids of the only documents to use
    chunk_top_k: int | None = None
    max_total_tokens: int | None = None

    def check(self) -> None:
        if not isinstance(self.mode, str) or self.mode not in MODES:
            raise InvalidInput(f"There is no mode {self.mode!r}. Choose one of: {', '.join(MODES)}.")
        for name in ("top_k", "chunk_top_k", "context_tokens", "max_total_tokens", "history_turns"):
            value, least = getattr(self, name), 0 if name == "history_turns" else 1
            if value is not None and not _is_whole_number(value, least):
                raise InvalidInput(f"{name} must be a whole number, {least} or more, not {value!r}.")
            if name.endswith("top_k") and value and value > MOST_TOP_K:
                raise InvalidInput(f"{name} can be at most {MOST_TOP_K}, not {value}.")
        if self.documents is not None and not (
            isinstance(self.documents, Collection) and all(map(is_document_id, self.documents))
        ):
            raise InvalidInput("documents must be a list of document ids.")
        if not isinstance(self.conversation_history, Sequence):
            raise InvalidInput("conversation_history must be a list of messages.")
        for message in self.conversation_history:
            if not (isinstance(message, dict) and "role" in message and isinstance(message.get("content"), str)):
                raise InvalidInput("Each message in conversation_history needs a 'role' and a text 'content'.")

    def reranks(self, settings: Settings, for_answer: bool = False) -> bool:
        wanted = settings.enable_rerank if self.enable_rerank is None else self.enable_rerank
        return for_answer if wanted == "answers" else bool(wanted)

    def most_passages(self, settings: Settings) -> int:
        return self.chunk_top_k or settings.chunk_top_k or self.top_k or settings.top_k

    def token_budget(self, settings: Settings) -> int:
        """How much text a search returns."""
        tokens = self.context_tokens or settings.context_tokens
        return min(tokens, self.max_total_tokens or settings.max_total_tokens or tokens)

    def recent_history(self) -> list[dict[str, str]]:
        """The last `history_turns` exchanges."""
        spoken = [message for message in self.conversation_history if message["role"] in ("user", "assistant")]
        return spoken[-2 * self.history_turns :] if self.history_turns else []


def is_document_id(value: object) -> bool:
    return _is_whole_number(value, 0)


def _is_whole_number(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= _LARGEST_INTEGER


def checked_question(question: str, param: QueryParam) -> str:
    param.check()
    if not isinstance(question, str) or not question.strip():
        raise InvalidInput("The question is empty.")
    if len(question) > LONGEST_QUESTION:
        raise InvalidInput(
            f"The question is longer than {LONGEST_QUESTION:,} characters. Add it as a document instead."
        )
    return question.strip().encode(errors="replace").decode()
