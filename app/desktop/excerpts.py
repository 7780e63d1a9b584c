"""A list whose rows are a name, a note beside it, and an excerpt with highlights: saved chats, search results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.desktop.chat.painted import paint_line, paint_panel
from app.desktop.theme import GRID, colours, scaled
from app.desktop.widgets import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Excerpt:
    subject: Any  # what the row stands for
    name: str
    note: str
    text: str
    highlights: Sequence[tuple[int, int]] = ()
    tooltip: str = ""


class Excerpts(QAbstractListModel):
    more_wanted = Signal()

    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: list[Excerpt] = []
        self._has_more = False

    def replace(self, rows: list[Excerpt], has_more: bool = False) -> None:
        self.beginResetModel()
        self.rows, self._has_more = rows, has_more
        self.endResetModel()

    def extend(self, rows: list[Excerpt], has_more: bool) -> None:
        self._has_more = has_more
        if rows:
            self.beginInsertRows(_ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows += rows
            self.endInsertRows()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def canFetchMore(self, parent: Index) -> bool:
        return self._has_more

    def fetchMore(self, parent: Index) -> None:
        if self._has_more:
            self._has_more = False
            self.more_wanted.emit()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(row.tooltip)
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return f"{row.note} {row.text}"
        return row.name if role == Qt.ItemDataRole.DisplayRole else None


class ExcerptList(QListView):
    chosen = Signal(object)  # the row's subject

    def __init__(self, name: str, lines: int) -> None:
        super().__init__(uniformItemSizes=True)
        self.excerpts = Excerpts(self)
        self.setAccessibleName(name)
        self.setModel(self.excerpts)
        self.setItemDelegate(_Row(self, lines))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self.choose)

    @property
    def current(self) -> Any:
        return self.excerpts.rows[self.currentIndex().row()].subject if self.currentIndex().isValid() else None

    def enter(self) -> None:
        if self.excerpts.rows:
            self.setFocus()
            self.setCurrentIndex(self.excerpts.index(0))

    def choose(self) -> None:
        if self.current is not None:
            self.chosen.emit(self.current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choose()
        else:
            super().keyPressEvent(event)


class SearchField(QLineEdit):
    """Down goes on into the list, and Enter opens its first row."""

    def __init__(self, name: str, results: ExcerptList) -> None:
        super().__init__(placeholderText=name, clearButtonEnabled=True)
        self._results = results
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.returnPressed.connect(results.enter)
        self.returnPressed.connect(results.choose)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._results.enter()
        else:
            super().keyPressEvent(event)


class _Row(QStyledItemDelegate):
    def __init__(self, view: ExcerptList, lines: int) -> None:
        super().__init__(view)
        self._excerpts, self._lines = view.excerpts, lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, (1 + self._lines) * (option.fontMetrics.height() + 2) + 2 * GRID)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, row, height = colours(), self._excerpts.rows[index.row()], option.fontMetrics.height() + 2
        line = option.rect.adjusted(2 * GRID, GRID, -2 * GRID, 0)
        painter.save()
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            fill = theme.tint if option.state & QStyle.StateFlag.State_Selected else theme.panel
            paint_panel(painter, option.rect.adjusted(GRID, 1, -GRID, -1), fill, fill)
        painter.setFont(scaled(option.font, 0.9))
        note = min(painter.fontMetrics().horizontalAdvance(row.note) + 2, 3 * line.width() // 5)
        paint_line(painter, line.adjusted(line.width() - note, 1, 0, 0), row.note, theme.muted)
        painter.setFont(scaled(option.font, 1, bold=True))
        paint_line(painter, line.adjusted(0, 0, -note - GRID, 0), row.name, theme.text)
        painter.setFont(option.font)
        painter.setPen(QColor(theme.text if row.highlights else theme.muted))
        self._paint_excerpt(painter, line.translated(0, height), row, height)
        painter.restore()

    def _paint_excerpt(self, painter: QPainter, area: QRect, row: Excerpt, height: int) -> None:
        layout = QTextLayout(row.text, painter.font())
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(wrapping)
        layout.setFormats([_highlight(row.text, start, end) for start, end in row.highlights])
        layout.beginLayout()
        for number in range(self._lines):
            if not (line := layout.createLine()).isValid():
                break
            line.setLineWidth(area.width() - GRID)
            line.setPosition(QPointF(0, number * height))
        layout.endLayout()
        layout.draw(painter, area.topLeft())
        if line.isValid() and line.textStart() + line.textLength() < _utf16_length(row.text):
            painter.drawText(
                area.topLeft().toPointF() + line.position() + QPointF(line.naturalTextWidth(), line.ascent()), "…"
            )


def _highlight(text: str, start: int, end: int) -> QTextLayout.FormatRange:
    style, stretch = QTextCharFormat(), QTextLayout.FormatRange()
    style.setBackground(QColor(colours().highlight))
    stretch.start, stretch.length, stretch.format = _utf16_length(text[:start]), _utf16_length(text[start:end]), style
    return stretch


def _utf16_length(text: str) -> int:
    """Qt counts an emoji as two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
