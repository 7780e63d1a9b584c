"""Finds the long documents that a question names, as "Acme's revenue in FY2022" names Acme_2022_10K.pdf.

Inside such a document the naming words say nothing about which passage is wanted: they would only draw its cover.
"""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from minirag_core.records import Document
from minirag_core.text.words import WORD, terms, word_terms

_LEAST_PASSAGES = 12  # a shorter document is found well enough by its title and text
_MOST_LABEL_WORDS = 6  # a longer one is a headline, which shares a name with many a question
_MOST_NAMED = 12
_LEAD_IN = r"(?:\b(?:according to|as of|in|for|of|at|from|during|and) ){0,3}"
_ARTICLES = r"(?:\b(?:the|its|their|fiscal|year) ){0,3}"
_KIND = r"(?: (?:annual )?(?:report|filing|document|edition)s?\b)?"


@dataclass(frozen=True)
class Naming:
    documents: frozenset[int] = frozenset()
    terms: frozenset[str] = frozenset()  # the names and numbers by which the question points at them


NO_NAMING = Naming()


def find_naming(question: str, asked: Set[str], candidates: Iterable[Document]) -> Naming:
    """`asked` are the question's terms."""
    names = asked & {term for word in WORD.findall(question) if not word.islower() for term in word_terms(word)}
    matches = {each.id: _match(each, asked, names) for each in candidates if each.passages >= _LEAST_PASSAGES}
    by_names = _fullest({id_: match & names for id_, match in matches.items() if match})
    best = _fullest({id_: matches[id_] for id_ in by_names})
    if len(best) > _MOST_NAMED:
        return NO_NAMING
    return Naming(frozenset(best), frozenset().union(*(by_names[id_] for id_ in best)))


def without_naming(text: str, naming: Naming) -> str:
    """What is asked of the named documents: "What was its revenue?". The text stays whole if nothing would be left."""
    words = sorted({word for word in WORD.findall(text) if not naming.terms.isdisjoint(word_terms(word))})
    if not words:
        return text
    word = rf"\b(?:{'|'.join(map(re.escape, words))})\b"
    naming_phrase = rf"(?P<lead>{_LEAD_IN}){_ARTICLES}(?P<name>{word}(?: {word})*)(?P<owns>['’]s?)?{_KIND}"
    rest = " ".join(re.sub(naming_phrase, _pronoun, text).split()).replace(" ?", "?")
    return rest if terms(rest) else text


def _pronoun(phrase: re.Match[str]) -> str:
    if phrase["owns"]:
        return f"{phrase['lead']}its"
    return "" if phrase["lead"] or phrase["name"][-1].isdigit() else "it"


def _fullest(matches: dict[int, frozenset[str]]) -> dict[int, frozenset[str]]:
    """A match of "Acme 2022" outdoes one of "Acme", but not one of "Acme 2021"."""
    return {id_: match for id_, match in matches.items() if not any(match < other for other in matches.values())}


def _match(document: Document, asked: Set[str], names: Set[str]) -> frozenset[str]:
    """The question's terms that are in the document's file name or title, if they amount to naming it."""
    found: set[str] = set()
    for label, words, is_file_name in _labels(document.path, document.title, document.is_file):
        # A small number, as in "chapter-2" or "053", is in a question by chance.
        shared = {term for term in terms(label) if term in asked and not (term.isdigit() and len(term) < 4)}
        is_mostly_there = 2 * sum(not shared.isdisjoint(word_terms(word)) for word in words) > len(words)
        if is_mostly_there or (is_file_name and shared & names):
            found |= shared
    return frozenset(found)


@lru_cache(maxsize=8192)
def _labels(path: str, title: str, is_file: bool) -> list[tuple[str, list[str], bool]]:
    """The file name and the title, if they are short: each with its words, and whether it is the file name."""
    place = PurePath(path)
    labels = {label: WORD.findall(label) for label in {place.stem, title} - {place.name if is_file else path}}
    return [(label, words, label == place.stem) for label, words in labels.items() if len(words) <= _MOST_LABEL_WORDS]
