"""The one route for errors: plain words where they happened, details to copy, and a log file."""

import logging
import platform
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Self

from platformdirs import user_log_path
from PySide6.QtCore import QtMsgType, qInstallMessageHandler

from app.desktop.language import translate
from minirag_core import MiniRAGError

log = logging.getLogger("minirag")


class Problem(str):
    """A cause in plain words, which also carries its exception. A signal keeps that only as `Signal(object)`."""

    error: BaseException

    @classmethod
    def of(cls, error: BaseException) -> Self:
        problem = cls(_plain_words(error))
        problem.error = error
        if not isinstance(error, MiniRAGError):  # the engine's own may name the user's files, and are no faults
            log.error("Unexpected error", exc_info=error)
        return problem

    @property
    def details(self) -> str:
        trace = "".join(traceback.format_exception(self.error))
        return f"{self}\n\nMiniRAG Desktop {app_version()}, {platform.platform()}\n{trace}"


def app_version() -> str:
    from importlib.metadata import version  # slow to import

    return version("minirag-desktop")


def log_file() -> Path:
    return user_log_path("minirag", appauthor=False) / "window.log"


def start_log() -> None:
    with suppress(OSError):  # a full disk must not keep the window from opening and saying so
        log_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.captureWarnings(True)
    qInstallMessageHandler(lambda kind, _, text: log.warning("Qt: %s", text) if kind != QtMsgType.QtDebugMsg else None)


def report_uncaught(show: Callable[[Problem], object]) -> None:
    """Without a terminal, an exception that nothing caught would otherwise vanish."""
    sys.excepthook = lambda _, error, __: show(Problem.of(error))
    threading.excepthook = lambda ended: log.error("Unexpected error in a thread", exc_info=ended.exc_value)


def _plain_words(error: BaseException) -> str:
    if isinstance(error, MiniRAGError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    wording = translate("Problem", "Something unexpected went wrong. {kind}: {cause}")
    return wording.format(kind=type(error).__name__, cause=error)
