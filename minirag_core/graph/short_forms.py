"""The short names of a document, and the full ones that they stand for. One that could mean two stays as it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from minirag_core.graph import gazetteer, lexicon
from minirag_core.graph.cues import FAIR, cue_in_name, is_place
from minirag_core.graph.sightings import LONGEST_ACRONYM
from minirag_core.records import EntityType
from minirag_core.text.words import STOP_WORDS, fold, name_key

_LEGAL_FORMS = lexicon.word_set("co corp corporation gmbh inc llc ltd plc")
_SUFFIXES = lexicon.word_set("jr sr ii iii")


@dataclass
class Candidate:
    """All that one document says of one key."""

    name: str
    proof: float
    speaks: bool
    plain_uses: int  # of the same word in lower case
    weights: dict[EntityType, float]  # of the cues around it
    looks_personal: bool

    @cached_property
    def type(self) -> EntityType:
        weights = dict(self.weights)
        if cue := cue_in_name(self.name) or (self.looks_personal and (EntityType.PERSON, FAIR)):
            weights[cue[0]] = weights.get(cue[0], 0.0) + cue[1] + 0.1
        return max(weights, key=weights.__getitem__, default=EntityType.CONCEPT)

    def weight(self, entity_type: EntityType) -> float:
        return self.weights.get(entity_type, 0.0)


def full_names(entities: Mapping[str, Candidate], seen: Mapping[str, Candidate]) -> dict[str, str]:
    """Keys, from short to full. `seen` also has the words that only ever open a sentence."""
    owners: dict[str, set[str]] = defaultdict(set)
    for key, entity in entities.items():
        if " " in entity.name:
            for short in _short_forms(entity, seen):
                is_plain_word = short not in entities and seen[short].plain_uses and not entity.speaks
                if short != key and not (seen[short].speaks or is_plain_word):
                    owners[short].add(key)
    for keys in owners.values():  # "Ann Lee" and "Ann B. Lee" are one owner of "Lee"
        keys -= {key for key in keys if len(owners.get(key, ())) == 1 and owners[key] <= keys}
    for short, keys in owners.items():
        bodies = {key for key in keys if entities[key].type is EntityType.ORGANISATION}
        if bodies and seen[short].name.isupper():  # it is organisations that go by their initials
            keys &= bodies
    sole = {short: min(keys) for short, keys in owners.items() if len(keys) == 1}
    return {short: sole.get(full, full) for short, full in sole.items()}


def _short_forms(entity: Candidate, seen: Mapping[str, Candidate]) -> Iterator[str]:
    words = [word for word in fold(entity.name).replace(".", "").split() if word not in _SUFFIXES] or [""]
    initials = "".join(word[0] for word in words if word and word not in STOP_WORDS)
    entity_type = entity.type
    if initials in seen and seen[initials].name.isupper() and _has_acronym(initials, entity_type):
        yield initials
    if entity_type is EntityType.PERSON:
        yield from _of_person(entity, [name_key(word) for word in words], seen)
    elif entity_type is EntityType.ORGANISATION:
        if words[-1] in _LEGAL_FORMS and (bare := name_key(" ".join(words[:-1]))) in seen:
            yield bare
        is_team = is_place(words[:-1]) and words[-1].endswith("s")
        if words[-1] in seen and (is_team or words[-1] in lexicon.ORGANISATION_WORDS):
            yield words[-1]


def _has_acronym(initials: str, entity_type: EntityType) -> bool:
    """Two letters fit too many names by chance."""
    return len(initials) > 2 and initials not in lexicon.EVERYDAY_ACRONYMS and entity_type is not EntityType.DATE


def _of_person(person: Candidate, words: list[str], seen: Mapping[str, Candidate]) -> Iterator[str]:
    first, last = words[0], words[-1]
    if len(words) == 3 and len(words[1]) == 1 and first + last in seen:  # a whole middle name may tell father from son
        yield first + last
    is_surely_person = first in gazetteer.GIVEN_NAMES or person.weight(EntityType.PERSON) >= FAIR
    for word in (first, last):
        if word not in seen or seen[word].weight(EntityType.PLACE) or (word == last and "of" in words):
            continue
        if seen[word].name.isupper() and len(word) <= LONGEST_ACRONYM and not person.speaks:
            continue
        is_a_place = word in gazetteer.PLACES
        # "Acme" beside "Acme Nimbus" is as likely the maker of a product.
        is_a_maker = not is_surely_person and seen[word].weight(EntityType.ORGANISATION) >= FAIR
        fits = (is_surely_person or not is_a_place) if word == last else not (is_a_place or is_a_maker)
        if person.speaks or fits:
            yield word
