"""PowerPoint: each slide is a page under its title, followed by the speaker's notes."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.office.drawings import add_graphic, drawing_text
from minirag_core.reading.office.parts import Part, creation_date, open_main_part
from minirag_core.reading.tables import LONGEST_REPEATED_CELL, Row

_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr")
_TRUE = ("1", "true")


def read(path: Path) -> Reading:
    builder = ReadingBuilder()
    title = None
    with open_main_part(path, "presentation") as presentation:
        for number, entry in enumerate(presentation.root.iterfind("sldIdLst/sldId"), start=1):
            if slide := presentation.linked(entry.get("r:id")):
                builder.page = number
                heading = _add_slide(builder, slide)
                title = heading if number == 1 else title
        return builder.build(title, creation_date(presentation.package))


def _add_slide(builder: ReadingBuilder, slide: Part) -> str:
    """Add the slide, and return its title."""
    shapes = list(_shapes(slide))
    title = " ".join(drawing_text(shape) for shape in shapes if _role(shape) in _TITLES)
    builder.end_section()
    builder.add_heading(title)
    for shape in shapes:
        if shape.tag == "graphicData":
            builder.add_table(list(_rows(shape)))
            add_graphic(builder, slide, shape)
        elif _role(shape) not in _TITLES:
            builder.add_text(drawing_text(shape))
    for notes in slide.related("notesSlide"):
        for shape in _shapes(notes):
            builder.add_text(drawing_text(shape))
    return title


def _shapes(slide: Part) -> Iterator[Element]:
    """Shapes at any depth of grouping, back to front: the order in which PowerPoint reads a slide aloud."""
    for element in slide.root.iter():
        if element.tag in ("sp", "graphicData") and _role(element) not in _ON_EVERY_SLIDE:
            yield element


def _role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type")


def _rows(graphic: Element) -> Iterator[Row]:
    above: dict[int, str | None] = {}
    for row in graphic.iterfind("tbl/tr"):
        cells: list[str | None] = []
        for column, cell in enumerate(row.iterfind("tc")):
            if cell.get("hMerge") in _TRUE:
                cells.append(None)
            elif cell.get("vMerge") in _TRUE:
                text = above.get(column) or ""
                cells.append(text if len(text) <= LONGEST_REPEATED_CELL else "")
            else:
                cells.append(drawing_text(cell))
        above = dict(enumerate(cells))
        yield cells
