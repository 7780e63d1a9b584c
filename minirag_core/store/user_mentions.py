"""Adding and dropping the mentions of entities that the user created."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, insert, select, update

from minirag_core.store.database import iter_batches
from minirag_core.store.graph_rows import NOT_A_NOTE
from minirag_core.store.passages import mentions_of
from minirag_core.store.rows import Mention, Role
from minirag_core.store.schema import mentions, passages


def texts_outside_notes(connection: Connection, ids: Sequence[int]) -> Sequence[tuple[int, str]]:
    query = select(passages.c.id, passages.c.text).where(passages.c.id.in_(ids), NOT_A_NOTE)
    return [(id_, text) for id_, text in connection.execute(query)]


def add(connection: Connection, revision: int, found: list[tuple[int, Mention]]) -> None:
    """Each with the id of its passage. Those that the rules found too are left as they are."""
    stored = mentions_of(connection, {id_ for id_, _ in found})
    known = {(id_, each.start, each.key) for id_, own in stored.items() for each in own}
    if new := [(id_, each) for id_, each in found if (id_, each.start, each.key) not in known]:
        connection.execute(insert(mentions), [each._asdict() | {"passage_id": id_} for id_, each in new])
        mark_changed(connection, revision, (id_ for id_, _ in new))


def drop(connection: Connection, revision: int, keys: Iterable[str]) -> None:
    for batch in iter_batches(keys):
        own = delete(mentions).where(mentions.c.key.in_(batch), mentions.c.role == Role.USER)
        mark_changed(connection, revision, connection.scalars(own.returning(mentions.c.passage_id)).all())


def mark_changed(connection: Connection, revision: int, passage_ids: Iterable[int]) -> None:
    """The keyword index replaces a document's passages all together, so they share a revision."""
    named = passages.alias()
    for batch in iter_batches(set(passage_ids)):
        same_document = passages.c.document_id.in_(select(named.c.document_id).where(named.c.id.in_(batch)))
        connection.execute(update(passages).where(same_document).values(revision=revision))
