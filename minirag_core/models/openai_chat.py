"""A model behind OpenAI's chat interface: OpenAI, Azure, LoLLMs, llama-server, LM Studio, vLLM and the like."""

import json
from collections.abc import Generator, Iterator
from http.client import HTTPResponse
from threading import Event
from typing import Any

from minirag_core.errors import ModelError
from minirag_core.models.chat import Message, ReplyTruncated, Schema
from minirag_core.models.failures import Refusal, broke_off
from minirag_core.models.message_content import iter_message_text
from minirag_core.models.reasoning_effort import choose_next_effort
from minirag_core.models.routes import openai_path
from minirag_core.models.served_chat import ServedChat
from minirag_core.models.token_budget import TokenBudget

# No way to turn thinking off is common to all servers, and the strict ones refuse those that they do not know.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_NEGOTIABLE = (*_NO_THINKING, "max_tokens", "temperature", "response_format")
_TRUNCATION_REASONS = ("length", "model_length")  # Mistral sends the second when the context window is full


class OpenAIChat(ServedChat):
    _refused: frozenset[str] = frozenset()  # parameters that this server has been seen to work without, and not with
    _effort = "none"  # the lowest `reasoning_effort` that this server has accepted

    def _reply(
        self, messages: list[Message], budget: TokenBudget, cancel: Event, schema: Schema | None
    ) -> Generator[str]:
        path, refused, effort = openai_path(self._client, "chat/completions"), self._refused, self._effort
        while True:
            budget.includes_thinking |= effort != "none" and "reasoning_effort" not in refused
            body = self._body(messages, budget.total_tokens, schema, refused, effort)
            try:
                for delta in self._client.stream(path, body, self._pieces, cancel, self._closed):
                    self._refused, self._effort = refused, effort
                    yield delta
                return
            except Refusal as refusal:
                if refusal.status not in (400, 422):
                    raise
                blamed = {name for name in _NEGOTIABLE if name in body and name in refusal.cause}
                if blamed - {"reasoning_effort"}:  # "temperature is not supported with reasoning models"
                    blamed.discard("reasoning_effort")
                elif "reasoning_effort" in body and (next_effort := choose_next_effort(effort, refusal.cause)):
                    effort = next_effort
                    continue
                blamed = blamed or _NO_THINKING.keys() & body
                if not blamed:
                    raise
                refused |= blamed

    def _body(
        self, messages: list[Message], max_tokens: int, schema: Schema | None, refused: frozenset[str], effort: str
    ) -> dict[str, Any]:
        body = {"model": self._endpoint.model, "messages": messages, "stream": True, "temperature": 0, **_NO_THINKING}
        body["reasoning_effort"] = effort
        body["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = max_tokens
        if schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        return {name: value for name, value in body.items() if name not in refused}

    def _pieces(self, response: HTTPResponse) -> Iterator[str]:
        ending = None
        for event in _events(response):
            if event is None:
                ending = ending or "stop"
                break
            if event.get("error"):
                raise self._client.refusal(response.status, event)
            for choice in event.get("choices") or []:  # Azure sends events with no choice, and choices with no delta
                ending = choice.get("finish_reason") or ending
                yield from iter_message_text(choice.get("delta") or choice.get("message") or {})
        if not ending:
            raise broke_off(self._endpoint)
        if ending == "content_filter":
            raise ModelError(f"The content filter at {self._endpoint.host} stopped the reply.")
        if ending in _TRUNCATION_REASONS:
            raise ReplyTruncated


def _events(response: HTTPResponse) -> Iterator[dict[str, Any] | None]:
    """Server-sent events, and None for the end. Some servers send one whole reply instead."""
    for line in response:
        if line.startswith(b"data:"):
            if data := line.removeprefix(b"data:").strip():
                yield None if data == b"[DONE]" else json.loads(data)
        elif line.lstrip().startswith((b"{", b"<")):
            yield json.loads(line + response.read())
            yield None
