"""Which documents need work, and where their files are."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, func, select, update

from minirag_core.records import Status
from minirag_core.store.database import computer, iter_batches
from minirag_core.store.documents import IS_NO_NOTE, is_inside
from minirag_core.store.rows import Tracked
from minirag_core.store.schema import documents, uploads

_TRACKED = select(
    *documents.c["id", "path", "is_file", "status", "cause", "size", "modified_ns"],
    func.coalesce(documents.c.digest, ""),
    func.coalesce(documents.c.recipe, ""),
    *documents.c["passage_count", "unscanned"],
).order_by(documents.c.id)
_IS_UPLOADED = documents.c.id.in_(select(uploads.c.document_id))
_CAN_BE_READ = (documents.c.is_file | (documents.c.passage_count > 0) | _IS_UPLOADED) & IS_NO_NOTE
_UNFINISHED = documents.c.status.in_([Status.WAITING, Status.SEARCHABLE])


def by_ids(connection: Connection, ids: Iterable[int]) -> list[Tracked]:
    return [each for batch in iter_batches(ids) for each in _tracked(connection, documents.c.id.in_(batch))]


def by_paths(connection: Connection, paths: Iterable[str]) -> list[Tracked]:
    return [each for batch in iter_batches(paths) for each in _tracked(connection, documents.c.path.in_(batch))]


def at(connection: Connection, place: str) -> list[Tracked]:
    """This computer's file at this path, or those in this folder."""
    is_there = (documents.c.path == place) | is_inside(documents.c.path, place)
    return _tracked(connection, documents.c.is_file & _is_here(connection) & is_there)


def unfinished(connection: Connection) -> list[int]:
    return list(connection.scalars(select(documents.c.id).where(_UNFINISHED)))


def to_read(connection: Connection, among: Sequence[int] | None = None) -> list[Tracked]:
    return _tracked(
        connection, (documents.c.status == Status.WAITING) & (documents.c.unscanned == 0) & _is_here(connection), among
    )


def to_embed(connection: Connection, among: Sequence[int] | None = None) -> list[Tracked]:
    return _tracked(connection, documents.c.status == Status.SEARCHABLE, among)


def to_scan(connection: Connection, among: Sequence[int] | None = None) -> list[Tracked]:
    return _tracked(connection, _UNFINISHED & (documents.c.unscanned > 0) & _is_here(connection), among)


def made_otherwise(connection: Connection, recipes: Iterable[str]) -> list[Tracked]:
    """Those that were read, or failed, by none of these recipes."""
    other = func.coalesce(documents.c.recipe, "").not_in(list(recipes))
    settled = (documents.c.status != Status.WAITING) & (documents.c.unscanned == 0)
    return _tracked(connection, other & settled & _CAN_BE_READ)


def queue(connection: Connection, ids: Iterable[int], **values: object) -> None:
    """Have them read. What they hold stays searchable meanwhile."""
    for batch in iter_batches(ids):
        marked = update(documents).where(documents.c.id.in_(batch), _CAN_BE_READ)
        connection.execute(marked.values(status=Status.WAITING, unscanned=0, **values))


def move(connection: Connection, document_id: int, path: str) -> None:
    connection.execute(update(documents).where(documents.c.id == document_id), {"path": path})


def _is_here(connection: Connection) -> ColumnElement[bool]:
    return ~documents.c.is_file | (documents.c.computer == computer(connection))


def _tracked(
    connection: Connection, condition: ColumnElement[bool], among: Sequence[int] | None = None
) -> list[Tracked]:
    if among is not None:
        condition &= documents.c.id.in_(among)
    return list(map(Tracked._make, connection.execute(_TRACKED.where(condition)).all()))
