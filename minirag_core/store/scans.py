"""Pages that OCR has read of a file that it has not finished."""

import zlib
from collections.abc import Iterable
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import Connection, delete, insert, select

from minirag_core.reading.paged import Page
from minirag_core.store.database import iter_batches
from minirag_core.store.schema import documents, scanned_pages


def pages(connection: Connection, document_id: int, digest: str) -> dict[int, Page]:
    query = select(*scanned_pages.c["number", "page"]).filter_by(document_id=document_id, digest=digest)
    return {number: _pages().validate_json(zlib.decompress(page)) for number, page in connection.execute(query)}


def save(connection: Connection, document_id: int, digest: str, page: Page) -> None:
    if connection.scalar(select(documents.c.id).filter_by(id=document_id)):  # it may have been removed meanwhile
        key = {"document_id": document_id, "digest": digest, "number": page.number}
        connection.execute(insert(scanned_pages), key | {"page": zlib.compress(_pages().dump_json(page))})


def drop(connection: Connection, document_ids: Iterable[int]) -> None:
    for batch in iter_batches(document_ids):
        connection.execute(delete(scanned_pages).where(scanned_pages.c.document_id.in_(batch)))


@cache
def _pages() -> TypeAdapter[Page]:
    return TypeAdapter(Page)
