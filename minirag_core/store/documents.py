"""Documents: registering, publishing a new version, failing and removing."""

import os
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, func, insert, select, true, update

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.records import Document, Statistics, Status
from minirag_core.store.database import computer, insert_many, iter_batches, record_removals
from minirag_core.store.embeddings import HAS_VECTORS, drop_unused
from minirag_core.store.rows import Failure, Fingerprint, Kept, NewVersion
from minirag_core.store.schema import document_texts, documents, mentions, passages

KEYWORD_INDEX = "keywords"
NOTE_RECIPE = "note"
IS_NO_NOTE = documents.c.recipe.is_distinct_from(NOTE_RECIPE)  # notes belong to the graph
_LISTED = select(
    *documents.c["id", "path", "is_file", "status", "error", "title", "date", "version", "passage_count"],
    *documents.c["cause", "unscanned"],
).order_by(documents.c.id)
# Built once, since each search runs them.
_OF_PASSAGES = _LISTED.where(
    documents.c.id.in_(select(passages.c.document_id).where(passages.c.id.in_(bindparam("ids", expanding=True))))
)
_ANY_WITH = select(documents.c.id).where(documents.c.status.in_(bindparam("statuses", expanding=True))).limit(1)


@lru_cache(maxsize=8192)
def display_title(title: str, path: str) -> str:
    return title or PurePath(path).name


def all_documents(connection: Connection) -> list[Document]:
    return _documents(connection, IS_NO_NOTE)


def any_with(connection: Connection, *statuses: Status) -> bool:
    return connection.scalar(_ANY_WITH, {"statuses": statuses}) is not None


def by_ids(connection: Connection, ids: Iterable[int], notes: bool = True) -> list[Document]:
    wanted = true() if notes else IS_NO_NOTE
    return [each for batch in iter_batches(ids) for each in _documents(connection, documents.c.id.in_(batch) & wanted)]


def of_passages(connection: Connection, passage_ids: Sequence[int]) -> list[Document]:
    return _records(connection.execute(_OF_PASSAGES, {"ids": passage_ids}).all())


def by_paths(connection: Connection, paths: Iterable[str]) -> list[Document]:
    return [each for batch in iter_batches(paths) for each in _documents(connection, documents.c.path.in_(batch))]


def in_folder(connection: Connection, folder: str) -> list[Document]:
    return _documents(connection, documents.c.is_file & is_inside(documents.c.path, folder))


def is_inside(path: ColumnElement[str], folder: str) -> ColumnElement[bool]:
    """A range, which uses the index. LIKE would also ignore letter case in SQLite."""
    stem = folder.rstrip(os.sep)
    return (path > stem + os.sep) & (path < stem + chr(ord(os.sep) + 1))


def text_of(connection: Connection, document_id: int) -> str | None:
    deflated = connection.scalar(select(document_texts.c.deflated).where(document_texts.c.document_id == document_id))
    return None if deflated is None else zlib.decompress(deflated).decode()


def fingerprints(connection: Connection, ids: Iterable[int]) -> dict[int, Fingerprint]:
    """Of those documents that have a published version."""
    columns = select(*documents.c["id", "size", "modified_ns", "digest", "recipe"]).where(documents.c.digest != "")
    rows = (row for batch in iter_batches(ids) for row in connection.execute(columns.where(documents.c.id.in_(batch))))
    return {row[0]: Fingerprint(*row[1:]) for row in rows}


def statistics(connection: Connection) -> Statistics:
    readable = (documents.c.passage_count > 0) & IS_NO_NOTE
    counts = select(func.count(), func.coalesce(func.sum(documents.c.passage_count), 0)).where(readable)
    document_count, passage_count = connection.execute(counts).one()
    entity_count = connection.execute(select(func.count(mentions.c.key.distinct()))).scalar_one()
    return Statistics(document_count, passage_count, entity_count)


def register(connection: Connection, paths: Sequence[str], is_file: bool) -> list[Document]:
    """The documents at these paths, in their order. New ones are made, waiting."""
    known = {document.path for document in by_paths(connection, paths)}
    alike = {"is_file": is_file, "status": Status.WAITING, "computer": computer(connection)}
    if new := [alike | {"path": path} for path in paths if path not in known]:
        connection.execute(insert(documents), new)
    found = {document.path: document for document in by_paths(connection, paths)}
    return [found[path] for path in paths]


def keep(connection: Connection, kept: Kept) -> None:
    status = case((documents.c.passage_count > 0, Status.SEARCHABLE.value), else_=Status.WAITING.value)
    values = (asdict(kept.fingerprint) if kept.fingerprint else {}) | _trouble(kept.error, kept.unscanned)
    connection.execute(update(documents).where(documents.c.id == kept.document_id).values(status=status, **values))


def publish(connection: Connection, revision: int, versions: Sequence[NewVersion]) -> list[int]:
    """Returns the ids of the documents, without any that was removed while it was being read."""
    current = {each.id: each.version for each in by_ids(connection, [version.document_id for version in versions])}
    versions = [each for each in versions if each.document_id in current]
    same = {each.document_id for each in versions if _has_text(connection, each, current[each.document_id])}
    digests = _drop_contents(connection, revision, [id_ for id_, version in current.items() if version])
    for each in versions:
        _insert_contents(connection, revision, each, current[each.document_id] + (each.document_id not in same))
    drop_unused(connection, revision, digests)
    return list(current)


def fail(connection: Connection, revision: int, failures: Sequence[Failure]) -> None:
    drop_unused(connection, revision, _drop_contents(connection, revision, [each.document_id for each in failures]))
    nothing = {"status": Status.FAILED, "passage_count": 0, "digest": None, "title": "", "date": None, "dateline": ""}
    for each in failures:
        values = asdict(each.fingerprint) | _trouble(each.error, 0) | nothing
        connection.execute(update(documents).where(documents.c.id == each.document_id), values)


def remove(connection: Connection, revision: int, ids: Sequence[int]) -> None:
    drop_unused(connection, revision, _drop_contents(connection, revision, ids))
    for batch in iter_batches(ids):
        connection.execute(delete(documents).where(documents.c.id.in_(batch)))


def mark_embedded(connection: Connection, ids: Iterable[int]) -> list[Document]:
    """Mark as indexed those of the documents whose passages all have vectors, and return them."""
    lacks_vectors = select(passages.c.id).where(passages.c.document_id == documents.c.id, ~HAS_VECTORS).exists()
    mark = update(documents).where(documents.c.status == Status.SEARCHABLE, documents.c.unscanned == 0, ~lacks_vectors)
    mark = mark.values(status=Status.INDEXED).returning(documents.c.id)
    marked = [id_ for batch in iter_batches(ids) for id_ in connection.scalars(mark.where(documents.c.id.in_(batch)))]
    return by_ids(connection, marked)


def _documents(connection: Connection, condition: ColumnElement[bool]) -> list[Document]:
    return _records(connection.execute(_LISTED.where(condition)).all())


def _records(rows: Sequence[Any]) -> list[Document]:
    return [
        Document(
            id_,
            path,
            is_file,
            Status(status),
            error,
            display_title(title, path),
            date,
            version,
            count,
            cause and Cause(cause),
            left,
        )
        for id_, path, is_file, status, error, title, date, version, count, cause, left in rows
    ]


def _has_text(connection: Connection, new: NewVersion, version: int) -> bool:
    return version > 0 and text_of(connection, new.document_id) == new.text


def _trouble(error: UnreadableFile | None, unscanned: int) -> dict[str, object]:
    return {"error": error and str(error), "cause": error and error.cause, "unscanned": unscanned}


def _drop_contents(connection: Connection, revision: int, ids: Sequence[int]) -> set[bytes]:
    """Return the digests of the passages dropped. Their mentions go with them."""
    digests: set[bytes] = set()
    for batch in iter_batches(ids):
        dropped = delete(passages).where(passages.c.document_id.in_(batch)).returning(passages.c.digest)
        digests.update(connection.scalars(dropped))
        connection.execute(delete(document_texts).where(document_texts.c.document_id.in_(batch)))
    record_removals(connection, revision, KEYWORD_INDEX, map(str, ids))
    return digests


def _insert_contents(connection: Connection, revision: int, version: NewVersion, number: int) -> None:
    document_id = version.document_id
    values = asdict(version.fingerprint) | {
        "status": Status.SEARCHABLE if version.passages else Status.WAITING,
        **_trouble(version.error, version.unscanned),
        "version": number,
        "title": version.title,
        "date": version.date,
        "dateline": version.dateline,
        "passage_count": len(version.passages),
    }
    connection.execute(update(documents).where(documents.c.id == document_id), values)
    if not version.passages:  # all of it waits for OCR
        return
    stored = {"document_id": document_id, "deflated": zlib.compress(version.text.encode()), "layout": version.layout}
    connection.execute(insert(document_texts), stored)
    shared = {"document_id": document_id, "revision": revision}
    rows = [vars(passage) | shared | {"position": position} for position, passage in enumerate(version.passages)]
    inserted = connection.execute(insert(passages).returning(passages.c.position, passages.c.id), rows)
    ids = {row.position: row.id for row in inserted.all()}
    mention_rows = [
        (ids[position], start, key, end, name, str(type_), int(role))
        for position, passage in enumerate(version.passages)
        for key, name, type_, role, start, end in passage.mentions
    ]
    insert_many(connection, mentions, mention_rows)


def has_lost_text(connection: Connection) -> bool:
    """Return whether a document that once had text has none now, because its file became unreadable."""
    query = select(documents.c.id).where(documents.c.version > 0, documents.c.passage_count == 0, IS_NO_NOTE)
    return connection.scalar(query.limit(1)) is not None
