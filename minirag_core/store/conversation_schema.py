"""The tables of saved conversations."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from minirag_core.store.schema import metadata

conversations = Table(
    "conversations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    sqlite_autoincrement=True,
)

exchanges = Table(
    "exchanges",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("conversation_id", ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("asked", Text, nullable=False),  # ISO 8601 in UTC
    Column("question", Text, nullable=False),
    Column("answer_text", Text, nullable=False),
    Column("folded", Text, nullable=False),  # both texts without case or accents, to be searched
    Column("stopped", Boolean, nullable=False),
    Column("answer", Text),  # JSON; null until there is one
    sqlite_autoincrement=True,
)

# No foreign key to documents: an answer keeps its quotes when their document is removed, until the user erases it.
quoted_documents = Table(
    "quoted_documents",
    metadata,
    Column("exchange_id", ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True),
    Column("document_id", Integer, primary_key=True, index=True),
)

# All that the search for an answer found. Nobody would look for a removed document's text here, so it goes with it.
found_passages = Table(
    "found_passages",
    metadata,
    Column("exchange_id", ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("found", Text, nullable=False),  # JSON: the passage and the paths to it
)
