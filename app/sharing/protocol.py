"""What an owner and its guests say to each other, over a socket or pipe that only this user can open.

Both sides first prove that they know the key in the library's folder, so nothing is unpickled from a stranger.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from minirag_core import LibraryError

ADDRESS_FILE = "owner.json"
RESULT, ERROR, CALLBACK, SOURCES, PIECE = "result", "error", "callback", "sources", "piece"  # the owner's messages
ACCEPTED = "accepted"  # precedes the call's work: a call without it has had no effect
INTERRUPTED = "interrupted"  # the owner closed the library during the call; carries the partial result, or None

# Methods that continue where they stopped when they are called again.
RESTARTABLE_METHODS = {("add",), ("resume",), ("retry",), ("folders", "sync"), ("upkeep", "check"), ("upkeep", "purge")}


class Call(NamedTuple):
    folder: str  # the guest's current one
    names: tuple[str, ...]  # such as ("graph", "entity")
    arguments: tuple[Any, ...] | None  # None to read a value
    named: dict[str, Any]


@dataclass(frozen=True)
class Callback:
    """Stands for a function of the guest's."""

    number: int


@contextmanager
def doorway(folder: Path) -> Iterator[None]:
    """Held while a library changes hands, so that whoever comes next waits and is not turned away."""
    lock = FileLock(folder / "owner.lock", is_singleton=True)  # so that one thread can enter twice
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise LibraryError(f"The library {folder} cannot be opened: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
