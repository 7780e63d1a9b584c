"""Verifies a library from the database up, and repairs what can be made again."""

import zlib

from sqlalchemy import Connection, delete, select

from minirag_core.errors import LibraryError, UnreadableFile
from minirag_core.indexing.indexer import Indexer, OnProgress
from minirag_core.indexing.recipes import is_well_read, unchunked
from minirag_core.ownership import make_private
from minirag_core.records import Problem
from minirag_core.store import documents, embeddings, tracking
from minirag_core.store.database import Database
from minirag_core.store.readings import reading_of
from minirag_core.store.rows import Failure, Fingerprint, Tracked
from minirag_core.store.schema import metadata, passages


def check(indexer: Indexer, progress: OnProgress | None) -> list[Problem]:
    indexes = indexer.indexes
    problems = _check_file(indexes.database)
    if not all(each.repaired for each in problems):
        return problems
    if not indexes.database.is_shared and make_private(indexes.folder):
        problems.append(Problem("Other users of this computer could read the library.", True))
    with indexes.database.write() as (connection, revision):
        problems += _drop_orphans(connection)
        damaged = _queue_damaged(connection, revision)
        unembedded = embeddings.drop_unsound(connection, revision)
    for name, index in (("keyword", indexes.keywords), ("vector", indexes.vectors)):
        if index.repair():
            problems.append(Problem(f"The {name} index was missing or damaged.", True))
    if damaged or unembedded:
        indexer.index(lambda _: [*(each.id for each in damaged), *unembedded], progress)
    if unembedded:
        problems.append(Problem(f"Vectors were missing or damaged in {len(unembedded):,} of the documents.", True))
    with indexes.database.read() as connection:
        for each in tracking.by_ids(connection, [each.id for each in damaged]):
            problems.append(Problem(f"What was stored of {each.path} was damaged.", each.passages > 0))
    return problems


def _check_file(database: Database) -> list[Problem]:
    if not (finding := database.damage()):
        return []
    try:
        with database.write() as (connection, _):
            connection.exec_driver_sql("REINDEX")
        repaired = not database.damage()
    except LibraryError:
        repaired = False
    advice = "" if repaired else " Restore a backup, or add the documents to a new library."
    return [Problem(f"The database was damaged ({finding}).{advice}", repaired)]


def _drop_orphans(connection: Connection) -> list[Problem]:
    dropped = 0
    for table in metadata.sorted_tables:
        for key in table.foreign_keys:
            dropped += connection.execute(delete(table).where(key.parent.not_in(select(key.column)))).rowcount
    return [Problem(f"Rows were left of things that are gone: {dropped:,}.", True)] if dropped else []


def _queue_damaged(connection: Connection, revision: int) -> list[Tracked]:
    """Passages are made again from the stored text, and the text from the file."""
    damaged = []
    for document in tracking.by_ids(connection, [each.id for each in documents.all_documents(connection)]):
        if not document.passages:
            continue
        text = _stored_text(connection, document.id)
        rows = connection.execute(select(*passages.c["start", "end", "text"]).filter_by(document_id=document.id)).all()
        if text is None:
            lost = UnreadableFile("its stored text was damaged")
            documents.fail(connection, revision, [Failure(document.id, Fingerprint(0, 0, "", unchunked()), lost)])
            tracking.queue(connection, [document.id])
        elif len(rows) != document.passages or any(text[start:end] != body for start, end, body in rows):
            tracking.queue(connection, [document.id], recipe=unchunked() if is_well_read(document.recipe) else "")
        else:
            continue
        damaged.append(document)
    return damaged


def _stored_text(connection: Connection, document_id: int) -> str | None:
    try:
        reading = reading_of(connection, document_id)
    except zlib.error, ValueError:
        return None
    return reading.text if reading else None
