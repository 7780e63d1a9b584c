"""API keys that have been typed but not yet saved. Each is tied to the host that it was typed for."""

from app.desktop.settings.checks import origin_of
from minirag_core import Endpoint, forget_key, store_key

FORGET = ""


def key_use(use: str) -> str | None:
    """The default model's key is that of its whole host, so that the host's other models need none of their own."""
    return None if use == "llm" else use


class EnteredKeys:
    def __init__(self) -> None:
        self._entered: dict[str, tuple[str, str]] = {}  # for each use, a host and its key

    def enter(self, endpoint: Endpoint, key: str | None) -> None:
        """None leaves the saved key as it is."""
        self._entered.pop(endpoint.use, None)
        if key is not None:
            self._entered[endpoint.use] = (origin_of(endpoint), key)

    def key_for(self, endpoint: Endpoint) -> str | None:
        entries = (self._entered.get(use, ("", "")) for use in (endpoint.use, "llm"))
        return next((key for origin, key in entries if key and origin == origin_of(endpoint)), None)

    def save(self) -> list[str]:
        """Returns the hosts whose keys no keyring took. It may wait for the keyring to be unlocked."""
        unsaved = []
        for use, (origin, key) in list(self._entered.items()):
            if key == FORGET:
                forget_key(origin, key_use(use))
            elif not store_key(origin, key, key_use(use)):
                unsaved.append(origin)
        return unsaved
