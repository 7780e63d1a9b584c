"""The rows of the document tree. They are a flat list, since a QTreeView calls into Python for every row it holds."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, QTimer, Signal

from app.desktop.library.states import describe, row_name
from app.desktop.library.tree import ORDERS, File, Folder, Row, Tree
from app.desktop.remembered import recall, remember
from app.desktop.widgets import plain_tooltip
from minirag_core import Document, Progress, Status, WatchedFolder

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
SECONDS_A_SLICE = 0.015  # changes are taken in slices, so that 50,000 new rows do not freeze the window
OPEN_UP_TO = 40  # a subfolder with more documents starts closed


class DocumentModel(QAbstractListModel):
    ticks_changed = Signal()
    updated = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tree = Tree()
        self.rows: list[Row] = []
        self.ticked: set[int] = set()
        self.order = order if (order := recall("library/order", "name")) in ORDERS else "name"
        self.only = "all"
        self._words: list[str] = []
        self._open: dict[str, bool] = {}
        self._tick_counts: dict[Folder, int] = {}
        self._reading: tuple[int, ...] = ()
        self._shares: dict[int, float] = {}
        self._changes: deque[Document | int] = deque()  # a document to put, or an id to drop
        self._rows_moved = self._ticks_moved = False
        self._slices = QTimer(self, singleShot=True, interval=0)
        self._slices.timeout.connect(self._take_slice)

    @property
    def busy(self) -> bool:
        return self._slices.isActive()

    @property
    def is_filtered(self) -> bool:
        """Then the rows are the matching documents alone, so that a folder's row never stands for hidden ones."""
        return bool(self._words) or self.only != "all"

    def take(self, documents: Iterable[Document], removed: Iterable[int] = ()) -> None:
        self._changes.extend(documents)
        self._changes.extend(removed)
        self._slices.start()

    def advance(self, step: Progress) -> None:
        if step.stage not in ("changed", "folders"):
            self._reading = step.reading
        self._shares.update(step.partly_done)
        self.take(step.documents, step.removed)

    def watch(self, folders: list[WatchedFolder]) -> None:
        self.tree.watch(folders)
        self._rows_moved = True
        self._slices.start()

    def filter(self, text: str) -> None:
        self._words = text.casefold().split()
        self._arrange()

    def show_only(self, kind: str) -> None:
        self.only = kind
        self._arrange()

    def sort_by(self, order: str) -> None:
        self.order = order
        remember("library/order", order)
        self._arrange()

    def is_open(self, folder: Folder) -> bool:
        return self._open.setdefault(folder.path, folder.depth == 0 or folder.counts["all"] <= OPEN_UP_TO)

    def set_open(self, folder: Folder, is_open: bool) -> None:
        self._open[folder.path] = is_open
        self._arrange()

    def toggle(self, rows: Sequence[Row]) -> None:
        """Ticks them all, or unticks them if all are ticked."""
        ids = ids_of(rows)
        ticks = not ids <= self.ticked
        self.ticked = self.ticked | ids if ticks else self.ticked - ids
        for folder in (each for row in rows if isinstance(row, Folder) for each in row.descendants()):
            folder.ticked = ticks
        if not ticks:
            for place in {row.folder if isinstance(row, File) else row for row in rows}:
                for folder in place.lineage():
                    folder.ticked = False
        self._ticks_moved = True
        self._announce()

    def clear_ticks(self) -> None:
        self.ticked = set()
        for folder in self.tree.root.descendants():
            folder.ticked = False
        self._ticks_moved = True
        self._arrange()

    def tick_state(self, row: Row) -> Qt.CheckState:
        if isinstance(row, File):
            return Qt.CheckState.Checked if row.document.id in self.ticked else Qt.CheckState.Unchecked
        if self.ticked and row not in self._tick_counts:
            self._tick_counts[row] = sum(len(self.ticked.intersection(each.files)) for each in row.descendants())
        if not (ticked := self._tick_counts.get(row)):
            return Qt.CheckState.Unchecked
        return Qt.CheckState.Checked if ticked == row.counts["all"] else Qt.CheckState.PartiallyChecked

    def share_done(self, file: File) -> float:
        return self._shares.get(file.document.id, 0.0)

    def state(self, row: Row, *, in_full: bool) -> str:
        if isinstance(row, Folder):
            return describe(row, in_full)
        return describe(row, in_full, row.document.id in self._reading, self.share_done(row))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return row_name(row)
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return self.state(row, in_full=True)
            case Qt.ItemDataRole.ToolTipRole:
                path = row.document.path if isinstance(row, File) else row.path
                return plain_tooltip(f"{path}\n{self.state(row, in_full=True)}".strip())
            case Qt.ItemDataRole.CheckStateRole:
                return self.tick_state(row)
        return None

    def _take_slice(self) -> None:
        deadline = time.monotonic() + SECONDS_A_SLICE
        while self._changes:
            if time.monotonic() > deadline:
                self._slices.start()
                return
            self._apply(self._changes.popleft())
        if self._rows_moved or self.only != "all" or self.order in ("state", "date"):
            self._arrange()
        else:
            self._announce()

    def _apply(self, change: Document | int) -> None:
        if isinstance(change, int):
            self.tree.drop(change)
            self._rows_moved = True
            self._ticks_moved |= change in self.ticked
            self.ticked.discard(change)
            return
        if change.status is not Status.SEARCHABLE and not change.unscanned:
            self._shares.pop(change.id, None)
        if self.tree.put(change):
            self._rows_moved = True
            if self.tree.files[change.id].folder.ticked:
                self.ticked.add(change.id)
            self._ticks_moved |= change.id in self.ticked

    def _arrange(self) -> None:
        self._rows_moved = False
        rows = self._matches() if self.is_filtered else self.tree.rows(self.order, self.is_open)
        if rows != self.rows:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        self._announce()

    def _matches(self) -> list[Row]:
        files = self.tree.all_files()
        if self.only == "ticked":
            files = [file for file in files if file.document.id in self.ticked]
        elif self.only != "all":
            files = [file for file in files if file.state == self.only]
        for word in self._words:
            files = [file for file in files if word in file.searchable]
        return [*ORDERS[self.order](files)]

    def _announce(self) -> None:
        if self._ticks_moved:
            self._ticks_moved = False
            self._tick_counts.clear()
            self.ticks_changed.emit()
        if self.rows:
            self.dataChanged.emit(self.index(0), self.index(len(self.rows) - 1))
        self.updated.emit()


def ids_of(rows: Sequence[Row]) -> set[int]:
    files = {row.document.id for row in rows if isinstance(row, File)}
    return files.union(*(row.document_ids() for row in rows if isinstance(row, Folder)))
