"""The queue in front of the models: questions, then merges, then extraction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from threading import Condition, Event
from time import monotonic

from minirag_core.models.chat import CANCEL_POLL_SECONDS, Stopped

QUIET_SECONDS = 0.5  # a question is several steps, and background work started between two would only be stopped


class Priority(IntEnum):
    QUESTION = 0
    MERGE = 1
    EXTRACTION = 2


@dataclass(eq=False)
class Turn:
    role: str
    concurrency: int
    priority: Priority
    halt: Event = field(default_factory=Event)  # tells the model to stop
    preempted: bool = False


class Queue:
    """The calls to one computer. Its models share its processors, so a question stops background work on any."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._waiting: list[Turn] = []
        self._running: list[Turn] = []
        self._quiet_from = 0.0

    @contextmanager
    def taking(self, turn: Turn, stopped: Stopped) -> Iterator[bool]:
        """Waits for the turn. Yields False if `stopped` came first."""
        try:
            yield self._wait(turn, stopped)
        finally:
            with self._changed:
                self._waiting = [each for each in self._waiting if each is not turn]
                self._running = [each for each in self._running if each is not turn]
                if turn.priority is Priority.QUESTION:
                    self._quiet_from = monotonic() + QUIET_SECONDS
                self._changed.notify_all()

    def wait_for_running(self, role: str, seconds: float) -> None:
        """Not for those that start later, so that a stream of them holds nobody up."""
        with self._changed:
            running = {each for each in self._running if each.role == role}
            self._changed.wait_for(lambda: running.isdisjoint(self._running), seconds)

    def _wait(self, turn: Turn, stopped: Stopped) -> bool:
        with self._changed:
            self._waiting = sorted([*self._waiting, turn], key=lambda each: each.priority)
            if turn.priority is Priority.QUESTION:
                self._preempt()
            while not stopped():
                if self._may_start(turn):
                    self._waiting.remove(turn)
                    self._running.append(turn)
                    return True
                self._changed.wait(CANCEL_POLL_SECONDS)
        return False

    def _preempt(self) -> None:
        for each in self._running:
            if each.priority is not Priority.QUESTION:
                each.preempted = True
                each.halt.set()

    def _may_start(self, turn: Turn) -> bool:
        questions = any(each.priority is Priority.QUESTION for each in self._waiting + self._running)
        if turn.priority is not Priority.QUESTION and (questions or monotonic() < self._quiet_from):
            return False
        ahead = self._running + self._waiting[: self._waiting.index(turn)]
        return sum(each.role == turn.role for each in ahead) < turn.concurrency
