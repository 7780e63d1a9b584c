"""Frees the key of a deleted or unmentioned entity, so that its next user inherits none of the old edits."""

from collections.abc import Iterator

from minirag_core.graph.overlay import DISTINCT, ENTITY, PARTING, RELATION, EntityEdit, Overlay, get_subject_keys
from minirag_core.records import EntityType

# Owns the mentions that were split to a deleted entity whose key has been reused. `name_key` never returns "#".
_TOMBSTONE_KEY = "#deleted"
_TOMBSTONE = EntityEdit("", EntityType.CONCEPT, deleted=True)


def plan_key_reset(overlay: Overlay, key: str) -> Iterator[tuple[str, str, object]]:
    """Yield the kind, subject and new value of each fact that refers to `key`. A value of None deletes the fact.

    What was deleted along with the old entity stays deleted, except the mentions of `key` itself.
    """
    is_deleted = overlay.resolve(key) is None
    for member in overlay.get_children(key):
        yield ENTITY, member, overlay.entities[member]._replace(merged_into=None, deleted=is_deleted)
    for kind, subject in overlay.facts:
        if kind in (RELATION, DISTINCT) and key in get_subject_keys(kind, subject):
            yield kind, subject, None
    for subject, target in overlay.partings.items():
        if key in get_subject_keys(PARTING, subject):
            if overlay.resolve(target) is None:
                yield PARTING, subject, key
        elif target == key and is_deleted:
            yield ENTITY, _TOMBSTONE_KEY, _TOMBSTONE
            yield PARTING, subject, _TOMBSTONE_KEY
        elif target == key:
            yield PARTING, subject, None
