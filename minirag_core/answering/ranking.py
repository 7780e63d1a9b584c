"""Ranks the sentences of the passages found by how likely each is to hold the answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log1p

from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.records import Passage, Retrieval
from minirag_core.retrieval.modes.mini import Rerank
from minirag_core.retrieval.question import Question
from minirag_core.retrieval.trimming import statements
from minirag_core.text.dates import date_terms, find_dates
from minirag_core.text.sentences import speaker_at
from minirag_core.text.words import terms

_LONGEST_MESSAGE = 70
_CHAINED_PASSAGES = 4
_CHAIN_HANDICAP = 0.3
# Their sum is a log-probability, which tells the selection when it has enough.
_WEIGHTS = {
    "relevance": 0.22,
    "passage": 0.2,
    "covers": 0.9,
    "replies": 1.0,
    "says_more": 1.1,
    "said_by_subject": 1.0,
    "has_wanted_number": 1.4,
    "on_asked_day": 1.5,
}
_COVERAGE_AS_RELEVANCE = 8.0  # where the reranker is off
_WANTS_NUMBER = re.compile(r"\b(?:how (?:many|much|long|soon|old)|what (?:time|percent|number|rate)|when\b)", re.I)


@dataclass(frozen=True)
class Statement:
    """A sentence or a chat message."""

    passage: Passage
    start: int  # offsets in the passage's text
    end: int
    score: float = 0.0
    relevance: float | None = None  # the reranker's logit

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def excerpt(self) -> Passage:
        origin = self.passage.start
        return replace(self.passage, start=origin + self.start, end=origin + self.end, text=self.text)


def ranked_statements(question: Question, passages: Sequence[Passage], rerank: Rerank | None) -> list[Statement]:
    found = [Statement(each, *span) for each in passages for span in statements(each.text, _LONGEST_MESSAGE)]
    found = [each for each in found if not _is_dateline(each)] or found
    logits = rerank([(question.topic, each.text) for each in found]) if rerank and found else []
    signals = [_signals(question, each) for each in found]
    ranked = []
    for index, (statement, own) in enumerate(zip(found, signals, strict=True)):
        own["relevance"] = logits[index] if logits else _COVERAGE_AS_RELEVANCE * own["covers"]
        follows = index > 0 and found[index - 1].passage is statement.passage
        own["replies"] = signals[index - 1]["covers"] if follows else 0.0  # a reply need not repeat the question
        score = sum(weight * own[name] for name, weight in _WEIGHTS.items())
        ranked.append(replace(statement, score=score, relevance=logits[index] if logits else None))
    return sorted(ranked, key=lambda each: -each.score)


def with_chains(ranked: list[Statement], retrieval: Retrieval) -> list[Statement]:
    """Raise the sentences along the best passages' graph paths: a later hop, read alone, looks beside the point."""
    leading = {each.id for each in retrieval.passages[:_CHAINED_PASSAGES]}
    links = []
    for path in retrieval.paths:
        if len(path.passage_ids) > 1 and leading.issuperset(path.passage_ids):
            # Of each passage, the best sentence that names the next entity; of the last, simply the best.
            for passage_id, onward in zip(path.passage_ids, [*path.entities[1:], ""], strict=True):
                links += [each for each in ranked if each.passage.id == passage_id and onward in each.text][:1]
    raised = [
        replace(each, score=max(each.score, ranked[0].score - _CHAIN_HANDICAP)) if each in links else each
        for each in ranked
    ]
    return sorted(raised, key=lambda each: -each.score)


def _signals(question: Question, statement: Statement) -> dict[str, float]:
    message = speaker_at(statement.text, 0)
    said = statement.text[message.end() :] if message else statement.text
    words = set(text_terms(said))
    # Names are in every message of a chat, so only the other words tell one from the next.
    asked = {term: weight for term, weight in question.weights.items() if term not in question.capitalised}
    subject = next((own for word in question.text.split() if word[0].isupper() and (own := terms(word))), [])
    date = statement.passage.date
    return {
        "passage": statement.passage.score,
        "covers": sum(weight for term, weight in asked.items() if term in words) / (sum(asked.values()) or 1),
        "says_more": log1p(len(words - question.weights.keys())),
        "said_by_subject": bool(message and set(subject) & set(terms(message["speaker"]))),
        "has_wanted_number": bool(_WANTS_NUMBER.search(question.text)) and any(map(str.isdigit, said)),
        "on_asked_day": bool(date and not question.dates.isdisjoint(date_terms(date[:10]))),
    }


def _is_dateline(statement: Statement) -> bool:
    """It holds only the passage's date, which the model is given anyway."""
    text, date = statement.text, statement.passage.date or ""
    return any(
        each.day and date.startswith(each.day) and len(terms(text[: each.start] + text[each.end :])) < 2
        for each in find_dates(text)
    )
