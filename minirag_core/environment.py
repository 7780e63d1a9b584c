"""Settings and keys from environment variables, for programs that are started from a shell."""

from collections.abc import Mapping
from typing import NamedTuple

from minirag_core.errors import InvalidInput
from minirag_core.models.endpoints import ROLES, USES, endpoint_for
from minirag_core.models.keys import hold_key
from minirag_core.settings import Settings

OWN_PREFIX = "MINIRAG_"
PREFIXES = ("LIGHTRAG_", OWN_PREFIX)  # in ascending precedence
_OTHER_NAMES = {
    "enable_rerank": ("QUERY_ENABLE_RERANK", "RERANK_BY_DEFAULT"),
    "top_k": ("QUERY_TOP_K",),
    "chunk_top_k": ("QUERY_CHUNK_TOP_K",),
    "max_total_tokens": ("QUERY_MAX_TOTAL_TOKENS",),
    "max_async_llm": ("MAX_ASYNC",),
    "llm_context_tokens": ("OLLAMA_LLM_NUM_CTX",),
}
_OPENAI = "https://api.openai.com"


class Environment(NamedTuple):
    settings: dict[str, str]  # keyword arguments for MiniRAG
    notices: list[str]
    variable_names: dict[str, str]  # the variable that supplied each setting


def read_environment(variables: Mapping[str, str]) -> Environment:
    """Each setting's variable is its name in capitals. Keys are put in memory, and are not returned."""
    full_names = {
        name.removeprefix(prefix): name
        for prefix in ("", *PREFIXES)
        for name, value in variables.items()
        if name.startswith(prefix) and value.strip()
    }
    given = {name: variables[full_name].strip() for name, full_name in full_names.items()}
    names = {
        name: variable
        for name in Settings.model_fields
        for variable in (name.upper(), *_OTHER_NAMES.get(name, ()))
        if variable in given
    }
    if given.get("RERANK_BINDING") == "null":  # LightRAG's word for no reranking server
        del names["rerank_binding"]
    for name in ("llm_binding", "embedding_binding"):
        if given.get(name.upper()) == "azure_openai" and "AZURE_OPENAI_ENDPOINT" in given:
            names.setdefault(f"{name}_host", "AZURE_OPENAI_ENDPOINT")
    settings = {name: given[variable] for name, variable in names.items()}
    variable_names = {name: full_names[variable] for name, variable in names.items()}
    return Environment(settings, _hold_keys(given, settings), variable_names)


def _hold_keys(given: dict[str, str], settings: dict[str, str]) -> list[str]:
    """A key belongs to the host that the environment itself names, never to one that a library's settings do."""
    places = {name: value for name, value in settings.items() if name.endswith(("binding", "binding_host"))}
    try:
        named = Settings().changed(**places, embedding_model="any" if _embeds_elsewhere(places) else None)
    except InvalidInput as error:
        raise InvalidInput(f"{error} (from an environment variable)") from None
    notices = []
    for use in USES:
        stem = f"{use}_LLM_BINDING".upper() if use in ROLES else f"{use}_BINDING".upper()
        if key := given.get(f"{stem}_API_KEY"):
            endpoint = endpoint_for(named, use)
            if endpoint.host:
                hold_key(endpoint.address.origin, key, use)
            else:
                notices.append(f"{stem}_API_KEY is not used: set {stem}_HOST too, to say which host it is for.")
    for variable, host in (("OPENAI_API_KEY", _OPENAI), ("AZURE_OPENAI_API_KEY", _azure_host(given, named))):
        if host and variable in given:
            hold_key(host, given[variable])
    return notices


def _embeds_elsewhere(places: dict[str, str]) -> bool:
    return places.get("embedding_binding", "builtin") != "builtin"


def _azure_host(given: dict[str, str], named: Settings) -> str:
    hosts = (each.host for use in USES if (each := endpoint_for(named, use)).binding == "azure_openai")
    return given.get("AZURE_OPENAI_ENDPOINT") or next(hosts, "")
