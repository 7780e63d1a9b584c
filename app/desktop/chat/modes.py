"""The list of modes, each with a plain line on what it does."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QComboBox, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from app.desktop.chat.painted import paint_line
from app.desktop.remembered import recall, remember
from app.desktop.theme import GRID, colours, scaled

_LINE = Qt.ItemDataRole.AccessibleDescriptionRole


class ModeBox(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Search mode"))
        self.setItemDelegate(_ModeRow(self))
        self.lines = {
            "mini": self.tr("Words, meaning and links. Best for most questions."),
            "naive": self.tr("Meaning only: the passages most like the question."),
            "local": self.tr("What is said about the people and things that you name."),
            "global": self.tr("How things are connected, across your documents."),
            "light": self.tr("Local and global together."),
            "hybrid": self.tr("The same as light."),
            "mix": self.tr("Local, global and naive together."),
            "bypass": self.tr("The model alone, without your documents."),
        }
        for index, (mode, line) in enumerate(self.lines.items()):
            self.addItem(mode)
            self.setItemData(index, line, _LINE)
        self.setCurrentText(str(recall("chat/mode", "mini")))
        self.textActivated.connect(lambda mode: remember("chat/mode", mode))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0))
        super().showPopup()


class _ModeRow(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        metrics = option.fontMetrics
        return QSize(metrics.horizontalAdvance(index.data(_LINE)) + 4 * GRID, 2 * metrics.height() + GRID)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        theme, height = colours(), option.fontMetrics.height()
        line = option.rect.adjusted(GRID, GRID // 2, -GRID, 0)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.tint))
        painter.setFont(scaled(option.font, 1, bold=True))
        paint_line(painter, line, index.data(), theme.text)
        painter.setFont(option.font)
        paint_line(painter, line.translated(0, height), index.data(_LINE), theme.muted)
        painter.restore()
