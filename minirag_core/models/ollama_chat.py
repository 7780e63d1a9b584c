"""A model served by Ollama."""

import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from http.client import HTTPResponse
from threading import Event

from minirag_core.models.chat import Message, ReplyTruncated, Schema, open_question
from minirag_core.models.endpoints import is_cloud_model
from minirag_core.models.failures import broke_off
from minirag_core.models.message_content import iter_message_text
from minirag_core.models.routes import ollama_path
from minirag_core.models.served_chat import ServedChat
from minirag_core.models.token_budget import MAX_THINKING_TOKENS, TokenBudget


class OllamaChat(ServedChat):
    def warm_up(self, prefix: Sequence[Message]) -> None:
        if not is_cloud_model(self._endpoint.model):
            with suppress(ReplyTruncated):  # `stream` would wait for the model to finish thinking
                list(self._reply(open_question(prefix), TokenBudget(1), Event(), None))

    def _get_thinking_allowance(self, messages: Sequence[Message], max_tokens: int) -> int:
        """Ollama ends a reply when the context window is full, by an exact count that `room_left` lacks."""
        return MAX_THINKING_TOKENS

    def _reply(
        self, messages: list[Message], budget: TokenBudget, cancel: Event, schema: Schema | None
    ) -> Generator[str]:
        body = {
            "model": self._endpoint.model,
            "messages": messages,
            "stream": True,
            "think": False,
            "truncate": False,  # else the start of a long prompt is dropped, instructions first
            "shift": False,  # and the same once the reply fills the window
            "options": {
                "temperature": 0,
                "repeat_penalty": 1,  # the default discourages repeating the evidence's own words
                "num_ctx": self._endpoint.context_tokens,
                "num_predict": budget.total_tokens,
            },
            **({"format": schema} if schema else {}),
        }
        yield from self._client.stream(ollama_path(self._client, "chat"), body, self._pieces, cancel, self._closed)

    def _pieces(self, response: HTTPResponse) -> Iterator[str]:
        for line in filter(bytes.strip, response):
            event = json.loads(line)
            if "error" in event:  # in the middle of a reply it comes under status 200
                raise self._client.refusal(response.status, event)
            yield from iter_message_text(event["message"])
            if event.get("done_reason") == "length":
                raise ReplyTruncated
            if event["done"]:
                return
        raise broke_off(self._endpoint)
