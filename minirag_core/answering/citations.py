"""Finds the spans of the sources that support a sentence. The model is never trusted to cite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.records import Citation, Passage
from minirag_core.retrieval.question import name_terms
from minirag_core.retrieval.trimming import statements
from minirag_core.text.dates import date_terms, spell_date
from minirag_core.text.words import terms

UNSUPPORTED_MARK = " [unsupported]"
_LEAST_SUPPORT = 0.5  # of what the sentence adds to the question
_MOST_CITATIONS = 3
_LONGEST_QUOTE_TOKENS = 60
# Words with which a model frames an answer. They claim nothing.
_FRAMING = frozenset(
    terms(
        """yes answer based text context passage source document conversation message mentioned mentions said
        stated states told provided given following specifically thinks believes feels
        says suggests suggested named called"""
    )
)
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class _Statement:
    citation: Citation
    terms: frozenset[str]
    label_terms: frozenset[str]  # of the title, heading and date that the model saw above it


def cite(number: int, source: Passage, start: int, end: int) -> Citation:
    """`start` and `end` are offsets in the source's text."""
    place = (source.page, source.start + start, source.start + end)
    quote = source.text[start:end]
    return Citation(number, source.document_id, source.document, source.version, *place, quote, source.page_label)


def marks(citations: Sequence[Citation]) -> str:
    numbers = sorted({citation.number for citation in citations})
    return " " + "".join(f"[{number}]" for number in numbers) if numbers else UNSUPPORTED_MARK


class Supporter:
    def __init__(self, question: str, sources: Sequence[Passage]) -> None:
        self._asked = frozenset(text_terms(question))
        self._statements = [
            _Statement(cite(number, source, start, end), frozenset(text_terms(source.text[start:end])), _label(source))
            for number, source in enumerate(sources, 1)
            for start, end in statements(source.text, _LONGEST_QUOTE_TOKENS)
        ]

    def support(self, sentence: str) -> tuple[Citation, ...]:
        """The sources must hold most of what the sentence adds to the question, and all its names and numbers."""
        said = frozenset(text_terms(sentence)) - _FRAMING
        claim = (said - self._asked) or said or self._asked  # a bare "Yes." claims what was asked
        names = claim.intersection(name_terms(sentence))
        chosen: list[_Statement] = []
        missing = claim
        while missing and self._statements and len(chosen) < _MOST_CITATIONS:
            best = max(self._statements, key=lambda each: self._fit(each, missing))
            gained = missing & (best.terms | best.label_terms)
            if not gained or (
                chosen and len(gained) < 2 and not _has_number(gained) and not gained & names and len(claim) > 3
            ):
                break
            chosen.append(best)
            missing -= gained
        if len(missing) > (1 - _LEAST_SUPPORT) * len(claim) or missing & names or _invents_number(missing, chosen):
            return ()
        return tuple(each.citation for each in chosen)

    def _fit(self, statement: _Statement, missing: frozenset[str]) -> float:
        own, labelled = len(missing & statement.terms), len(missing & statement.label_terms - statement.terms)
        return own + 0.9 * labelled + 0.2 * len(self._asked & statement.terms)


def _label(source: Passage) -> frozenset[str]:
    dated = [*terms(spell_date(source.date)), *date_terms(source.date[:10])] if source.date else []
    return frozenset([*terms(f"{source.title} {source.heading}"), *dated])


def _has_number(found: frozenset[str]) -> bool:
    return any(_NUMBER.search(term) for term in found)


def _invents_number(missing: frozenset[str], chosen: list[_Statement]) -> bool:
    """By digits alone, so that "7 pm" agrees with "7pm" and "7:00"."""

    def numbers(found: frozenset[str]) -> set[str]:
        return {digits.lstrip("0") for term in found for digits in _NUMBER.findall(term)} - {""}

    return bool(numbers(missing).difference(*(numbers(each.terms | each.label_terms) for each in chosen)))
