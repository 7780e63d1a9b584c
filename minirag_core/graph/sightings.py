"""Everything in a passage that may be an entity. What the whole document says of each is weighed afterwards."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from minirag_core.graph import gazetteer, lexicon
from minirag_core.graph.common_words import is_common
from minirag_core.graph.cues import DECISIVE, STRONG, Cue, cues_around, type_by_words
from minirag_core.graph.names import Name, find_names
from minirag_core.graph.phrases import phrases_in
from minirag_core.graph.unspaced import HAS_HAN_OR_KANA, find_terms
from minirag_core.records import EntityType
from minirag_core.store.rows import Role
from minirag_core.text.dates import date_term, find_dates
from minirag_core.text.sentences import Span, is_row, sentence_spans, speaker_at, starts_line
from minirag_core.text.words import name_key, plain_spaces

_JOINED_NAME = re.compile(r"(?!Mc|Mac[A-Z]|Fitz|(?:D[aeiu]|L[ae]|Van)[A-Z])(?:[A-Z][a-z]+(?:-[a-z]+)?){2,3}")
_PLURAL = re.compile(r"(?<=[A-Z]{2})s$|(?:(?<=^Form)|(?<=^Schedule))s(?= )")
_FRAGMENT = re.compile(r"[A-Z](?:-[a-z]+|\.? \d+|_\w\w?)")  # "T-shirt", "Q 4", "E_k"
_LIST_LETTER = re.compile(r"[A-Z]\. (?=\w+$)")
_ITEM_NUMBER = re.compile(r"\d[.)]? $")
_SMALL_WORD = re.compile(r"(?<![\w'’-])[a-z]{2,}")
_KINDS = (lexicon.ORGANISATION_WORDS | lexicon.PLACE_WORDS | lexicon.WORK_WORDS | lexicon.CONCEPT_WORDS) - (
    lexicon.LEGISLATURES
)

# How far one sighting goes towards making an entity.
SURE, HALF, NONE = 2, 1, 0
LONGEST_ACRONYM = 4  # a longer word in capitals may be a plain one, shouted


class Sighting(NamedTuple):
    key: str
    name: str
    role: Role
    sentence: Span
    proof: int = SURE
    cues: tuple[Cue, ...] = ()
    opens: bool = False  # a sentence or a clause


@dataclass(frozen=True)
class Setting:
    """What is known of the document before its sentences are looked at."""

    in_chat: bool
    japanese: bool
    phrases: dict[str, str]
    words: Counter[str]  # as they are written


def sightings_in(text: str, headings: set[str], setting: Setting) -> Iterator[Sighting]:
    speaker = None
    for start, end in sentence_spans(text):
        if text[start:end] in headings:  # capitals in a heading are style, not names
            continue
        said_from = start
        if setting.in_chat and starts_line(text, start):
            message = speaker_at(text, start)
            speaker, said_from = (
                (_speaker(message["speaker"], text[message.end() : end]), message.end()) if message else (None, start)
            )
        found = list(_in_sentence(plain_spaces(text[said_from:end]), (start, end), setting))
        if speaker and (found or said_from > start):
            yield Sighting(name_key(speaker), speaker, Role.SPEAKER, (start, end), SURE, _surely(EntityType.PERSON))
        yield from found


def _speaker(speaker: str, said: str) -> str | None:
    """Chat programs write "AnnLee" for Ann Lee."""
    is_time = speaker.lower().replace(".", "").split()[0] in lexicon.CLOCK and not speaker.istitle()  # "8 PM: dinner"
    is_label = all(map(is_common, speaker.split())) and (" " in speaker or said[:1].isdigit())  # "Age: 24"
    if is_time or is_label:
        return None
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", speaker) if _JOINED_NAME.fullmatch(speaker) else speaker


def _surely(entity_type: EntityType) -> tuple[Cue, ...]:
    return ((entity_type, DECISIVE),)


def _in_sentence(sentence: str, span: Span, setting: Setting) -> Iterator[Sighting]:
    dates = find_dates(sentence)
    for date in dates:
        if date.day:
            yield Sighting(date_term(date.day), date.day, Role.NAMED, span, SURE, _surely(EntityType.DATE))
    for name in find_names(sentence):
        identity = _identity(sentence[name.start : name.end])
        if identity and not (dates and any(date.start <= name.start < date.end for date in dates)):
            key, spelling = identity
            cues = tuple(cues_around(sentence, name.start, name.end, setting.in_chat))
            told = ((name.type, STRONG),) if name.type else ()
            proof = _proof(name, spelling, sentence, setting)
            yield Sighting(key, spelling, Role.NAMED, span, proof, cues + told, name.opens)
    for phrase in phrases_in(sentence, setting.phrases) if setting.phrases else ():
        yield Sighting(name_key(phrase), phrase, Role.PHRASE, span, SURE, ((EntityType.CONCEPT, STRONG),))
    if not sentence.isascii() and HAS_HAN_OR_KANA.search(sentence):
        for text, entity_type, is_name in find_terms(sentence, setting.japanese):
            role = Role.PHRASE if entity_type is EntityType.CONCEPT else Role.NAMED
            cues = () if role is Role.PHRASE else ((entity_type, STRONG),)
            yield Sighting(name_key(text), text, role, span, SURE if is_name else HALF, cues)


@lru_cache(maxsize=50_000)
def _identity(written: str) -> tuple[str, str] | None:
    """The key and spelling, if it names anything."""
    spelling = usual_spelling(written)
    return (name_key(spelling), spelling) if _names_something(spelling) else None


def usual_spelling(name: str) -> str:
    """One spelling for "U.S." and "USA", and for "PDF" and "PDFs"."""
    return gazetteer.ABBREVIATIONS.get(name.replace(".", "")) or _PLURAL.sub("", name)


def _names_something(name: str) -> bool:
    first, _, rest = name.lower().replace(".", "").partition(" ")
    if not rest and (first in lexicon.NAMELESS or {first, first.removesuffix("s")} & gazetteer.NATIONALITIES):
        return False
    is_numbered = first in lexicon.NUMBERED and (rest[:1].isdigit() or (rest != "" and not rest.strip("ivx")))
    return bool(name_key(name)) and not is_numbered and not _FRAGMENT.fullmatch(name)


def _proof(name: Name, spelling: str, sentence: str, setting: Setting) -> int:
    """Plain words have capitals in labels, lists and headlines too. Only running text shows that they are a name."""
    if name.type or not name.certain:
        is_known = name.type or spelling.lower() in gazetteer.PLACES
        return SURE if is_known else NONE
    words = _LIST_LETTER.sub("", spelling).lower().replace("-", " ").split()
    is_label = name.opens and sentence.startswith(":", name.end) and (any(map(is_common, words)) or is_row(sentence))
    # "the Commission" is short for another name, and "B. Describe" opens an item of a list.
    if is_label or (len(words) == 1 and (words[0] in _KINDS or (words[0] in setting.words and " " in spelling))):
        return NONE
    if spelling.isupper() and len(spelling) <= LONGEST_ACRONYM and not sentence.isupper():
        return SURE
    if not all(word in setting.words or is_common(word) for word in words):
        return SURE
    if len(words) > 1 and type_by_words(spelling) and not name.opens:
        return SURE
    cites_heading = sentence.endswith(("See ", "see ", "under "), 0, name.start)
    opens_item = _ITEM_NUMBER.search(sentence, max(0, name.start - 3), name.start)  # "4711 Fix the build"
    if cites_heading or opens_item or not _is_in_prose(name, sentence):
        return NONE
    return HALF if len(words) > 1 and all(word in setting.words for word in words) else SURE


def _is_in_prose(name: Name, sentence: str) -> bool:
    near = sentence[max(0, name.start - 40) : name.end + 40]
    return any(len(word) > 3 or word in ("is", "was", "has") for word in _SMALL_WORD.findall(near))
