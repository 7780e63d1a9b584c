import zipfile
from pathlib import Path

import docx
import pytest

from minirag_core.reading import read_file

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STRICT = ("http://purl.oclc.org/ooxml/wordprocessingml/main", "http://purl.oclc.org/ooxml/officeDocument/relationships")


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "file.docx"


def run(text: str) -> str:
    return f"<w:r><w:t>{text}</w:t></w:r>"


def read_xml(path: Path, body: str, namespaces: tuple[str, str] = (WORD, LINKS), **parts: str) -> list[str]:
    """Read a document made of XML, for the features that python-docx cannot write."""
    word, links = namespaces

    def listing(targets: dict[str, str]) -> str:
        entries = (f'<Relationship Id="{kind}" Type="{links}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f"<Relationships>{''.join(entries)}</Relationships>"

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", listing({"officeDocument": "/word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", listing({kind: f"{kind}.xml" for kind in parts}))
        for kind, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{kind}.xml", f'<w:{kind} xmlns:w="{word}">{xml}</w:{kind}>')
    return read_file(path).text.split("\n\n")


def test_title_headings_lists_and_margins(path: Path) -> None:
    document = docx.Document()
    document.add_paragraph("Draft")
    document.add_heading("Lease", 0)
    document.add_heading("Rent", 2)
    document.add_paragraph("Pay monthly.", style="List Number")
    document.add_paragraph("Pay on time.", style="List Number")
    document.add_paragraph("No cash.", style="List Bullet")
    document.sections[0].header.paragraphs[0].text = "Acme Homes"
    document.sections[0].footer.paragraphs[0].text = "Private"
    document.save(str(path))
    reading = read_file(path)
    assert reading.title == "Lease"
    assert [(reading.text[block.start : block.end], block.heading) for block in reading.blocks] == [
        ("Draft", ""),
        ("Lease", "Lease"),
        ("Rent", "Rent"),
        ("1. Pay monthly.", "Rent"),
        ("2. Pay on time.", "Rent"),
        ("- No cash.", "Rent"),
        ("Acme Homes", ""),
        ("Private", ""),
    ]


def test_tables_in_place_with_merged_and_nested_cells(path: Path) -> None:
    document = docx.Document()
    document.add_paragraph("Before")
    table = document.add_table(4, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Stock"
    table.cell(1, 0).text, table.cell(1, 1).text = "Room", "Item"
    table.cell(2, 0).merge(table.cell(3, 0)).text = "Kitchen"
    table.cell(2, 1).text = "Kettle"
    inner = table.cell(3, 1).add_table(1, 2)
    inner.cell(0, 0).text, inner.cell(0, 1).text = "Cup", "Saucer"
    document.add_paragraph("After")
    document.save(str(path))
    rows = "Stock\nRoom: Kitchen; Item: Kettle\nRoom: Kitchen; Item: Cup; Saucer"
    assert read_file(path).text == f"Before\n\n{rows}\n\nAfter"


@pytest.mark.parametrize("namespaces", [(WORD, LINKS), STRICT])
def test_content_controls_and_links(path: Path, namespaces: tuple[str, str]) -> None:
    paragraph = f"<w:p>{run('See ')}<w:hyperlink>{run('the map')}</w:hyperlink></w:p>"
    assert read_xml(path, f"<w:sdt><w:sdtContent>{paragraph}</w:sdtContent></w:sdt>", namespaces) == ["See the map"]


def test_tracked_changes_are_accepted(path: Path) -> None:
    body = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Rent is ')}<w:moveFrom>{run('due')}</w:moveFrom></w:p>"
        f"<w:p><w:del><w:r><w:delText>500</w:delText></w:r></w:del><w:ins>{run('600')}</w:ins></w:p>"
    )
    assert read_xml(path, body) == ["Rent is 600"]


def test_notes_and_text_boxes_follow_their_paragraph_once(path: Path) -> None:
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    twice = f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>"
    body = f'<w:p>{run("One")}<w:r>{twice}<w:footnoteReference w:id="2"/></w:r></w:p><w:p>{run("Two")}</w:p>'
    note = f'<w:footnote w:id="2"><w:p>{run("A source")}</w:p></w:footnote>'
    assert read_xml(path, body, footnotes=note) == ["One", "In a box", "Footnote: A source", "Two"]


def test_clause_numbers(path: Path) -> None:
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate([("decimal", "%1."), ("lowerLetter", "%1(%2)"), ("upperRoman", "%3")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr></w:pPr>{run("x")}</w:p>'
        for number, depth in [(1, 0), (1, 1), (1, 1), (1, 2), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    labels = ["1.", "1(a)", "1(b)", "I", "II", "2.", "2(a)", "7.", "8."]
    assert read_xml(path, body, numbering=numbering) == [f"{label} x" for label in labels]
