"""Requests the model's reply to one passage, and tells a failure of that passage from a failure of the model."""

from threading import Event

from minirag_core.enrichment import prompt
from minirag_core.errors import ModelError
from minirag_core.models.chat import Message, ReplyTruncated
from minirag_core.models.failures import BUSY, Refusal
from minirag_core.models.roles import RoleModel

_MAX_RETRY_TOKENS = 1024  # about one for each character of the longest strings that the schema allows
_PASSAGE_INDEPENDENT_STATUSES = (401, 404, *BUSY)
_PROBE_TEXT = "Ada Marsh repaired the boiler in Leeds."


class PassageFailed(ModelError):
    """The model gives no complete reply to this passage, though it does to another."""


def request_extraction(model: RoleModel, messages: list[Message], cancel: Event) -> str | None:
    """Return the complete reply, or None if cancelled. Any `ModelError` but `PassageFailed` affects every passage."""
    try:
        return _complete_with_retry(model, messages, cancel)
    except ModelError as error:
        if isinstance(error, Refusal) and error.status in _PASSAGE_INDEPENDENT_STATUSES:
            raise
        # The status does not tell: servers send 400 for filtered text, and also for an invalid key or model name.
        if _complete_with_retry(model, prompt.messages(_PROBE_TEXT), cancel) is None:
            return None
        raise PassageFailed(str(error)) from error


def _complete_with_retry(model: RoleModel, messages: list[Message], cancel: Event) -> str | None:
    """Repeat a cut-off request once with a higher limit, if the context window has room for it."""
    try:
        return model.complete(messages, prompt.MOST_TOKENS, cancel, prompt.SCHEMA)
    except ReplyTruncated:
        max_tokens = min(_MAX_RETRY_TOKENS, model.room_left(messages))
        if max_tokens <= prompt.MOST_TOKENS:
            raise
    return model.complete(messages, max_tokens, cancel, prompt.SCHEMA)
