"""Reaching a library for a short while: through its owner if it has one, else directly."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from app.sharing.guest import find_owner
from app.sharing.protocol import doorway
from minirag_core import Backend, locate

if TYPE_CHECKING:
    from minirag_core import MiniRAG


def reach(folder: Path | None, backend: Backend, settings: dict[str, Any]) -> MiniRAG:
    """With no owner, the caller becomes it. An owner keeps its own settings."""
    own_folder, _ = locate(folder, backend)
    with doorway(own_folder):
        if guest := find_owner(own_folder, partial(reach, folder, backend, settings)):
            return cast("MiniRAG", guest)
        from app.sharing.owner import CommandLibrary

        return CommandLibrary(folder, None, backend, **settings)


@contextmanager
def visit(folder: Path | None, backend: Backend, settings: dict[str, Any]) -> Iterator[MiniRAG]:
    """With no owner it stays in the doorway, so a window that starts meanwhile waits and then takes over."""
    own_folder, _ = locate(folder, backend)
    with doorway(own_folder):
        if not (guest := find_owner(own_folder, partial(visit, folder, backend, settings))):
            from minirag_core import MiniRAG

            with MiniRAG(folder, None, backend, **settings) as library:
                yield library
            return
    with guest:
        yield cast("MiniRAG", guest)
