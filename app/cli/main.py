"""The `minirag` command. Commands import the engine only when they run, which keeps `--help` quick."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli import configuration, documents, enrichment, evaluation, graph, models, questions, serving, sharing
from app.cli.common import LibraryOption, show, warn

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for group in (documents, questions, graph, enrichment, models, configuration, serving, sharing, evaluation):
    cli.add_typer(group.commands)


def print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        show(f"minirag {version('minirag-desktop')}")
        raise typer.Exit


VersionOption = Annotated[
    bool, typer.Option("--version", callback=print_version, is_eager=True, help="Print the version and exit.")
]


@cli.callback(invoke_without_command=True)
def window(context: typer.Context, library: LibraryOption = None, version: VersionOption = False) -> None:
    """Ask questions about your own documents, privately. Without a command, opens the window."""
    if context.invoked_subcommand is not None:
        # "minirag --library DIR add ..." must not quietly use the default library.
        context.default_map = {context.invoked_subcommand: {"library": library}}
        return
    open_window(None, library)


@cli.command("open")
def open_window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH...]")] = None, library: LibraryOption = None
) -> None:
    """Open the window, and add these files and folders to its library."""
    from app.desktop.main import run

    raise typer.Exit(run(library, paths or ()))


def serve() -> None:
    """The `minirag-server` command."""
    sys.argv.insert(1, "serve")
    main()


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # pipes on Windows would use a code page that most text does not fit
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        cli()
    except Exception as error:
        from minirag_core import MiniRAGError

        if not isinstance(error, MiniRAGError):
            raise
        warn(f"minirag: {error}")
        sys.exit(1)
