"""Detects a served model whose chat template opens a thinking block, so that its replies have no start tag."""

import re
from collections.abc import Callable
from threading import Event
from typing import Any

from minirag_core.errors import ModelError
from minirag_core.models.chat import open_question
from minirag_core.models.client import Client
from minirag_core.models.routes import get_root_path, ollama_path
from minirag_core.models.thinking import THINKING_TAGS, find_pending_end_tag

_HTTPS_PORT = 443
_OLLAMA_THINK_SWITCH = re.compile(r"\.Think\b")
_THINKING_MODEL_NAME = re.compile(r"(?<!no)(?<!no[-_])(?<!non[-_])think|qwq|(?<![a-z0-9])r1(?![a-z0-9])", re.IGNORECASE)


def detect_prefilled_thinking(client: Client, *cancels: Event) -> bool:
    """Use the template if the server exposes it, as Ollama and llama-server do, and otherwise the model's name."""
    endpoint = client.endpoint
    # Hosted APIs, which listen on the HTTPS port, have neither route.
    is_self_hosted = endpoint.binding == "openai" and client.address.port != _HTTPS_PORT
    probes: list[tuple[str, object, Callable[[Any], bool]]] = []
    if endpoint.binding == "ollama" or is_self_hosted:
        path = get_root_path(client, "api/show") if is_self_hosted else ollama_path(client, "show")
        probes.append((path, {"model": endpoint.model}, _is_ollama_template_prefilled))
    if is_self_hosted:
        body = {
            "model": endpoint.model,
            "messages": open_question([]),
            "chat_template_kwargs": {"enable_thinking": False},
        }
        probes.append((get_root_path(client, "apply-template"), body, _is_rendered_prompt_prefilled))
    for probe in probes:
        try:
            return client.fetch(*probe, *cancels)
        except ModelError as error:  # the chat request reports any error that is not specific to this route
            if isinstance(error.__cause__, TimeoutError):
                raise
    return bool(_THINKING_MODEL_NAME.search(endpoint.model))


def _is_ollama_template_prefilled(reply: Any) -> bool:
    """Whether a start tag that does not depend on `.Think` follows the last end tag.

    The `thinking` capability does not tell: it is also set for models that obey `think: false`.
    """
    tails = {start: reply["template"].rpartition(end)[2] for start, end in THINKING_TAGS.items()}
    return any(start in tail and not _OLLAMA_THINK_SWITCH.search(tail) for start, tail in tails.items())


def _is_rendered_prompt_prefilled(reply: Any) -> bool:
    return find_pending_end_tag(reply["prompt"]) is not None
