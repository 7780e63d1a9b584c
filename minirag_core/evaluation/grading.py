"""Grades by rule: no model and no person is involved, so a right answer in other words can be graded wrong."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from minirag_core.evaluation.questions import Evidence, GoldQuestion
from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.records import Answer, AnswerKind, Passage
from minirag_core.retrieval.question import term_shares
from minirag_core.text.words import WORD, name_key

_LEAST_EVIDENCE_WORDS = 0.8
_LEAST_ANSWER_TERMS = 0.5


def evidence_found(gold: GoldQuestion, passages: Sequence[Passage]) -> list[bool]:
    return [_is_found(item, passages) for item in gold.evidence]


def grade(gold: GoldQuestion, answer: Answer) -> str:
    """ "correct", "wrong", "declined" or "ungraded". Declining an unanswerable question is correct."""
    if answer.kind is AnswerKind.DECLINED:
        return "declined" if gold.answerable else "correct"
    if not gold.answerable:
        return "wrong"
    if not gold.answers:
        return "ungraded"
    said = " ".join(sentence.text for sentence in answer.sentences) or answer.text
    return "correct" if any(_agrees(said, expected, gold.question) for expected in gold.answers) else "wrong"


def _agrees(said: str, expected: str, question: str) -> bool:
    if name_key(expected) in ("yes", "no"):
        return [word.lower() for word in WORD.findall(said)[:1]] == [name_key(expected)]
    wanted = term_shares(expected).keys()
    # Repeating the question earns nothing, unless the answer is one of the options that it offers.
    telling = (wanted - set(text_terms(question))) or wanted
    if not telling:
        return name_key(expected) in name_key(said)
    return len(set(text_terms(said)).intersection(telling)) >= _LEAST_ANSWER_TERMS * len(telling)


def _is_found(item: Evidence, passages: Sequence[Passage]) -> bool:
    own = [each for each in passages if _is_from(each, item.document) and item.page in (None, each.page)]
    seen, wanted = _words(each.text for each in own), _words(item.words)
    return bool(own) and len(seen & wanted) >= _LEAST_EVIDENCE_WORDS * len(wanted)


def _words(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"[^\W_]+", " ".join(texts).lower()))


def _is_from(passage: Passage, name: str) -> bool:
    path = PurePath(passage.document)
    spellings = (name_key(path.stem), name_key((passage.date or "").replace("T", "")))
    return f"/{path.as_posix()}".endswith(f"/{name}") or name_key(name) in spellings
