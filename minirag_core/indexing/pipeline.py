"""Indexing, top to bottom: read what waits, make its vectors, then OCR, then what older settings or rules made.

Each stage finds its work in the database, so whatever a cancel or a crash leaves undone is found again.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched

from minirag_core.errors import InvalidInput
from minirag_core.indexing.embedding import change_embedder, embed
from minirag_core.indexing.preparation import prepare
from minirag_core.indexing.publishing import publish, read
from minirag_core.indexing.recipes import PARTIAL, is_well_read
from minirag_core.indexing.run import Run
from minirag_core.indexing.scanning import scan
from minirag_core.indexing.selection import text_digest
from minirag_core.reading import read_text
from minirag_core.reading.blocks import Reading
from minirag_core.records import Status
from minirag_core.store import documents, tracking, uploads
from minirag_core.store.rows import Fingerprint, Tracked

_DOCUMENTS_A_SLICE = 200
_DOCUMENTS_A_CLAIM = 32
_WHOLE_LIBRARY = 0  # the job of re-indexing; every other job is a document's id

Waiting = Callable[..., list[Tracked]]


def finish(run: Run, ids: Sequence[int] | None = None, every_vector: bool = False) -> None:
    """Do all that waits for these documents, or for any."""
    for wanted in _turns(run, tracking.to_read, ids):
        read(run, wanted)
    run.reader.workers.rest()
    with run.indexes.database.claiming([_WHOLE_LIBRARY]) as is_mine:
        if is_mine:
            change_embedder(run)
    if run.indexes.database.is_shared:
        for wanted in _turns(run, tracking.to_embed, ids):
            embed(run, [each.id for each in wanted])
    else:
        embed(run, None if every_vector else ids)
    if ids is None:
        with run.indexes.database.claiming([_WHOLE_LIBRARY]) as is_mine:
            if is_mine:
                _reindex(run)
    for wanted in _turns(run, tracking.to_scan, ids):
        scan(run, wanted)


def publish_texts(run: Run, texts: dict[str, str]) -> list[int]:
    readings = {name: _read_text(name, text) for name, text in texts.items()}
    # In one transaction: unlike a file, a text could not be read again after a crash.
    with run.indexes.database.write() as (connection, revision):
        ids = [each.id for each in documents.register(connection, list(texts), is_file=False)]
        versions = []
        for document in tracking.by_ids(connection, ids):
            if document.is_file:
                raise InvalidInput(f"{document.path} is the name of a file in the library. Give the text another name.")
            fingerprint = Fingerprint(0, 0, text_digest(texts[document.path]), run.chunking.recipe)
            is_held = (fingerprint.digest, fingerprint.recipe) == (document.digest, document.recipe)
            if not is_held or document.status == Status.WAITING:
                versions.append(prepare(document, readings[document.path], fingerprint, run.chunking))
        publish(run.indexes, connection, revision, versions)
        uploads.drop(connection, ids)
    run.worked_on.update(each.document_id for each in versions)
    run.indexes.keywords.catch_up()
    run.news.changed(run.worked_on)
    return ids


def _reindex(run: Run) -> None:
    """A slice at a time, so that few documents are ever without their vectors."""
    with run.indexes.database.read() as connection:
        other = tracking.made_otherwise(connection, [run.chunking.recipe, run.chunking.recipe + PARTIAL])
    stale = [each.id for each in other if not (each.status == Status.FAILED and is_well_read(each.recipe))]
    for number, ids in enumerate(batched(stale, _DOCUMENTS_A_SLICE)):
        run.check_wanted()
        run.reindexed = number * _DOCUMENTS_A_SLICE, len(stale)
        with run.indexes.database.read() as connection:
            wanted = tracking.by_ids(connection, ids)
        read(run, wanted)
        embed(run, ids)
    run.reindexed = None
    if stale:
        run.report("reindexing", len(stale), len(stale))


def _turns(run: Run, waiting: Waiting, ids: Sequence[int] | None) -> Iterator[list[Tracked]]:
    """What waits for a stage. Workers on a shared library take it a few documents at a time, each document once."""
    database = run.indexes.database
    with database.read() as connection:
        found = waiting(connection)
    if ids is not None or not database.is_shared:
        wanted = set(ids or ())
        yield [each for each in found if ids is None or each.id in wanted]
        return
    for some in batched([each.id for each in found], _DOCUMENTS_A_CLAIM):
        run.check_wanted()
        with database.claiming(some) as mine:
            with database.read() as connection:
                still = waiting(connection, mine)
            if still:
                yield still


def _read_text(name: str, text: str) -> Reading:
    reading = read_text(text)
    if not reading.blocks:
        raise InvalidInput(f"The text {name!r} is empty, so nothing was added.")
    return reading
