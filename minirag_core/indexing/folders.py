"""`rag.folders`: the folders that the library keeps in step with."""

import os
from threading import Event

from minirag_core.errors import InvalidInput
from minirag_core.indexing import removal
from minirag_core.indexing.availability import find_absent_directories, get_directory_identity
from minirag_core.indexing.background import Background
from minirag_core.indexing.discovery import file_of, is_within, storable
from minirag_core.indexing.indexer import Indexer, OnProgress
from minirag_core.paths import PathLike, absolute
from minirag_core.records import AddReport, Document, WatchedFolder
from minirag_core.store import documents, folders, tracking


class Folders:
    """They are followed while `rag.background` runs, and whenever `sync` is called."""

    def __init__(self, indexer: Indexer, background: Background) -> None:
        self._indexer = indexer
        self._database = indexer.indexes.database
        self._background = background

    def all(self) -> list[WatchedFolder]:
        with self._database.read() as connection:
            absent = find_absent_directories(connection)
            return [WatchedFolder(path, path not in absent) for path in folders.inodes(connection)]

    def list_unavailable(self) -> list[str]:
        """Return the watched directories, and the drives mounted in them, whose documents are kept without files."""
        with self._database.read() as connection:
            return sorted(path for path in find_absent_directories(connection) if tracking.at(connection, path))

    def excluded(self) -> list[str]:
        """Files that were removed from the library, and stay out until they are added again."""
        with self._database.read() as connection:
            return [each.path for each in folders.excluded(connection)]

    def watch(self, folder: PathLike) -> WatchedFolder:
        path, inode = self._existing(folder)
        with self._database.write() as (connection, _):
            if path not in folders.inodes(connection):  # a new identity would make another drive pass as this one
                folders.watch(connection, path, inode)
            is_available = path not in find_absent_directories(connection)
        self._changed()
        return WatchedFolder(path, is_available)

    def unwatch(self, folder: PathLike) -> None:
        """Its documents stay in the library."""
        with self._database.write() as (connection, _):
            watched = folders.inodes(connection)
            if not (path := next((each for each in _spellings(folder) if each in watched), None)):
                raise InvalidInput(f"{os.fspath(folder)!r} is not a watched folder.")
            removal.unwatch(connection, [path])
        self._changed()

    def sync(self, progress: OnProgress | None = None, cancel: Event | None = None) -> AddReport:
        """Index what changed in the watched folders, and finish whatever else waits."""
        return self._indexer.index(lambda run: self._indexer.sync(run, None), progress, cancel)

    def relocate(self, old: PathLike, new: PathLike) -> list[Document]:
        """Point the documents of a folder, watched or not, to where it is now."""
        after, _ = self._existing(new)
        with self._indexer.turn(), self._database.write() as (connection, revision):
            watched = folders.inodes(connection)
            before = next((each for each in _spellings(old) if each in watched or tracking.at(connection, each)), "")
            if not before:
                raise InvalidInput(f"The library has no folder {os.fspath(old)!r}.")

            def moved(path: str) -> str:
                return os.path.normpath(f"{after}{os.sep}{path.removeprefix(before)}")

            paths = {each.id: moved(each.path) for each in tracking.at(connection, before)}
            if paths and not any(file_of(path).is_file() for path in paths.values()):
                raise InvalidInput(f"None of the documents of {before} is in {after}.")
            twins = [each for each in documents.by_paths(connection, paths.values()) if each.id not in paths]
            removal.remove(connection, revision, [each.id for each in twins])
            for names in ({id_: f"{path}{os.sep}" for id_, path in paths.items()}, paths):  # never two at one path
                for document_id, path in names.items():
                    tracking.move(connection, document_id, path)
            inside = [each for each in folders.excluded(connection) if is_within(each.path, [before])]
            roots = [path for path in watched if is_within(path, [before])]
            removal.unwatch(connection, roots)
            for path in map(moved, roots):
                folders.watch(connection, path, get_directory_identity(path) or "")
            folders.exclude(connection, [each._replace(path=moved(each.path)) for each in inside])
            relocated = documents.by_ids(connection, paths)
        self._indexer.after_removal(twins)
        self._indexer.news.changed(paths)
        self._changed()
        return relocated

    def _existing(self, folder: PathLike) -> tuple[str, str]:
        path = storable(absolute(folder))
        if not os.fspath(folder) or not (inode := get_directory_identity(path)):
            raise InvalidInput(f"There is no folder {os.fspath(folder)!r}.")
        if path == storable(self._indexer.indexes.home):
            raise InvalidInput(f"{path} is the library's own folder.")
        return path, inode

    def _changed(self) -> None:
        self._indexer.news.announce("folders")
        self._background.look_at(None)


def _spellings(folder: PathLike) -> list[str]:
    """Where a folder was, there may now be a link to its new place."""
    if not os.fspath(folder):
        return []
    resolved = storable(absolute(folder))
    return [storable(os.path.abspath(folder)), resolved]  # noqa: PTH100
