"""Decides which edited entity keys are orphans: names that came from a document and that no document has any more."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from minirag_core.graph.overlay import DISTINCT, ENTITY, PARTING, RELATION, EntityEdit, Overlay, get_subject_keys
from minirag_core.store import documents, edits, graph_rows
from minirag_core.store.edits import ALIAS_MARKER, REMOVED_MENTION_MARKER, Facts, StoredStep
from minirag_core.text.words import name_key

_ALIAS_ACTIONS = ("add_alias", "update_entity")


@dataclass(frozen=True)
class RemovalScope:
    """Documents that are about to be removed, or just were, and the edited keys that they mentioned."""

    document_ids: frozenset[int]
    keys: frozenset[str]
    paths: frozenset[str]  # a document that was removed and added again had the same path and another id


@dataclass(frozen=True)
class OrphanKeys:
    """A merge group is all the keys that were ever merged with one another, at any step of the history."""

    orphans: set[str]
    anchors: set[str]  # keys that keep an entity: mentioned, split to from a remaining document, or created
    mixed: set[str]  # the keys of merge groups with both orphans and anchors; those that are neither are aliases
    partings: set[str]  # the subjects of the partings to erase


class KeyUsage:
    """How each key is used by the facts in force and by every step of the history, undone steps included."""

    def __init__(self, facts: Facts, steps: Sequence[StoredStep]) -> None:
        self.name_keys: dict[str, set[str]] = defaultdict(set)  # by key; a date's name differs from its key
        self.step_names = {name for step in steps for name in step.names}
        self.found_names: dict[str, str] = {}  # by key
        self.parting_targets: dict[str, set[str]] = defaultdict(set)  # by subject
        self.alias_keys = {subject for kind, subject in facts if kind == ALIAS_MARKER}  # typed by the user as aliases
        self.entity_keys: set[str] = set()  # edited in a way that only an entity can be
        self._merge_edges: dict[str, set[str]] = defaultdict(set)
        for (kind, subject), value in facts.items():
            self._add_fact(kind, subject, value)
        for step in steps:
            for (kind, subject), (before, after) in step.changes.items():
                for value in filter(None, (before, after)):
                    self._add_fact(kind, subject, value)
                if kind == ENTITY and _get_parent(after) not in (None, _get_parent(before)):
                    (self.alias_keys if step.action in _ALIAS_ACTIONS else self.entity_keys).add(subject)

    def expand_merge_groups(self, keys: Iterable[str]) -> set[str]:
        expanded = set(keys)
        queue = list(expanded)
        for key in queue:
            queue += self._merge_edges[key] - expanded
            expanded |= self._merge_edges[key]
        return expanded

    def _add_fact(self, kind: str, subject: str, value: str) -> None:
        for key in get_subject_keys(kind, subject):
            self.name_keys[key].add(key)
            if kind in (RELATION, DISTINCT):
                self.entity_keys.add(key)
        if kind == PARTING:
            self.parting_targets[subject].add(json.loads(value))
        elif kind == ENTITY:
            edit = EntityEdit(*json.loads(value))
            self.found_names[subject] = edit.found_name
            self.name_keys[subject].add(name_key(edit.found_name))
            if edit.type or edit.description or edit.kind:
                self.entity_keys.add(subject)
            if edit.merged_into:
                self._merge_edges[subject].add(edit.merged_into)
                self._merge_edges[edit.merged_into].add(subject)


def read_removal_scope(connection: Connection, document_ids: Iterable[int]) -> RemovalScope:
    ids = frozenset(document_ids)
    usage = KeyUsage(edits.facts(connection), edits.read_history(connection))
    pairs = edits.list_key_documents(connection, usage.name_keys)
    paths = frozenset(document.path for document in documents.by_ids(connection, ids))
    return RemovalScope(ids, frozenset(key for key, document_id in pairs if document_id in ids), paths)


def find_mentioned_keys(connection: Connection, keys: Iterable[str], scope: RemovalScope | None) -> set[str]:
    """Return those of `keys` that a document outside `scope` mentions."""
    pairs = edits.list_key_documents(connection, keys)
    return {key for key, document_id in pairs if scope is None or document_id not in scope.document_ids}


def find_orphan_keys(connection: Connection, facts: Facts, usage: KeyUsage, scope: RemovalScope | None) -> OrphanKeys:
    """With a `scope`, its documents count as removed, and merge groups that they have no part in are ignored."""
    scope_ids = scope.document_ids if scope else frozenset()
    mentioned = find_mentioned_keys(connection, usage.name_keys, scope)
    from_removed = {key for kind, key in facts if kind == REMOVED_MENTION_MARKER}.union(scope.keys if scope else ())
    created = {key for key, edit in Overlay(facts).entities.items() if edit.created and not edit.deleted}
    anchors = mentioned | (created - from_removed)
    aliases = usage.alias_keys - (usage.entity_keys & from_removed)

    parting_documents = {subject: int(subject.split("~")[1]) for subject in usage.parting_targets}
    present_ids = {document.id for document in documents.by_ids(connection, set(parting_documents.values()))}
    partings, stale_partings, scope_keys = set(), {}, set(scope.keys if scope else ())
    for subject, targets in usage.parting_targets.items():
        (source,), document_id = get_subject_keys(PARTING, subject), parting_documents[subject]
        if document_id in scope_ids or (scope is None and document_id not in present_ids):
            partings.add(subject)
            scope_keys |= targets
        elif document_id in present_ids and source in mentioned:
            anchors |= targets
        else:
            stale_partings[subject] = {source, *targets}

    if scope is None:
        unexplained = usage.name_keys.keys() - anchors - aliases - from_removed - scope_keys
        anchors |= _find_dormant_keys(connection, unexplained, usage)
    unreferenced = usage.name_keys.keys() - anchors - aliases
    affected = usage.expand_merge_groups(unreferenced & scope_keys if scope else unreferenced)
    mixed = usage.expand_merge_groups(affected & anchors)
    partings |= {subject for subject, keys in stale_partings.items() if keys & (affected - anchors)}
    return OrphanKeys(affected - anchors - (aliases & mixed), anchors, mixed, partings)


def _find_dormant_keys(connection: Connection, keys: set[str], usage: KeyUsage) -> set[str]:
    """Return those of the unmentioned `keys` that a document in the library may mention again.

    That is all of them while a document has lost its text to a failure. Otherwise it is those whose name is still in
    a passage, such as one that has changed since enrichment found the name.
    """
    if not keys or documents.has_lost_text(connection):
        return keys
    names = {name.casefold(): name_key(name) for name in usage.step_names if name_key(name) in keys}
    names |= {name.casefold(): key for key, name in usage.found_names.items() if key in keys and name}
    dormant = set()
    for text in map(str.casefold, graph_rows.iter_document_texts(connection)):
        for name, key in names.items():
            if name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
                dormant.add(key)
    return dormant


def _get_parent(value: str | None) -> str | None:
    return EntityEdit(*json.loads(value)).merged_into if value else None
