"""Copies every row of one library into another, whatever their dialects."""

from sqlalchemy import Connection, Table, insert, select, update

from minirag_core.errors import InvalidInput
from minirag_core.store.conversation_schema import conversations
from minirag_core.store.database import Database, computer
from minirag_core.store.edit_schema import graph_history
from minirag_core.store.enrichment_schema import extractions
from minirag_core.store.schema import (
    document_texts,
    documents,
    library,
    metadata,
    mount_points,
    removals,
    uploads,
    watched_folders,
)

_HELD = (documents, conversations, graph_history, extractions)
_OF_ONE_COMPUTER = (watched_folders, mount_points)
_LARGE_ROWS = (document_texts, uploads)


def copy_rows(source: Database, target: Database) -> None:
    """In one transaction, so that the target ends whole or empty."""
    with source.read() as reading, target.write() as (writing, revision):
        if any(writing.execute(select(table).limit(1)).first() for table in _HELD):
            raise InvalidInput(f"The library at {target.place} is not empty. A copy replaces nothing.")
        held = reading.execute(select(library)).one()
        for table in metadata.sorted_tables:
            if table not in (library, removals):
                _copy(reading, writing, table, revision)
                if "id" in table.c and table.c.id is table.autoincrement_column:
                    # A saved citation may name a removed document, whose id no new one must get.
                    newest = reading.scalar(select(table.c.id).order_by(table.c.id.desc()).limit(1)) or 0
                    target.set_last_id(writing, table.name, max(newest, source.last_id(reading, table.name)))
        writing.execute(update(library).values(embedding_model=held.embedding_model))


def _copy(reading: Connection, writing: Connection, table: Table, revision: int) -> None:
    """All of it is new to the target's indexes, and so has the revision of this write."""
    size = 4 if table in _LARGE_ROWS else 2000
    new = {name: value for name, value in (("revision", revision), ("computer", computer(writing))) if name in table.c}
    wanted = select(table).filter_by(computer=computer(reading)) if table in _OF_ONE_COMPUTER else select(table)
    for rows in reading.execute(wanted.execution_options(yield_per=size)).mappings().partitions():
        writing.execute(insert(table), [{**row, **new} for row in rows])
