"""Where each binding's server has its routes. An address may be given with or without the part that all share."""

import re
from urllib.parse import quote, urlencode

from minirag_core.models.client import Client


def ollama_path(client: Client, route: str) -> str:
    return f"{_base(client).removesuffix('/v1').removesuffix('/api')}/api/{route}"


def get_root_path(client: Client, route: str) -> str:
    """Return the path of a route that an OpenAI-compatible server has beside `/v1`."""
    return f"{openai_path(client, '').removesuffix('/').removesuffix('/v1')}/{route}"


def openai_path(client: Client, route: str) -> str:
    endpoint = client.endpoint
    base = re.sub(r"/(?:chat/completions|embeddings)$", "", _base(client))
    if endpoint.binding != "azure_openai" or base.endswith("/v1"):
        return f"{base or '/v1'}/{route}"
    deployment = "" if route == "models" else f"deployments/{quote(endpoint.model, safe='')}/"
    root = re.sub(r"/openai(?:/.*)?$", "", base)
    return f"{root}/openai/{deployment}{route}?{urlencode({'api-version': endpoint.api_version})}"


def rerank_path(client: Client) -> str:
    base = _base(client) or {"jina": "/v1", "cohere": "/v2"}.get(client.endpoint.binding, "")
    return f"{base.removesuffix('/rerank')}/rerank"


def _base(client: Client) -> str:
    return quote(client.address.path, safe="/%:@")
