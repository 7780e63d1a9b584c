"""Watched folders, OCR, enrichment, edits, conversations, uploads and shared libraries."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Float, ForeignKey, Integer, LargeBinary, Text

revision = "2"
down_revision = "1"

# Format 1 kept only the message. Later words win.
_CAUSES = {
    "": "damaged",
    "no text": "empty",
    "empty": "empty",
    "password": "password",
    "unsupported": "unsupported",
    "too large": "too large",
    "cannot be opened": "inaccessible",
    "permission": "inaccessible",
    "missing": "missing",
}


def upgrade() -> None:
    _documents()
    _enrichment()
    _edits()
    _conversations()
    _intake()
    op.add_column("library", Column("identity", Text))
    op.add_column("library", Column("index_settings", Text))


def _documents() -> None:
    op.add_column("library", Column("purge_due", Integer))
    op.add_column("documents", Column("cause", Text))
    op.add_column("documents", Column("unscanned", Integer, nullable=False, server_default="0"))
    op.add_column("documents", Column("computer", Text, nullable=False, server_default=""))
    for words, cause in _CAUSES.items():
        op.execute(f"UPDATE documents SET cause = '{cause}' WHERE error LIKE '%{words}%'")
    op.add_column("document_texts", Column("layout", LargeBinary))
    for name in ("date", "page_label", "sender"):
        op.add_column("passages", Column(name, Text))
    op.create_table(
        "scanned_pages",
        Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("digest", Text, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("page", LargeBinary, nullable=False),
    )
    op.create_table(
        "watched_folders",
        Column("path", Text, primary_key=True),
        Column("inode", Text, nullable=False),
        Column("computer", Text, primary_key=True, server_default=""),
    )
    op.create_table(
        "mount_points",
        Column("path", Text, primary_key=True),
        Column("computer", Text, primary_key=True, server_default=""),
    )
    op.create_table(
        "exclusions", Column("path", Text, primary_key=True), Column("size", BigInteger), Column("digest", Text)
    )


def _enrichment() -> None:
    op.create_table(
        "relations",
        Column("passage_id", Integer, ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
        Column("source", Text, primary_key=True),
        Column("target", Text, primary_key=True),
        Column("label", Text, nullable=False),
        Column("description", Text, nullable=False),
    )
    op.create_table(
        "extractions",
        Column("digest", LargeBinary, primary_key=True),
        Column("model", Text, primary_key=True),
        Column("reply", Text, nullable=False),
        Column("seconds", Float, nullable=False),
        Column("revision", Integer, nullable=False),
    )
    op.create_table(
        "enriched_passages",
        Column("passage_id", Integer, ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
        Column("model", Text, nullable=False),
    )
    op.create_table(
        "enrichment_runs",
        Column("documents", Text, nullable=False),
        Column("passages_left", Integer),
    )


def _edits() -> None:
    op.create_table(
        "graph_facts",
        Column("kind", Text, primary_key=True),
        Column("subject", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
    op.create_table(
        "graph_history",
        Column("id", Integer, primary_key=True),
        Column("action", Text, nullable=False),
        Column("names", Text, nullable=False),
        Column("undone", Boolean, nullable=False),
        Column("changes", Text, nullable=False),
    )
    op.create_table(
        "graph_pins",
        Column("key", Text, primary_key=True),
        Column("x", Float, nullable=False),
        Column("y", Float, nullable=False),
    )


def _conversations() -> None:
    op.create_table(
        "conversations",
        Column("id", Integer, primary_key=True),
        Column("title", Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "exchanges",
        Column("id", Integer, primary_key=True),
        Column(
            "conversation_id", Integer, ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        Column("asked", Text, nullable=False),
        Column("question", Text, nullable=False),
        Column("answer_text", Text, nullable=False),
        Column("folded", Text, nullable=False),
        Column("stopped", Boolean, nullable=False),
        Column("answer", Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "quoted_documents",
        Column("exchange_id", Integer, ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True),
        Column("document_id", Integer, primary_key=True, index=True),
    )
    op.create_table(
        "found_passages",
        Column("exchange_id", Integer, ForeignKey("exchanges.id", ondelete="CASCADE"), primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("found", Text, nullable=False),
    )


def _intake() -> None:
    op.create_table(
        "uploads",
        Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("revision", Integer, nullable=False),
        Column("suffix", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "tracks",
        Column("id", Text, primary_key=True),
        Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
        Column("accepted", BigInteger, nullable=False, index=True),
    )
