"""The graph's instant tier: the entities of a document, found without a language model.

Only the document itself is consulted, so the graph never depends on the order of adding.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain
from math import inf

from minirag_core.graph import lexicon
from minirag_core.graph.cues import DECISIVE, looks_personal, type_by_words
from minirag_core.graph.phrases import key_phrases
from minirag_core.graph.short_forms import Candidate, full_names
from minirag_core.graph.sightings import LONGEST_ACRONYM, SURE, Setting, Sighting, sightings_in
from minirag_core.graph.unspaced import is_japanese
from minirag_core.records import EntityType
from minirag_core.store.rows import Mention, Role
from minirag_core.text.sentences import is_chat, sentence_spans
from minirag_core.text.words import name_key

_QUALIFIER = re.compile(r" ?\([^()]*\)$")
_MOST_TITLE_WORDS = 10
_TWO_CAPITALS = re.compile("[A-Z]{2}")


def extract_mentions(passages: list[tuple[str, str]], title: str) -> list[list[Mention]]:
    """The mentions of each passage, given as its text and its heading."""
    texts = [text for text, _ in passages]
    whole = "\n".join(texts)
    words = Counter(whole.replace(",", " ").split())
    setting = Setting(is_chat(whole), is_japanese(whole), key_phrases(texts), words)
    sightings = [list(sightings_in(text, {title, heading}, setting)) for text, heading in passages]
    if passages and title_keys(title):
        sightings[0].insert(0, _title_sighting(title, texts[0]))
    entities = _entities(list(chain.from_iterable(sightings)), words)
    return [_mentions(own, entities) for own in sightings]


@lru_cache(maxsize=8192)
def title_keys(title: str) -> list[str]:
    """The names that a title goes by: "Paris, Texas (film)" is also called "Paris, Texas" and "Paris"."""
    name = _QUALIFIER.sub("", title)
    if len(name.split()) > _MOST_TITLE_WORDS:
        return []
    return [key for key in dict.fromkeys(map(name_key, (name, title, name.partition(",")[0]))) if key]


def _title_sighting(title: str, text: str) -> Sighting:
    name = _QUALIFIER.sub("", title).strip() or title
    sentences = sentence_spans(text)
    sentence = sentences[1] if len(sentences) > 1 and text.startswith(title) else sentences[0]
    by_qualifier = type_by_words(title.replace("(", " ").replace(")", " ")) if name != title else None
    cues = ((by_qualifier, DECISIVE),) if by_qualifier else ()
    return Sighting(title_keys(title)[0], name, Role.TITLE, sentence, SURE, cues)


def _entities(sightings: list[Sighting], words: Counter[str]) -> dict[str, Mention]:
    """For each key that is an entity, the key, name and type that all its mentions in this document get."""
    by_key: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        by_key[sighting.key].append(sighting)
    tails = {key: tail for key, own in by_key.items() if (tail := _tail(own)) in by_key}
    for key in tails:
        del by_key[key]
    seen = {key: _candidate(own, words) for key, own in by_key.items()}
    proven = {key: candidate for key, candidate in seen.items() if key and _is_proven(candidate)}
    entities = {key: Mention(key, each.name, each.type, Role.NAMED, 0, 0) for key, each in proven.items()}
    entities |= {short: entities[full] for short, full in full_names(proven, seen).items()}
    return entities | {key: entities[tail] for key, tail in tails.items() if tail in entities}


def _tail(sightings: list[Sighting]) -> str | None:
    """In "Watching Ann Lee", the first word may have its capital only because it opens a sentence."""
    words = sightings[0].name.split()
    is_doubtful = len(words) > 2 and words[0] != "The" and all(each.opens for each in sightings)
    return name_key(" ".join(words[1:])) if is_doubtful and words[1][0].isupper() else None


def _candidate(sightings: list[Sighting], words: Counter[str]) -> Candidate:
    weights: dict[EntityType, float] = defaultdict(float)
    for entity_type, weight in chain.from_iterable(each.cues for each in sightings):
        weights[entity_type] += weight
    proof = sum(each.proof if each.role in (Role.NAMED, Role.PHRASE) else inf for each in sightings)
    speaking = [each for each in sightings if each.role is Role.SPEAKER]
    name = _spelling(speaking or sightings)
    is_word = name.istitle() or (name.isupper() and len(name) > LONGEST_ACRONYM)
    plain_uses = words[name.lower()] if is_word else 0
    openings = sum(each.opens for each in sightings)
    if plain_uses and " " not in name and 3 * openings > 2 * len(sightings):  # as the verbs of instructions do
        plain_uses += openings
    return Candidate(name, proof, bool(speaking), plain_uses, weights, looks_personal(name, words))


def _spelling(sightings: list[Sighting]) -> str:
    """The title's, or else the most used. Capitals throughout may be only emphasis, and count for less."""
    if len(sightings) == 1 or sightings[0].role is Role.TITLE:
        return sightings[0].name
    uses = Counter(each.name for each in sightings)
    return max(uses, key=lambda name: uses[name] * (0.4 if name.isupper() else 1))


def _is_proven(candidate: Candidate) -> bool:
    """A word that the document also writes without its capital is a name only if it has the capital as often."""
    if candidate.proof < inf and _TWO_CAPITALS.fullmatch(candidate.name):  # it means another thing in each document
        return candidate.name.lower() in lexicon.EVERYDAY_ACRONYMS or candidate.type is EntityType.ORGANISATION
    return candidate.proof >= SURE * max(1, candidate.plain_uses)


def _mentions(sightings: list[Sighting], entities: dict[str, Mention]) -> list[Mention]:
    mentions: dict[tuple[str, int], Mention] = {}
    for each in sightings:
        if entity := entities.get(each.key):
            key, name = (each.key, each.name) if each.role is Role.TITLE else (entity.key, entity.name)
            mentions.setdefault((key, each.sentence[0]), Mention(key, name, entity.type, each.role, *each.sentence))
    return list(mentions.values())
