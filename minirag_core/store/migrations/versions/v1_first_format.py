"""Documents, their passages, mentions and embeddings."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    library = op.create_table("library", Column("revision", Integer, nullable=False), Column("embedding_model", Text))
    op.bulk_insert(library, [{"revision": 0}])
    op.create_table(
        "documents",
        Column("id", Integer, primary_key=True),
        Column("path", Text, nullable=False, unique=True),
        Column("is_file", Boolean, nullable=False),
        Column("status", Text, nullable=False, index=True),
        Column("error", Text),
        Column("version", Integer, nullable=False),
        Column("title", Text, nullable=False),
        Column("date", Text),
        Column("dateline", Text, nullable=False),
        Column("passage_count", Integer, nullable=False),
        Column("size", BigInteger),
        Column("modified_ns", BigInteger),
        Column("digest", Text),
        Column("recipe", Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "document_texts",
        Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("deflated", LargeBinary, nullable=False),
    )
    op.create_table(
        "passages",
        Column("id", Integer, primary_key=True),
        Column("document_id", Integer, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("revision", Integer, nullable=False, index=True),
        Column("position", Integer, nullable=False),
        Column("start", Integer, nullable=False),
        Column("end", Integer, nullable=False),
        Column("page", Integer),
        Column("heading", Text, nullable=False),
        Column("digest", LargeBinary, nullable=False, index=True),
        Column("text", Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "mentions",
        Column("passage_id", Integer, ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
        Column("start", Integer, primary_key=True),
        Column("key", Text, primary_key=True, index=True),
        Column("end", Integer, nullable=False),
        Column("name", Text, nullable=False),
        Column("type", Text, nullable=False),
        Column("role", Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "embeddings",
        Column("id", Integer, primary_key=True),
        Column("digest", LargeBinary, nullable=False, unique=True),
        Column("revision", Integer, nullable=False, index=True),
        Column("parts", Integer, nullable=False),
        Column("vectors", LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "removals",
        Column("revision", Integer, nullable=False, index=True),
        Column("index_name", Text, nullable=False),
        Column("item", Text, nullable=False),
    )
