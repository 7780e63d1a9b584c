"""Reading passages and their mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, bindparam, func, select

from minirag_core.records import EntityType, Passage
from minirag_core.store.database import iter_batches
from minirag_core.store.documents import display_title
from minirag_core.store.rows import Mention, PassageRow, Role
from minirag_core.store.schema import documents, embeddings, mentions, passages

DATE = func.coalesce(passages.c.date, documents.c.date)
_ROWS = select(
    *passages.c["id", "document_id", "position", "start", "end", "page", "heading", "text", "digest"],
    *documents.c["path", "version", "title"],
    DATE.label("date"),
    documents.c.dateline,
    embeddings.c.vectors,
    *passages.c["page_label", "sender"],
).select_from(passages.join(documents).outerjoin(embeddings, embeddings.c.digest == passages.c.digest))
# Built once: they run several times in each search.
_ROWS_BY_ID = _ROWS.where(passages.c.id.in_(bindparam("ids", expanding=True)))
_MENTIONS = select(*mentions.c["passage_id", "key", "name", "type", "role", "start", "end"]).where(
    mentions.c.passage_id.in_(bindparam("ids", expanding=True))
)
_ID_IN_DOCUMENT = select(passages.c.id).where(
    passages.c.id == bindparam("id"), passages.c.document_id == bindparam("document_id")
)
_TYPES = {each.value: each for each in EntityType}
_ROLES = {each.value: each for each in Role}


def by_ids(connection: Connection, ids: Iterable[int]) -> list[PassageRow]:
    rows = (row for batch in iter_batches(ids) for row in connection.execute(_ROWS_BY_ID, {"ids": batch}).all())
    return list(map(PassageRow._make, rows))


def id_after(connection: Connection, row: PassageRow) -> list[int]:
    """The next passage of the same document, or nothing. A document's passages have consecutive ids."""
    return list(connection.scalars(_ID_IN_DOCUMENT, {"id": row.id + 1, "document_id": row.document_id}))


def spread_ids(connection: Connection, most: int) -> list[int]:
    """A sample from all over the library."""
    ids = connection.scalars(select(passages.c.id)).all()
    return list(ids[:: max(1, len(ids) // most)][:most])


def ids_of_documents(connection: Connection, document_ids: Iterable[int]) -> list[int]:
    """In reading order."""
    query = select(passages.c.id).order_by(passages.c.document_id, passages.c.position)
    each = (connection.scalars(query.where(passages.c.document_id.in_(batch))) for batch in iter_batches(document_ids))
    return [id_ for ids in each for id_ in ids]


def changed_documents(connection: Connection, revision: int) -> list[int]:
    return list(connection.scalars(select(passages.c.document_id).where(passages.c.revision > revision).distinct()))


def added_since(connection: Connection, revision: int) -> list[int]:
    return list(connection.scalars(select(passages.c.id).where(passages.c.revision > revision)))


def without_vectors(connection: Connection, document_ids: Iterable[int]) -> list[tuple[int, int]]:
    """Passage and document ids."""
    query = _ROWS.with_only_columns(passages.c.id, passages.c.document_id).where(embeddings.c.id.is_(None))
    each = (connection.execute(query.where(passages.c.document_id.in_(batch))) for batch in iter_batches(document_ids))
    return sorted((passage_id, document_id) for rows in each for passage_id, document_id in rows)


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(passages)).scalar_one()


def mentions_of(connection: Connection, ids: Iterable[int]) -> defaultdict[int, list[Mention]]:
    found = defaultdict(list)
    for batch in iter_batches(ids):
        for passage_id, key, name, type_, role, start, end in connection.execute(_MENTIONS, {"ids": batch}).all():
            found[passage_id].append(Mention(key, name, _TYPES[type_], _ROLES[role], start, end))
    return found


def keys_of(connection: Connection, ids: Iterable[int]) -> dict[int, set[str]]:
    """Of the entities in each passage that has any."""
    query = select(mentions.c.passage_id, func.aggregate_strings(mentions.c.key, "\x1f")).group_by(
        mentions.c.passage_id
    )
    each = (connection.execute(query.where(mentions.c.passage_id.in_(batch))) for batch in iter_batches(ids))
    return {id_: set(keys.split("\x1f")) for rows in each for id_, keys in rows}


def spellings(connection: Connection, keys: Iterable[str]) -> list[tuple[str, str, EntityType, int]]:
    """How often each entity is mentioned under each name and type."""
    columns = mentions.c["key", "name", "type"]
    query = select(*columns, func.count().label("uses")).group_by(*columns).order_by(*columns)
    rows = (row for batch in iter_batches(keys) for row in connection.execute(query.where(mentions.c.key.in_(batch))))
    return [(row.key, row.name, _TYPES[row.type], row.uses) for row in rows]


def sentences_naming(
    connection: Connection, key: str, document_ids: Iterable[int]
) -> Iterator[tuple[int, int, int, str]]:
    """The document id, passage id, start and text of each sentence of these documents that mentions the key."""
    columns = select(*passages.c["document_id", "id", "text"], *mentions.c["start", "end"])
    query = columns.select_from(mentions.join(passages)).where(mentions.c.key == key)
    for batch in iter_batches(document_ids):
        for row in connection.execute(query.where(passages.c.document_id.in_(batch))).all():
            yield row.document_id, row.id, row.start, row.text[row.start : row.end]


def excerpt(row: PassageRow, start: int = 0, end: int | None = None, score: float = 0.0) -> Passage:
    """The public record of a passage, or of a stretch of its text."""
    text = row.text[start:end]
    title, first = display_title(row.title, row.path), row.start + start
    source = (row.document_id, row.path, row.version, title, row.date)
    place = (row.page, row.heading, first, first + len(text))
    return Passage(row.id, *source, *place, text, score, row.page_label, row.sender)
