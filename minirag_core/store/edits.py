"""The user's edits to the graph: the facts in force, the steps that made them, and pinned positions."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, literal, select, update

from minirag_core.store.database import iter_batches
from minirag_core.store.edit_schema import graph_facts, graph_history, graph_pins
from minirag_core.store.graph_rows import NOT_A_NOTE
from minirag_core.store.schema import mentions, passages

Facts = dict[tuple[str, str], str]  # JSON, by kind and subject
Changes = Mapping[tuple[str, str], str | None]  # None takes the fact away
StepChanges = dict[tuple[str, str], tuple[str | None, str | None]]  # each fact's value before and after a step

# Kinds of fact that record where an edited key came from. They belong to no step, and only erasure reads them.
REMOVED_MENTION_MARKER = "removed_mention"  # a removed document mentioned the key
ALIAS_MARKER = "alias"  # the user typed the key as an alias
MARKERS = (REMOVED_MENTION_MARKER, ALIAS_MARKER)


class Step(NamedTuple):
    id: int
    action: str
    names: tuple[str, ...]


class StoredStep(NamedTuple):
    id: int
    action: str
    names: tuple[str, ...]
    undone: bool
    changes: StepChanges


def facts(connection: Connection) -> Facts:
    rows = connection.execute(select(graph_facts).order_by(*graph_facts.primary_key))
    return {(kind, subject): value for kind, subject, value in rows}


def record(connection: Connection, action: str, names: Sequence[str], before: Facts, changes: Changes) -> None:
    """Apply a new step. What had been undone can then no longer be redone."""
    discarded_count = connection.execute(delete(graph_history).where(graph_history.c.undone)).rowcount
    rows = [(*fact, before.get(fact), after) for fact, after in changes.items()]
    values = {"action": action, "names": json.dumps(names), "undone": False, "changes": json.dumps(rows)}
    connection.execute(insert(graph_history), values)
    _apply(connection, changes)
    if discarded_count:  # a marker must not outlast the last edit of its key
        is_marker = graph_facts.c.kind.in_(MARKERS)
        edited_keys = select(graph_facts.c.subject).where(~is_marker).correlate(None)
        connection.execute(delete(graph_facts).where(is_marker, graph_facts.c.subject.not_in(edited_keys)))


def read_history(connection: Connection) -> list[StoredStep]:
    """Return every step in the order in which it was made. The undone ones come last."""
    steps = []
    for row in connection.execute(select(graph_history).order_by(graph_history.c.id)):
        changes = {(kind, subject): (before, after) for kind, subject, before, after in json.loads(row.changes)}
        steps.append(StoredStep(row.id, row.action, tuple(json.loads(row.names)), row.undone, changes))
    return steps


def replace_steps(connection: Connection, steps: Iterable[StoredStep], changes: Changes) -> None:
    """Overwrite the names and changes of `steps`, delete those without changes, and apply `changes` to the facts."""
    for step in steps:
        is_step = graph_history.c.id == step.id
        if rows := [(*fact, *values) for fact, values in step.changes.items()]:
            values = {"names": json.dumps(step.names), "changes": json.dumps(rows)}
            connection.execute(update(graph_history).where(is_step).values(values))
        else:
            connection.execute(delete(graph_history).where(is_step))
    if changes:
        _apply(connection, changes)


def list_key_documents(connection: Connection, keys: Iterable[str]) -> list[tuple[str, int]]:
    """Return each of `keys` paired with the id of each document that mentions it. Notes do not count."""
    query = select(mentions.c.key, passages.c.document_id).join_from(mentions, passages).where(NOT_A_NOTE).distinct()
    batches = (connection.execute(query.where(mentions.c.key.in_(batch))) for batch in iter_batches(keys))
    return [(key, document_id) for rows in batches for key, document_id in rows]


def mark_removed_mentions(connection: Connection, document_ids: Iterable[int]) -> None:
    """Before documents are removed, mark the edited keys that they mention.

    Afterwards nothing else would tell an entity created for a name in them from one that no document ever had.
    """
    marked_keys = select(graph_facts.c.subject).where(graph_facts.c.kind == REMOVED_MENTION_MARKER)
    is_unmarked_edit = mentions.c.key.in_(select(graph_facts.c.subject)) & mentions.c.key.not_in(marked_keys)
    query = select(literal(REMOVED_MENTION_MARKER), mentions.c.key, literal("true")).join_from(mentions, passages)
    for batch in iter_batches(document_ids):
        rows = query.where(passages.c.document_id.in_(batch), is_unmarked_edit).distinct()
        connection.execute(insert(graph_facts).from_select(["kind", "subject", "value"], rows))


def next_step(connection: Connection, undone: bool) -> Step | None:
    """The one to redo, or else the one to undo."""
    order = graph_history.c.id if undone else graph_history.c.id.desc()
    steps = select(*graph_history.c["id", "action", "names"]).where(graph_history.c.undone == undone)
    row = connection.execute(steps.order_by(order).limit(1)).first()
    return Step(row.id, row.action, tuple(json.loads(row.names))) if row else None


def changes_to_turn(connection: Connection, step: Step) -> Changes:
    """What would undo the step, or redo it if it is undone."""
    row = connection.execute(select(graph_history).where(graph_history.c.id == step.id)).one()
    return {(kind, subject): new if row.undone else old for kind, subject, old, new in json.loads(row.changes)}


def turn(connection: Connection, step: Step, changes: Changes) -> None:
    connection.execute(
        update(graph_history).where(graph_history.c.id == step.id).values(undone=~graph_history.c.undone)
    )
    _apply(connection, changes)


def pins(connection: Connection) -> dict[str, tuple[float, float]]:
    return {key: (x, y) for key, x, y in connection.execute(select(graph_pins))}


def pin(connection: Connection, key: str, x: float, y: float) -> None:
    unpin(connection, [key])
    connection.execute(insert(graph_pins), {"key": key, "x": x, "y": y})


def unpin(connection: Connection, keys: Iterable[str]) -> None:
    for batch in iter_batches(keys):
        connection.execute(delete(graph_pins).where(graph_pins.c.key.in_(batch)))


def drop_stray_pins(connection: Connection) -> None:
    """A pin holds a name, which must not outlast the documents that it came from."""
    is_named = select(mentions.c.key).where(mentions.c.key == graph_pins.c.key).exists()
    connection.execute(delete(graph_pins).where(~is_named, graph_pins.c.key.not_in(select(graph_facts.c.subject))))


def _apply(connection: Connection, changes: Changes) -> None:
    rows = [{"kind": kind, "subject": subject, "value": value} for (kind, subject), value in changes.items()]
    same_fact = (graph_facts.c.kind == bindparam("kind")) & (graph_facts.c.subject == bindparam("subject"))
    connection.execute(delete(graph_facts).where(same_fact), rows)
    if kept := [row for row in rows if row["value"] is not None]:
        connection.execute(insert(graph_facts), kept)
