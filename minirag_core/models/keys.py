"""API keys, in the system keyring. A key is filed under its host, so no other host can be sent it."""

from contextlib import suppress
from itertools import chain

from minirag_core.errors import InvalidInput
from minirag_core.models.endpoints import ROLES, USES, Endpoint, parse_host

_SERVICE = "MiniRAG"
_held: dict[str, str] = {}  # for this process: keys from the environment, and those that no keyring took


def store_key(host: str, key: str, use: str | None = None) -> bool:
    """For one use of the host, or for all. False if there is no keyring: the key then lasts until the program ends."""
    return store_secret(_account(host, use), checked_key(key))


def store_secret(account: str, key: str) -> bool:
    import keyring

    _held.pop(account, None)
    with suppress(Exception):  # each keyring has errors of its own
        keyring.set_password(_SERVICE, account, key)
    if _saved(account) == key:  # the null keyring takes a key without complaint, and drops it
        return True
    _held[account] = key
    return False


def secret_for(account: str) -> str | None:
    return _held.get(account) or _saved(account)


def hold_key(host: str, key: str, use: str | None = None) -> None:
    """Keep a key in memory only."""
    _held[_account(host, use)] = checked_key(key)


def forget_key(host: str, use: str | None = None) -> None:
    import keyring

    account = _account(host, use)
    _held.pop(account, None)
    with suppress(Exception):
        keyring.delete_password(_SERVICE, account)
    if _saved(account):
        raise InvalidInput(f"The keyring would not forget the key for {host}. Unlock it, and try again.")


def has_key(host: str, use: str | None = None) -> bool:
    return bool(secret_for(_account(host, use)))


def has_keyring() -> bool:
    import keyring
    from keyring.backends import fail, null

    return not isinstance(keyring.get_keyring(), fail.Keyring | null.Keyring)


def key_for(endpoint: Endpoint, from_keyring: bool = True) -> str | None:
    """The use's own key for this host, else the base model's, else the host's. One in memory comes before any saved."""
    uses = [endpoint.use, *(["llm"] if endpoint.use in ROLES else []), None]
    accounts = [_account(endpoint.address.origin, use) for use in uses]
    keys = chain(map(_held.get, accounts), map(_saved, accounts) if from_keyring else ())
    return next(filter(None, keys), None)


def checked_key(key: str) -> str:
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise InvalidInput("An API key is one line of plain letters, digits and punctuation. Copy it again.")
    return key


def _account(host: str, use: str | None) -> str:
    if use not in (None, *USES):
        raise InvalidInput(f"A model has no use {use!r}. Choose one of: {', '.join(USES)}.")
    origin = parse_host(host).origin
    return f"{origin} {use}" if use else origin


def _saved(account: str) -> str | None:
    import keyring

    with suppress(Exception):  # no keyring, or a locked one: a server that needs the key will say so
        return keyring.get_password(_SERVICE, account)
    return None
