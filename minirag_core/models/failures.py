"""What went wrong with a model's server, and what to do about it."""

from ssl import SSLError

from minirag_core.errors import ModelError
from minirag_core.models.endpoints import BINDINGS, Endpoint

BUSY = (408, 429, 502, 503, 504)
_LONGEST_CAUSE = 300  # characters


class Refusal(ModelError):
    """The server understood the call, and declined it."""

    # Unpickling, in a command that went through the library's owner, passes only the message.
    def __init__(self, message: str, status: int = 0, cause: str = "") -> None:
        super().__init__(message)
        self.status, self.cause = status, cause


def refusal(endpoint: Endpoint, status: int, error: object, key: str | None) -> Refusal:
    cause = _cause(error).replace(key, "(the key)") if key else _cause(error)
    return Refusal(_advice(endpoint, status, cause[:_LONGEST_CAUSE], bool(key)), status, cause)


def no_address(endpoint: Endpoint, error: Exception) -> ModelError:
    cause = error if endpoint.host else f"No address is set for the {endpoint.binding} binding."
    example = BINDINGS[endpoint.binding].example_host
    return ModelError(f"{cause} Set {endpoint.setting('binding_host')} to one like {example}.")


def unreachable(endpoint: Endpoint, error: Exception) -> ModelError:
    kind, setting = BINDINGS[endpoint.binding].label, endpoint.setting("binding_host")
    if isinstance(error, SSLError):
        return ModelError(f"No secure connection can be made to {_name(endpoint)}. Check {setting}. ({error})")
    if endpoint.address.is_local:
        return ModelError(f"{kind} is not running at {endpoint.host}. Start it, or correct {setting}. ({error})")
    return ModelError(f"{_name(endpoint)} cannot be reached. Check the network, and {setting}. ({error})")


def silent(endpoint: Endpoint) -> ModelError:
    return ModelError(
        f"{_name(endpoint)} sent nothing for {endpoint.timeout:g} seconds. "
        f"Raise {endpoint.setting('timeout')}, or choose a smaller model."
    )


def create_retry_delay_error(endpoint: Endpoint, status: int, delay_seconds: float) -> Refusal:
    return Refusal(
        f"{_name(endpoint)} requests a wait of {delay_seconds:,.0f} seconds (HTTP status {status}), which exceeds the "
        f"timeout of {endpoint.timeout:g} seconds. Try again after that wait, or raise {endpoint.setting('timeout')}.",
        status,
    )


def broke_off(endpoint: Endpoint) -> ModelError:
    return ModelError(f"{_name(endpoint)} broke off its reply. Check that it is still running, and try again.")


def stranger(endpoint: Endpoint, status: int | None) -> ModelError:
    return ModelError(
        f"{endpoint.host} does not answer like {BINDINGS[endpoint.binding].label} (HTTP status {status}). "
        f"Check {endpoint.setting('binding_host')}."
    )


def _advice(endpoint: Endpoint, status: int, cause: str, sent_key: bool) -> str:
    name = _name(endpoint)
    if status == 403 and endpoint.binding == "lollms":
        return f"{name} refuses: {cause} Enable its OpenAI-compatible service, and check the key."
    if status in (401, 403):  # the cause is left out, since servers quote parts of the key in it
        problem = "refuses the API key" if sent_key else "needs an API key"
        return f"{name} {problem}. Enter one in the settings, or run: minirag models key {endpoint.address.origin}"
    if status == 404 and endpoint.binding == "ollama" and endpoint.model:
        return f"The model {endpoint.model} is not pulled in {name}. Run: ollama pull {endpoint.model}"
    if status == 404:
        return f"{name} says: {cause} Check the model's name, and {endpoint.setting('binding_host')}."
    if endpoint.use != "embedding" and any(f"context {word}" in cause for word in ("length", "size", "window")):
        return (
            "The prompt does not fit the model's context window. "
            "Ask a shorter question, or set llm_context_tokens to the most that the model takes."
        )
    return f"{name} failed (HTTP status {status}): {cause}{' Try again later.' if status in BUSY else ''}"


def _name(endpoint: Endpoint) -> str:
    return f"{BINDINGS[endpoint.binding].label} at {endpoint.host}"


def _cause(error: object) -> str:
    """Servers nest their message in several ways."""
    if isinstance(error, dict):
        for name in ("error", "message", "detail"):
            if error.get(name):
                return _cause(error[name])
    return " ".join(str(error).split())
