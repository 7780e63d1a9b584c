"""From a model's reply to mentions and relations. Whatever the passage does not say is dropped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from minirag_core.enrichment.prompt import FACTS, KINDS, LONGEST_TEXT, MOST_FACTS, MOST_NAMES
from minirag_core.graph import lexicon
from minirag_core.graph.common_words import UNTOPICAL
from minirag_core.graph.sightings import usual_spelling
from minirag_core.records import EntityType
from minirag_core.store.enrichments import StatedRelation
from minirag_core.store.rows import Mention, Role
from minirag_core.text.sentences import Span, sentence_spans
from minirag_core.text.words import STOP_WORDS, UNSPACED, WORD, fold, name_key, terms

_MOST_PLAIN_WORDS = 3  # more is a clause, unless it has capitals
_MOST_LABEL_WORDS = 4  # more is a clause, with an object of its own
_FARTHEST_APART = 400  # characters between the ends of a relation
_VAGUE = UNTOPICAL | lexicon.CALENDAR | lexicon.NAMELESS
_SPACED_LETTER = re.compile(rf"[^\W_{UNSPACED}]")
_PASSIVE = re.compile(r" by (?:an? |the )?$")  # as in "the crane was repaired by Mara"
_BREAK = re.compile(r"\n\n|\n[^\n:]{1,60}: ")  # a new paragraph or message


@dataclass
class Grounded:
    usable: bool = False  # well formed, and names something that is there, or nothing at all
    mentions: list[Mention] = field(default_factory=list)  # those that the passage did not have
    relations: list[StatedRelation] = field(default_factory=list)


@dataclass(frozen=True)
class _Entity:
    key: str
    name: str
    type: EntityType
    spans: list[Span]


def ground(reply: str, text: str, known: list[Mention]) -> Grounded:
    """`known` are the mentions that the passage has without the model."""
    parsed = _parsed(reply)
    if parsed is None:
        return Grounded()
    facts = [each for each in _items(parsed, FACTS, MOST_FACTS) if _is_fact(each)]
    named = [(name, type_) for kind, type_ in KINDS.items() for name in _items(parsed, kind, MOST_NAMES)]
    found: dict[str, _Entity] = {}
    for name, entity_type in named:
        if isinstance(name, str) and (entity := _entity(name, entity_type, text, known)):
            found.setdefault(entity.key, entity)
    relations = {}
    for subject, label, object_ in facts:
        source, target = (_entity(end, EntityType.CONCEPT, text, known) for end in (subject, object_))
        if source and target and source.key != target.key and _is_stated(source, label, target, text):
            source, target = (found.setdefault(end.key, end) for end in (source, target))
            label = " ".join(label.split())
            description = f"{source.name} {label} {target.name}"
            relations[source.key, target.key] = StatedRelation(source.key, target.key, label, description)
    usable = bool(found) or not (named or facts)
    return Grounded(usable, list(_new_mentions(found, text, known)), list(relations.values()))


def _parsed(reply: str) -> dict[str, Any] | None:
    """A model with no schema to hold it may wrap its JSON in prose. One cut short keeps the items that it finished."""
    start = reply.find("{")
    try:
        parsed = from_json(reply[start : reply.rfind("}") + 1 or None], allow_partial=True) if start >= 0 else None
    except ValueError, TypeError:
        return None
    return parsed if isinstance(parsed, dict) and not parsed.keys().isdisjoint([*KINDS, FACTS]) else None


def _items(parsed: dict[str, Any], kind: str, most: int) -> list[Any]:
    """Some servers do not enforce a schema's limits."""
    items = parsed.get(kind)
    return items[: 4 * most] if isinstance(items, list) else []


def _is_fact(item: object) -> bool:
    return isinstance(item, list) and len(item) == 3 and all(isinstance(part, str) for part in item)


def _entity(name: str, entity_type: EntityType, text: str, known: list[Mention]) -> _Entity | None:
    words = WORD.findall(name[: 2 * LONGEST_TEXT])
    while words and words[0].lower() in STOP_WORDS and words[0] != "US":
        del words[0]
    if not words or not (spans := list(_occurrences(words, text))):
        return None
    spelling = " ".join(text[slice(*spans[0])].split())
    if same := _known_as(spelling, known):
        return _Entity(same.key, same.name, same.type, spans)
    if not _is_a_thing(spelling):
        return None
    # Small models file plain phrases under any heading. Only a library or a garden is a name without a capital.
    if spelling[1:].islower() and entity_type is not EntityType.PLACE and (" " in spelling or spelling.islower()):
        entity_type = EntityType.CONCEPT
    return _Entity(name_key(spelling), spelling, entity_type, spans)


def _occurrences(words: list[str], text: str) -> Iterator[Span]:
    """As whole words, whatever their case and whatever joins them."""
    for match in re.finditer(r"[\W_]{0,2}".join(map(re.escape, words)), text, re.IGNORECASE):
        start, end = match.span()
        edges = (text[max(0, start - 1) : start + 1] if start else "", text[end - 1 : end + 1])
        if not any(len(_SPACED_LETTER.findall(edge)) == 2 for edge in edges):
            yield start, end


def _known_as(spelling: str, known: list[Mention]) -> Mention | None:
    """The rules have already joined "Lee" to "Ann Lee"."""
    key = name_key(usual_spelling(spelling))
    if same := next((each for each in known if each.key == key), None):
        return same
    owners = {each.key: each for each in known if not spelling.islower() and key in map(name_key, each.name.split())}
    return next(iter(owners.values())) if len(owners) == 1 else None


def _is_a_thing(spelling: str) -> bool:
    words = WORD.findall(fold(spelling))
    if len(spelling) < 2 or not any(map(str.isalpha, spelling)) or words[-1] in _VAGUE:
        return False
    return not spelling[1:].islower() or (len(words) <= _MOST_PLAIN_WORDS and STOP_WORDS.isdisjoint(words))


def _is_stated(source: _Entity, label: str, target: _Entity, text: str) -> bool:
    """Both ends are near each other in one paragraph or message, in that order, and so is a word of the label."""
    if (
        not 0 < len(WORD.findall(label)) <= _MOST_LABEL_WORDS
        or len(label) > 2 * LONGEST_TEXT
        or not label.isprintable()
    ):
        return False
    wanted = set(terms(label))
    for one in source.spans:
        for other in target.spans:
            start, end = min(one[0], other[0]), max(one[1], other[1])
            in_order = one < other or _PASSIVE.search(text, other[1], one[0])
            if in_order and end - start <= _FARTHEST_APART and not _BREAK.search(text, start, end):
                around = next((text[start:last] for _, last in sentence_spans(text) if last >= end), "")
                if wanted & set(terms(around)) if wanted else fold(label).split()[-1] in WORD.findall(fold(around)):
                    return True
    return False


def _new_mentions(found: dict[str, _Entity], text: str, known: list[Mention]) -> Iterator[Mention]:
    had = {each.key for each in known}
    for start, end in sentence_spans(text):
        for entity in found.values():
            if entity.key not in had and any(start <= first < end for first, _ in entity.spans):
                yield Mention(entity.key, entity.name, entity.type, Role.ENRICHED, start, end)
