"""Reads the text of a message or delta from Ollama or an OpenAI-compatible server."""

from collections.abc import Iterator
from typing import Any

from minirag_core.models.thinking import THINKING_PLACEHOLDER

_THINKING_FIELDS = ("thinking", "reasoning", "reasoning_content")


def iter_message_text(message: dict[str, Any]) -> Iterator[str]:
    """`content` is a string, null, or a list of typed parts. Thinking is replaced by `THINKING_PLACEHOLDER`."""
    if any(str(message.get(name) or "").strip() for name in _THINKING_FIELDS):
        yield THINKING_PLACEHOLDER
    content = message.get("content") or []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            yield part
        elif part.get("type") in _THINKING_FIELDS:
            yield THINKING_PLACEHOLDER
        elif part.get("type", "text") in ("text", "output_text"):
            yield str(part.get("text") or "")
