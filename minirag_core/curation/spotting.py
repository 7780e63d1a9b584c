"""The mentions of entities that the user created: every use of their names, which the rules may pass over."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection

from minirag_core.graph.overlay import EntityEdit, Overlay
from minirag_core.indexing.keyword_index import KeywordIndex
from minirag_core.records import EntityType
from minirag_core.store import edits, passages, user_mentions
from minirag_core.store.database import iter_batches
from minirag_core.store.rows import Mention, Role
from minirag_core.text.literal import literal_text
from minirag_core.text.sentences import sentence_spans
from minirag_core.text.words import name_key, terms

Names = Mapping[str, EntityEdit]  # by key


@dataclass(frozen=True)
class SpotChanges:
    added: Names
    dropped: list[str]
    passage_ids: set[int]  # those with an added name
    revision: int  # up to which that is known


def plan_spots(before: Overlay, after: Overlay, keywords: KeywordIndex, revision: int) -> SpotChanges:
    old, new = _names(before), _names(after)
    added = {key: edit for key, edit in new.items() if old.get(key) != edit}
    ids = set()
    if added:
        keywords.catch_up()
        view = keywords.view(None)
        ids = {id_ for edit in added.values() for id_ in view.with_phrase(literal_text(edit.found_name).split())}
    return SpotChanges(added, [key for key, edit in old.items() if new.get(key) != edit], ids, revision)


def store_spots(connection: Connection, revision: int, changes: SpotChanges) -> None:
    user_mentions.drop(connection, revision, changes.dropped)
    if changes.added:
        newer = passages.ids_of_documents(connection, passages.changed_documents(connection, changes.revision))
        _spot(connection, revision, changes.added, sorted(changes.passage_ids.union(newer)))


def spot_in_published(connection: Connection, revision: int, document_ids: list[int]) -> None:
    if names := _names(Overlay(edits.facts(connection))):
        _spot(connection, revision, names, passages.ids_of_documents(connection, document_ids))


def _names(overlay: Overlay) -> Names:
    """Of created entities, aliases included. A name made only of words such as "the" would be found everywhere."""
    keys = (member for key, edit in overlay.entities.items() if edit.created for member in overlay.members(key))
    found = {key: EntityEdit(*overlay.entities[key][:2]) for key in keys}
    return {key: edit for key, edit in found.items() if name_key(edit.found_name) == key and terms(edit.found_name)}


def _spot(connection: Connection, revision: int, names: Names, passage_ids: Iterable[int]) -> None:
    phrases = {key: _padded(edit.found_name) for key, edit in names.items()}
    for batch in iter_batches(passage_ids):
        found = []
        for passage_id, text in user_mentions.texts_outside_notes(connection, batch):
            words = _padded(text)
            for key in (key for key, phrase in phrases.items() if phrase in words):
                name, entity_type = names[key].found_name, EntityType(names[key].found_type)
                spans = (span for span in sentence_spans(text) if phrases[key] in _padded(text[slice(*span)]))
                found += [(passage_id, Mention(key, name, entity_type, Role.USER, *span)) for span in spans]
        user_mentions.add(connection, revision, found)


def _padded(text: str) -> str:
    return f" {literal_text(text)} "
