"""An entity's type: each cue in its name, or in the words around a mention, adds weight to one."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from minirag_core.graph import gazetteer, lexicon
from minirag_core.graph.common_words import is_common
from minirag_core.records import EntityType
from minirag_core.text.words import STOP_WORDS, fold

PERSON, ORGANISATION, PLACE = EntityType.PERSON, EntityType.ORGANISATION, EntityType.PLACE
WORK, CONCEPT = EntityType.WORK, EntityType.CONCEPT

Cue = tuple[EntityType, float]
DECISIVE, STRONG, FAIR, WEAK = 1e6, 6.0, 2.0, 0.5

_REACH = 80  # characters
_WORD = re.compile(r"['’]s\b|[^\W_]+|[^\w\s]")
_INTRODUCTION = re.compile(r"(?: \([^()]*\))?(?: is| was|,) (?:an?|the) ((?:[\w-]+ ){0,5}[\w-]+)")
_PRONOUN = re.compile(r" (?:\w+ ){1,4}?(he|she|his|her|it|its)\b")
_INNER_CAPITAL = re.compile(r"[A-Z][a-z]{2,}[A-Z]")
_SHOUTED = re.compile(r"[A-Z]{2}")
_BY_LAST_WORD = (
    dict.fromkeys(lexicon.CONCEPT_WORDS, CONCEPT)
    | {word + ending: WORK for word in lexicon.WORK_WORDS for ending in ("", "s")}
    | dict.fromkeys(lexicon.PLACE_WORDS, PLACE)
    | dict.fromkeys(lexicon.ORGANISATION_WORDS, ORGANISATION)
)
_BY_NOUN = (
    dict.fromkeys(lexicon.PRODUCT_NOUNS, CONCEPT)
    | dict.fromkeys(lexicon.WORK_NOUNS, WORK)
    | dict.fromkeys(lexicon.PLACE_NOUNS, PLACE)
    | dict.fromkeys(lexicon.ORGANISATION_NOUNS, ORGANISATION)
    | dict.fromkeys(lexicon.PERSON_NOUNS, PERSON)
)
_NUMBERED_WORKS = lexicon.WORK_WORDS - {"game", "series", "show"}
_BEFORE_THINGS = lexicon.USING_VERBS | {"a", "an", "your", "my"}
_ALWAYS_CONCEPTS = lexicon.EVERYDAY_ACRONYMS | lexicon.FEASTS
_ACTS = lexicon.SPEECH_VERBS | {"has", "had", "will"}


def type_by_words(name: str) -> EntityType | None:
    words = _words(name)
    ends_in_number = 0 < len(words[-1]) <= 2 or not words[-1].isalpha()
    if ends_in_number and words[0].removesuffix("s") in _NUMBERED_WORKS:  # Form W-2, Schedule D
        return WORK
    head = words[words.index("of") - 1] if "of" in words[1:] else words[-1]
    return _BY_LAST_WORD.get(head) or (PLACE if len(words) > 1 and words[0] in lexicon.PLACE_OPENERS else None)


def _words(name: str) -> list[str]:
    return fold(name).replace(".", "").split() or [""]


def is_place(words: list[str]) -> bool:
    """The words are folded."""
    region = words[1:] if words and words[0] in gazetteer.COMPASS else words
    return "".join(region) in gazetteer.PLACES


@lru_cache(maxsize=50_000)
def cue_in_name(name: str) -> Cue | None:
    words = _words(name)
    if len(words) == 1 and ("_" in name or not _ALWAYS_CONCEPTS.isdisjoint((words[0], words[0].partition("-")[0]))):
        return CONCEPT, DECISIVE
    if name.islower():
        return None
    if is_place(words):
        return PLACE, DECISIVE
    if by_words := type_by_words(name):
        is_surname = len(words) == 2 and words[0] in gazetteer.GIVEN_NAMES  # Ann Hill
        return (PERSON, FAIR) if is_surname else (by_words, DECISIVE if len(words) > 1 else STRONG)
    if any(map(str.isdigit, name)):
        return CONCEPT, FAIR
    if words[0] in gazetteer.GIVEN_NAMES and len(words) <= 3:
        return PERSON, STRONG
    if len(words) == 1:
        return (ORGANISATION, FAIR) if _INNER_CAPITAL.match(name) and name[-1].islower() else None
    if (is_place(words[:-1]) and words[-1].endswith("s")) or (len(words) == 2 and is_place(words[1:])):
        return ORGANISATION, FAIR  # how teams are named
    return (ORGANISATION, WEAK) if _BY_LAST_WORD.get(words[-2]) is ORGANISATION else None  # Acme News Online


def looks_personal(name: str, written: Container[str]) -> bool:
    """A few capitalised words, none of them everyday, nor among those `written` in lower case in the document."""
    words = name.split()
    if not 2 <= len(words) <= 4 or not STOP_WORDS.isdisjoint(map(str.lower, words[:2])) or _SHOUTED.search(name):
        return False
    own = [word for word in words if word not in lexicon.CONNECTORS]
    if len(words[-1]) == 1 or words[0].lower() in gazetteer.NATIONALITIES:
        return False
    return all(word[0].isupper() and not (is_common(word) or word.lower() in written) for word in own)


def cues_around(text: str, start: int, end: int, in_chat: bool) -> Iterator[Cue]:
    name, after = text[start:end], text[end : end + _REACH]
    earlier, previous = ["", "", *_WORD.findall(text[max(0, start - 24) : start].lower())][-2:]
    following, later = [*_WORD.findall(after[:24]), "", ""][:2]
    owns = following in ("'s", "’s")
    # In "in Acme products", the word before is not about Acme.
    stands_alone = not owns and (not following.isalnum() or following in STOP_WORDS)
    is_one_word = " " not in name
    yield from _introduced(previous if previous != "like" else earlier, after)
    if following in lexicon.PERSON_VERBS or later in ("who", "born") or previous in lexicon.GREETINGS:
        yield PERSON, FAIR
    if (later if owns else following).lower() in lexicon.MEMBERS or following in lexicon.ORGANISATION_VERBS:
        yield ORGANISATION, FAIR
    if (previous in _BEFORE_THINGS and stands_alone) or (name[-1] == "s" and name[:-1].isupper()):
        yield CONCEPT, FAIR
    elif previous == "by" and earlier in lexicon.CORPORATE_DEEDS:
        yield ORGANISATION, FAIR
    elif previous == "the":
        yield from _after_article(name, stands_alone or owns or following.endswith("ed"))
    elif previous in lexicon.PLACE_PREPOSITIONS and stands_alone and name[0].isupper() and not name.isupper():
        yield PLACE, FAIR if is_one_word else 1.5 * FAIR
    elif previous in ("at", "against", "joined", "via", "told") and stands_alone and is_one_word:
        yield (PERSON if in_chat and previous == "told" else ORGANISATION), WEAK
    elif owns or following in _ACTS:
        yield _agent(name, after, in_chat)
    elif in_chat and is_one_word and name.istitle() and stands_alone and not is_common(name):
        yield PERSON, WEAK


def _introduced(previous: str, after: str) -> Iterator[Cue]:
    """ "the novel Emma", and "Emma is a comic novel by ..."."""
    if previous in _BY_NOUN:
        yield _BY_NOUN[previous], FAIR
    if introduction := _INTRODUCTION.match(after):
        noun = None
        for word in introduction[1].split():
            if word in STOP_WORDS or (noun and word not in _BY_NOUN):
                break
            noun = _BY_NOUN.get(word)
        if noun:
            yield noun, FAIR if after.startswith(",") else STRONG


def _after_article(name: str, is_head: bool) -> Iterator[Cue]:
    """People's names take no article. Teams and bands are plurals, and institutions go by their initials."""
    is_plural = name.endswith("s") and name[-2].islower() and not name.endswith(("ss", "us", "is"))
    if is_head and (is_plural or (name.isupper() and name.isalpha() and len(name) > 2)):
        yield ORGANISATION, FAIR
    elif is_head:
        yield CONCEPT, FAIR


def _agent(name: str, after: str, in_chat: bool) -> Cue:
    """It speaks, acts or owns. Prose brings people in by their full names, and a chat does not."""
    if pronoun := _PRONOUN.match(after):
        return (ORGANISATION if pronoun[1].startswith("it") else PERSON), FAIR
    words = name.split()
    may_be_person = (in_chat or len(words) > 1) and name.istitle() and words[0] != "The"
    may_be_person = may_be_person and not all(map(is_common, words))
    return (PERSON if may_be_person else ORGANISATION), WEAK
