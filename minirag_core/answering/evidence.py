"""Whether a search's passages are worth answering from. A small model would invent an answer from any."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from minirag_core.indexing.keyword_entries import document_terms, text_terms
from minirag_core.records import Passage, Retrieval
from minirag_core.retrieval.question import Question
from minirag_core.text.sentences import is_row
from minirag_core.text.words import terms

_CONVINCING_SCORE = 12.5  # on the scale of `mini` mode's weights
# In the reranker's logits.
_ABSENT_BELOW, _CLEAR_FROM = -1.0, 4.0
_THING_ABSENT_BELOW = 1.25  # asked for a kind of thing, a small model picks any that it is shown
_THING_MISSING = 3.0
_SENTENCE_HANDICAP = 1.5  # only `mini` has whole passages read, and a sentence alone scores lower
# In shares of the question's words.
_FULLY_COVERED, _CHAIN_COVERED, _BARELY_COVERED = 0.85, 0.55, 0.3
_THING_ASKED_FOR = re.compile(
    r"(?:what|which)(?: (?:is|was|are|were) the)?(?: (?:type|kind|sort|name|amount|brand)s? of(?: the)?)? (.{1,60}?) "
    r"(?:did|does|do|is|was|are|were|will|has|have|of|that|for|in|on|to)\b",
    re.IGNORECASE,
)
# A text tells these without using the word.
_ABSTRACT = frozenset(terms("aspect topic theme subject idea point purpose role opinion reaction response thing"))
_ASKS_TO_COUNT = re.compile(r"\b(?:how many|number of|count|total|sum|average|mean|median)\b", re.IGNORECASE)


class Strength(Enum):
    ABSENT = auto()
    DOUBTFUL = auto()  # answered only if the model's first sentence turns out to be in the evidence
    CLEAR = auto()


def vocabulary(passages: Sequence[Passage]) -> set[str]:
    return {
        term
        for each in passages
        for term in (*text_terms(each.text), *document_terms(each.document, each.title, each.date, each.heading))
    }


def strength(question: Question, retrieval: Retrieval, logits: Sequence[float]) -> Strength:
    """`logits` are the reranker's for single sentences, if it ran."""
    best = retrieval.passages[:3]
    if not best:
        return Strength.ABSENT
    found = vocabulary(best)
    covered = question.coverage(found)
    if not logits:
        return Strength.ABSENT if covered < _BARELY_COVERED else Strength.DOUBTFUL
    relevance = max(logits) + _SENTENCE_HANDICAP if retrieval.relevance is None else max(retrieval.relevance, *logits)
    thing = _THING_ASKED_FOR.match(question.text)
    if thing and terms(thing[1]) and found.isdisjoint(terms(thing[1])) and _ABSTRACT.isdisjoint(terms(thing[1])):
        relevance -= _THING_MISSING
    if relevance >= (_THING_ABSENT_BELOW if thing or question.names_stranger else _ABSENT_BELOW):
        return Strength.CLEAR if relevance >= _CLEAR_FROM else Strength.DOUBTFUL
    if question.names_stranger:
        return Strength.ABSENT
    # The reranker reads one English passage at a time, so it underrates chains, dates and other languages.
    ids = {each.id for each in best}
    is_chain = any(len(path.passage_ids) > 1 and ids.issuperset(path.passage_ids) for path in retrieval.paths)
    is_covered = question.coverage(vocabulary(best[:1])) >= _FULLY_COVERED
    is_dated = not question.dates.isdisjoint(vocabulary(best[:1]))
    is_foreign = sum(not term.isascii() for term in question.weights) > len(question.weights) / 2
    is_convincing = retrieval.mode == "mini" and best[0].score >= _CONVINCING_SCORE
    if (
        is_covered
        or is_dated
        or is_convincing
        or ((is_chain or question.naming.documents) and covered >= _CHAIN_COVERED)
        or (is_foreign and covered >= _BARELY_COVERED)
    ):
        return Strength.DOUBTFUL
    return Strength.ABSENT


def counts_over_rows(question: str, sources: Sequence[Passage]) -> bool:
    return _ASKS_TO_COUNT.search(question) is not None and any(map(is_row, sources[0].text.splitlines()))
