"""Commands that add, list, retry, remove and read documents."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import erasure, folders, upkeep
from app.cli.common import JsonOption, LibraryOption, ask_password, counted, show, show_json, warn
from app.cli.indexing import show_counts, with_progress
from app.cli.opening import INDEXING_USES, open_library

if TYPE_CHECKING:
    from minirag_core import AddReport, MiniRAG

Paths = Annotated[list[str], typer.Argument(metavar="PATH...")]
PasswordOption = Annotated[bool, typer.Option("--password", help="Ask for a PDF's password, or read it from stdin.")]

commands = typer.Typer()
commands.add_typer(erasure.commands)
commands.add_typer(folders.commands)
commands.add_typer(upkeep.commands)


@commands.command()
def add(paths: Paths, library: LibraryOption = None) -> None:
    """Index files and folders. Only what changed is done again."""
    with open_library(library, INDEXING_USES) as rag:
        report = add_with_progress(rag, paths)
    show_counts(report)
    if not report.indexed and not report.unchanged:
        raise typer.Exit(1)


def add_with_progress(rag: MiniRAG, paths: list[str]) -> AddReport:
    return with_progress(lambda progress: rag.add(paths, progress))


@commands.command()
def retry(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH...]")] = None,
    password: PasswordOption = False,
    library: LibraryOption = None,
) -> None:
    """Read documents again; without a path, all that could not be read. A password is not stored."""
    with open_library(library, INDEXING_USES) as rag:
        ids = [each.id for each in rag.documents(paths or None) if paths or each.error]
        secret = ask_password() if password else None
        report = with_progress(lambda progress: rag.retry(ids, secret, progress))
    show_counts(report)
    if report.failed:
        raise typer.Exit(1)


@commands.command("list")
def list_documents(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """List the library's documents, each with its state."""
    with open_library(library, uses=()) as rag:
        documents = rag.documents()
    for document in documents:
        if as_json:
            show_json(asdict(document))
        else:
            show(f"{document.status:<10}  {document.path}  ({document.error or counted(document.passages, 'passage')})")
    if not documents:
        warn("The library is empty. Add to it with: minirag add PATH")


@commands.command()
def remove(
    paths: Paths,
    erase_chats: Annotated[
        bool | None, typer.Option("--erase-chats/--keep-chats", help="Saved chats that quote them. [default: ask]")
    ] = None,
    erase_edits: Annotated[
        bool | None,
        typer.Option("--erase-edits/--keep-edits", help="Graph edits about names only they have. [default: ask]"),
    ] = None,
    library: LibraryOption = None,
) -> None:
    """Remove documents, or all those of a folder, from the library. Your files are left alone."""
    with open_library(library, INDEXING_USES) as rag:
        orphans = rag.find_orphans(paths)
        erase_chats, erase_edits = erasure.ask_what_to_erase(orphans, erase_chats, erase_edits)
        show(f"Removed {counted(len(rag.remove(paths, erase_chats, erase_edits)), 'document')}.")
        erasure.report_erasure(orphans, erase_chats, erase_edits)
        rag.upkeep.purge()


@commands.command()
def read(file: Path, password: PasswordOption = False, library: LibraryOption = None) -> None:
    """Print the text that is extracted from a file. No library is touched."""
    from minirag_core import UnreadableFile, read_on_all_cores

    try:
        show(read_on_all_cores(file, ask_password() if password else None).text)
    except UnreadableFile as error:
        raise UnreadableFile(f"{file}: {error}", error.cause) from None
