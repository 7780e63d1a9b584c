"""Bytes that were accepted and wait to be read, and the tracking ids that were given for them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from minirag_core.store.database import iter_batches
from minirag_core.store.schema import documents, tracks, uploads


class Upload(NamedTuple):
    document_id: int
    revision: int  # tells it from a later upload of the same document
    suffix: str
    size: int


def put(connection: Connection, revision: int, document_id: int, suffix: str, digest: str, content: bytes) -> None:
    drop(connection, [document_id])
    row = {"document_id": document_id, "revision": revision, "suffix": suffix, "digest": digest, "content": content}
    connection.execute(insert(uploads), row)


def drop(connection: Connection, document_ids: Iterable[int]) -> None:
    for batch in iter_batches(document_ids):
        connection.execute(delete(uploads).where(uploads.c.document_id.in_(batch)))


def of_documents(connection: Connection, document_ids: Iterable[int]) -> dict[int, Upload]:
    query = select(*uploads.c["document_id", "revision", "suffix"], func.length(uploads.c.content))
    each = (connection.execute(query.where(uploads.c.document_id.in_(batch))) for batch in iter_batches(document_ids))
    return {row[0]: Upload._make(row) for rows in each for row in rows}


def content_of(connection: Connection, document_id: int) -> bytes:
    return connection.scalar(select(uploads.c.content).where(uploads.c.document_id == document_id)) or b""


def latest_digest(connection: Connection, name: str) -> str | None:
    """Of what the document of this name holds, or is about to. None if there is no such document."""
    digest = func.coalesce(uploads.c.digest, documents.c.digest, "")
    found: str | None = connection.scalar(
        select(digest).select_from(documents.outerjoin(uploads)).where(documents.c.path == name)
    )
    return found


def held_digests(connection: Connection) -> set[str]:
    return {*connection.scalars(select(documents.c.digest)), *connection.scalars(select(uploads.c.digest))}


def track(connection: Connection, track_id: str, document_ids: Sequence[int], now: int) -> None:
    rows = [{"id": track_id, "document_id": each, "accepted": now} for each in dict.fromkeys(document_ids)]
    connection.execute(insert(tracks), rows)


def forget_tracks(connection: Connection, before: float) -> None:
    connection.execute(delete(tracks).where(tracks.c.accepted < int(before)))


def tracked(connection: Connection, track_id: str, since: float) -> list[int]:
    query = select(tracks.c.document_id).where(tracks.c.id == track_id, tracks.c.accepted >= int(since))
    return list(connection.scalars(query))
