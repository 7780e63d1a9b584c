"""The tables as they are today. Every change here needs a file in migrations/versions."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

FORMAT_VERSION = "2"

metadata = MetaData()

# One row. Each write raises the revision, and the derived indexes catch up by it.
library = Table(
    "library",
    metadata,
    Column("revision", Integer, nullable=False),
    Column("embedding_model", Text),
    Column("purge_due", Integer),  # the revision of the last removal whose text may still be on the disk
    Column("identity", Text),  # of a shared library: it names the indexes that are kept elsewhere
    Column("index_settings", Text),  # of a shared library, in JSON: all who use it must chunk and embed alike
)

# Ids are never used twice (sqlite_autoincrement), so a citation or a lagging index cannot point at the wrong row.
documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("path", Text, nullable=False, unique=True),
    Column("is_file", Boolean, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("error", Text),
    Column("version", Integer, nullable=False, default=0),
    Column("title", Text, nullable=False, default=""),
    Column("date", Text),
    Column("dateline", Text, nullable=False, default=""),
    Column("passage_count", Integer, nullable=False, default=0),
    Column("size", BigInteger),
    Column("modified_ns", BigInteger),
    Column("digest", Text),
    Column("recipe", Text),
    Column("cause", Text),
    Column("unscanned", Integer, nullable=False, server_default="0"),
    Column("computer", Text, nullable=False, server_default=""),  # on a shared library, the one that has the file
    sqlite_autoincrement=True,
)

document_texts = Table(
    "document_texts",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("deflated", LargeBinary, nullable=False),
    Column("layout", LargeBinary),
)

# Pages of a file whose OCR is under way, so that it goes on where it stopped.
scanned_pages = Table(
    "scanned_pages",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("page", LargeBinary, nullable=False),
)

watched_folders = Table(
    "watched_folders",
    metadata,
    Column("path", Text, primary_key=True),
    Column("inode", Text, nullable=False),  # with the volume id: see `get_directory_identity`
    Column("computer", Text, primary_key=True, server_default=""),
)

# Where drives were mounted in watched folders. Without its drive, such a place is not taken to be emptied.
mount_points = Table(
    "mount_points",
    metadata,
    Column("path", Text, primary_key=True),
    Column("computer", Text, primary_key=True, server_default=""),
)

# Files in watched folders that the user removed from the library.
exclusions = Table(
    "exclusions",
    metadata,
    Column("path", Text, primary_key=True),
    Column("size", BigInteger),
    Column("digest", Text),
)

passages = Table(
    "passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("revision", Integer, nullable=False, index=True),
    Column("position", Integer, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("page", Integer),
    Column("heading", Text, nullable=False),
    Column("digest", LargeBinary, nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("date", Text),
    Column("page_label", Text),
    Column("sender", Text),
    sqlite_autoincrement=True,
)

mentions = Table(
    "mentions",
    metadata,
    Column("passage_id", ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("key", Text, primary_key=True, index=True),
    Column("end", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("role", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Kept here in int8 as well as in Chroma, which can then be rebuilt without embedding anything again.
embeddings = Table(
    "embeddings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("revision", Integer, nullable=False, index=True),
    Column("parts", Integer, nullable=False),
    Column("vectors", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# What the derived indexes still have to drop: a document's passages, or one part of an embedding.
removals = Table(
    "removals",
    metadata,
    Column("revision", Integer, nullable=False, index=True),
    Column("index_name", Text, nullable=False),
    Column("item", Text, nullable=False),
)

# What was accepted and is not yet read. It is kept here so that it survives a restart, and any worker can read it.
uploads = Table(
    "uploads",
    metadata,
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("suffix", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

# The documents behind each tracking id.
tracks = Table(
    "tracks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_id", ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("accepted", BigInteger, nullable=False, index=True),  # seconds since 1970
)
