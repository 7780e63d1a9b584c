"""The documents in their folders. Each change costs one walk up the tree, however large the library is."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from pathlib import Path

from minirag_core import Document, Status, WatchedFolder

TEXTS = ""  # the path of the folder that holds pasted texts
STATES = ("troubled", "unfinished", "done")
_DIGITS = re.compile(r"\d+")


@dataclass(eq=False, slots=True)
class Folder:
    path: str
    parent: Folder | None = None
    folders: dict[str, Folder] = field(default_factory=dict)
    files: dict[int, File] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)  # of "all" documents and of each state, in depth
    watched: WatchedFolder | None = None
    ticked: bool = False  # as a whole, so that files which arrive later are ticked too
    depth: int = 0
    by_name: list[File] | None = None  # None once a file has come or gone

    @property
    def name(self) -> str:
        return Path(self.path).name or self.path

    def sorted_files(self) -> list[File]:
        if self.by_name is None:
            self.by_name = sorted(self.files.values(), key=attrgetter("order"))
        return self.by_name

    def lineage(self) -> Iterator[Folder]:
        folder: Folder | None = self
        while folder:
            yield folder
            folder = folder.parent

    def descendants(self) -> Iterator[Folder]:
        """Itself too."""
        waiting = [self]
        while waiting:
            yield (folder := waiting.pop())
            waiting += folder.folders.values()

    def document_ids(self) -> set[int]:
        return set().union(*(folder.files for folder in self.descendants()))


@dataclass(eq=False, slots=True)
class File:
    document: Document
    folder: Folder
    name: str
    order: str  # sorts as people do: "file 2" before "file 10"
    suffix: str
    searchable: str
    state: str


Row = Folder | File
ORDERS: dict[str, Callable[[list[File]], list[File]]] = {  # each starts from the order of names, which settles ties
    "name": lambda files: files,
    "date": lambda files: sorted(files, key=lambda file: file.document.date or "", reverse=True),
    "added": lambda files: sorted(files, key=attrgetter("document.id"), reverse=True),
    "type": lambda files: sorted(files, key=attrgetter("suffix")),
    "state": lambda files: [file for state in STATES for file in files if file.state == state],
}


class Tree:
    def __init__(self) -> None:
        self.root = Folder("")
        self.files: dict[int, File] = {}
        self._folders: dict[str, Folder] = {}
        self._above_users_own = {str(each) for each in (Path.home(), *Path.home().parents)}

    def put(self, document: Document) -> bool:
        """Whether the document is new or has moved."""
        known = self.files.get(document.id)
        if known and known.document.path == document.path:
            self._count(known, -1)
            known.document, known.state = document, _state(document)
            self._count(known, 1)
            return False
        self.drop(document.id)
        place, name = os.path.split(document.path) if document.is_file else (TEXTS, document.path)
        folder = self._folder(place)
        suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122 - pathlib is slow for 50,000 files
        file = File(document, folder, name, _natural(name), suffix, document.path.casefold(), _state(document))
        self.files[document.id] = folder.files[document.id] = file
        folder.by_name = None
        self._count(file, 1)
        return True

    def drop(self, document_id: int) -> None:
        if file := self.files.pop(document_id, None):
            del file.folder.files[document_id]
            file.folder.by_name = None
            self._count(file, -1)

    def watch(self, watched: Iterable[WatchedFolder]) -> None:
        """A watched folder stands at the top, wherever it is on the disk."""
        by_path = {str(each.path): each for each in watched}
        for path in by_path.keys() | {folder.path for folder in self.watched()}:
            folder = self._folder(path)
            folder.watched = by_path.get(path)
            self._move(folder, self.root if folder.watched else self._parent_on_disk(path))

    def watched(self) -> list[Folder]:
        return [folder for folder in self.root.folders.values() if folder.watched]

    def rows(self, order: str, is_open: Callable[[Folder], bool]) -> list[Row]:
        rows: list[Row] = []

        def list_contents(folders: Iterable[Folder], files: list[File], depth: int) -> None:
            for folder in sorted(folders, key=lambda each: _natural(each.name)):
                folder.depth = depth
                rows.append(folder)
                if is_open(folder):
                    list_contents(_filled(folder), folder.sorted_files(), depth + 1)
            rows.extend(ORDERS[order](files))

        list_contents(*self._top(), 0)
        return rows

    def all_files(self) -> list[File]:
        """Folder by folder."""
        folders = sorted(self.root.descendants(), key=attrgetter("path"))
        return list(chain.from_iterable(folder.sorted_files() for folder in folders))

    def _top(self) -> tuple[list[Folder], list[File]]:
        """Leaves out the folders that only lead to others, such as /home/ada."""
        folders: list[Folder] = []
        files: list[File] = []
        waiting = _filled(self.root)
        while waiting:
            folder = waiting.pop()
            inner = _filled(folder)
            leads_on = folder.path in self._above_users_own or (len(inner) == 1 and not folder.files)
            if leads_on and not folder.watched:
                folder.depth = -1
                waiting += inner
                files += folder.sorted_files()
            else:
                folders.append(folder)
        return folders, files

    def _folder(self, path: str) -> Folder:
        if path not in self._folders:
            parent = self._parent_on_disk(path)
            self._folders[path] = parent.folders[path] = Folder(path, parent, ticked=parent.ticked)
        return self._folders[path]

    def _parent_on_disk(self, path: str) -> Folder:
        above = os.path.split(path)[0]
        return self.root if above == path else self._folder(above)

    def _move(self, folder: Folder, parent: Folder) -> None:
        if folder.parent and folder.parent is not parent:
            del folder.parent.folders[folder.path]
            for each in folder.parent.lineage():
                each.counts.subtract(folder.counts)
            folder.parent, parent.folders[folder.path] = parent, folder
            for each in parent.lineage():
                each.counts.update(folder.counts)

    def _count(self, file: File, change: int) -> None:
        for folder in file.folder.lineage():
            folder.counts["all"] += change
            folder.counts[file.state] += change


def _state(document: Document) -> str:
    if document.status in (Status.WAITING, Status.SEARCHABLE):
        return "unfinished"
    return "troubled" if document.error else "done"


def _filled(folder: Folder) -> list[Folder]:
    return [each for each in folder.folders.values() if each.counts["all"] or each.watched]


def _natural(name: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())
