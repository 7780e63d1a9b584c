"""The user's edits, as they lie over the entities that were found in the documents."""

import json
from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from sqlalchemy import Connection

from minirag_core.records import EntityType
from minirag_core.store import edits, passages
from minirag_core.store.edits import Changes, Facts
from minirag_core.store.rows import Mention
from minirag_core.text.words import name_key

ENTITY, RELATION, PARTING, DISTINCT = "entity", "relation", "parting", "distinct"  # the kinds of fact


class EntityEdit(NamedTuple):
    """An alias is an entity merged into another, so a document that uses it later joins that one."""

    found_name: str  # as it was when first edited: for searches, and for when no document names it
    found_type: str
    name: str | None = None
    type: str | None = None
    description: str = ""
    merged_into: str | None = None
    created: bool = False
    deleted: bool = False
    kind: str = ""


class RelationEdit(NamedTuple):
    source: str
    target: str
    label: str = ""
    description: str = ""
    deleted: bool = False


def pair_id(one: str, other: str) -> str:
    return "~".join(sorted((one, other)))


def join_descriptions(descriptions: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, descriptions)))


def combine_relations(first: RelationEdit, second: RelationEdit) -> RelationEdit:
    """Combine two relations of the same pair. The first one with a label gives the label and the direction."""
    description = join_descriptions([first.description, second.description])
    return (first if first.label else second)._replace(description=description)


def parting_subject(key: str, document_id: int, sentence: str = "") -> str:
    """The mentions of a key in a document or in one of its sentences, wherever in the document that moves to."""
    digest = blake2b(" ".join(sentence.split()).encode(), digest_size=8).hexdigest() if sentence else ""
    return f"{key}~{document_id}~{digest}"


def get_subject_keys(kind: str, subject: str) -> list[str]:
    """Return the entity keys in a fact's subject. A parting's subject has one, followed by its location."""
    return subject.split("~")[: 1 if kind == PARTING else None]


class Overlay:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        by_kind: dict[str, dict[str, Any]] = defaultdict(dict)
        for (kind, subject), value in facts.items():
            by_kind[kind][subject] = json.loads(value)
        self.entities = {key: EntityEdit(*value) for key, value in by_kind[ENTITY].items()}
        self.relations = {id_: RelationEdit(*value) for id_, value in by_kind[RELATION].items()}
        self.partings: dict[str, str] = by_kind[PARTING]
        self.distinct: set[str] = set(by_kind[DISTINCT])
        self._merged = defaultdict(list)
        for key, edit in self.entities.items():
            if edit.merged_into:
                self._merged[edit.merged_into].append(key)
        # What the partings come to in the passages as they are now.
        self.moved: dict[tuple[int, int, str], str] = {}  # by passage id, sentence start and key
        self.joined: dict[str, set[int]] = {}  # by key, the passages that it gains
        self.left: dict[str, set[int]] = {}  # and those that it loses

    def __bool__(self) -> bool:
        return bool(self.facts)

    def with_changes(self, changes: Changes) -> Overlay:
        """Return a new overlay of the facts after `changes`. Its partings are not resolved to passages."""
        return Overlay({fact: value for fact, value in sorted({**self.facts, **changes}.items()) if value is not None})

    def root(self, key: str) -> str:
        while (edit := self.entities.get(key)) and edit.merged_into:
            key = edit.merged_into
        return key

    def resolve(self, key: str) -> str | None:
        """The key of the entity that this one is now, or None if that is deleted."""
        edit = self.entities.get(key := self.root(key))
        return None if edit and edit.deleted else key

    def members(self, key: str) -> list[str]:
        """The key, and all that were merged into it."""
        members = [key]
        for member in members:
            members += self._merged.get(member, ())
        return members

    def get_children(self, key: str) -> list[str]:
        """Return the keys that were merged directly into `key`."""
        return self._merged.get(key, [])

    def find_name_donor(self, key: str) -> str | None:
        """Return the entity merged into `key` whose name `key` was then renamed to, if there is one.

        The alias that a rename creates is no such entity. It is told apart by having no `name` of its own.
        """
        current_key = name_key(self.name(key))
        for child in self.get_children(key):
            if current_key in self.members(child) and (child != current_key or self.entities[child].name):
                return child
        return None

    def name(self, key: str, found: str = "") -> str:
        edit = self.entities.get(key)
        return (edit.name or edit.found_name) if edit else found

    def description(self, key: str) -> str:
        own = (self.entities[member].description for member in self.members(key) if member in self.entities)
        return join_descriptions(own)

    def user_relations(self) -> dict[str, RelationEdit]:
        """Between the entities as they are now, where merging may have brought two relations together."""
        found: dict[str, RelationEdit] = {}
        for edit in self.relations.values():
            source, target = self.resolve(edit.source), self.resolve(edit.target)
            if source and target and source != target and not edit.deleted:
                first = found.get(id_ := pair_id(source, target), RelationEdit(source, target))
                found[id_] = combine_relations(first, edit._replace(source=source, target=target))
        return found

    def is_cut(self, one: str, other: str) -> bool:
        edit = self.relations.get(pair_id(one, other))
        return edit is not None and edit.deleted

    def mentions(self, passage_id: int, found: list[Mention]) -> list[Mention]:
        """Under the keys and types that they have now. Each keeps its spelling."""
        if not self.entities:
            return found
        kept: dict[tuple[str, int], Mention] = {}
        for mention in found:
            if key := self.resolve(self.moved.get((passage_id, mention.start, mention.key), mention.key)):
                edit = self.entities.get(key)
                entity_type = EntityType(edit.type) if edit and edit.type else mention.type
                kept.setdefault((key, mention.start), mention._replace(key=key, type=entity_type))
        return list(kept.values())

    def titles(self, document_id: int, keys: list[str]) -> list[str]:
        if not self.entities:
            return keys
        resolved = (self.resolve(self.partings.get(parting_subject(key, document_id), key)) for key in keys)
        return list(dict.fromkeys(filter(None, resolved)))


def load_overlay(connection: Connection) -> Overlay:
    overlay = Overlay(edits.facts(connection))
    documents = defaultdict(set)
    for subject in overlay.partings:
        key, document_id, _ = subject.split("~")
        documents[key].add(int(document_id))
    for key, ids in documents.items():
        _follow_partings(overlay, key, passages.sentences_naming(connection, key, ids))
    return overlay


def _follow_partings(overlay: Overlay, key: str, sentences: Iterable[tuple[int, int, int, str]]) -> None:
    seen, stayed = set(), set()
    for document_id, passage_id, start, sentence in sentences:
        in_document = overlay.partings.get(parting_subject(key, document_id), key)
        target = overlay.partings.get(parting_subject(key, document_id, sentence), in_document)
        seen.add(passage_id)
        if target == key:
            stayed.add(passage_id)
        else:
            overlay.moved[passage_id, start, key] = target
            overlay.joined.setdefault(target, set()).add(passage_id)
    overlay.left[key] = seen - stayed
