"""What a settings screen asks of a model: which there are, and whether one works."""

from contextlib import closing
from dataclasses import replace
from threading import Event
from time import perf_counter
from typing import Any, NamedTuple

from minirag_core.errors import ModelError
from minirag_core.models.client import Client
from minirag_core.models.endpoints import Endpoint, is_cloud_model
from minirag_core.models.routes import ollama_path, openai_path

_LISTING_SECONDS = 10


class ServedModel(NamedTuple):
    name: str
    size: int | None = None  # bytes
    cloud: bool = False  # the server passes its text on to another


def list_models(endpoint: Endpoint, key: str | None = None) -> list[ServedModel]:
    """Empty for Azure and rerankers, which do not list the names that they are called by."""
    if endpoint.binding not in ("ollama", "openai", "lollms"):
        return []
    client = Client(replace(endpoint, model="", timeout=min(endpoint.timeout, _LISTING_SECONDS)), key)
    if endpoint.binding == "ollama":
        models = client.fetch(ollama_path(client, "tags"), None, _ollama_models)
    else:
        models = client.fetch(openai_path(client, "models"), None, _openai_models)
    return sorted(models, key=lambda model: model.name)


def check_connection(endpoint: Endpoint, key: str | None = None, cancel: Event | None = None) -> str:
    """Runs the model on a few words of our own, and says how that went."""
    from minirag_core.models import bindings  # slow to import, and listing does without it

    started, cancel = perf_counter(), cancel or Event()
    if endpoint.use == "rerank":
        with closing(bindings.open_reranker(endpoint, key)) as reranker:
            reranker.score([("What colour is the sky?", "The sky is blue.")])
        outcome = f"{endpoint.label or 'The reranker'} scored a passage"
    elif not endpoint.model:
        raise ModelError(f"No model is chosen. Set {endpoint.setting('model')}.")
    elif endpoint.use == "embedding":
        with closing(bindings.open_embedder(endpoint, key)) as embedder:
            width = embedder.embed_passages(["The sky is blue."], cancel)[0].shape[1]
        outcome = f"{endpoint.label} made a vector of {width:,} numbers"
    else:
        with closing(bindings.open_chat_model(endpoint, key)) as model:
            reply = next(model.stream([{"role": "user", "content": "Say hello."}], 300, cancel), "")
        if not reply:
            raise ModelError("The test was cancelled." if cancel.is_set() else f"{endpoint.label} said nothing.")
        outcome = f"{endpoint.label} answered"
    return f"{outcome} in {perf_counter() - started:.1f} s."


def _ollama_models(reply: Any) -> list[ServedModel]:
    return [
        ServedModel(str(each["name"]), each.get("size"), bool(each.get("remote_host")) or is_cloud_model(each["name"]))
        for each in reply["models"] or []
    ]


def _openai_models(reply: Any) -> list[ServedModel]:
    return [ServedModel(str(each["id"]), cloud=is_cloud_model(each["id"])) for each in reply["data"] or []]
