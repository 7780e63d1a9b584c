"""Reading and writing saved conversations. What is in their JSON is the business of the caller."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from minirag_core.store.conversation_schema import conversations, exchanges, found_passages, quoted_documents
from minirag_core.store.database import iter_batches
from minirag_core.store.documents import IS_NO_NOTE
from minirag_core.store.schema import documents


class Summary(NamedTuple):
    id: int
    title: str
    updated: str
    exchanges: int
    last_exchange: int


class ExchangeRow(NamedTuple):
    conversation_id: int
    asked: str
    question: str
    answer_text: str
    folded: str
    stopped: bool
    answer: str | None


def create(connection: Connection, title: str) -> int:
    return int(connection.execute(insert(conversations).values(title=title).returning(conversations.c.id)).scalar_one())


def title_of(connection: Connection, conversation_id: int) -> str | None:
    title: str | None = connection.scalar(select(conversations.c.title).where(conversations.c.id == conversation_id))
    return title


def rename(connection: Connection, conversation_id: int, title: str) -> None:
    connection.execute(update(conversations).where(conversations.c.id == conversation_id).values(title=title))


def remove(connection: Connection, conversation_ids: Iterable[int]) -> None:
    for batch in iter_batches(conversation_ids):
        connection.execute(delete(conversations).where(conversations.c.id.in_(batch)))


def summaries(connection: Connection) -> list[Summary]:
    """The one that was last added to comes first."""
    last = func.max(exchanges.c.id)
    query = select(*conversations.c["id", "title"], func.max(exchanges.c.asked), func.count(), last).join(exchanges)
    query = query.group_by(*conversations.c["id", "title"]).order_by(func.max(exchanges.c.asked).desc(), last.desc())
    return list(map(Summary._make, connection.execute(query)))


def holding(connection: Connection, folded_word: str) -> dict[int, int]:
    """For each conversation with this word, the first exchange that has it."""
    query = select(exchanges.c.conversation_id, func.min(exchanges.c.id)).group_by(exchanges.c.conversation_id)
    rows = connection.execute(query.where(exchanges.c.folded.contains(folded_word, autoescape=True)))
    return {conversation_id: exchange_id for conversation_id, exchange_id in rows}  # noqa: C416


def texts(connection: Connection, exchange_ids: Iterable[int]) -> dict[int, tuple[str, str]]:
    query = select(*exchanges.c["id", "question", "answer_text"])
    rows = (
        row
        for batch in iter_batches(exchange_ids)
        for row in connection.execute(query.where(exchanges.c.id.in_(batch)))
    )
    return {id_: (question, answer) for id_, question, answer in rows}


def conversation_of(connection: Connection, exchange_id: int) -> int | None:
    id_: int | None = connection.scalar(select(exchanges.c.conversation_id).where(exchanges.c.id == exchange_id))
    return id_


def exchanges_of(connection: Connection, conversation_id: int) -> dict[int, ExchangeRow]:
    query = select(exchanges.c.id, *exchanges.c[ExchangeRow._fields]).order_by(exchanges.c.id)
    rows = connection.execute(query.where(exchanges.c.conversation_id == conversation_id))
    return {id_: ExchangeRow(*rest) for id_, *rest in rows}


def found_in(connection: Connection, conversation_id: int) -> defaultdict[int, list[str]]:
    query = select(*found_passages.c["exchange_id", "found"]).join(exchanges).order_by(found_passages.c.position)
    found = defaultdict(list)
    for exchange_id, each in connection.execute(query.where(exchanges.c.conversation_id == conversation_id)):
        found[exchange_id].append(each)
    return found


def put(connection: Connection, row: ExchangeRow, replacing: int | None) -> int:
    if replacing is None:
        return int(connection.execute(insert(exchanges).values(row._asdict()).returning(exchanges.c.id)).scalar_one())
    connection.execute(update(exchanges).where(exchanges.c.id == replacing).values(row._asdict()))
    for table in (quoted_documents, found_passages):
        connection.execute(delete(table).where(table.c.exchange_id == replacing))
    return replacing


def link(connection: Connection, exchange_id: int, quoted: set[int], found: Sequence[tuple[int, str]]) -> None:
    """`found` holds a document's id and a passage's JSON. The document may have been removed since the search."""
    if quoted:
        connection.execute(
            insert(quoted_documents), [{"exchange_id": exchange_id, "document_id": id_} for id_ in quoted]
        )
    present = set(connection.scalars(select(documents.c.id).where(documents.c.id.in_({id_ for id_, _ in found}))))
    rows = [
        {"exchange_id": exchange_id, "position": position, "document_id": document_id, "found": each}
        for position, (document_id, each) in enumerate(found)
        if document_id in present
    ]
    if rows:
        connection.execute(insert(found_passages), rows)


def quoting(connection: Connection, document_ids: Iterable[int]) -> set[int]:
    query = select(exchanges.c.conversation_id).join(quoted_documents).distinct()
    each = (
        connection.scalars(query.where(quoted_documents.c.document_id.in_(ids))) for ids in iter_batches(document_ids)
    )
    return {id_ for ids in each for id_ in ids}


def list_unlisted_quotes(connection: Connection) -> list[tuple[int, int, str]]:
    """Return the conversation id, document id and answer JSON of each quote from a removed document or a note."""
    query = select(exchanges.c.conversation_id, quoted_documents.c.document_id, exchanges.c.answer)
    is_unlisted = quoted_documents.c.document_id.not_in(select(documents.c.id).where(IS_NO_NOTE))
    rows = connection.execute(query.join_from(exchanges, quoted_documents).where(is_unlisted))
    return [(conversation_id, document_id, answer) for conversation_id, document_id, answer in rows]
