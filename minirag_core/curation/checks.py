"""What callers give to the graph, checked."""

from collections.abc import Iterable

from minirag_core.curation.records import NotInGraph
from minirag_core.errors import InvalidInput
from minirag_core.query_param import is_document_id
from minirag_core.reading.characters import clean
from minirag_core.records import EntityType
from minirag_core.text.words import name_key

LONGEST_NAME = 200
LONGEST_DESCRIPTION = 2000
_OTHER_WORDS = {
    **dict.fromkeys(("organization", "company", "org"), EntityType.ORGANISATION),
    **dict.fromkeys(("location", "geo", "city", "country"), EntityType.PLACE),
}


def checked_text(text: str, what: str, longest: int) -> str:
    """On one line, and without the characters that no document's text has either."""
    if not isinstance(text, str):
        raise InvalidInput(f"The {what} must be a text, not {text!r}.")
    if len(text) > longest:
        raise InvalidInput(f"The {what} has {len(text):,} characters, and can have at most {longest:,}.")
    return " ".join(clean(text).split())


def checked_name(name: str) -> str:
    name = checked_text(name, "name", LONGEST_NAME)
    if not name_key(name):
        raise InvalidInput(f"A name needs a letter or a digit, and {name!r} has none.")
    return name


def checked_type(entity_type: str) -> EntityType:
    try:
        return EntityType(entity_type)
    except ValueError:
        raise InvalidInput(f"{entity_type!r} is not a type of entity. Choose from: {', '.join(EntityType)}.") from None


def type_and_kind(word: str) -> tuple[EntityType, str]:
    """For a program that has its own words for types. One that is none of ours is a concept, and keeps its word."""
    folded = word.strip().lower()
    known = {each.value: each for each in EntityType} | _OTHER_WORDS
    return known.get(folded, EntityType.CONCEPT), "" if word in tuple(EntityType) else word


def checked_count(number: int, what: str) -> int:
    if not isinstance(number, int) or number < 0:
        raise InvalidInput(f"The {what} must be a whole number that is not negative, not {number!r}.")
    return number


def checked_documents(documents: Iterable[int]) -> frozenset[int]:
    ids = list(documents) if isinstance(documents, Iterable) else [documents]
    if not all(isinstance(each, int) and is_document_id(each) for each in ids):
        raise InvalidInput(f"Documents are given by their ids, not as {documents!r}.")
    return frozenset(ids)


def relation_ends(id_: str) -> tuple[str, str]:
    source, joint, target = str(id_).partition("~")
    if not joint:
        raise NotInGraph(f"{id_!r} is not the id of a relation.")
    return source, target


def window(offset: int, limit: int) -> slice:
    return slice(checked_count(offset, "offset"), offset + checked_count(limit, "limit"))


def several(given: str | Iterable[str]) -> list[str]:
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(each, str) for each in items):
        raise InvalidInput(f"Give a text or a list of texts, not {given!r}.")
    return items
