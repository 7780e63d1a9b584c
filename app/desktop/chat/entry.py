"""What is known of one question and its answer, whether or not it is on the screen."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self

from minirag_core import Answer, Exchange, Passage, Retrieval


class Stage(Enum):
    SEARCHING = auto()
    READING = auto()
    WRITING = auto()
    STOPPING = auto()
    ENDED = auto()


@dataclass(eq=False)
class Entry:
    question: str
    exchange_id: int | None = None  # None until it is saved
    stage: Stage = Stage.SEARCHING
    sources: list[Passage] = field(default_factory=list)
    retrieval: Retrieval | None = None
    streamed: str = ""
    answer: Answer | None = None
    stopped: bool = False
    error: str = ""
    replaces: Entry | None = None

    @classmethod
    def of_exchange(cls, exchange: Exchange) -> Self:
        entry = cls(exchange.question, exchange.id, Stage.ENDED, answer=exchange.answer, stopped=exchange.stopped)
        if exchange.answer:
            entry.sources, entry.retrieval = exchange.answer.sources, exchange.answer.retrieval
        return entry
