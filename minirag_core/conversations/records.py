"""Saved conversations, as callers get them."""

from dataclasses import dataclass
from datetime import datetime

from minirag_core.records import Answer

LONGEST_TITLE = 200


@dataclass(frozen=True)
class Conversation:
    id: int
    title: str
    updated: datetime
    exchanges: int
    excerpt: str  # around the words that were searched for, or else the start of the last answer


@dataclass(frozen=True)
class Exchange:
    """A question and its answer."""

    id: int
    conversation_id: int
    question: str  # as it was typed, with any prefix
    asked: datetime
    answer: Answer | None  # None if the model failed, or the program ended first
    stopped: bool = False  # the answer was cut short
