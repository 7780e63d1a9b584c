"""Passages' vectors, keyed by the digest of the text that was embedded."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from minirag_core.records import Status
from minirag_core.store.database import iter_batches, record_removals
from minirag_core.store.schema import documents, embeddings, library, passages

Vectors = NDArray[np.float32]  # one row for each part of a text

VECTOR_INDEX = "vectors"
EVERY_PART = "*"
HAS_VECTORS = select(embeddings.c.id).where(embeddings.c.digest == passages.c.digest).exists()
_WIDTH = func.length(embeddings.c.vectors) // embeddings.c.parts
_IS_USED = select(passages.c.id).where(passages.c.digest == embeddings.c.digest).exists()
# Built once, since each search runs them.
_MODEL = select(library.c.embedding_model).where(select(embeddings.c.id).exists())
_PASSAGE_IDS = (
    select(passages.c.id)
    .join(embeddings, embeddings.c.digest == passages.c.digest)
    .where(embeddings.c.id.in_(bindparam("ids", expanding=True)))
)


def pack(vectors: Vectors) -> bytes:
    """Only directions matter, so each row uses the whole int8 range."""
    return bytes(np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8).tobytes())


def unpack(packed: bytes, rows: int = -1, width: int = -1) -> Vectors:
    """Unit vectors. Give their number or their width."""
    vectors = np.frombuffer(packed, np.int8).reshape(rows, width).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def similarities(packed: Sequence[bytes], queries: Vectors) -> Vectors:
    """For each packed text and each query, the cosine of the text's nearest part."""
    width = queries.shape[1]
    first_rows = np.cumsum([0, *(len(each) // width for each in packed[:-1])])
    cosines: Vectors = np.maximum.reduceat(unpack(b"".join(packed), width=width) @ queries.T, first_rows)
    return cosines


def part_ids(embedding_id: int, parts: int) -> list[str]:
    return [f"{embedding_id}.{part}" for part in range(parts)]


def model_name(connection: Connection) -> str | None:
    """The model that made the library's vectors, if it has any."""
    name: str | None = connection.scalar(_MODEL)
    return name


def is_other_model(connection: Connection, model: str, sample: Vectors | None = None) -> bool:
    """A server can put another model under an old name, which shows if its vectors have another width."""
    width = connection.scalar(select(_WIDTH).limit(1))
    return model_name(connection) not in (None, model) or (sample is not None and width not in (None, sample.shape[1]))


def save(connection: Connection, revision: int, model: str, made: dict[bytes, Vectors]) -> list[int] | None:
    """The first vectors of another model take the place of all the old ones, so that two are never mixed.

    If they do, it returns the ids of the documents that are no longer fully indexed.
    """
    unfinished = None
    if not made:
        return None
    if is_other_model(connection, model, next(iter(made.values()))):
        connection.execute(delete(embeddings))
        marked = update(documents).where(documents.c.status == Status.INDEXED).values(status=Status.SEARCHABLE)
        unfinished = list(connection.scalars(marked.returning(documents.c.id)))
        record_removals(connection, revision, VECTOR_INDEX, [EVERY_PART])
    connection.execute(update(library).values(embedding_model=model))
    # Passages may have been removed while their vectors were being made.
    lacking = select(passages.c.digest).where(passages.c.digest.in_(list(made)), ~HAS_VECTORS)
    wanted = set(connection.scalars(lacking))
    rows = [
        {"digest": digest, "revision": revision, "parts": len(vectors), "vectors": pack(vectors)}
        for digest, vectors in made.items()
        if digest in wanted
    ]
    if rows:
        connection.execute(insert(embeddings), rows)
    return unfinished


def drop_unused(connection: Connection, revision: int, digests: Iterable[bytes]) -> None:
    for batch in iter_batches(digests):
        unused = delete(embeddings).where(embeddings.c.digest.in_(batch), ~_IS_USED)
        dropped = connection.execute(unused.returning(embeddings.c.id, embeddings.c.parts)).all()
        record_removals(connection, revision, VECTOR_INDEX, (part for row in dropped for part in part_ids(*row)))


def drop_unsound(connection: Connection, revision: int) -> list[int]:
    """Drop vectors that are unused, blank or of an odd width. Returns the indexed documents that lack any."""
    usual = connection.scalar(select(_WIDTH).group_by(_WIDTH).order_by(func.count().desc()).limit(1)) or 0
    every = connection.execute(select(embeddings.c.id, embeddings.c.parts, embeddings.c.vectors, _IS_USED))
    unsound = [
        (id_, parts)
        for id_, parts, packed, is_used in every
        if not is_used or len(packed) != parts * usual or not packed.strip(b"\0")
    ]
    for batch in iter_batches(unsound):
        connection.execute(delete(embeddings).where(embeddings.c.id.in_([id_ for id_, _ in batch])))
        record_removals(connection, revision, VECTOR_INDEX, (part for each in batch for part in part_ids(*each)))
    lacking = documents.c.id.in_(select(passages.c.document_id).where(~HAS_VECTORS))
    marked = update(documents).where(documents.c.status == Status.INDEXED, lacking).values(status=Status.SEARCHABLE)
    return list(connection.scalars(marked.returning(documents.c.id)))


def added_since(connection: Connection, revision: int) -> Iterator[tuple[str, Vectors]]:
    """Each part's id and vector."""
    later = connection.scalars(select(embeddings.c.id).where(embeddings.c.revision > revision)).all()
    for batch in batched(later, 1000):
        rows = select(*embeddings.c["id", "parts", "vectors"]).where(embeddings.c.id.in_(batch))
        for embedding_id, parts, packed in connection.execute(rows).all():
            yield from zip(part_ids(embedding_id, parts), unpack(packed, rows=parts), strict=True)


def part_count(connection: Connection) -> int:
    return int(connection.execute(select(func.coalesce(func.sum(embeddings.c.parts), 0))).scalar_one())


def passage_ids(connection: Connection, parts: Iterable[str]) -> list[int]:
    """The passages that these parts belong to."""
    ids = {int(part.partition(".")[0]) for part in parts}
    return [id_ for batch in iter_batches(ids) for id_ in connection.scalars(_PASSAGE_IDS, {"ids": batch}).all()]


def of_documents(connection: Connection, document_ids: Iterable[int]) -> dict[int, bytes]:
    """Packed vectors by passage id."""
    query = select(passages.c.id, embeddings.c.vectors).join(embeddings, embeddings.c.digest == passages.c.digest)
    each = (connection.execute(query.where(passages.c.document_id.in_(batch))) for batch in iter_batches(document_ids))
    return {passage_id: packed for rows in each for passage_id, packed in rows}
