"""Paints one page with its marks."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from app.desktop.source.marks import CURRENT_MATCH_COLOUR, MATCH_COLOUR, Marks, underlined
from app.desktop.source.page_supply import Shapes, Sheet
from app.desktop.theme import LIGHT, colours


def onto(area: QRectF) -> QTransform:
    """From shares of a page to the area that it is shown in."""
    return QTransform(area.width(), 0, 0, area.height(), area.x(), area.y())


def bounds(shapes: Shapes) -> QRectF:
    whole = QRectF()
    for shape in shapes:
        whole |= shape.boundingRect()
    return whole


def paint_page(painter: QPainter, area: QRectF, sheet: Sheet, marks: Marks) -> None:
    """Paper is white in either theme, so the marks have the light theme's colours."""
    painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
    painter.fillRect(area.adjusted(-1, -1, 1, 1), QColor(colours().border))
    painter.fillRect(area, Qt.GlobalColor.white)
    if not sheet.image.isNull():
        painter.drawImage(area, sheet.image)
    place = onto(area)
    painter.save()
    painter.setClipRect(area)
    painter.setPen(QPen(QColor(LIGHT.accent), 1, Qt.PenStyle.DotLine))
    for name in underlined(sheet.names):
        for shape in sheet.shapes[name.start, name.end]:
            painter.drawLine(place.map(QLineF(shape.at(3), shape.at(2))))
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)  # as a marker pen: ink stays black
    for stretch, shapes in sheet.shapes.items():
        if stretch == marks.cited:
            _fill(painter, place, shapes, LIGHT.highlight)
        if stretch in marks.matches_in(*stretch)[:1]:
            _fill(painter, place, shapes, CURRENT_MATCH_COLOUR if stretch == marks.current else MATCH_COLOUR)
    painter.restore()
    if marks.cited and (cited := sheet.shapes.get(marks.cited)):  # a bar in the margin shows on a dark picture too
        beside = place.mapRect(bounds(cited))
        painter.fillRect(QRectF(area.left(), beside.top(), 3, beside.height()), QColor(LIGHT.accent))


def _fill(painter: QPainter, place: QTransform, shapes: Shapes, colour: str) -> None:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)  # lines that overlap are marked once
    for shape in shapes:
        path.addPolygon(place.map(shape))
    painter.fillPath(path, QColor(colour))
