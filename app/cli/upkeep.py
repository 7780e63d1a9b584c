"""Commands that check, back up, restore and list libraries."""

from pathlib import Path

import typer

from app.cli.common import LibraryOption, counted, show
from app.cli.opening import INDEXING_USES, Opening, open_library

commands = typer.Typer()


@commands.command()
def check(library: LibraryOption = None) -> None:
    """Verify the library, and repair what can be. The exit status is 1 if damage remains."""
    with open_library(library, INDEXING_USES, must_exist=True) as rag:
        problems = rag.upkeep.check()
        for each in problems:
            show(f"{'Repaired' if each.repaired else 'Not repaired'}: {each.text}")
        if not all(each.repaired for each in problems):
            raise typer.Exit(1)
        counts = rag.statistics()
    show(f"The library is sound: {counted(counts.documents, 'document')}, {counted(counts.passages, 'passage')}.")


@commands.command()
def backup(file: Path, library: LibraryOption = None) -> None:
    """Write the library to one file, with its edits, chats and settings. Keys are never in it."""
    with open_library(library, uses=(), must_exist=True) as rag:
        written = rag.upkeep.backup(file)
    show(f"Backed up to {written} ({written.stat().st_size / 1e6:,.1f} MB).")


@commands.command()
def restore(file: Path, library: LibraryOption = None) -> None:
    """Make a library from a backup. Its folder must be new or empty."""
    from minirag_core import Backend, default_library, restore_library

    directory = restore_library(file, library or default_library())
    with Opening(directory, backend=Backend(), uses=()).reach() as rag:
        show(f"Restored {counted(len(rag.documents()), 'document')} to {rag.working_dir}.")


@commands.command()
def libraries(library: LibraryOption = None) -> None:
    """List the named libraries, each with the folder to give to --library."""
    from minirag_core import list_libraries

    for each in list_libraries():
        show(f"{each.name:<20}  {each.path}")
