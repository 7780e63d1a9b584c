"""Chooses the sentences that the model reads. Its reading is most of the wait, and stray sentences mislead it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import exp, inf

from minirag_core.answering.ranking import Statement
from minirag_core.records import Passage
from minirag_core.text.words import estimate_tokens

_SURE_ENOUGH = 0.85
_LEAST_TOKENS = 40
_ASKS_FOR_SEVERAL = re.compile(
    r"\band (?:wh|how)|\?.+\?|\b(?:list|all the|compare|explain|describe|tell me about)\b", re.IGNORECASE
)


def asks_for_one_fact(question: str) -> bool:
    return not _ASKS_FOR_SEVERAL.search(question)


def select(ranked: Sequence[Statement], budget: int, one_fact: bool) -> list[Passage]:
    """The best statements within the budget, neighbours joined. For `one_fact`, only until they likely hold it."""
    odds = [exp(each.score - ranked[0].score) for each in ranked]
    wanted = _SURE_ENOUGH * sum(odds) if one_fact else inf
    tokens = 0
    chosen: list[Statement] = []
    for statement, own_odds in zip(ranked, odds, strict=True):
        tokens += estimate_tokens(statement.text)
        if chosen and (tokens > budget or (wanted <= 0 and tokens > _LEAST_TOKENS)):
            break
        chosen.append(statement)
        wanted -= own_odds
    runs: list[Statement] = []
    for statement in sorted(chosen, key=lambda each: (each.passage.id, each.start)):
        last = runs[-1] if runs else None
        if last and last.passage is statement.passage and not last.passage.text[last.end : statement.start].strip():
            runs[-1] = replace(last, end=statement.end, score=max(last.score, statement.score))
        else:
            runs.append(statement)
    return [each.excerpt for each in sorted(runs, key=lambda each: -each.score)]


def in_reading_order(sources: Sequence[Passage]) -> list[Passage]:
    """The best document first, and each document's passages as they stand in it."""
    documents = [each.document_id for each in sources]
    return sorted(sources, key=lambda each: (documents.index(each.document_id), each.start))
