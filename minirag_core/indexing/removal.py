"""Takes documents out of the library. Their files are left alone."""

import os
from collections.abc import Sequence

from sqlalchemy import Connection, update

from minirag_core.indexing.discovery import is_within, storable
from minirag_core.indexing.selection import Targets, listed, select_documents
from minirag_core.paths import absolute
from minirag_core.records import Document
from minirag_core.store import documents, edits, folders, tracking
from minirag_core.store.folders import Exclusion
from minirag_core.store.schema import library


def remove_targets(connection: Connection, revision: int, targets: Targets) -> tuple[list[Document], list[str]]:
    """The documents that went, and the watched folders that went whole."""
    targets = listed(targets)
    removed = select_documents(connection, targets)
    ids = [each.id for each in removed]
    places = {storable(absolute(each)) for each in targets if isinstance(each, str | os.PathLike)}
    unwatched = [folder for folder in folders.inodes(connection) if is_within(folder, places)]
    unwatch(connection, unwatched)
    watched = folders.watched_anywhere(connection)
    would_return = [each for each in tracking.by_ids(connection, ids) if each.is_file and is_within(each.path, watched)]
    folders.exclude(connection, [Exclusion(each.path, each.size, each.digest) for each in would_return])
    remove(connection, revision, ids)
    return removed, unwatched


def remove(connection: Connection, revision: int, ids: Sequence[int]) -> None:
    if ids:
        edits.mark_removed_mentions(connection, ids)
        documents.remove(connection, revision, ids)
        mark_purge_due(connection)


def mark_purge_due(connection: Connection) -> None:
    """Record that this write transaction deleted text, which stays on the disk until the next purge."""
    connection.execute(update(library).values(purge_due=library.c.revision))


def unwatch(connection: Connection, paths: Sequence[str]) -> None:
    folders.unwatch(connection, paths)
    left = folders.watched_anywhere(connection)
    folders.include(connection, [each.path for each in folders.excluded(connection) if not is_within(each.path, left)])
    folders.set_mounts(connection, [path for path in folders.mounts(connection) if is_within(path, left)])
