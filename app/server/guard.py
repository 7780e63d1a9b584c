"""Every request passes here first: where it comes from, who sends it, and how large it is."""

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.server.accounts import Accounts
from app.server.config import ServerConfig, is_loopback
from app.server.errors import refusal
from app.server.generated_key import KEY_FILE
from app.server.peer_credentials import is_same_user

DOCS_FILES = "/docs-files"
_ALWAYS_OPEN = ("/health", "/auth/login")
_DOCS = ("/docs", "/redoc")
_LONGEST_OTHER_BODY = 8 * 2**20  # of a request that adds no document


class Guard:
    def __init__(self, app: ASGIApp, config: ServerConfig, accounts: Accounts) -> None:
        self._app = app
        self._config = config
        self._accounts = accounts
        # With the generated key, only the documentation pages are public: they hold no data, and take the key.
        whitelist = config.whitelist_paths if config.needs_login else _DOCS
        has_docs = any(path in whitelist for path in _DOCS)
        self._open = [
            *_ALWAYS_OPEN,
            *whitelist,
            *(("/openapi.json", f"{DOCS_FILES}/*") if has_docs else ()),
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, path = Headers(scope=scope), scope["path"]
        limit = self._config.max_upload_size if path.startswith("/documents") else _LONGEST_OTHER_BODY
        try:
            self._check_sender(scope, headers, path)
            _check_size(int(headers.get("content-length", 0)), limit)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, send)
            return
        if path.startswith("/api/"):  # Ollama takes JSON whatever it is called, and its clients rely on that
            MutableHeaders(scope=scope)["content-type"] = "application/json"
        await self._app(scope, _limited(receive, limit), send)

    def _check_sender(self, scope: Scope, headers: Headers, path: str) -> None:
        config, host = self._config, headers.get("host", "")
        is_known = self._accounts.admits(headers.get("x-api-key", ""), headers.get("authorization", ""))
        # A page can point its own name at this address. It has no key, so a request that has one may use any name.
        name = host.lower().removeprefix("[").partition("]" if host.startswith("[") else ":")[0]
        is_ours = is_loopback(name) or name in map(str.lower, (config.host, *config.allowed_hosts))
        takes_any_name = not config.is_local and (is_known or path in _ALWAYS_OPEN or not self._is_open(path))
        if not (is_ours or takes_any_name):
            raise HTTPException(403, "The Host header does not name this server. Add that name to ALLOWED_HOSTS.")
        origin = headers.get("origin")
        is_from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and path not in _DOCS
        if origin not in config.cors_origins and (origin.partition("://")[2] != host if origin else is_from_elsewhere):
            raise HTTPException(
                403, "Web pages of other origins cannot use this server, unless they are in CORS_ORIGINS."
            )
        if is_known or self._is_open(path):
            return
        if config.needs_login:
            cause = "The API key or token is missing, wrong or expired."
        elif scope["client"] and is_same_user(scope["client"], scope["server"]):
            return
        else:
            cause = f"This connection needs the API key, which is in the file {KEY_FILE} in the library's folder."
        raise HTTPException(401, f"{cause} Send X-API-Key, or Authorization: Bearer.", {"WWW-Authenticate": "Bearer"})

    def _is_open(self, path: str) -> bool:
        return any(path.startswith(each[:-1]) if each.endswith("/*") else path == each for each in self._open)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is too large: the limit is {limit:,} bytes.")


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that is sent in chunks, with no length ahead."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, limit)
        return message

    return counted
