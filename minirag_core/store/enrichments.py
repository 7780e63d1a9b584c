"""The enriched tier: cached replies, what they add to passages, and the run that has not ended."""

import json
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, delete, func, insert, select, true, update

from minirag_core.store.database import iter_batches
from minirag_core.store.enrichment_schema import enriched_passages, enrichment_runs, extractions, relations
from minirag_core.store.graph_rows import NOT_A_NOTE
from minirag_core.store.rows import Mention, Role
from minirag_core.store.schema import documents as documents_table
from minirag_core.store.schema import mentions, passages

_CALLS_TIMED = 30
# An extraction with an empty reply records a failed attempt: it is never applied, and its passage stays pending.
FAILED_REPLY = ""
_HAS_REPLY = extractions.c.reply != FAILED_REPLY


class StatedRelation(NamedTuple):
    source: str
    target: str
    label: str
    description: str


class Reply(NamedTuple):
    passage_id: int
    text: str  # of the passage
    model: str
    reply: str


class Pending(NamedTuple):
    id: int
    document_id: int
    position: int
    digest: bytes
    length: int
    cached: bool
    failed_revision: int = 0  # of the latest attempt, if that failed


class Scope(NamedTuple):
    documents: list[int] | None
    limit: int | None


def pending(connection: Connection, model: str, documents: Sequence[int] | None) -> list[Pending]:
    """The passages that do not have this model's reply in the graph."""
    cached = select(extractions.c.digest).where(extractions.c.digest == passages.c.digest, extractions.c.model == model)
    failed_revision = func.coalesce(_select_failure(model).scalar_subquery(), 0)
    length = passages.c.end - passages.c.start
    query = select(
        *passages.c["id", "document_id", "position", "digest"],
        length,
        cached.where(_HAS_REPLY).exists(),
        failed_revision,
    )
    query = query.where(NOT_A_NOTE, ~_is_enriched_by(model))
    return [Pending._make(row) for part in _parts(documents) for row in connection.execute(query.where(part))]


def enriched_counts(connection: Connection, model: str, documents: Sequence[int] | None) -> dict[int, int]:
    """By document id."""
    query = select(passages.c.document_id, func.count()).where(_is_enriched_by(model)).group_by(passages.c.document_id)
    return {id_: count for part in _parts(documents) for id_, count in connection.execute(query.where(part))}


def name_counts(connection: Connection) -> dict[int, int]:
    """How many entities the rules found in each passage."""
    query = select(mentions.c.passage_id, func.count(mentions.c.key.distinct())).where(mentions.c.role != Role.ENRICHED)
    return dict(connection.execute(query.group_by(mentions.c.passage_id)).all())


def text_of(connection: Connection, passage_id: int) -> str | None:
    text: str | None = connection.scalar(select(passages.c.text).where(passages.c.id == passage_id))
    return text


def get_document_path(connection: Connection, document_id: int) -> str | None:
    path: str | None = connection.scalar(select(documents_table.c.path).where(documents_table.c.id == document_id))
    return path


def seconds_a_call(connection: Connection, model: str) -> float | None:
    """The median, since a call that loads the model or waits for a question takes far longer."""
    latest = select(extractions.c.seconds).where(extractions.c.model == model).order_by(extractions.c.revision.desc())
    seconds = connection.scalars(latest.where(_HAS_REPLY).limit(_CALLS_TIMED)).all()
    return median(seconds) if seconds else None


def cache(connection: Connection, revision: int, digest: bytes, model: str, reply: str, seconds: float) -> None:
    """Not if its document was removed during the call: the purge may be over already."""
    if connection.scalar(select(passages.c.id).where(passages.c.digest == digest).limit(1)) is not None:
        row = {"digest": digest, "model": model, "reply": reply, "seconds": seconds, "revision": revision}
        _delete_failure(connection, digest, model)
        connection.execute(insert(extractions), row)


def use_replies(connection: Connection, revision: int, digests: Iterable[bytes], model: str) -> list[Reply]:
    """For every passage with one of these digests that does not have it yet."""
    found = []
    for batch in iter_batches(digests):
        wanted = extractions.c.digest.in_(batch) & (extractions.c.model == model)
        connection.execute(update(extractions).where(wanted).values(revision=revision))
        found += _replies(connection, wanted & ~_is_enriched_by(model))
    return found


def latest_replies(connection: Connection, documents: Sequence[int]) -> list[Reply]:
    found = (reply for part in _parts(documents) for reply in _replies(connection, part))
    return list({reply.passage_id: reply for reply in found}.values())


def clear(connection: Connection, passage_ids: Iterable[int]) -> None:
    for batch in iter_batches(passage_ids):
        connection.execute(delete(mentions).where(mentions.c.passage_id.in_(batch), mentions.c.role == Role.ENRICHED))
        for table in (relations, enriched_passages):
            connection.execute(delete(table).where(table.c.passage_id.in_(batch)))


def add(connection: Connection, reply: Reply, named: list[Mention], stated: list[StatedRelation]) -> None:
    own = {"passage_id": reply.passage_id}
    connection.execute(insert(enriched_passages), own | {"model": reply.model})
    if named:
        connection.execute(insert(mentions), [each._asdict() | own for each in named])
    if stated:
        connection.execute(insert(relations), [each._asdict() | own for each in stated])


def drop_unused(connection: Connection) -> None:
    connection.execute(delete(extractions).where(extractions.c.digest.not_in(select(passages.c.digest))))


def unfinished_run(connection: Connection) -> Scope | None:
    row = connection.execute(select(enrichment_runs)).first()
    return None if row is None else Scope(json.loads(row.documents), row.passages_left)


def set_run(connection: Connection, scope: Scope | None) -> None:
    connection.execute(delete(enrichment_runs))
    if scope:
        connection.execute(insert(enrichment_runs).values(documents=json.dumps(scope[0]), passages_left=scope.limit))


def count_off(connection: Connection, done: int) -> None:
    left = enrichment_runs.c.passages_left
    connection.execute(update(enrichment_runs).where(left >= done).values(passages_left=left - done))


def _replies(connection: Connection, condition: ColumnElement[bool]) -> list[Reply]:
    """The most lately used come last."""
    query = select(*passages.c["id", "text"], *extractions.c["model", "reply"]).where(condition, NOT_A_NOTE, _HAS_REPLY)
    query = query.join_from(passages, extractions, extractions.c.digest == passages.c.digest)
    return list(map(Reply._make, connection.execute(query.order_by(extractions.c.revision))))


def _is_enriched_by(model: str) -> ColumnElement[bool]:
    own = enriched_passages.c.passage_id == passages.c.id
    is_applied = select(enriched_passages.c.passage_id).where(own, enriched_passages.c.model == model).exists()
    return is_applied & ~_select_failure(model).exists()  # version 0.2.0 applied empty replies


def _select_failure(model: str) -> Select[int]:
    """The revision of the failed attempt on the enclosing query's passage."""
    attempts = extractions.alias()
    is_failure = (attempts.c.model == model) & (attempts.c.reply == FAILED_REPLY)
    return select(attempts.c.revision).where(attempts.c.digest == passages.c.digest, is_failure)


def _delete_failure(connection: Connection, digest: bytes, model: str) -> None:
    failure = delete(extractions).where(extractions.c.digest == digest, extractions.c.model == model, ~_HAS_REPLY)
    if connection.execute(failure).rowcount:
        is_copy = enriched_passages.c.passage_id.in_(select(passages.c.id).where(passages.c.digest == digest))
        connection.execute(delete(enriched_passages).where(is_copy, enriched_passages.c.model == model))


def _parts(documents: Sequence[int] | None) -> list[ColumnElement[bool]]:
    return [true()] if documents is None else [passages.c.document_id.in_(batch) for batch in iter_batches(documents)]
