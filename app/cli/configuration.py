"""The command that shows and changes a library's settings."""

import os
from typing import Annotated

import typer

from app.cli.common import LibraryOption, show, warn
from app.cli.indexing import with_progress
from app.cli.opening import open_library

commands = typer.Typer()

_CHUNKING = ("chunk_size", "chunk_overlap_size")


@commands.command()
def settings(
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    library: LibraryOption = None,
) -> None:
    """Show the library's settings, or change them. An empty value puts one back to its default."""
    from minirag_core import own_file, read_environment

    if malformed := [change for change in changes or [] if "=" not in change]:
        raise typer.BadParameter(f"{malformed[0]!r} is not of the form NAME=VALUE.")
    values = dict(change.split("=", 1) for change in changes or [])
    for name, value in values.items():
        if name.endswith("_model") and (file := own_file(value)):
            values[name] = str(file)  # it must be found from any folder
    with open_library(library, uses=()) as rag:
        if values:
            rag.settings.changed(**values)  # refuses unknown names, which could clash with a parameter's
            rag.change_settings(**values)
            if any(name.startswith("embedding_") or name in _CHUNKING for name in values) and rag.documents():
                with_progress(rag.resume)  # the command would end before the background had re-indexed
        for name, value in rag.settings:
            if name in values or not values:
                shown = f"{name}={'' if value is None else value}"
                show(f"{shown:<42}  # {type(rag.settings).model_fields[name].description}")
    if overridden := [name for name in read_environment(os.environ).settings if name in values or not values]:
        warn(f"On the command line, environment variables override: {', '.join(overridden)}.")
