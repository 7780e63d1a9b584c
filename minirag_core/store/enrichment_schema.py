"""The tables of the graph's enriched tier. Its entities are rows of `mentions`."""

from sqlalchemy import Column, Float, ForeignKey, Integer, LargeBinary, Table, Text

from minirag_core.store.schema import metadata

# Both ends are keys of entities that the passage mentions.
relations = Table(
    "relations",
    metadata,
    Column("passage_id", ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    Column("source", Text, primary_key=True),
    Column("target", Text, primary_key=True),
    Column("label", Text, nullable=False),
    Column("description", Text, nullable=False),
)

# Each model's reply to each passage. Keyed by content, so that it outlives re-indexing and serves copies.
extractions = Table(
    "extractions",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("reply", Text, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("revision", Integer, nullable=False),  # when it was last used: re-indexing restores the latest
)

# The model whose reply is in the graph.
enriched_passages = Table(
    "enriched_passages",
    metadata,
    Column("passage_id", ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, nullable=False),
)

# The run that has not ended, if there is one.
enrichment_runs = Table(
    "enrichment_runs",
    metadata,
    Column("documents", Text, nullable=False),  # JSON: their ids, or null for all
    Column("passages_left", Integer),  # of its limit
)
