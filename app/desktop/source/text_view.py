"""A document's stored text. Only the part around the view is laid out, so size costs nothing."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QScrollBar, QTextEdit

from app.desktop.source.marks import CURRENT_MATCH_COLOUR, MATCH_COLOUR, Marks, underlined
from app.desktop.source.text_part import PAGE_GAP, TextPart
from app.desktop.theme import GRID, colours, scaled
from minirag_core import NameSpan, Outline, PagedReading, Stretch

REACH = 6_000  # characters laid out above the view, and twice as many from its top down


class TextView(QTextEdit):
    moved = Signal()
    part_changed = Signal(int, int)
    name_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.marks = Marks()
        self.zoom = 1.0
        self.whole_bar = QScrollBar()  # stands in for the view's own when that covers only a part
        self._outline = Outline(PagedReading("", [], None))
        self._part = TextPart(self.document(), self._outline, 0, 0)
        self._names: list[NameSpan] = []
        self._centre = 0
        self._held: tuple[int, float] | None = None  # an offset, and how far down the view it stays as lines wrap anew
        self._settle = QTimer(self, singleShot=True)
        self._settle.timeout.connect(self._follow_scrolling)
        self.setAccessibleName(self.tr("Document text"))
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.document().setDocumentMargin(2 * GRID)
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().actionTriggered.connect(self._let_go)
        self.verticalScrollBar().valueChanged.connect(lambda: self._settle.start(0))
        self.whole_bar.setAccessibleName(self.tr("Place in the document"))
        self.whole_bar.actionTriggered.connect(lambda: self._hold(self.whole_bar.sliderPosition(), 0))

    @property
    def offset(self) -> int:
        """Of the text that is being read."""
        return self._held[0] if self._held else self._offset_at(0)

    @property
    def page(self) -> int:
        return self._outline.page_at(self._held[0] if self._held else self._offset_at(PAGE_GAP + 2 * GRID)) or 1

    @property
    def names(self) -> list[NameSpan]:
        top, bottom = self._offset_at(0), self._offset_at(self.viewport().height(), self.viewport().width())
        return [name for name in self._names if top <= name.start <= bottom]

    def show_text(self, outline: Outline, around: int = 0) -> None:
        self._outline, self.marks, self._held = outline, Marks(), None
        is_long = len(outline.text) > 2 * REACH
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if is_long else policy.ScrollBarAsNeeded)
        self.whole_bar.setVisible(is_long)
        self.whole_bar.setRange(0, len(outline.text))
        self.whole_bar.setPageStep(REACH // 4)
        self._lay_out(around)

    def set_marks(self, marks: Marks) -> None:
        self.marks = marks
        painted = [(marks.cited, colours().highlight)] if marks.cited else []
        for match in marks.matches_in(self._part.start, self._part.end):
            painted.append((match, CURRENT_MATCH_COLOUR if match == marks.current else MATCH_COLOUR))
        self.setExtraSelections([self._selection(stretch, colour) for stretch, colour in painted])

    def set_names(self, names: list[NameSpan]) -> None:
        self._names = names
        underline, batch = QTextCharFormat(), self._part.cursor(0)
        underline.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        underline.setUnderlineColor(QColor(colours().accent))
        batch.beginEditBlock()
        for name in underlined(names):
            self._part.cursor(name.start, name.end).mergeCharFormat(underline)
        batch.endEditBlock()
        self.moved.emit()

    def reveal(self, stretch: Stretch) -> None:
        self._hold(stretch[0], 0.25)

    def go_to_page(self, number: int) -> None:
        self._hold(self._outline.page_stretch(number)[0], PAGE_GAP / max(1, self.viewport().height()))

    def set_zoom(self, zoom: float) -> None:
        held, self.zoom = self._held or (self.offset, 0), zoom
        self.document().setDefaultFont(scaled(QApplication.font(), zoom))
        self._hold(*held)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for start, number in self._part.page_starts[1 if self._part.start == 0 else 0 :]:
                top = self.cursorRect(self._part.cursor(start)).top() - PAGE_GAP
                room = QRect(2 * GRID, top, self.viewport().width() - 4 * GRID, PAGE_GAP)
                label = self._outline.labels.get(number, str(number))
                painter.setPen(QColor(colours().muted))
                taken = painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, label)
                painter.fillRect(room.left(), room.center().y(), room.width() - taken.width() - GRID, 1, colours().line)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._held:
            self._hold(*self._held)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.toPlainText():
            held = self._held or (self.offset, 0)
            self._lay_out(self._centre)
            self._hold(*held)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._let_go()
        if (
            event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End)
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self._hold(0 if event.key() == Qt.Key.Key_Home else len(self._outline.text), 0.5)
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        is_on_name = self._name_at(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_on_name else Qt.CursorShape.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and (name := self._name_at(event.position().toPoint())):
            self.name_chosen.emit(name.key)

    def _lay_out(self, centre: int) -> None:
        self.setExtraSelections([])
        # New text may resize the view, which must not look for what was held in the part that is going.
        self._centre, self._names, self._held = centre, [], None
        is_long = len(self._outline.text) > 2 * REACH
        self._part = TextPart(self.document(), self._outline, (centre - REACH) * is_long, centre + 2 * REACH)
        self.set_marks(self.marks)
        self.part_changed.emit(self._part.start, self._part.end)

    def _hold(self, offset: int, share: float) -> None:
        self._put(offset, round(share * self.viewport().height()))
        self._held = offset, share
        self.moved.emit()

    def _put(self, offset: int, y: int) -> None:
        if self._is_near_edge(offset):
            self._lay_out(offset)
        self.document().size()  # finishes the lazy layout, so that the scroll bar has its full range
        cursor, bar = self._part.cursor(offset), self.verticalScrollBar()
        if not self.textCursor().hasSelection():
            self.setTextCursor(cursor)  # so that the arrow keys go on from here
        bar.setValue(bar.value() + self.cursorRect(cursor).top() - y)

    def _is_near_edge(self, offset: int) -> bool:
        if offset < self._centre - REACH // 2:
            return self._part.start > 0
        return offset > self._centre + REACH // 2 and self._part.end < len(self._outline.text)

    def _follow_scrolling(self) -> None:
        top = self._offset_at(0)
        if not self._held and self._is_near_edge(top) and QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self._put(top, self.cursorRect(self._part.cursor(top)).top())
        if not self.whole_bar.isSliderDown():
            self.whole_bar.setValue(top)
        self.moved.emit()

    def _let_go(self) -> None:
        self._held = None

    def _offset_at(self, y: int, x: int = 0) -> int:
        return self._part.offset(self.cursorForPosition(QPoint(x, y)))

    def _name_at(self, point: QPoint) -> NameSpan | None:
        cursor = self.cursorForPosition(point)
        if abs(self.cursorRect(cursor).center().x() - point.x()) > GRID * self.zoom:  # past the end of the line
            return None
        offset = self._part.offset(cursor)
        return next((name for name in self._names if name.start <= offset <= name.end), None)

    def _selection(self, stretch: Stretch, colour: str) -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor = self._part.cursor(*stretch)
        selection.format.setBackground(QColor(colour))
        return selection
