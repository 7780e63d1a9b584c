"""The model of a table whose rows come a page at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt

from app.desktop.excerpts import Index
from app.desktop.graph.look import solid_dot
from app.desktop.graph.pager import Pager
from app.desktop.widgets import plain_tooltip
from minirag_core import EntityType, GraphEntity

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


class Column(NamedTuple):
    title: str
    sort: str  # the engine's name for it; empty if it cannot be sorted by
    value: Callable[[Any], str | int]
    width: int  # in grid steps
    is_number: bool = False


class TableRows(QAbstractTableModel):
    def __init__(self, columns: list[Column], pager: Pager) -> None:
        super().__init__(pager)
        self.items: list[Any] = []
        self._columns, self._pager = columns, pager
        self._dots = {each: solid_dot(each) for each in EntityType}

    def replace(self, items: list[Any]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def extend(self, items: list[Any]) -> None:
        if items:
            self.beginInsertRows(_ROOT, len(self.items), len(self.items) + len(items) - 1)
            self.items += items
            self.endInsertRows()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._columns)

    def canFetchMore(self, parent: Index) -> bool:
        return self._pager.has_more

    def fetchMore(self, parent: Index) -> None:
        self._pager.more()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return self._columns[section].title
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        item, own = self.items[index.row()], self._columns[index.column()]
        if role == _Role.DisplayRole:
            return own.value(item)
        if role == _Role.ToolTipRole and not own.is_number:
            return plain_tooltip(str(own.value(item)))
        if role == _Role.DecorationRole and index.column() == 0 and isinstance(item, GraphEntity):
            return self._dots[item.type]
        return None
