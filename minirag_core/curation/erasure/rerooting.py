"""Takes orphan keys out of merged entities. An entity that has a remaining member moves to that member's key."""

import json
from collections.abc import Mapping

from minirag_core.curation.erasure.orphan_keys import OrphanKeys
from minirag_core.graph.overlay import (
    DISTINCT,
    ENTITY,
    RELATION,
    EntityEdit,
    Overlay,
    RelationEdit,
    combine_relations,
    get_subject_keys,
    join_descriptions,
    pair_id,
)
from minirag_core.store.edits import Facts
from minirag_core.text.words import name_key

Successors = Mapping[str, str | None]  # by erased key, the key that takes over its edits


def find_successors(overlay: Overlay, keys: OrphanKeys) -> Successors:
    """An orphan's successor is its nearest anchored member. Without one, its aliases are erased with it."""
    successors: dict[str, str | None] = {}
    for key in keys.mixed - keys.anchors:
        members = overlay.members(key)
        successor = next((member for member in members if member in keys.anchors), None)
        if successor and key in keys.orphans:
            successors[key] = successor
        elif not successor and (key in keys.orphans or overlay.root(key) == key):
            successors |= dict.fromkeys(members)
    return successors


def reroot_facts(facts: Facts, keys: OrphanKeys) -> Facts:
    """Return the entity, relation and distinct facts of `facts` without any reference to an orphan."""
    overlay = Overlay(facts)
    successors = find_successors(overlay, keys)
    rerooted: dict[tuple[str, str], object] = {}
    rerooted |= {(ENTITY, key): edit for key, edit in _reroot_entities(overlay, successors).items()}
    rerooted |= {(RELATION, id_): edit for id_, edit in _reroot_relations(overlay, successors).items()}
    for subject in overlay.distinct:
        one, other = (successors.get(key, key) for key in get_subject_keys(DISTINCT, subject))
        if one and other and one != other:
            rerooted[DISTINCT, pair_id(one, other)] = True
    return {fact: json.dumps(value) for fact, value in rerooted.items()}


def _reroot_entities(overlay: Overlay, successors: Successors) -> dict[str, EntityEdit]:
    entities = {
        key: edit._replace(
            name=None if edit.name and name_key(edit.name) in successors else edit.name,
            merged_into=edit.merged_into and successors.get(edit.merged_into, edit.merged_into),
        )
        for key, edit in overlay.entities.items()
    }
    # Innermost first, so that the outermost orphan decides its successor's name and parent.
    for key in sorted(entities.keys() & successors, key=lambda key: len(overlay.members(key))):
        erased = entities.pop(key)
        if successor := successors[key]:
            edit = entities[successor]
            entities[successor] = edit._replace(
                name=erased.name or edit.name,
                type=erased.type or edit.type,
                description=join_descriptions([erased.description, edit.description]),
                merged_into=erased.merged_into,
                created=erased.created or edit.created,
                deleted=erased.deleted,
                kind=erased.kind or edit.kind,
            )
    return entities


def _reroot_relations(overlay: Overlay, successors: Successors) -> dict[str, RelationEdit]:
    relations: dict[str, RelationEdit] = {}
    for _, edit in sorted(overlay.relations.items()):
        source, target = successors.get(edit.source, edit.source), successors.get(edit.target, edit.target)
        if source and target and source != target:
            id_, moved = pair_id(source, target), edit._replace(source=source, target=target)
            if id_ not in relations or relations[id_].deleted:
                relations[id_] = moved
            elif not moved.deleted:
                relations[id_] = combine_relations(relations[id_], moved)
    return relations
