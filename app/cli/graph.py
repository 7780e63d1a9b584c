"""The command that exports the graph."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import LibraryOption, counted, show
from app.cli.opening import INDEXING_USES, open_library
from minirag_core import ExportFormat

commands = typer.Typer()


@commands.command()
def export(
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="csv and neo4j write FILE-entities.csv and FILE-relations.csv.")
    ],
    format_: Annotated[ExportFormat, typer.Option("--format")] = ExportFormat.GRAPHML,
    embeddings: Annotated[bool, typer.Option("--embeddings", help="Add a vector for each entity.")] = False,
    library: LibraryOption = None,
) -> None:
    """Write the graph, with your edits, for other programs."""
    with open_library(library, INDEXING_USES if embeddings else (), must_exist=True) as rag:
        files = rag.graph.export(output, format_, embeddings)
        entities, relations = rag.graph.counts()
    show(f"Wrote {entities:,} {'entity' if entities == 1 else 'entities'} and {counted(relations, 'relation')} to:")
    for file in files:
        show(f"  {file}")
