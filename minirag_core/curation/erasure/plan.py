"""Plans and stores the erasure of orphaned graph edits: their facts, history, notes and pins."""

from dataclasses import dataclass

from sqlalchemy import Connection

from minirag_core.curation.erasure.history import rewrite_history
from minirag_core.curation.erasure.orphan_keys import KeyUsage, RemovalScope, find_orphan_keys
from minirag_core.curation.erasure.rerooting import Successors, find_successors
from minirag_core.curation.records import Edit
from minirag_core.curation.storing import storing
from minirag_core.graph.overlay import Overlay, get_subject_keys
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.removal import mark_purge_due
from minirag_core.models.embedder import Embedder
from minirag_core.store import edits
from minirag_core.store.edits import ALIAS_MARKER, MARKERS, Changes, StoredStep
from minirag_core.text.words import name_key


@dataclass(frozen=True)
class EditErasurePlan:
    edits: list[Edit]  # the steps that are deleted or lose a name, as they are before the erasure
    steps: list[StoredStep]  # every step that changes; one without changes is deleted
    fact_changes: Changes
    successors: Successors
    erased_name_keys: set[str]
    kept_name_keys: set[str]


def plan_edit_erasure(connection: Connection, scope: RemovalScope | None) -> EditErasurePlan:
    """Plan for the documents of `scope`, or for None, for every document that has been removed."""
    facts, steps = edits.facts(connection), edits.read_history(connection)
    usage = KeyUsage(facts, steps)
    keys = find_orphan_keys(connection, facts, usage, scope)
    if not (keys.orphans or keys.partings):
        return EditErasurePlan([], [], {}, {}, set(), set().union(*usage.name_keys.values()))

    new_facts, new_steps = rewrite_history(facts, steps, keys)
    new_usage = KeyUsage({fact: value for fact, value in new_facts.items() if fact[0] not in MARKERS}, new_steps)
    erased_keys = (keys.orphans | keys.mixed) - keys.anchors - new_usage.name_keys.keys()
    kept_names = set().union(*(names for key, names in usage.name_keys.items() if key not in erased_keys))
    erased_names = set().union(*(usage.name_keys[key] for key in erased_keys)) - kept_names
    new_facts = {fact: value for fact, value in new_facts.items() if fact[1] not in erased_keys}
    # The rewritten history may no longer show that the user typed these names.
    new_facts |= {(ALIAS_MARKER, key): "true" for key in keys.mixed - keys.anchors - erased_keys}

    changed_steps, erased_edits = [], []
    for step, new_step in zip(steps, new_steps, strict=True):
        names = tuple(name for name in step.names if name_key(name) not in erased_names)
        if (new_step.changes, names) != (step.changes, step.names):
            changed_steps.append(new_step._replace(names=names or _get_fallback_names(new_step, usage)))
        if names != step.names or not step.changes.keys() <= new_step.changes.keys():
            erased_edits.append(Edit(step.action, step.names, step.id))
    changes = {fact: new_facts.get(fact) for fact in facts | new_facts if new_facts.get(fact) != facts.get(fact)}
    successors = find_successors(Overlay(facts), keys)
    return EditErasurePlan(erased_edits, changed_steps, changes, successors, erased_names, kept_names)


def erase_edits(indexes: Indexes, embedder: Embedder, scope: RemovalScope | None) -> list[Edit]:
    """Erase in one transaction, and mark the purge as due. The purge drops the pins of the erased keys."""
    with indexes.database.exclusively("editing"):
        with indexes.database.read() as connection:
            plan = plan_edit_erasure(connection, scope)
        if plan.steps or plan.fact_changes:
            with storing(indexes, embedder, plan.fact_changes) as connection:
                edits.replace_steps(connection, plan.steps, plan.fact_changes)
                for key, position in edits.pins(connection).items():
                    if successor := plan.successors.get(key):
                        edits.pin(connection, successor, *position)
                mark_purge_due(connection)
    return plan.edits


def _get_fallback_names(step: StoredStep, usage: KeyUsage) -> tuple[str, ...]:
    """For a step whose entities were all named after orphans, the name of a key that it now changes."""
    keys = (key for fact in step.changes for key in get_subject_keys(*fact))
    return tuple(usage.found_names[key] for key in keys if key in usage.found_names)[:1]
