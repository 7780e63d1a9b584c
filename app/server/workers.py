"""Several workers on one shared library, under Gunicorn."""

import logging
import time
from collections.abc import Callable
from typing import Any, ClassVar

from fastapi import FastAPI
from gunicorn.app.base import BaseApplication
from uvicorn_worker import UvicornWorker

from app.server.application import create_app
from app.server.config import ServerConfig
from app.server.serving import UVICORN_OPTIONS, set_to_work
from minirag_core import BackendDown, MiniRAG

log = logging.getLogger(__name__)


class Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS: ClassVar = UVICORN_OPTIONS


class Workers(BaseApplication):  # type: ignore[misc]
    """Each worker opens the library for itself, after the fork."""

    def __init__(self, open_library: Callable[[], MiniRAG], config: ServerConfig, socket_number: int) -> None:
        self._open_library = open_library
        self._config = config
        self._socket_number = socket_number
        super().__init__()

    def load_config(self) -> None:
        config = self._config
        options: dict[str, Any] = {
            "bind": f"fd://{self._socket_number}",
            "workers": config.workers,
            "worker_class": Worker,
            "loglevel": config.log_level,
            "certfile": config.ssl_certfile and str(config.ssl_certfile),
            "keyfile": config.ssl_keyfile and str(config.ssl_keyfile),
            "timeout": 0,  # a new worker may have to wait for the database
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> FastAPI:
        library = self._open_when_reachable()
        app = create_app(library, self._config)
        set_to_work(library)
        return app

    def _open_when_reachable(self) -> MiniRAG:
        """Gunicorn stops altogether if one worker fails to start."""
        while True:
            try:
                return self._open_library()
            except BackendDown as error:
                log.warning("%s", error)
                time.sleep(2)
