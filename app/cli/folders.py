"""Commands for watched folders."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, cast

import typer

from app.cli.common import LibraryOption, counted, show, warn
from app.cli.indexing import show_counts, with_progress
from app.cli.opening import INDEXING_USES, open_library

if TYPE_CHECKING:
    from app.sharing.owner import OwnedLibrary
    from minirag_core import MiniRAG, Progress

FollowOption = Annotated[bool, typer.Option("--follow", "-f", help="Go on following the folders, until Ctrl+C.")]

commands = typer.Typer()


@commands.command()
def watch(
    folders: Annotated[list[str] | None, typer.Argument(metavar="[FOLDER...]")] = None,
    follow: FollowOption = False,
    library: LibraryOption = None,
) -> None:
    """Index folders, and keep the library in step with them from now on. Without a folder, list those watched."""
    with open_library(library, INDEXING_USES) as rag:
        for folder in folders or ():
            rag.folders.watch(folder)
        if folders or follow:
            _sync(rag, follow)
            return
        for each in (watched := rag.folders.all()):
            show(f"{'watched' if each.available else 'not found':<10}  {each.path}")
        for path in rag.folders.excluded():
            show(f"{'left out':<10}  {path}")
        if not watched:
            warn("No folder is watched. Watch one with: minirag watch FOLDER")


@commands.command()
def unwatch(folder: str, library: LibraryOption = None) -> None:
    """Stop following a folder. Its documents stay in the library."""
    with open_library(library, uses=()) as rag:
        rag.folders.unwatch(folder)
    show(f"No longer watching {folder}.")


@commands.command()
def sync(follow: FollowOption = False, library: LibraryOption = None) -> None:
    """Catch up with the watched folders, and finish any indexing or re-indexing that waits."""
    with open_library(library, INDEXING_USES) as rag:
        _sync(rag, follow)


@commands.command()
def relocate(old: str, new: str, library: LibraryOption = None) -> None:
    """Point the library to a folder that has moved. Nothing is embedded again."""
    with open_library(library, uses=()) as rag:
        show(f"Relocated {counted(len(rag.folders.relocate(old, new)), 'document')}.")


def _sync(rag: MiniRAG, follow: bool) -> None:
    show_counts(with_progress(rag.folders.sync))
    for path in rag.folders.list_unavailable():
        warn(
            f"{path} is not there now, so its documents are kept. If it has moved: minirag relocate OLD NEW. "
            "If its files are gone for good: minirag remove FOLDER, and watch it again."
        )
    rag.upkeep.purge()
    if follow:
        _follow(rag)


def _follow(rag: MiniRAG) -> None:
    from app.sharing.guest import is_proxy

    owner = cast("OwnedLibrary", rag)
    if is_proxy(rag) and owner.is_command():
        warn("Another command has the library open. The folders are followed once it ends.")
        while owner.is_command() and is_proxy(rag):  # a call takes the library over once its owner has closed it
            time.sleep(0.5)
    if is_proxy(rag):
        warn("The library is open in another MiniRAG, which follows its folders.")
        return
    paths = {each.id: each.path for each in rag.documents()}

    def tell(step: Progress) -> None:
        for document_id in step.removed:
            show(f"{'removed':<10}  {paths.pop(document_id, '')}")
        for each in step.documents:
            paths[each.id] = each.path
            if each.status in ("indexed", "failed"):
                show(f"{each.status:<10}  {each.path}" + (f"  ({each.error})" if each.error else ""))

    rag.background.start(tell, warn)
    warn("Following the watched folders. Ctrl+C stops.")
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)
