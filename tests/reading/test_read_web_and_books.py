import datetime
from zipfile import ZipFile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading import read_file
from minirag_core.reading.markup import text_of
from minirag_core.reading.web_page import parse_html

OFFICE = 'xmlns="urn:text" xmlns:t="urn:text"'


def zipped(file, parts):
    with ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
def test_a_page_gives_what_its_reader_sees(tmp_path, encoding):
    file = tmp_path / "page.HTML"
    file.write_text(
        f"""<meta charset="{encoding}"><title>Café guide</title><meta name="date" content="2024-05-06">
        <script>var secret</script>
        <nav>Home</nav><header><ul><li><a href="/fr">Français</a></ul></header><h1>Prices</h1>
        <p>A crème <b>brû</b>lée costs\n 5 € &amp; more.<br>Really.<span hidden>ghost</span><!-- aside -->
        <ol start="3"><li><p>Order<li>Pay</ol><pre>a  b\n  c</pre></html><p>Goodbye""",
        encoding=encoding,
    )
    reading = read_file(file)
    assert (reading.title, reading.date) == ("Café guide", "2024-05-06")
    assert reading.text == (
        "Prices\n\nA crème brûlée costs 5 € & more.\nReally.\n\n3. Order\n\n4. Pay\n\na  b\n  c\n\nGoodbye"
    )


@pytest.mark.parametrize(
    ("table", "text"),
    [
        (
            "<tr><th>Room<th>Item<tr><td rowspan=2>Hall<td>Lamp<tr><td>Rug",
            "Room: Hall; Item: Lamp\nRoom: Hall; Item: Rug",
        ),
        ("<tr><th>Born<td>1815<tr><th>Died<td>1852", "Born: 1815\nDied: 1852"),
        ("<tr><td>Logo<td><table><tr><td>Dear Ada</table>", "Logo\n\nDear Ada"),
    ],
)
def test_tables_of_data_keep_their_names_and_those_for_layout_do_not(table, text):
    assert text_of(parse_html(f"<table>{table}</table>")) == text


def test_deeply_nested_tags_lose_nothing():
    assert text_of(parse_html("<font>" * 1500 + "the end")) == "the end"


@given(st.lists(st.sampled_from(["<p>", "</p>", "<ul>", "<li>", "</ol>", "<b>", "<h3>", "</div>", "<br>", "word "])))
def test_no_order_of_tags_loses_a_word(pieces):
    assert text_of(parse_html("".join(pieces))).count("word") == pieces.count("word ")


def book(tmp_path, **more):
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="text/book.opf"/></container>',
        "text/book.opf": """<package><metadata><title>Tides</title></metadata>
            <item id="a" href="a%20b.xhtml"/><item id="z" href="z.xhtml"/>
            <itemref idref="z"/><itemref idref="a"/></package>""",
        "text/z.xhtml": '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head><body><p>First.</p></body>',
        "text/a b.xhtml": "<html><body><p>Second.</p></body></html>",
    }
    return zipped(tmp_path / "book.epub", parts | more)


def test_a_book_is_read_in_the_order_of_its_spine(tmp_path):
    reading = read_file(book(tmp_path))
    assert (reading.title, reading.text) == ("Tides", "First.\n\nSecond.")


def test_a_copy_protected_book_is_refused(tmp_path):
    locked = {"META-INF/encryption.xml": '<encryption><CipherReference URI="text/z.xhtml"/></encryption>'}
    with pytest.raises(UnreadableFile, match="DRM"):
        read_file(book(tmp_path, **locked))


def test_open_document_text(tmp_path):
    content = f"""<document-content {OFFICE}><list-style t:name="L"><list-level-style-number t:level="1"/></list-style>
        <body><tracked-changes><p>Deleted</p></tracked-changes><h>Lease</h>
        <p>The<s/>rent<note><note-citation>1</note-citation><note-body><p>Monthly.</p></note-body></note> is due.</p>
        <list t:style-name="L"><list-item><p>Keys</p></list-item></list>
        <table><table-row><table-cell><p>Item</p></table-cell><table-cell><p>Cost</p></table-cell></table-row>
        <table-row><table-cell><p>Gas</p></table-cell><table-cell><p>40</p></table-cell></table-row></table>
        </body></document-content>"""
    reading = read_file(zipped(tmp_path / "lease.odt", {"content.xml": content}))
    assert reading.text == "Lease\n\nThe rent is due.\n\nFootnote: Monthly.\n\n1. Keys\n\nItem: Gas; Cost: 40"


def test_rich_text_in_another_code_page_with_a_table(tmp_path):
    file = tmp_path / "note.rtf"
    file.write_text(
        r"{\rtf1\ansi\ansicpg1251{\info{\creatim\yr2023\mo4\dy9}}\'c4\'e0 \u-10179?\u-8704?\par "
        r"\trowd Item\cell Cost\cell\row\trowd Gas\cell 40\cell\row}"
    )
    reading = read_file(file)
    assert (reading.text, reading.date) == ("Да 😀\n\nItem: Gas; Cost: 40", "2023-04-09")


def test_a_workbook_gives_each_row_with_its_column_names(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "costs.XLSX", {"default_date_format": "d/m/yy"}) as workbook:
        sheet = workbook.add_worksheet("Costs")
        sheet.merge_range("B2:D2", "Budget 2024")
        sheet.write_row("B4", ["Room", "Paid", "Sum"])
        sheet.merge_range("B5:B6", "Hall")
        sheet.write_row("C5", [datetime.date(2024, 3, 2), 0.1 + 0.2])
        sheet.write_row("C6", [datetime.datetime(2024, 3, 4, 9, 30), 1200])
        workbook.add_worksheet("Blank")
    assert read_file(tmp_path / "costs.XLSX").text == (
        "Costs\n\nBudget 2024\n\nRoom: Hall; Paid: 2024-03-02; Sum: 0.3\nRoom: Hall; Paid: 2024-03-04 09:30; Sum: 1200"
    )


@pytest.mark.parametrize("suffix", [".xlsx", ".odt", ".epub", ".rtf", ".eml"])
def test_a_file_that_is_not_what_it_claims_is_damaged(tmp_path, suffix):
    file = (tmp_path / "file").with_suffix(suffix)
    file.write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(UnreadableFile) as refusal:
        read_file(file)
    assert refusal.value.cause is Cause.DAMAGED


def test_an_opendocument_spreadsheet_is_read(tmp_path):
    def row(*cells):
        each = (
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>' for cell in cells
        )
        return f"<table:table-row>{''.join(each)}</table:table-row>"

    table = f'<table:table table:name="Stock">{row("Item", "Shelf")}{row("Tea", "Top")}</table:table>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
    }
    assert read_file(zipped(tmp_path / "stock.ods", parts)).text == "Stock\n\nItem: Tea; Shelf: Top"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<HTML><BODY><P>Hello</P></BODY></HTML><P>Sent by Acme</P>", "Hello\n\nSent by Acme"),
        ("<table><tr><td>Item<td>Price<tr><form><td>Tea</td><td>3</td></form></table>", "Item: Tea; Price: 3"),
    ],
)
def test_old_fashioned_markup_loses_no_text(page, text):
    assert text_of(parse_html(page)) == text
