from pathlib import Path

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from minirag_core.errors import UnreadableFile
from minirag_core.reading import read_file

TITLE_ONLY, BLANK = 5, 6
BOX = (0, 0, 900_000, 900_000)


def test_slides_with_groups_notes_tables_and_charts(tmp_path: Path) -> None:
    deck = Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
    first.shapes.title.text = "Tea sales"
    first.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Up\nAgain"
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    second = deck.slides.add_slide(deck.slide_layouts[BLANK])
    table = second.shapes.add_table(3, 3, *BOX).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    for row, cells in enumerate([["Tea", "Price"], ["", "cup", "pot"], ["Green", "3", "5"]]):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Cups", [10, 12])
    second.shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, data).chart.chart_title.text_frame.text = "By month"
    deck.save(str(tmp_path / "deck.pptx"))

    reading = read_file(tmp_path / "deck.pptx")
    assert reading.title == "Tea sales"
    assert [(b.kind, reading.text[b.start : b.end], b.page, b.heading) for b in reading.blocks] == [
        ("heading", "Tea sales", 1, "Tea sales"),
        ("text", "Up\nAgain", 1, "Tea sales"),
        ("text", "Speak slowly", 1, "Tea sales"),
        ("row", "Tea: Green; Price cup: 3; Price pot: 5", 2, ""),
        ("text", "By month", 2, ""),
        ("row", "May; Cups: 10", 2, ""),
        ("row", "June; Cups: 12", 2, ""),
    ]


def test_a_deck_without_text_is_refused(tmp_path: Path) -> None:
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
    deck.save(str(tmp_path / "deck.pptx"))
    with pytest.raises(UnreadableFile, match="no text"):
        read_file(tmp_path / "deck.pptx")
