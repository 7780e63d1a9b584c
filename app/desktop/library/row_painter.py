"""Paints a row: a folder's arrow or a file's kind, its name, its state and a tick box."""

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from app.desktop.icons import ICON_SIZE, icon
from app.desktop.library.model import DocumentModel, Index
from app.desktop.library.states import is_missing, row_name
from app.desktop.library.tree import File, Folder, Row
from app.desktop.theme import GRID, colours, scaled

INDENT, DEEPEST, CONTROL = 14, 6, 3 * GRID
WIDE = 80 * GRID  # from here on a row has room for its whole state
_KINDS = {
    "file-spreadsheet": ".csv .tsv .xlsx .xls .ods",
    "presentation": ".pptx .odp",
    "mail": ".eml .mbox .msg",
    "file-image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    "globe": ".html .htm",
    "book-open": ".epub",
}
_ICONS = {suffix: name for name, suffixes in _KINDS.items() for suffix in suffixes.split()}
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class RowPainter(QStyledItemDelegate):
    def __init__(self, model: DocumentModel, view: QWidget) -> None:
        super().__init__(view)
        self._model = model

    def controls(self, row: Row, area: QRect) -> tuple[QRect, QRect]:
        """Where the arrow or icon is, and where the tick box."""
        depth = row.depth if isinstance(row, Folder) else 0 if self._model.is_filtered else row.folder.depth + 1
        sign = QRect(area.left() + 10 + INDENT * min(depth, DEEPEST), area.top(), CONTROL, area.height())
        return sign, QRect(area.right() - GRID - CONTROL, area.top(), CONTROL, area.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, theme = self._model.rows[index.row()], colours()
        sign, box = self.controls(row, option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_selection(painter, option)
        self._paint_icon(painter, sign, self._sign(row))
        self._paint_tick_box(painter, QRectF(box).center(), self._model.tick_state(row))
        room = QRect(sign.topRight() + QPoint(2, 0), box.bottomLeft() - QPoint(4, 0))
        painter.setFont(scaled(option.font, 0.88))
        room.setRight(self._paint_state(painter, room, row) - GRID // 2)
        painter.setFont(scaled(option.font, 1, bold=isinstance(row, Folder)))
        painter.setPen(QColor(theme.text))
        name = painter.fontMetrics().elidedText(row_name(row), Qt.TextElideMode.ElideMiddle, room.width())
        painter.drawText(room, _ONE_LINE, name)
        painter.restore()

    def _sign(self, row: Row) -> str:
        if isinstance(row, Folder):
            return "chevron-down" if self._model.is_open(row) else "chevron-right"
        return _ICONS.get(row.suffix, "file-text") if row.document.is_file else "sticky-note"

    def _paint_selection(self, painter: QPainter, option: QStyleOptionViewItem) -> None:
        is_selected = option.state & QStyle.StateFlag.State_Selected
        has_focus = option.state & QStyle.StateFlag.State_HasFocus
        if is_selected or has_focus:
            painter.setPen(QColor(colours().accent) if has_focus else QColor(Qt.GlobalColor.transparent))
            painter.setBrush(QColor(colours().tint if is_selected else colours().panel))
            painter.drawRoundedRect(QRectF(option.rect).adjusted(GRID + 0.5, 1.5, -GRID / 2 - 0.5, -0.5), 6, 6)

    def _paint_state(self, painter: QPainter, room: QRect, row: Row) -> int:
        """From the right. Returns how far to the left it came."""
        theme, right = colours(), room.right()
        is_troubled = bool(row.document.error if isinstance(row, File) else row.counts["troubled"] or is_missing(row))
        if text := self._model.state(row, in_full=room.width() > WIDE):
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width() * 2 // 3)
            is_cause = is_missing(row) or (isinstance(row, File) and is_troubled)
            painter.setPen(QColor(theme.danger if is_cause else theme.muted))
            painter.drawText(room, _ONE_LINE | Qt.AlignmentFlag.AlignRight, text)
            right -= painter.fontMetrics().horizontalAdvance(text) + GRID // 2
        mark = QRect(right - ICON_SIZE.width(), room.top(), ICON_SIZE.width(), room.height())
        if isinstance(row, File) and row.state == "unfinished":
            self._paint_ring(painter, QRectF(mark).center(), self._model.share_done(row))
        elif is_troubled and (isinstance(row, Folder) or not text):
            self._paint_icon(painter, mark, "circle-alert", "danger" if text else "caution")
        else:
            return right
        return mark.left()

    def _paint_icon(self, painter: QPainter, area: QRect, name: str, colour: str = "muted") -> None:
        centred = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, Qt.AlignmentFlag.AlignCenter, ICON_SIZE, area)
        icon(name, colour).paint(painter, centred)

    def _paint_ring(self, painter: QPainter, centre: QPointF, share: float) -> None:
        ring = QRectF(centre.x() - 5, centre.y() - 5, 10, 10)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(colours().border), 2))
        painter.drawEllipse(ring)
        painter.setPen(QPen(QColor(colours().accent), 2))
        painter.drawArc(ring, 90 * 16, -round(360 * 16 * share))

    def _paint_tick_box(self, painter: QPainter, centre: QPointF, state: Qt.CheckState) -> None:
        theme, is_empty = colours(), state == Qt.CheckState.Unchecked
        painter.setPen(QColor(theme.faint if is_empty else theme.accent))
        painter.setBrush(QColor(theme.page if is_empty else theme.accent))
        centre = QPointF(int(centre.x()), int(centre.y()))
        painter.drawRoundedRect(QRectF(centre.x() - 6.5, centre.y() - 6.5, 13, 13), 3, 3)
        if not is_empty:
            points = ((-3.5, 0), (-1, 2.5), (3.5, -2.5)) if state == Qt.CheckState.Checked else ((-3, 0), (3, 0))
            painter.setPen(QPen(QColor(theme.on_accent), 1.6, c=Qt.PenCapStyle.RoundCap))
            painter.drawPolyline([centre + QPointF(x, y) for x, y in points])
