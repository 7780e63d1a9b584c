"""The tables of the user's edits to the graph. They name entities by key, so they outlive re-indexing."""

from sqlalchemy import Boolean, Column, Float, Integer, Table, Text

from minirag_core.store.schema import metadata

# The edits in force.
graph_facts = Table(
    "graph_facts",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# One row for each step of undo, with the facts as they were before and after it.
graph_history = Table(
    "graph_history",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("action", Text, nullable=False),
    Column("names", Text, nullable=False),
    Column("undone", Boolean, nullable=False),
    Column("changes", Text, nullable=False),
)

graph_pins = Table(
    "graph_pins",
    metadata,
    Column("key", Text, primary_key=True),
    Column("x", Float, nullable=False),
    Column("y", Float, nullable=False),
)
