"""Rewrites the edit history without the orphan keys, so that the remaining steps can still be undone and redone."""

import json
from collections.abc import Iterable, Iterator, Sequence

from minirag_core.curation.erasure.orphan_keys import OrphanKeys
from minirag_core.curation.erasure.rerooting import reroot_facts
from minirag_core.graph.overlay import DISTINCT, ENTITY, PARTING, RELATION, EntityEdit, get_subject_keys
from minirag_core.store.edits import Facts, StepChanges, StoredStep


def rewrite_history(facts: Facts, steps: Sequence[StoredStep], keys: OrphanKeys) -> tuple[Facts, list[StoredStep]]:
    """Return the new facts in force, and each of `steps` rewritten. A step without changes is to be deleted."""
    initial = dict(facts)
    for step in reversed(steps):
        if not step.undone:
            _update_facts(initial, ((fact, before) for fact, (before, _) in step.changes.items()))
    # Only the facts of mixed merge groups depend on one another, so only those are replayed.
    replayed = {fact: value for fact, value in initial.items() if _is_replayed(fact, keys)}
    rerooted = reroot_facts(replayed, keys)
    new_facts = {fact: value for fact, value in initial.items() if _is_unaffected(fact, keys)} | rerooted
    placeholders: dict[str, str] = {}
    new_steps = []
    for step in steps:
        changes = {fact: values for fact, values in step.changes.items() if _is_unaffected(fact, keys)}
        if updates := [(fact, after) for fact, (_, after) in step.changes.items() if _is_replayed(fact, keys)]:
            _update_facts(replayed, updates)
            previous, rerooted = rerooted, reroot_facts(replayed, keys)
            changes |= {fact: (previous.get(fact), rerooted.get(fact)) for fact in previous | rerooted}
        changes = _defer_placeholders(_drop_unchanged(changes), placeholders)
        new_steps.append(step._replace(changes=changes))
        if not step.undone:
            _update_facts(new_facts, ((fact, after) for fact, (_, after) in changes.items()))
    return new_facts, new_steps


def _is_erased(fact: tuple[str, str], keys: OrphanKeys) -> bool:
    kind, subject = fact
    if kind == PARTING:
        return subject in keys.partings
    return any(key in keys.orphans and key not in keys.mixed for key in get_subject_keys(kind, subject))


def _is_replayed(fact: tuple[str, str], keys: OrphanKeys) -> bool:
    is_mixed = fact[0] in (ENTITY, RELATION, DISTINCT) and not keys.mixed.isdisjoint(get_subject_keys(*fact))
    return is_mixed and not _is_erased(fact, keys)


def _is_unaffected(fact: tuple[str, str], keys: OrphanKeys) -> bool:
    return not (_is_erased(fact, keys) or _is_replayed(fact, keys))


def _update_facts(facts: Facts, updates: Iterable[tuple[tuple[str, str], str | None]]) -> None:
    for fact, value in updates:
        if value is None:
            facts.pop(fact, None)
        else:
            facts[fact] = value


def _drop_unchanged(changes: StepChanges) -> StepChanges:
    return {fact: (before, after) for fact, (before, after) in changes.items() if before != after}


def _defer_placeholders(changes: StepChanges, placeholders: dict[str, str]) -> StepChanges:
    """Move the changes of a step that only adds placeholders into the first later step that refers to them.

    A placeholder is an entity fact with nothing edited, which exists because another fact refers to its key.
    Without that fact, the step would be an undo that does nothing. `placeholders` holds the deferred ones by key.
    """
    added = {
        subject: after
        for (kind, subject), (before, after) in changes.items()
        if kind == ENTITY and before is None and after and _is_placeholder(EntityEdit(*json.loads(after)))
    }
    if len(added) == len(changes):
        placeholders |= added
        return {}
    for key in placeholders.keys() & set(_iter_referenced_keys(changes)):
        placeholder = placeholders.pop(key)
        changes[ENTITY, key] = None, changes.get((ENTITY, key), (None, placeholder))[1]
    return _drop_unchanged(changes)


def _is_placeholder(edit: EntityEdit) -> bool:
    return edit == EntityEdit(edit.found_name, edit.found_type)


def _iter_referenced_keys(changes: StepChanges) -> Iterator[str | None]:
    for (kind, subject), (_, after) in changes.items():
        yield from get_subject_keys(kind, subject)
        if after and kind == PARTING:
            yield json.loads(after)
        elif after and kind == ENTITY:
            yield EntityEdit(*json.loads(after)).merged_into
