"""The program that a worker process runs: calls come on stdin, and their results go to stdout."""

import faulthandler
import gc
import os
import pickle
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any

from minirag_core.errors import UnreadableFile
from minirag_core.reading import reading_errors

_GRACE_SECONDS = 10


def serve() -> None:
    gc.set_threshold(50_000)  # parsing makes many objects and few cycles
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a parser prints must not get among the replies
    calls: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=[calls], daemon=True).start()
    result: object = "ready"
    while True:
        pickle.dump(result, replies)
        replies.flush()
        result = None  # it may be large, and the next call a long way off
        result = _call(*calls.get())


def _receive(calls: SimpleQueue[Any]) -> None:
    """The pipe closes when the parent dies, however it dies."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def _call(seconds: float, function: Any, arguments: Any) -> object:
    # The parent keeps the time. This ends an orphan that is stuck in C code, where no Python thread can run.
    faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
    try:
        with reading_errors():
            return function(*arguments)
    except UnreadableFile as error:
        return error
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve()
