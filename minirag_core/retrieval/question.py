"""What a question asks: its terms, its parts, the entities that it names and the type of its answer."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from math import log, sqrt

from sqlalchemy import Connection

from minirag_core.graph import lexicon
from minirag_core.graph.names import find_names
from minirag_core.indexing.keyword_entries import NAMES, TITLES, WORDS
from minirag_core.indexing.keyword_view import KeywordView
from minirag_core.records import EntityType
from minirag_core.retrieval.naming import NO_NAMING, Naming, find_naming, without_naming
from minirag_core.store import documents
from minirag_core.text.dates import date_term, find_dates
from minirag_core.text.words import STOP_WORDS, WORD, fold, terms, word_terms

_PART_JOINT = re.compile(
    r"[;?]|, (?!\d{4})(?:and |but |while |or )?"
    r"| (?:before|after|while|whereas|compared (?:to|with)|versus|and(?= wh| how)) "
)
_LEAST_PART_TERMS = 3
_PASSAGES_SAMPLED = 100  # their documents are those that the question may name
_NAMING_SHARE = 0.3
_MOST_PARTS = 5
_MOST_NAME_WORDS = 10
_ANSWER_TYPES = [
    (re.compile(pattern, re.IGNORECASE), entity_type)
    for pattern, entity_type in (
        (r"^who(?:m|se)?\b|\b(?:which|what) (?:person|individual)", EntityType.PERSON),
        (r"^where\b|\b(?:which|what) (?:city|country|place|state|town|county)", EntityType.PLACE),
        (r"^when\b|\b(?:which|what) (?:is the )?(?:date|day|year|month)", EntityType.DATE),
        (r"\b(?:which|what) (?:company|organi[sz]ation|team|university|agency)", EntityType.ORGANISATION),
        (r"\b(?:which|what) (?:film|movie|song|book|game|album|show)", EntityType.WORK),
    )
]
_REFERS_BACK = re.compile(
    r"^(?:and|but|so|then|what about|how about)\b|\b(?:he|she|it|they|him|her|them|his|its|their|there|those|these)\b"
    r"|\b(?:that|this)\W*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class StartNode:
    key: str
    name: str
    strength: float  # near 1 for a name that few passages have, near 0 for a hub
    terms: frozenset[str]


@dataclass(frozen=True)
class Question:
    text: str
    topic: str  # the text without the words that name documents
    naming: Naming
    shares: dict[str, float]  # of each term in its word: the three terms of "LiHua" are not three words
    weights: dict[str, float]  # share times rarity, summing to 1
    capitalised: frozenset[str]  # terms of its names
    names_stranger: bool  # it has a name that is nowhere in the library
    parts: list[str]  # empty unless it asks about several things
    starts: list[StartNode]
    dates: frozenset[str]  # as index terms
    answer_type: EntityType | None

    def weights_beyond(self, context: Set[str]) -> dict[str, float]:
        """Terms of a document's title or dateline cannot tell one of its sentences from another."""
        return {term: weight for term, weight in self.weights.items() if term not in context}

    def coverage(self, found: Set[str]) -> float:
        """The share of the question that these terms cover."""
        return sum(weight for term, weight in self.weights.items() if term in found)


def naming_in(text: str, view: KeywordView, connection: Connection) -> Naming:
    shares = term_shares(text)
    likely = documents.of_passages(connection, list(view.search(shares, _PASSAGES_SAMPLED)))
    return find_naming(text, shares.keys(), likely)


def topic_and_parts(text: str, naming: Naming) -> list[str]:
    topic = without_naming(text, naming)
    return [topic, *_parts(topic)]


def analyse(text: str, view: KeywordView, naming: Naming = NO_NAMING) -> Question:
    topic, *parts = topic_and_parts(text, naming)
    shares = term_shares(topic) | dict.fromkeys(sorted(naming.terms), _NAMING_SHARE)
    weights = {term: share * rarity(view.frequency(WORDS, term), view.size) for term, share in shares.items()}
    total = sum(weights.values()) or 1.0
    return Question(
        text=text,
        topic=topic,
        naming=naming,
        shares=shares,
        weights={term: weight / total for term, weight in weights.items()},
        capitalised=capitalised_terms(text),
        names_stranger=any(not view.frequency(WORDS, term) for term in name_terms(text)),
        parts=parts,
        starts=_start_nodes(topic, view),
        dates=frozenset(term for term in shares if term.startswith(date_term(""))),
        answer_type=next((entity_type for pattern, entity_type in _ANSWER_TYPES if pattern.search(text)), None),
    )


def with_history(text: str, history: list[dict[str, str]]) -> str:
    """A follow-up such as "and when was that?" is searched together with the exchange that it refers to."""
    leans_on_history = len(terms(text)) < 2 or (_REFERS_BACK.search(text) and not _names(text))
    asked = [message["content"] for message in history if message["role"] == "user"]
    if not (asked and leans_on_history):
        return text
    last_asked = max(index for index, message in enumerate(history) if message["role"] == "user")
    earlier = with_history(asked[-1], history[:last_asked])
    answered = [name for message in history[last_asked + 1 :] for name in _names(message["content"])]
    return " ".join([text, earlier, *list(dict.fromkeys(answered))[:3]])


def term_shares(text: str) -> dict[str, float]:
    shares = {}
    for date in reversed(find_dates(text)):
        shares.update(dict.fromkeys(map(date_term, date.readings), 1.0))
        text = f"{text[: date.start]} {text[date.end :]}"
    for word in WORD.findall(text):
        own = word_terms(word)
        for term in own:
            shares[term] = max(shares.get(term, 0.0), 1 / sqrt(min(len(own), 3)))
    return shares


def capitalised_terms(text: str) -> frozenset[str]:
    words = (word for word in WORD.findall(text) if word[0].isupper() and word.lower() not in lexicon.CALENDAR)
    return frozenset(term for word in words for term in word_terms(word))


def name_terms(text: str) -> list[str]:
    """Unlike `capitalised_terms`, without a word that may be capitalised only because it opens the sentence."""
    return terms(" ".join(_names(text)))


def rarity(frequency: int, size: int) -> float:
    """From 0 for what every passage has to 1 for what one has."""
    return log((size + 2) / (max(frequency, 1) + 0.5)) / log((size + 2) / 1.5)


def known_names(
    text: str, view: KeywordView, fields: tuple[str, ...], capitalised: bool
) -> Iterator[tuple[str, int, int]]:
    """The key and offsets of each longest run of words that is an entity's name."""
    words = list(WORD.finditer(text))
    folded = [fold(word[0]) for word in words]
    covered = 0
    for first, word in enumerate(words):
        if (capitalised and word[0].islower()) or folded[first] == "the":
            continue
        for last in reversed(range(max(first, covered), min(first + _MOST_NAME_WORDS, len(words)))):
            if capitalised and words[last][0].islower():
                continue
            key = "".join(folded[first : last + 1])
            if any(view.frequency(field, key) for field in fields):
                if not STOP_WORDS.issuperset(folded[first : last + 1]) or (last > first and word[0].istitle()):
                    yield key, word.start(), words[last].end()
                    covered = last + 1
                break


def _names(text: str) -> list[str]:
    return [text[name.start : name.end] for name in find_names(text) if name.certain]


def _start_nodes(text: str, view: KeywordView) -> list[StartNode]:
    nodes = {}
    for key, start, end in known_names(text, view, (TITLES, NAMES), capitalised=False):
        name = text[start:end]
        if key.isdigit() or key in lexicon.ORDINARY:
            continue
        own_terms = frozenset(terms(name))
        frequency = view.frequency(NAMES, key)
        if len(name.split()) == 1:  # "director" may be a name somewhere, but is a common word everywhere
            frequency = max([frequency, *(view.frequency(WORDS, term) for term in own_terms)])
        strength = rarity(frequency, view.size)
        if name.islower() and not text[1:].islower():  # the writer capitalises names, and not this
            strength *= 0.3
        nodes[key] = StartNode(key, name, strength, own_terms)
    return list(nodes.values())


def _parts(text: str) -> list[str]:
    parts: list[str] = []
    carried = ""
    for piece in _PART_JOINT.split(text):
        carried = f"{carried} {piece}".strip()
        if len(terms(carried)) >= _LEAST_PART_TERMS:
            parts.append(carried)
            carried = ""
    if parts and carried:
        parts[-1] += f" {carried}"
    return parts[:_MOST_PARTS] if len(parts) > 1 else []
