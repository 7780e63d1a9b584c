"""Renders the pages in view and finds their marks, one page at a time and off the window's thread."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QImage, QPolygonF

from app.desktop.open_library import OpenLibrary
from app.desktop.source.marks import Marks
from app.desktop.tasks import Task
from minirag_core import NameSpan, Outline, Stretch

if TYPE_CHECKING:
    from minirag_core import MiniRAG, Pages

Shapes = list[QPolygonF]  # as shares of the page's width and height


@dataclass(frozen=True)
class Sheet:
    """One page as far as it is known."""

    image: QImage = field(default_factory=QImage)
    width: int = 0  # that the image was asked for
    marks: Marks | None = None  # that the shapes were found for
    shapes: dict[Stretch, Shapes] = field(default_factory=dict)
    names: list[NameSpan] = field(default_factory=list)
    paragraph: Shapes = field(default_factory=list)  # in which the citation starts


class PageSupply(QObject):
    arrived = Signal(int)
    failed = Signal(str)

    def __init__(self, library: OpenLibrary, document_id: int, pages: Pages, outline: Outline) -> None:
        super().__init__()
        self.sizes, self.outline = pages.sizes, outline
        self.sheets: dict[int, Sheet] = {}
        self._library, self._document_id, self._pages = library, document_id, pages
        self._wanted: tuple[list[int], int, Marks] = [], 0, Marks()
        self._working: Task | None = None

    def want(self, numbers: list[int], width: int, marks: Marks) -> None:
        """The most urgent page first. All others are forgotten."""
        self._wanted = numbers, width, marks
        self.sheets = {number: self.sheets[number] for number in numbers if number in self.sheets}
        self._fetch_next()

    def stop(self) -> None:
        self._wanted = [], 0, Marks()
        if self._working:
            self._working.abandon()

    def _fetch_next(self) -> None:
        numbers, width, marks = self._wanted
        for number in () if self._working else numbers:
            sheet = self.sheets.get(number, Sheet())
            if sheet.width != width or sheet.marks is not marks:
                self._fetch(number, sheet, width, marks)
                return

    def _fetch(self, number: int, known: Sheet, width: int, marks: Marks) -> None:
        def work(engine: MiniRAG, _: Task) -> Sheet:
            image = known.image if known.width == width else self._render(number, width)
            if known.marks is marks:
                return Sheet(image, width, marks, known.shapes, known.names, known.paragraph)
            return Sheet(image, width, marks, *self._locate(engine, number, marks))

        def done(sheet: Sheet) -> None:
            self._working = None
            self.sheets[number] = sheet
            self.arrived.emit(number)
            self._fetch_next()

        self._working = self._library.run(work, done, self.failed.emit)

    def _render(self, number: int, width: int) -> QImage:
        picture = self._pages.render(number, width)
        image = QImage(picture.rgb, picture.width, picture.height, 3 * picture.width, QImage.Format.Format_RGB888)
        return image.convertToFormat(QImage.Format.Format_RGB32)

    def _locate(
        self, engine: MiniRAG, number: int, marks: Marks
    ) -> tuple[dict[Stretch, Shapes], list[NameSpan], Shapes]:
        start, end = self.outline.page_stretch(number)
        names = engine.graph.names_in(self._document_id, start, end) if start < end else []
        block = self.outline.block_at(marks.cited[0]) if marks.cited else None
        paragraph = (block.start, block.end) if block else (0, 0)
        stretches = [marks.cited or (0, 0), paragraph, *marks.matches_in(start, end)]
        stretches += [(name.start, name.end) for name in names]
        shapes = {
            stretch: [QPolygonF([QPointF(*point) for point in quad]) for quad in quads]
            for stretch, quads in zip(stretches, self._pages.locate(number, stretches), strict=True)
        }
        return shapes, names, shapes[paragraph]
