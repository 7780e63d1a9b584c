"""Tables in PDFs, drawn in the ways that real programs draw them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from minirag_core.reading import read_file

BODY = getSampleStyleSheet()["BodyText"]
BOLD_HEADER = ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")
PRICES = [["Item", "Count", "Price"], ["Green tea", "12", "3.50"], ["Cake", "", "14.00"], ["Rye bread", "7", "2.25"]]
PRICE_ROWS = ["Item: Green tea; Count: 12; Price: 3.50", "Item: Cake; Price: 14.00"]
PRICE_ROWS += ["Item: Rye bread; Count: 7; Price: 2.25"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.pdf"


def blocks(path, kind="row"):
    reading = read_file(path)
    return [reading.text[block.start : block.end] for block in reading.blocks if block.kind == kind]


def build(path, *story):
    SimpleDocTemplate(str(path)).build(list(story))


def draw_rows(path, rows, lefts, by_column=False):
    canvas = Canvas(str(path))
    canvas.setFont("Helvetica", 10)
    cells = [(down, across, cell) for down, row in enumerate(rows) for across, cell in enumerate(row) if cell]
    for down, across, cell in sorted(cells, key=lambda place: place[1] if by_column else 0):
        canvas.drawString(lefts[across], 700 - 12 * down, cell)
    canvas.save()


@pytest.mark.parametrize("align", ["LEFT", "RIGHT", "CENTER"])
def test_each_row_has_its_column_names_and_the_prose_around_stays_prose(path, align):
    table = Table(PRICES, colWidths=90, style=[("ALIGN", (0, 0), (-1, -1), align)])
    build(path, Paragraph("We sell these.", BODY), table, Paragraph("Prices may change.", BODY))
    assert blocks(path) == PRICE_ROWS
    assert blocks(path, "text") == ["We sell these.", "Prices may change."]


def test_a_table_drawn_column_by_column(path):
    draw_rows(path, PRICES, [72, 200, 300], by_column=True)
    assert blocks(path) == PRICE_ROWS


@pytest.mark.parametrize("valign", ["TOP", "MIDDLE", "BOTTOM"])
def test_cells_of_several_lines(path, valign):
    rows = [
        ["Flooding of the lower car park in winter", "Ada Lovelace", "Pumps are tested every month by the caretaker"],
        ["Fire", "Grace Hopper and the night staff of the east wing", "Drills"],
        ["Theft of tools from the shed by the gate", "Alan", "Locks"],
        ["Frost", "Edsger", "Pipes are lagged before November and checked again in January"],
    ]
    cells = [[Paragraph(cell, BODY) for cell in row] for row in rows]
    style = [BOLD_HEADER, ("VALIGN", (0, 0), (-1, -1), valign)]
    build(path, Table([["Risk", "Owner", "Measure"], *cells], colWidths=110, style=style))
    assert blocks(path) == [f"Risk: {risk}; Owner: {owner}; Measure: {measure}" for risk, owner, measure in rows]


@pytest.mark.parametrize("repeats_header", [0, 1])
def test_names_go_on_over_the_pages_of_a_long_table(path, repeats_header):
    rows = [[f"Part {chr(65 + number % 26)}", "Oslo", str(number * 7)] for number in range(120)]
    build(path, Table([["Part", "Store", "Stock"], *rows], colWidths=90, repeatRows=repeats_header))
    assert blocks(path) == [f"Part: {part}; Store: {store}; Stock: {stock}" for part, store, stock in rows]


def test_two_tables_keep_their_own_names(path):
    staff = [["Name", "Town", "Age"], ["Ada", "Oslo", "36"], ["Alan", "Bern", "41"]]
    tables = [Table(rows, colWidths=90, style=[BOLD_HEADER]) for rows in (PRICES, staff)]
    build(path, *tables)
    assert blocks(path) == [*PRICE_ROWS, "Name: Ada; Town: Oslo; Age: 36", "Name: Alan; Town: Bern; Age: 41"]


def test_a_statement_with_years_for_names_currency_signs_and_leaders(path):
    rows = [["", "", "2024", "", "2023"], ["Sales . . . . . . . .", "$", "1,200", "$", "900"]]
    rows += [["Costs:"], ["Wages", "", "(300)", "", "(250)"]]
    draw_rows(path, rows, [72, 250, 280, 350, 380])
    assert blocks(path) == ["Sales; 2024: $ 1,200; 2023: $ 900", "Costs:", "Wages; 2024: (300); 2023: (250)"]


def test_names_of_groups_reach_every_column_under_them(path):
    rows = [["", "Men", "", "Women", ""], ["Town", "Young", "Old", "Young", "Old"]]
    rows += [["Oslo", "1", "2", "3", "4"], ["Bern", "5", "6", "7", "8"]]
    draw_rows(path, rows, [72, 150, 220, 290, 360])
    assert blocks(path)[0] == "Town: Oslo; Men Young: 1; Men Old: 2; Women Young: 3; Women Old: 4"


def test_single_digits_set_as_one_spread_word_stay_apart(path):
    canvas = Canvas(str(path))
    canvas.drawString(72, 700, "222", charSpace=30)
    canvas.save()
    assert read_file(path).text == "2 2 2"


@pytest.mark.parametrize(
    "rows",
    [
        [["Introduction", "1"], ["Method", "4"], ["Results", "9"]],
        [["Tenant:", "Ada Lovelace"], ["Rooms:", "3"], ["Rent:", "950"]],
        [["Tenant", "Ada Lovelace"], ["Town", "Oslo"], ["Rent", "950"]],
        [["Tea", "12", "3.50"], ["Cake", "3", "14.00"], ["Bread", "7", "2.25"]],
    ],
)
def test_a_first_row_that_is_no_header_names_nothing(path, rows):
    draw_rows(path, rows, [72, 200, 300])
    assert read_file(path).text.split() == " ".join(cell for row in rows for cell in row).split()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(["", "", "7", "tea", "Oslo", "$", "2024"]), max_size=4), max_size=7))
def test_no_word_is_lost_whatever_the_layout(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("layout") / "file.pdf"
    marked = [[cell + "abcdefg"[at] * cell.isalpha() for cell in row] for at, row in enumerate(rows)]
    draw_rows(path, [*marked, ["End"]], [72, 150, 220, 290])
    text = read_file(path).text
    assert all(cell in text for row in marked for cell in row)
