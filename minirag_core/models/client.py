"""Calls to a model's server.

It speaks HTTP itself. The vendors' packages cannot hang up before the first token, and would hand the user's text
and keys to an environment proxy or to the target of a redirect.
"""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from ssl import PROTOCOL_TLS_CLIENT
from threading import Event
from typing import Any

from minirag_core.errors import InvalidInput, ModelError
from minirag_core.models import failures
from minirag_core.models.chat import Stopped, relay
from minirag_core.models.endpoints import THIS_COMPUTER, Address, Endpoint
from minirag_core.models.keys import checked_key, key_for
from minirag_core.models.retry_after import parse_retry_after

RETRY_SECONDS = (0.5, 2.0)
_RETRYABLE_STATUSES = (*failures.BUSY, 500)
_CONNECT_SECONDS = 10


class Client:
    def __init__(self, endpoint: Endpoint, key: str | None = None) -> None:
        self.endpoint = endpoint
        self._given_key = checked_key(key) if key else None
        # A locked keyring asks for a password. An Ollama here rarely has a key, so it must first ask for one.
        self._may_want_key = endpoint.binding != "ollama" or endpoint.place != THIS_COMPUTER

    @property
    def address(self) -> Address:
        try:
            return self.endpoint.address
        except InvalidInput as error:
            raise failures.no_address(self.endpoint, error) from None

    def stream[Piece](
        self, path: str, body: object, read: Callable[[HTTPResponse], Iterator[Piece]], *cancels: Event
    ) -> Iterator[Piece]:
        """What `read` makes of the reply. It may raise what a wrong shape raises. Cancelling hangs up."""
        with closing(_Line()) as line:
            yield from relay(lambda stopped: self._exchange(line, path, body, read, stopped), *cancels)

    def fetch[Piece](self, path: str, body: object, read: Callable[[Any], Piece], *cancels: Event) -> Piece:
        """What `read` makes of a JSON reply. Without a body it is a GET."""
        for result in self.stream(path, body, lambda response: iter([read(json.load(response))]), *cancels):
            return result
        raise ModelError(f"The call to {self.endpoint.host} was cancelled.")

    def refusal(self, status: int, error: object) -> failures.Refusal:
        return failures.refusal(self.endpoint, status, error, self._key())

    def _exchange[Piece](
        self, line: _Line, path: str, body: object, read: Callable[[HTTPResponse], Iterator[Piece]], stopped: Stopped
    ) -> Iterator[Piece]:
        address, data = self.address, None if body is None else json.dumps(body).encode()
        for pause in (*RETRY_SECONDS, None):
            headers = self._headers()
            with closing(self._connect(address)) as connection:
                line.socket = connection.sock
                if stopped():
                    return
                status = None
                try:
                    connection.request("POST" if data else "GET", path, data, headers)
                    with connection.getresponse() as response:
                        status = response.status
                        if status == 200:
                            yield from read(response)
                            return
                        pause = self._pause_after(response, pause)
                except TimeoutError as error:
                    raise failures.silent(self.endpoint) from error
                except (OSError, HTTPException) as error:
                    if pause is None or status:  # a reply that has begun cannot be begun again
                        raise failures.broke_off(self.endpoint) from error
                except (ValueError, TypeError, LookupError, AttributeError) as error:
                    raise failures.stranger(self.endpoint, status) from error
            if line.hung_up.wait(pause):
                return

    def _pause_after(self, response: HTTPResponse, usual: float | None) -> float:
        """The seconds to wait before a failed call is made again. Raises if it will not be."""
        if usual is not None and response.status in (401, 403) and not self._may_want_key:
            self._may_want_key = True
            return 0
        if response.status not in _RETRYABLE_STATUSES:
            raise self._failure(response)
        delay_seconds = parse_retry_after(response.getheader)
        if delay_seconds is not None and delay_seconds > self.endpoint.timeout:
            raise failures.create_retry_delay_error(self.endpoint, response.status, delay_seconds)
        if usual is None:
            raise self._failure(response)
        return usual if delay_seconds is None else delay_seconds

    def _key(self) -> str | None:
        return self._given_key or key_for(self.endpoint, self._may_want_key)

    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "User-Agent": "MiniRAG"}
        if key := self._key():
            headers |= (
                {"api-key": key} if self.endpoint.binding == "azure_openai" else {"Authorization": f"Bearer {key}"}
            )
        return headers

    def _connect(self, address: Address) -> HTTPConnection:
        patience = min(self.endpoint.timeout, _CONNECT_SECONDS)
        if address.scheme == "https":
            from truststore import SSLContext

            context = SSLContext(PROTOCOL_TLS_CLIENT)  # the system's certificates, an employer's own included
            connection: HTTPConnection = HTTPSConnection(address.name, address.port, timeout=patience, context=context)
        else:
            connection = HTTPConnection(address.name, address.port, timeout=patience)
        try:
            connection.connect()
        except (OSError, UnicodeError) as error:
            raise failures.unreachable(self.endpoint, error) from error
        connection.sock.settimeout(self.endpoint.timeout)
        return connection

    def _failure(self, response: HTTPResponse) -> ModelError:
        text = response.read(100_000).decode(errors="replace")
        try:
            return self.refusal(response.status, json.loads(text))
        except ValueError:
            wrong_place = response.status < 400 or response.status in (404, 405)
            return (
                failures.stranger(self.endpoint, response.status)
                if wrong_place
                else self.refusal(response.status, text)
            )


class _Line:
    """The connection in use. Another thread may close it, which also stops the server's work."""

    def __init__(self) -> None:
        self.socket: socket.socket | None = None
        self.hung_up = Event()

    def close(self) -> None:
        self.hung_up.set()
        if self.socket:
            with suppress(OSError):  # it is already closed if the reply was whole
                self.socket.shutdown(socket.SHUT_RDWR)
