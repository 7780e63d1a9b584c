"""Recognises a file under another name or in another folder, so that its document keeps its id and its vectors."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from pathlib import PurePath

from sqlalchemy import Connection

from minirag_core.errors import UnreadableFile
from minirag_core.indexing.discovery import Seen, file_of
from minirag_core.indexing.jobs import digest_of
from minirag_core.indexing.recipes import is_well_read, unchunked
from minirag_core.reading.paged import is_paged
from minirag_core.store import folders, tracking
from minirag_core.store.folders import Exclusion
from minirag_core.store.rows import Tracked

Old = Tracked | Exclusion


def find_moves(gone: Sequence[Old], new: dict[str, Seen], known: Collection[str]) -> dict[Old, str]:
    """Where files went: to one with the same bytes, or else to the only new one of their name."""
    by_size, by_name = defaultdict(list), defaultdict(list)
    for path, seen in new.items() if gone else ():
        by_size[seen and seen[0]].append(path)
        if path not in known:
            by_name[PurePath(path).name].append(path)

    @cache
    def by_digest(size: int | None) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in by_size[size]:
            with suppress(UnreadableFile):
                found[digest_of(file_of(path))].append(path)
        return found

    moves: dict[Old, str] = {}
    for old in gone:
        copies = by_digest(old.size).get(old.digest, []) if old.digest else []
        if fitting := [each for each in copies if isinstance(old, Tracked) or each not in known]:
            name = os.sep + PurePath(old.path).name
            copies.remove(path := next((each for each in fitting if each.endswith(name)), fitting[0]))
            moves[old] = path
    taken = set(moves.values())
    left = [each for each in gone if each not in moves and isinstance(each, Tracked)]
    names = Counter(PurePath(each.path).name for each in left)
    for old in left:
        namesakes = by_name[name := PurePath(old.path).name]
        if names[name] == len(namesakes) == 1 and namesakes[0] not in taken:
            moves[old] = namesakes[0]
    return moves


def move(connection: Connection, old: Old, path: str) -> None:
    if isinstance(old, Exclusion):
        folders.include(connection, [old.path])
        folders.exclude(connection, [old._replace(path=path)])
    elif not tracking.by_paths(connection, [path]):
        tracking.move(connection, old.id, path)
        if PurePath(old.path).name != PurePath(path).name:  # the name is searched, and may give the date or the format
            spares_ocr = is_paged(file_of(path)) and is_well_read(old.recipe)
            tracking.queue(connection, [old.id], recipe=unchunked() if spares_ocr else "")
