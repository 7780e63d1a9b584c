"""Commands for libraries that a team shares."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import LibraryOption, counted, show, warn
from app.cli.variables import select_backend

if TYPE_CHECKING:
    from minirag_core import Backend

WorkspaceOption = Annotated[
    str, typer.Option(envvar=["MINIRAG_WORKSPACE", "WORKSPACE"], help="Which of the database's libraries.")
]

commands = typer.Typer()


@commands.command()
def copy(
    source: Annotated[str, typer.Argument(help="A library's folder, or a postgresql:// address.")],
    target: Annotated[str, typer.Argument(help="The same. It must be new or empty.")],
    workspace: WorkspaceOption = "",
    library: LibraryOption = None,
) -> None:
    """Copy a library whole, with its edits and chats, between a folder and a shared database."""
    from minirag_core import copy_library

    held = copy_library(_place(source, workspace), _place(target, workspace))
    show(f"Copied {counted(held.documents, 'document')}, {counted(held.passages, 'passage')}.")


@commands.command()
def connect(
    name: Annotated[str, typer.Argument(help="What to call it on this computer.")],
    database_url: Annotated[str | None, typer.Option(help="[default: as for serve]")] = None,
    chroma_url: Annotated[str | None, typer.Option(help="[default: as for serve]")] = None,
    workspace: WorkspaceOption = "",
    library: LibraryOption = None,
) -> None:
    """Add a shared library to the named ones, and print the folder to give to --library."""
    from minirag_core import connect_library

    flags = {"database_url": database_url, "chroma_url": chroma_url, "workspace": workspace}
    backend, _, notice = select_backend(os.environ, flags)
    if not backend.database_url:
        raise typer.BadParameter(notice or "Give the database in --database-url or MINIRAG_DATABASE_URL.")
    connected, has_password = connect_library(name, backend)
    show(str(connected.path))
    if not has_password:
        warn("There is no keyring, so the password is not saved. Give it in PGPASSWORD or ~/.pgpass.")


def _place(given: str, workspace: str) -> Path | Backend:
    from minirag_core import Backend

    return Backend(given, workspace=workspace) if "://" in given else Path(given)
