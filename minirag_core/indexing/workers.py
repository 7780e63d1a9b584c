"""Processes that do the parsing, so that a file which hangs, crashes or eats the memory fails alone.

They are started as a module of their own: multiprocessing would run the user's script again in each.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread
from time import monotonic
from typing import Any

import psutil

from minirag_core.errors import Cause, LibraryError, UnreadableFile

_MEGABYTES = psutil.virtual_memory().total // 2**20
COUNT = max(1, min(os.cpu_count() or 1, 4, _MEGABYTES // 1800))
MOST_MEGABYTES = min(4096, _MEGABYTES // 2)
_START_SECONDS = 120
_KILLED_FROM_OUTSIDE = (-9, -15)


class Cancelled(Exception):
    """Unwinds work that is no longer wanted. The database still lists it as waiting."""


def seconds_for(size: int) -> float:
    """The time limit for a file of so many bytes."""
    return 120 + 10 * (size // 2**20)


class Workers:
    """Safe to call from several threads. A process is started when one is first needed."""

    def __init__(self, cancelled: Callable[[], bool], count: int = COUNT) -> None:
        self.count = count
        self._cancelled = cancelled
        self._closed = False
        self._idle: list[_Worker] = []
        self._places = Semaphore(count)

    def run[T](self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        with self._places:
            self._check_wanted()
            worker = self._take()
            try:
                worker.send((seconds, function, arguments))
                result: T | UnreadableFile = worker.receive(seconds, self._check_wanted)
            except BaseException:
                worker.stop()
                raise
            self._idle.append(worker)
        if isinstance(result, UnreadableFile):
            raise result
        return result

    def close(self) -> None:
        """Calls that are under way raise Cancelled."""
        self._closed = True
        for _ in range(self.count):
            self._places.acquire()
        self.rest()
        self._places.release(self.count)

    def rest(self) -> None:
        """Gives back the memory of those that are not at work."""
        while self._idle:
            self._idle.pop().stop()

    def _check_wanted(self) -> None:
        if self._closed or self._cancelled():
            raise Cancelled

    def _take(self) -> _Worker:
        with suppress(IndexError):
            return self._idle.pop()
        try:
            return _Worker(self._check_wanted)
        except (OSError, UnreadableFile) as error:  # no file is to blame
            raise LibraryError(f"The process that reads files cannot be started: {error}.") from error


class _Worker:
    def __init__(self, check_wanted: Callable[[], None]) -> None:
        modules = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "minirag_core.indexing.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": modules, "OPENBLAS_NUM_THREADS": "1"},  # numpy's idle threads would spin
            start_new_session=True,  # Ctrl+C is for the parent, which would otherwise blame the file
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._watched = psutil.Process(self._process.pid)
        self._replies: SimpleQueue[Any] = SimpleQueue()
        Thread(target=self._listen, name="worker replies", daemon=True).start()
        try:
            self.receive(_START_SECONDS, check_wanted)
        except BaseException:
            self.stop()
            raise

    def send(self, call: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it died, which `receive` tells
            pickle.dump(call, self._process.stdin)
            self._process.stdin.flush()

    def receive(self, seconds: float, check_wanted: Callable[[], None]) -> Any:
        deadline = monotonic() + seconds
        while monotonic() < deadline:
            with suppress(Empty):
                if (reply := self._replies.get(timeout=0.05)) is EOFError:
                    raise self._death()
                return reply
            check_wanted()
            with suppress(psutil.NoSuchProcess):
                if self._watched.memory_info().rss > MOST_MEGABYTES * 2**20:
                    limit = f"the limit is {MOST_MEGABYTES:,} MB"
                    raise UnreadableFile(f"reading the file takes too much memory: {limit}", Cause.TOO_LARGE)
        raise UnreadableFile(f"reading the file takes too long: the limit is {seconds:,.0f} s", Cause.TOO_LARGE)

    def stop(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _death(self) -> UnreadableFile:
        if self._process.wait() in _KILLED_FROM_OUTSIDE:
            return UnreadableFile("the system stopped its reader, perhaps for lack of memory", Cause.INACCESSIBLE)
        return UnreadableFile("the file is damaged: it crashed its reader", Cause.DAMAGED)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(EOFError)
