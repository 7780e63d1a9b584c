"""Brings the library in step with its watched folders."""

import os
from collections.abc import Collection, Iterable
from stat import S_ISDIR

from sqlalchemy import Connection

from minirag_core.indexing import removal
from minirag_core.indexing.availability import find_absent_directories, get_directory_identity
from minirag_core.indexing.changes import queue_files
from minirag_core.indexing.discovery import Discovery, file_of, is_visible_in, is_within, survey
from minirag_core.indexing.moves import find_moves, move
from minirag_core.indexing.run import Run
from minirag_core.store import documents, folders, tracking
from minirag_core.store.rows import Tracked


def sync(run: Run, changed: Collection[str] | None = None) -> None:
    """Look at these paths, or at everything. What changed is queued, and what is gone removed."""
    database, own_folder = run.indexes.database, run.indexes.home
    with database.read() as connection:
        roots = folders.inodes(connection)
    if not roots:
        return
    places = _outermost(roots if changed is None else changed, roots)
    found = survey(places, roots, own_folder)
    with database.read() as connection:
        known = {each.path: each for place in places for each in tracking.at(connection, place)}
        missing = [each for path, each in known.items() if path not in found.files and _is_gone(path)]
        absent = find_absent_directories(
            connection, found.mounts
        )  # only now, since a drive may have gone while it was looked at
        excluded = {each.path: each for each in folders.excluded(connection)}
    gone = [each for each in missing if not is_within(each.path, absent)]
    files = {path: seen for path, seen in found.files.items() if not (path in excluded or is_within(path, absent))}
    # A file may also have been moved over another.
    new = {path: seen for path, seen in files.items() if path not in known or seen != known[path].seen}
    moves = find_moves([*gone, *(each for path, each in excluded.items() if new and _is_gone(path))], new, known)
    if changed is not None and set(gone) - moves.keys():
        sync(run)  # the other half of a move may not have been reported yet
        return
    with database.write() as (connection, revision):
        _remember_places(connection, found, absent)
        replaced = [known[path] for path in moves.values() if path in known]
        run.removed = documents.by_ids(connection, [each.id for each in [*gone, *replaced] if each not in moves])
        removal.remove(connection, revision, [each.id for each in run.removed])
        for old, path in moves.items():
            move(connection, old, path)
        # Read again, since the user may have removed one meanwhile.
        unwanted, roots = {each.path for each in folders.excluded(connection)}, folders.inodes(connection)
        files = {path: seen for path, seen in files.items() if path not in unwanted and is_within(path, roots)}
        ids, queued = queue_files(connection, files, run.chunking)
    run.looked_at.update(ids)
    run.skipped = found.skipped
    run.news.changed({*queued, *(each.id for each in moves if isinstance(each, Tracked))})


def _remember_places(connection: Connection, found: Discovery, absent: set[str]) -> None:
    for path, stored in folders.inodes(connection).items():
        if path not in absent and (identity := get_directory_identity(path) or stored) != stored:
            folders.watch(connection, path, identity)
    kept = {path for path in folders.mounts(connection) if path in absent or os.path.ismount(file_of(path))}
    folders.set_mounts(connection, kept | found.mounts)


def _outermost(paths: Iterable[str], roots: Collection[str]) -> list[str]:
    wanted = {path for path in paths if any(is_visible_in(path, root) for root in roots)}
    return sorted(path for path in wanted if path in roots or not is_within(os.path.dirname(path), wanted))  # noqa: PTH120


def _is_gone(path: str) -> bool:
    """A file that only cannot be reached is not gone."""
    try:
        return S_ISDIR(file_of(path).lstat().st_mode)
    except FileNotFoundError, NotADirectoryError:
        return True
    except OSError:
        return False
