"""Who may use the server: an API key, or a token from logging in."""

from collections import deque
from hmac import compare_digest
from threading import Lock
from time import monotonic, time

import bcrypt
import jwt
from fastapi import HTTPException

from app.server.config import ServerConfig
from minirag_core import InvalidInput

_LONGEST_PASSWORD = 72  # bytes: all that bcrypt reads
_MOST_FAILURES, _SECONDS_REMEMBERED = 5, 60


def hash_password(password: str) -> str:
    if not 0 < len(password.encode()) <= _LONGEST_PASSWORD:
        raise InvalidInput(f"A password needs 1 to {_LONGEST_PASSWORD} bytes.")
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt()).decode()


class Accounts:
    def __init__(self, config: ServerConfig, key: str) -> None:
        self._config = config
        self._key = key
        self._secret = jwt.Key.load(config.token_secret, "HS256")
        self._attempts: deque[tuple[float, str]] = deque()  # when and from where; one that succeeds is taken out
        self._counting = Lock()

    def admits(self, api_key: str, authorization: str) -> bool:
        scheme, _, bearer = authorization.partition(" ")
        bearer = bearer.strip() if scheme.lower() == "bearer" else ""
        key = self._key.encode()
        has_key = bool(key) and any(compare_digest(each.encode("latin-1"), key) for each in (api_key, bearer))
        return has_key or (bool(bearer) and self._is_token(bearer))

    def log_in(self, username: str, password: str, client: str) -> str:
        accounts = self._config.auth_accounts
        if not accounts:
            raise HTTPException(400, "This server has no accounts. They are set in AUTH_ACCOUNTS.")
        attempt = self._count_attempt(client)
        # An unknown name takes as long as a known one.
        hashed, given = accounts.get(username) or next(iter(accounts.values())), password.encode()
        if not (len(given) <= _LONGEST_PASSWORD and bcrypt.checkpw(given, hashed.encode()) and username in accounts):
            raise HTTPException(401, "The username or the password is wrong.")
        with self._counting:
            if attempt in self._attempts:
                self._attempts.remove(attempt)
        expires = time() + 3600 * self._config.token_expire_hours
        return jwt.encode({"sub": username, "exp": int(expires)}, self._secret, "HS256")

    def _count_attempt(self, client: str) -> tuple[float, str]:
        """Before the password is checked, so that guesses made all at once count too."""
        with self._counting:
            while self._attempts and self._attempts[0][0] < monotonic() - _SECONDS_REMEMBERED:
                self._attempts.popleft()
            if sum(each == client for _, each in self._attempts) >= _MOST_FAILURES:
                wait = {"Retry-After": str(_SECONDS_REMEMBERED)}
                raise HTTPException(429, "Too many failed logins. Try again in a minute.", wait)
            self._attempts.append(attempt := (monotonic(), client))
            return attempt

    def _is_token(self, token: str) -> bool:
        try:
            claims = jwt.decode(token, self._secret, ["HS256"], {"require": ["exp", "sub"]})
        except jwt.InvalidTokenError:
            return False
        return claims["sub"] in self._config.auth_accounts
