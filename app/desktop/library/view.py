"""The document tree's mouse, keys and selection."""

from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from app.desktop.library.model import DocumentModel
from app.desktop.library.row_painter import RowPainter
from app.desktop.library.tree import File, Folder, Row
from app.desktop.theme import GRID, colours


class DocumentList(QTableView):
    """A one-column table, because a QListView visits every row each time that it lays itself out."""

    chosen = Signal(object)  # a File, by Enter or a double click
    paste_wanted = Signal()

    def __init__(self, model: DocumentModel) -> None:
        super().__init__()
        self._model = model
        self._painter = RowPainter(model, self)
        self._kept: tuple[list[Row], Row | None] = [], None
        self.setModel(model)
        self.setItemDelegate(self._painter)
        self.setAccessibleName(self.tr("Documents"))
        self.setShowGrid(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # scrolling then paints only new rows
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3 * GRID // 2)
        self.verticalHeader().hide()
        model.modelAboutToBeReset.connect(self._keep_selection)
        model.modelReset.connect(self._restore_selection)

    def selected(self) -> list[Row]:
        ranges = self.selectionModel().selection().toList()
        return [row for each in ranges for row in self._model.rows[each.top() : each.bottom() + 1]]

    def current(self) -> Row | None:
        return self._model.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def go_to(self, row: Row) -> None:
        if row in self._model.rows:
            self.setCurrentIndex(self._model.index(self._model.rows.index(row)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().panel))
        super().paintEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own asks the model for each row in turn."""
        rows, after = self._model.rows, self.currentIndex().row() + 1
        starts = (row for row in rows[after:] + rows[:after] if row.name.casefold().startswith(search.casefold()))
        if search and (found := next(starts, None)):
            self.go_to(found)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.current(), event.key()
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste_wanted.emit()
        elif row and key == Qt.Key.Key_Space:
            self._model.toggle(self.selected() or [row])
        elif row and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, self._folding_key(row)):
            self._activate(row)
        elif row and key == Qt.Key.Key_Left:
            self.go_to(row.folder if isinstance(row, File) else row.parent or row)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._press_control(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton and not self._press_control(event):
            self._activate(self._model.rows[index.row()])

    def _press_control(self, event: QMouseEvent) -> bool:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if not index.isValid() or event.button() != Qt.MouseButton.LeftButton:
            return False
        row = self._model.rows[index.row()]
        sign, box = self._painter.controls(row, self.visualRect(index))
        if box.contains(point):
            self._model.toggle([row])
        elif isinstance(row, Folder) and sign.contains(point):
            self._activate(row)
        else:
            return False
        return True

    def _folding_key(self, row: Row) -> Qt.Key | None:
        if isinstance(row, Folder):
            return Qt.Key.Key_Left if self._model.is_open(row) else Qt.Key.Key_Right
        return None

    def _activate(self, row: Row) -> None:
        if isinstance(row, Folder):
            self._model.set_open(row, not self._model.is_open(row))
        else:
            self.chosen.emit(row)

    def _keep_selection(self) -> None:
        self._kept = self.selected(), self.current()

    def _restore_selection(self) -> None:
        (selected, current), self._kept = self._kept, ([], None)
        model, selection, first = self._model, QItemSelection(), 0
        for is_selected, run in groupby(model.rows if selected else (), set(selected).__contains__):
            length = len(list(run))
            if is_selected:
                selection.select(model.index(first), model.index(first + length - 1))
            first += length
        self.setAutoScroll(False)  # rows that arrive must not pull the list back to the current one
        if current and current in model.rows:
            index = model.index(model.rows.index(current))
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self.setAutoScroll(True)
