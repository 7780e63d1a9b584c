"""The whole graph's rows, read in bulk. The user's notes are left out: the graph has them as edits.

SQL joins each column into one text, since a Python object for each of a million rows would take seconds.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Connection, Text, cast, func, select

from minirag_core.store.database import iter_batches
from minirag_core.store.documents import NOTE_RECIPE
from minirag_core.store.enrichment_schema import relations
from minirag_core.store.passages import DATE
from minirag_core.store.schema import documents, mentions, passages

Numbers = NDArray[np.int64]

FIELD_JOINT, _ROW_JOINT = "\x1f", "\x1e"
OFFSETS = 1 << 20  # above any offset in a passage, so that two numbers can share one
ROLES = 16
_PASSAGES_A_READ = 4000

_NOTES = select(documents.c.id).where(documents.c.recipe == NOTE_RECIPE)
NOT_A_NOTE = passages.c.document_id.not_in(_NOTES)


class MentionRows(NamedTuple):
    sentences: Numbers  # passage id * OFFSETS + start
    ends_and_roles: Numbers  # end * ROLES + role
    spellings: list[str]  # key, name and type


class Described(NamedTuple):
    """A relation that a language model found in a passage."""

    passage_id: int
    source: str
    target: str
    label: str
    description: str


def described(connection: Connection) -> list[Described]:
    return list(map(Described._make, connection.execute(select(relations).order_by(*relations.primary_key))))


def notes(connection: Connection) -> dict[str, tuple[int, str]]:
    """The id and digest of each, by its name."""
    rows = connection.execute(_NOTES.add_columns(documents.c.path, documents.c.digest))
    return {path: (id_, digest) for id_, path, digest in rows}


def texts(connection: Connection, ids: Numbers) -> dict[int, str]:
    query = select(passages.c.id, passages.c.text)
    each = (connection.execute(query.where(passages.c.id.in_(batch))).all() for batch in iter_batches(ids.tolist()))
    return {id_: text for rows in each for id_, text in rows}


def passage_count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(passages).where(NOT_A_NOTE)).scalar_one()


def passage_ids(connection: Connection) -> Numbers:
    return _numbers(connection.scalar(select(_joined(passages.c.id)).where(NOT_A_NOTE)))


def passages_since(connection: Connection, revision: int) -> Numbers:
    """A row of id, document id, start and end for each."""
    return _passages(connection, passages.c.revision > revision)


def passages_of(connection: Connection, ids: Iterable[int]) -> Numbers:
    each = (_passages(connection, passages.c.id.in_(batch)) for batch in iter_batches(ids))
    return np.concatenate([np.zeros((0, 4), np.int64), *each])


def witnesses(connection: Connection, keys: Iterable[str], besides: Sequence[int]) -> set[int]:
    """The passages that mention two of the keys, and one for each key. Neither notes nor those `besides` count."""
    notes = connection.scalars(select(passages.c.id).where(~NOT_A_NOTE)).all()
    query = select(_joined(mentions.c.passage_id)).where(mentions.c.key.in_(list(keys))).group_by(mentions.c.key)
    each = [np.setdiff1d(_numbers(joined), [*besides, *notes]) for joined in connection.scalars(query)]
    ids, counts = np.unique(np.concatenate([np.zeros(0, np.int64), *each]), return_counts=True)
    return {*ids[counts > 1].tolist(), *(int(own[0]) for own in each if len(own))}


def mentions_in(connection: Connection, ids: Numbers) -> Iterator[MentionRows]:
    query = select(
        _joined(cast(mentions.c.passage_id, BigInteger) * OFFSETS + mentions.c.start),
        _joined(mentions.c.end * ROLES + mentions.c.role),
        func.aggregate_strings(
            mentions.c.key + FIELD_JOINT + mentions.c.name + FIELD_JOINT + mentions.c.type, _ROW_JOINT
        ),
    )
    for batch in batched(np.sort(ids).tolist(), _PASSAGES_A_READ):
        is_unbroken = batch[-1] - batch[0] == len(batch) - 1
        wanted = mentions.c.passage_id.between(batch[0], batch[-1]) if is_unbroken else mentions.c.passage_id.in_(batch)
        sentences, ends, spellings = connection.execute(query.where(wanted)).one()
        if sentences:
            yield MentionRows(_numbers(sentences), _numbers(ends), spellings.split(_ROW_JOINT))


def dates(connection: Connection, ids: Numbers) -> dict[int, str]:
    """By passage id, of those that have one."""
    query = select(passages.c.id, DATE).join(documents).where(DATE.is_not(None))
    each = (connection.execute(query.where(passages.c.id.in_(batch))) for batch in iter_batches(ids.tolist()))
    return {id_: date for rows in each for id_, date in rows}


def _passages(connection: Connection, wanted: ColumnElement[bool]) -> Numbers:
    columns = map(_joined, passages.c["id", "document_id", "start", "end"])
    joined = connection.execute(select(*columns).where(wanted, NOT_A_NOTE)).one()
    return np.stack([_numbers(each) for each in joined], axis=1)


def _joined(column: ColumnElement[Any]) -> ColumnElement[str]:
    return func.aggregate_strings(cast(column, Text), " ")


def _numbers(joined: str | None) -> Numbers:
    return np.fromstring(joined or "", np.int64, sep=" ")


def iter_document_texts(connection: Connection) -> Iterator[str]:
    """Yield the text of each passage that is not a note."""
    yield from connection.scalars(select(passages.c.text).where(NOT_A_NOTE).execution_options(yield_per=2000))
