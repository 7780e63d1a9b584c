"""Runs the application under uvicorn: in the foreground, or on a thread beside the window."""

import logging
import socket
import ssl
from threading import Thread
from typing import Any

import uvicorn

from app.server.application import create_app
from app.server.config import ServerConfig
from minirag_core import InvalidInput, MiniRAG, MiniRAGError

log = logging.getLogger(__name__)

# Gunicorn's workers have the same.
UVICORN_OPTIONS: dict[str, Any] = {
    "access_log": False,  # addresses hold what was searched for, and a key if a client puts it there
    "server_header": False,
    "proxy_headers": False,  # or a local client could give itself a new address for each guess at a password
    "ws": "none",
    "timeout_graceful_shutdown": 1,
    "timeout_keep_alive": 75,  # longer than clients keep a connection, so that none is closed under a request
}


class Server:
    """It listens from the moment it is made, so that a port in use is an error here and now."""

    def __init__(self, library: MiniRAG, config: ServerConfig) -> None:
        options = uvicorn.Config(
            create_app(library, config),
            log_config=None,
            ssl_certfile=config.ssl_certfile,
            ssl_keyfile=config.ssl_keyfile,
            **UVICORN_OPTIONS,
        )
        try:
            options.load()
        except ssl.SSLError as error:
            raise InvalidInput(f"The TLS certificate or its key cannot be used: {error}") from None
        self._server = uvicorn.Server(options)
        self._socket = listen(config)
        self._thread = Thread(target=self.run, name="server", daemon=True)
        self.url = config.url(self._socket.getsockname()[1])

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()


def listen(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        made = socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInput(f"Port {config.port} of {config.host} cannot be used: {error.strerror}.") from None
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


def set_to_work(library: MiniRAG) -> None:
    """Finishes what an earlier run accepted, and loads the models ahead of the first question."""

    def warm_up() -> None:
        try:
            library.warm_up()
        except MiniRAGError as error:
            log.warning("%s", error)

    library.background.start()
    Thread(target=warm_up, name="warming up", daemon=True).start()
