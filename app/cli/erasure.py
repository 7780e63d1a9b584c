"""The command that erases what removed documents leave behind, and the questions that `remove` shares with it."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import LibraryOption, counted, show, warn
from app.cli.opening import INDEXING_USES, open_library

if TYPE_CHECKING:
    from minirag_core import Orphans

commands = typer.Typer()

_REVIEW_REMEDY = "To review and erase that: minirag erase"  # its options also cover documents removed earlier


@commands.command()
def erase(
    chats: Annotated[bool, typer.Option("--chats", help="Erase the saved chats that quote them.")] = False,
    edits: Annotated[bool, typer.Option("--edits", help="Erase the graph edits about names only they had.")] = False,
    library: LibraryOption = None,
) -> None:
    """Erase the chats and graph edits about removed documents. Without an option, list them and ask."""
    with open_library(library, INDEXING_USES) as rag:
        orphans = rag.find_orphans()
        if not (orphans.chats or orphans.edits):
            show("No saved chat or graph edit is about a removed document.")
        elif not (chats or edits):
            _list_orphans(orphans)
            chats, edits = ask_what_to_erase(orphans, None, None)
        rag.erase_orphans(chats, edits)
        report_erasure(orphans, chats, edits, "To erase that: minirag erase --{}")
        rag.upkeep.purge()


def ask_what_to_erase(orphans: Orphans, erase_chats: bool | None, erase_edits: bool | None) -> tuple[bool, bool]:
    """Ask about each option that is None, if stdin is a terminal. Otherwise None means to keep."""
    if orphans.chats and erase_chats is None and sys.stdin.isatty():
        erase_chats = typer.confirm(f"This text is quoted in {_count_chats(orphans)}. Erase that too?", err=True)
    if orphans.edits and erase_edits is None and sys.stdin.isatty():
        erase_edits = typer.confirm(f"Names from this text are in {_count_edits(orphans)}. Erase that too?", err=True)
    return bool(erase_chats), bool(erase_edits)


def report_erasure(orphans: Orphans, erased_chats: bool, erased_edits: bool, remedy: str = _REVIEW_REMEDY) -> None:
    """`remedy` is formatted with the name of the option that erases what remains."""
    if orphans.chats and erased_chats:
        show(f"Erased {_count_chats(orphans)}.")
    elif orphans.chats:
        warn(f"The text is still quoted in {_count_chats(orphans)}. {remedy.format('chats')}")
    if orphans.edits and erased_edits:
        show(f"Erased {_count_edits(orphans)}.")
    elif orphans.edits:
        warn(f"Names from the text are still in {_count_edits(orphans)}. {remedy.format('edits')}")


def _list_orphans(orphans: Orphans) -> None:
    for chat in orphans.chats:
        show(f"chat  {chat.title}")
    for edit in orphans.edits:
        show(f"edit  {edit.action}: {', '.join(edit.names)}")


def _count_chats(orphans: Orphans) -> str:
    return counted(len(orphans.chats), "saved chat")


def _count_edits(orphans: Orphans) -> str:
    return counted(len(orphans.edits), "graph edit")
