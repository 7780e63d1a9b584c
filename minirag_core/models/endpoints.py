"""Which model serves each use, and where, once the settings' fallbacks are applied."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import NamedTuple
from urllib.parse import urlsplit

from minirag_core.errors import InvalidInput
from minirag_core.hosts import is_local_host
from minirag_core.settings import Settings

ROLES = ("extract", "keyword", "query")
USES = ("llm", *ROLES, "embedding", "rerank")  # "llm" is the base model, which the roles fall back to
THIS_COMPUTER = "this computer"
OLLAMA_CLOUD = "ollama.com"

_PORTS = {"http": 80, "https": 443}


class Binding(NamedTuple):
    label: str
    usual_host: str = ""  # only ever on this computer: text goes to no host that the user did not enter
    example_host: str = ""  # empty for what runs in this process
    concurrency: int = 1


BINDINGS = {
    "builtin": Binding("Built in"),
    "llama_cpp": Binding("llama.cpp"),
    "ollama": Binding("Ollama", "http://127.0.0.1:11434", "http://127.0.0.1:11434"),
    "openai": Binding("OpenAI-compatible server", "", "https://api.openai.com/v1", 4),
    "azure_openai": Binding("Azure OpenAI", "", "https://NAME.openai.azure.com", 4),
    "lollms": Binding("LoLLMs", "http://127.0.0.1:9642", "http://127.0.0.1:9642"),
    "tei": Binding("Text Embeddings Inference", "", "http://127.0.0.1:8080"),
    "jina": Binding("Jina", "", "https://api.jina.ai/v1/rerank"),
    "cohere": Binding("Cohere", "", "https://api.cohere.com/v2/rerank"),
}


class Address(NamedTuple):
    scheme: str
    name: str
    port: int
    path: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{f'[{self.name}]' if ':' in self.name else self.name}:{self.port}"

    @property
    def is_local(self) -> bool:
        return is_local_host(self.name)


def parse_host(host: str, usual_host: str = "") -> Address:
    """Without a scheme: the usual port if the binding has one, else HTTP if a port is given, else HTTPS."""
    host = host.strip()
    try:
        url = urlsplit(host if "://" in host else f"//{host}")
        scheme = url.scheme or ("http" if usual_host or url.port not in (None, 443) else "https")
        if scheme not in _PORTS or not url.hostname or any(character <= " " for character in host):
            raise ValueError(host)
        usual_port = None if url.scheme else urlsplit(usual_host).port
        return Address(scheme, url.hostname, url.port or usual_port or _PORTS[scheme], url.path.rstrip("/"))
    except ValueError:
        raise InvalidInput(f"'{host}' is not an address.") from None


@dataclass(frozen=True)
class Endpoint:
    use: str
    binding: str
    model: str = ""
    host: str = ""
    timeout: float = 30
    concurrency: int = 1
    context_tokens: int = 4096
    api_version: str = ""
    width: int | None = None  # of an embedder's vectors, if the user has stated it

    @property
    def is_served(self) -> bool:
        return bool(BINDINGS[self.binding].example_host)

    @property
    def address(self) -> Address:
        return parse_host(self.host, BINDINGS[self.binding].usual_host)

    @property
    def label(self) -> str:
        if self.binding == "llama_cpp":  # a Windows path knows both separators
            return PureWindowsPath(self.model).name.removesuffix(".gguf")
        return self.model

    @property
    def place(self) -> str:
        """The computer that does the work."""
        if not self.is_served:
            return THIS_COMPUTER
        try:
            address = self.address
        except InvalidInput:
            return self.host or THIS_COMPUTER  # nothing can be sent there
        if not address.is_local:
            return address.name
        return OLLAMA_CLOUD if is_cloud_model(self.model) else THIS_COMPUTER

    @property
    def is_cloud(self) -> bool:
        """Whether a server on this computer forwards the calls to Ollama's cloud."""
        return self.place == OLLAMA_CLOUD and self.address.is_local

    def setting(self, name: str) -> str:
        """The setting behind "model", "binding_host" or "timeout", for advice."""
        return f"{self.use}_llm_{name} or llm_{name}" if self.use in ROLES else f"{self.use}_{name}"


def is_cloud_model(name: str) -> bool:
    """An Ollama on this computer passes these on, whichever of its interfaces is asked."""
    return name.strip().lower().endswith((":cloud", "-cloud"))


def endpoint_for(settings: Settings, use: str) -> Endpoint:
    if use not in USES:
        raise InvalidInput(f"A model has no use {use!r}. Choose one of: {', '.join(USES)}.")
    if use in ROLES:
        return _role(settings, use)
    binding = getattr(settings, f"{use}_binding")
    return Endpoint(
        use,
        binding,
        getattr(settings, f"{use}_model"),
        getattr(settings, f"{use}_binding_host") or BINDINGS[binding].usual_host,
        getattr(settings, f"{use}_timeout"),
        context_tokens=settings.embedding_context_tokens if use == "embedding" else settings.llm_context_tokens,
        api_version=settings.azure_openai_api_version,
        width=settings.embedding_dim if use == "embedding" else None,
    )


def _role(settings: Settings, role: str) -> Endpoint:
    base = endpoint_for(settings, "llm")
    binding = getattr(settings, f"{role}_llm_binding") or base.binding
    inherited_host = base.host if binding == base.binding else BINDINGS[binding].usual_host
    calls = getattr(settings, f"{role}_max_async_llm") or settings.max_async_llm or BINDINGS[binding].concurrency
    return replace(
        base,
        use=role,
        binding=binding,
        model=getattr(settings, f"{role}_llm_model") or base.model,
        host=getattr(settings, f"{role}_llm_binding_host") or inherited_host,
        timeout=getattr(settings, f"{role}_llm_timeout") or base.timeout,
        concurrency=1 if binding == "llama_cpp" else calls,
    )


def get_setting_name(settings: Settings, use: str, field: str) -> str:
    """Return the setting that supplies `field` ("binding", "binding_host" or "model") for `use`."""
    if use not in ROLES:
        return f"{use}_{field}"
    role_setting = f"{use}_llm_{field}"
    is_inherited = field != "binding_host" or endpoint_for(settings, use).binding == settings.llm_binding
    return f"llm_{field}" if is_inherited and not getattr(settings, role_setting) else role_setting


def in_use(settings: Settings, use: str) -> bool:
    """Rules read a question in a millisecond, so a model does only if the keyword role was given one."""
    given = settings.keyword_llm_model or settings.keyword_llm_binding or settings.keyword_llm_binding_host
    if use == "keyword" and not given:
        return False
    endpoint = endpoint_for(settings, use)
    if use == "rerank":  # one question can turn it on, whatever the settings say
        return bool(settings.enable_rerank or endpoint.host)
    return bool(endpoint.model)


def destinations(settings: Settings) -> dict[str, list[str]]:
    """The other computers that text is sent to, each with the uses that send it."""
    found: dict[str, list[str]] = {}
    for use in USES[1:]:
        if in_use(settings, use) and (place := endpoint_for(settings, use).place) != THIS_COMPUTER:
            found.setdefault(place, []).append(use)
    return found
