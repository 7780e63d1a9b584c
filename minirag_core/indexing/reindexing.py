"""What a change of the embedder or the chunk settings would mean, before it is made."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from time import perf_counter

from minirag_core.errors import InvalidInput
from minirag_core.indexing.chunking import Chunk, chunk
from minirag_core.indexing.embedding import EMBEDDER_SETTINGS
from minirag_core.indexing.indexes import Indexes
from minirag_core.indexing.preparation import text_to_embed
from minirag_core.indexing.recipes import Chunking
from minirag_core.indexing.selection import select_documents
from minirag_core.models.bindings import embedder_for
from minirag_core.models.embedder import EMBEDDERS, Embedder
from minirag_core.models.endpoints import endpoint_for
from minirag_core.models.suite import Models
from minirag_core.records import Estimate, Passage
from minirag_core.settings import Settings
from minirag_core.store import documents, embeddings, passages
from minirag_core.store.database import Database
from minirag_core.store.readings import reading_of

_SAMPLE = 24
_SAMPLE_BLOCKS = 200
_OVERHEAD = 1.25  # storing and indexing, beside embedding


def chunking_of(settings: Settings) -> Chunking:
    return Chunking(settings.chunk_size, settings.chunk_overlap_size)


def index_settings(settings: Settings) -> object:
    """All that indexing depends on. A new address may bring an embedder within reach."""
    return chunking_of(settings), endpoint_for(settings, "embedding")


def with_embedder_in_use(database: Database, settings: Settings) -> Settings:
    """Unless an embedder was chosen, a library keeps the built-in one that made its vectors."""
    with database.read() as connection:
        in_use = embeddings.model_name(connection)
    if in_use in EMBEDDERS and in_use != settings.embedder_name and not settings.model_fields_set & EMBEDDER_SETTINGS:
        return settings.changed(embedding_model=in_use)
    return settings


def estimate(indexes: Indexes, models: Models, after: Settings) -> Estimate:
    """Times the embedder on a sample. Passages that come out of re-chunking as they were make it take less."""
    old, new = chunking_of(models.settings), chunking_of(after)
    is_new_embedder = after.embedder_name != models.embedder.name
    with indexes.database.read() as connection:
        counts = documents.statistics(connection)
        if not counts.passages or (old == new and not is_new_embedder):
            return Estimate(0, 0, 0.0)
        rows = passages.by_ids(connection, passages.spread_ids(connection, _SAMPLE))
        sampled = documents.by_ids(connection, {row.document_id for row in rows}, notes=False)
        readings = [] if old == new else [reading_of(connection, each.id) for each in sampled]
    growth = work = 1.0
    openings = [replace(each, blocks=each.blocks[:_SAMPLE_BLOCKS]) for each in readings if each]
    if chunked := [(chunk(each, *old), chunk(each, *new)) for each in openings]:
        growth = sum(len(then) for _, then in chunked) / sum(len(now) for now, _ in chunked)
        work = _characters(then for _, then in chunked) / _characters(now for now, _ in chunked)
    texts = [text_to_embed(row.title, row.heading, row.text) for row in rows]
    if is_new_embedder:
        with closing(embedder_for(after)) as embedder:
            seconds = _seconds_a_text(embedder, texts)
    else:
        seconds = _seconds_a_text(models.embedder, texts)
    return Estimate(counts.documents, round(counts.passages * growth), counts.passages * work * seconds * _OVERHEAD)


def preview(indexes: Indexes, document_id: int, settings: Settings) -> list[Passage]:
    """Their ids are 0, since they are not stored."""
    with indexes.database.read() as connection:
        document = select_documents(connection, document_id)[0]
        reading = reading_of(connection, document.id)
    if reading is None:
        raise InvalidInput("That document's text is not in the library.")
    source = (document.id, document.path, document.version, document.title, document.date)
    return [
        Passage(0, *source, each.page, each.heading, each.start, each.end, reading.text[each.start : each.end])
        for each in chunk(reading, *chunking_of(settings))
    ]


def _characters(documents_chunks: Iterable[list[Chunk]]) -> int:
    return sum(each.end - each.start for chunks in documents_chunks for each in chunks)


def _seconds_a_text(embedder: Embedder, texts: list[str]) -> float:
    embedder.embed_passages(texts[:1])  # loads it
    started = perf_counter()
    embedder.embed_passages(texts)
    return (perf_counter() - started) / len(texts)
