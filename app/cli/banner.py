"""What `minirag serve` prints at start-up: each store and model host, and the source that selected it."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from app.server.config import ServerConfig
from app.server.generated_key import KEY_FILE
from app.server.peer_credentials import can_identify_users
from minirag_core import USES, Backend, InvalidInput, Settings, endpoint_for, get_setting_name, in_use

_USE_LABELS = {
    "extract": "Enrichment model",
    "keyword": "Keyword model",
    "query": "Answer model",
    "embedding": "Embedder",
    "rerank": "Reranker",
}


def format_banner(
    directory: Path, backend: Backend, settings: Settings, config: ServerConfig, sources: Mapping[str, str]
) -> str:
    """`sources` maps the name of a setting or backend field to the flag or variable that set it."""

    def get_store_source(name: str) -> str:
        return sources.get(name) or ("connection.json" if getattr(backend, name) else "default")

    rows = [
        ("Library", str(directory), sources.get("working_dir", "default")),
        ("Database", _redact_database_url(backend) or "SQLite, in the library", get_store_source("database_url")),
        ("Vectors", backend.chroma_url or "embedded Chroma, in the library", get_store_source("chroma_url")),
        ("Workspace", backend.workspace or "none", get_store_source("workspace")),
        *(_describe_model(settings, use, sources) for use in USES[1:] if in_use(settings, use)),
    ]
    lines = [f"{label + ':':<18}{value} ({source})" for label, value, source in rows]
    return "\n".join([*lines, f"{'Access:':<18}{_describe_access(directory, config)}"])


def _redact_database_url(backend: Backend) -> str:
    if not backend.database_url:
        return ""
    address, _, query = backend.with_password(None).database_url.partition("?")
    options = urlencode([(name, value) for name, value in parse_qsl(query) if "password" not in name], safe="/")
    return f"{address}?{options}" if options else address


def _describe_model(settings: Settings, use: str, sources: Mapping[str, str]) -> tuple[str, str, str]:
    endpoint = endpoint_for(settings, use)
    location = "in this process"
    if endpoint.is_served:
        try:
            location = f"at {endpoint.address.origin}"  # the origin omits a password in the URL
        except InvalidInput:
            location = "with no valid host"
    if endpoint.is_cloud:
        location += f", which forwards to {endpoint.place}"
    fields = ("binding", "model", "binding_host") if endpoint.is_served else ("binding", "model")
    names = [name for field in fields if (name := get_setting_name(settings, use, field)) in settings.model_fields_set]
    source = ", ".join(dict.fromkeys(sources.get(name, "saved settings") for name in names)) or "default"
    return _USE_LABELS[use], " ".join(filter(None, (endpoint.binding, endpoint.label, location))), source


def _describe_access(directory: Path, config: ServerConfig) -> str:
    if config.needs_login:
        return "with the API key or an account"
    key_hint = f"with the API key in {directory / KEY_FILE}"
    return f"your own programs, and others {key_hint}" if can_identify_users() else key_hint
