"""Finds out, without opening them, which files have to be read."""

from sqlalchemy import Connection

from minirag_core.errors import Cause, InvalidInput
from minirag_core.indexing.discovery import Seen
from minirag_core.indexing.recipes import Chunking, is_well_read
from minirag_core.records import Status
from minirag_core.store import documents, tracking
from minirag_core.store.database import computer
from minirag_core.store.rows import Tracked

PASSING = (Cause.MISSING, Cause.INACCESSIBLE)  # these can end while the file stays as it is


def queue_files(connection: Connection, files: dict[str, Seen], chunking: Chunking) -> tuple[list[int], list[int]]:
    """The ids of all these files, in their order, and of those that now wait to be read."""
    known = {each.path: each for each in tracking.by_paths(connection, files)}
    if clash := next((each for each in known.values() if not each.is_file), None):
        raise InvalidInput(f"{clash.path} is the name of a text in the library. Remove that text first.")
    stale = [each.id for each in known.values() if needs_reading(each, files[each.path], chunking)]
    tracking.queue(connection, stale, computer=computer(connection))  # which has just seen them
    new = documents.register(connection, [path for path in files if path not in known], is_file=True)
    ids = {path: each.id for path, each in known.items()} | {each.path: each.id for each in new}
    return [ids[path] for path in files], [*stale, *(each.id for each in new)]


def needs_reading(document: Tracked, seen: Seen, chunking: Chunking) -> bool:
    if seen != document.seen or document.cause in PASSING:
        return True
    if document.unscanned:
        return False
    if document.status == Status.FAILED:
        return not is_well_read(document.recipe)
    return document.status == Status.WAITING or document.recipe != chunking.recipe
