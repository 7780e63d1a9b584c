"""The pages of a PDF or an image, one under another. Only those in view are rendered."""

from bisect import bisect_right
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from app.desktop.source.marks import Marks
from app.desktop.source.page_painting import bounds, onto, paint_page
from app.desktop.source.page_supply import PageSupply, Sheet
from app.desktop.theme import GRID, colours
from minirag_core import NameSpan, Stretch

_EYE_LINE = 0.25  # how far down the view a passage is put, and stays through zooming
_LIFE_SIZE = 96 / 72  # pixels a point


class PageView(QAbstractScrollArea):
    moved = Signal()
    name_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.supply: PageSupply | None = None
        self.marks = Marks()
        self.zoom = 1.0  # 1 fits a page's width
        self.page = 1
        self._zooms_itself = True
        self._width = 1
        self._tops = [0]  # of each page, and then the end
        self._sought: Stretch | None = None  # to scroll to, once its page has arrived
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(self.tr("Document pages"))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or fitting the width would flicker
        self.viewport().setMouseTracking(True)
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(4 * GRID)
            bar.actionTriggered.connect(self._stop_seeking)

    @property
    def offset(self) -> int:
        """Of the text that is being read."""
        return self.supply.outline.page_stretch(self.page)[0] if self.supply else 0

    @property
    def names(self) -> list[NameSpan]:
        return self._sheet(self.page).names

    def show_pages(self, supply: PageSupply | None) -> None:
        if self.supply:
            self.supply.stop()
        self.supply, self.marks, self._sought, self.page, self._tops = supply, Marks(), None, 1, [0]
        if supply:
            supply.arrived.connect(self._arrived)
        self.zoom = 1.0 if self._zooms_itself else self.zoom
        self._lay_out()

    def set_marks(self, marks: Marks) -> None:
        self.marks = marks
        self._refresh()

    def reveal(self, stretch: Stretch) -> None:
        number = self.supply and self.supply.outline.page_at(stretch[0])
        if number:
            if number != self.page:
                self.go_to_page(number)
            self._sought = stretch
            self._arrived(number)

    def go_to_page(self, number: int) -> None:
        number, self._sought = max(1, min(number, len(self._tops) - 1)), None
        self.verticalScrollBar().setValue(self._tops[number - 1] - GRID)
        self.page = number  # the last pages cannot be scrolled to the top
        self._refresh()

    def set_zoom(self, zoom: float) -> None:
        self.zoom, self._zooms_itself = zoom, False
        self._lay_out()

    def area_of(self, number: int) -> QRectF:
        left = max(GRID, (self.viewport().width() - self._width) // 2) - self.horizontalScrollBar().value()
        top, height = self._tops[number - 1], self._tops[number] - self._tops[number - 1] - GRID
        return QRectF(left, top - self.verticalScrollBar().value(), self._width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().panel))
            for number in self._in_view():
                paint_page(painter, self.area_of(number), self._sheet(number), self.marks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        bar = self.verticalScrollBar()
        self.page = self._page_at(self._tops[-1] if bar.value() == bar.maximum() else self._eye_line())
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.go_to_page(1 if event.key() == Qt.Key.Key_Home else len(self._tops))
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_on_name = self._name_at(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_on_name else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (name := self._name_at(event.position())):
            self.name_chosen.emit(name.key)

    def _lay_out(self) -> None:
        """The point that is being read stays where it is."""
        view, across, down, page = self.viewport(), self.horizontalScrollBar(), self.verticalScrollBar(), self.page
        middle = (across.value() + view.width() / 2) / max(view.width(), self._width + 2 * GRID)
        was_laid_out = len(self._tops) > 1 and down.value() > 0
        share = self._eye_line() / self._tops[-1] if was_laid_out else 0
        self._width = max(1, round((view.width() - 2 * GRID) * self.zoom))
        sizes = self.supply.sizes if self.supply else []
        self._tops = list(accumulate((round(self._width * h / w) + GRID for w, h in sizes), initial=GRID))
        for bar, length, room in (
            (across, self._width + 2 * GRID, view.width()),
            (down, self._tops[-1], view.height()),
        ):
            bar.setRange(0, max(0, length - room))
            bar.setPageStep(room)
        across.setValue(round(middle * (self._width + 2 * GRID) - view.width() / 2))
        down.setValue(round(share * self._tops[-1] - view.height() * _EYE_LINE))
        if page not in self._in_view() and sizes:  # the gaps between pages do not scale, which adds up in a long file
            down.setValue(self._tops[page - 1] - GRID)
        self.page = page
        self._refresh()

    def _arrived(self, number: int) -> None:
        sheet = self._sheet(number)
        if self._sought and sheet.marks is self.marks and number == self.page:
            sought, self._sought = self._sought, None
            if place := bounds(sheet.shapes.get(sought, [])):
                paragraph = place | bounds(sheet.paragraph) if sought == self.marks.cited else None
                self._scroll_to(number, place, paragraph)
        self._refresh()

    def _scroll_to(self, number: int, place: QRectF, paragraph: QRectF | None) -> None:
        """A whole page is too small to read in a side pane, so a citation's paragraph is made to fill the width."""
        view, across, down = self.viewport(), self.horizontalScrollBar(), self.verticalScrollBar()
        if paragraph and self._zooms_itself and self.supply:
            life_size = self.supply.sizes[number - 1][0] * _LIFE_SIZE / view.width()
            self.zoom = max(1.0, min(0.96 / paragraph.width(), life_size))
            self._lay_out()
        to_view = onto(self.area_of(number))
        if paragraph or not QRectF(view.rect()).contains(to_view.mapRect(place)):
            across.setValue(round(across.value() + to_view.mapRect(paragraph or place).center().x() - view.width() / 2))
            down.setValue(round(down.value() + to_view.mapRect(place).top() - view.height() * _EYE_LINE))
        self.page = number

    def _refresh(self) -> None:
        if self.supply and (shown := self._in_view()):
            near = [number for number in (shown[-1] + 1, shown[0] - 1) if 0 < number < len(self._tops)]
            numbers = list(dict.fromkeys([self.page, *shown, *near[: 2 * (self.zoom <= 3)]]))
            self.supply.want(numbers, round(self._width * self.devicePixelRatio()), self.marks)
        self.viewport().update()
        self.moved.emit()

    def _in_view(self) -> range:
        top = self.verticalScrollBar().value()
        return range(self._page_at(top), min(self._page_at(top + self.viewport().height()) + 1, len(self._tops)))

    def _eye_line(self) -> float:
        return self.verticalScrollBar().value() + self.viewport().height() * _EYE_LINE

    def _page_at(self, y: float) -> int:
        return max(1, min(bisect_right(self._tops, y), len(self._tops) - 1))

    def _sheet(self, number: int) -> Sheet:
        return (self.supply and self.supply.sheets.get(number)) or Sheet()

    def _name_at(self, point: QPointF) -> NameSpan | None:
        for number in self._in_view():
            sheet, share = self._sheet(number), onto(self.area_of(number)).inverted()[0].map(point)
            for name in sheet.names:
                if any(shape.boundingRect().contains(share) for shape in sheet.shapes[name.start, name.end]):
                    return name
        return None

    def _stop_seeking(self) -> None:
        self._sought = None
