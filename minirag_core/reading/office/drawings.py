"""Text in drawings: shapes, charts and SmartArt."""

from xml.etree.ElementTree import Element

from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.office.parts import Part


def drawing_text(element: Element) -> str:
    """One line a paragraph."""
    paragraphs = (
        "".join(" " if run.tag == "br" else run.text or "" for run in paragraph.iter() if run.tag in ("t", "br"))
        for paragraph in element.iter("p")
    )
    return "\n".join(text.strip() for text in paragraphs if text.strip())


def add_graphic(builder: ReadingBuilder, part: Part, graphic: Element) -> None:
    """Add a chart or a SmartArt diagram, whose content is in a part of its own."""
    for reference in graphic:
        if reference.tag == "chart" and (chart := part.linked(reference.get("r:id"))):
            _add_chart(builder, chart.root)
        elif reference.tag == "relIds" and (diagram := part.linked(reference.get("r:dm"))):
            builder.add_text(drawing_text(diagram.root))


def _add_chart(builder: ReadingBuilder, chart: Element) -> None:
    for title in chart.iter("title"):
        builder.add_text(drawing_text(title) or title.findtext(".//v", ""))
    for series in chart.iter("ser"):
        categories = _points(series, "cat") or _points(series, "xVal")
        values = _points(series, "val") or _points(series, "yVal")
        rows = [[categories.get(index, ""), number] for index, number in values.items()]
        builder.add_table([["", series.findtext("tx//v", "")], *rows])


def _points(series: Element, axis: str) -> dict[str | None, str]:
    points: dict[str | None, str] = {}
    for point in series.iterfind(f"{axis}//pt"):  # of several levels of categories, the finest comes first
        points.setdefault(point.get("idx"), point.findtext("v", ""))
    return points
