"""Word: the body in order, with notes and text boxes after the paragraph that holds them, then headers and footers."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.office.drawings import add_graphic
from minirag_core.reading.office.parts import Part, creation_date, open_main_part, value
from minirag_core.reading.office.word_numbering import Numbering
from minirag_core.reading.office.word_styles import Styles
from minirag_core.reading.tables import LONGEST_REPEATED_CELL, Row

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}  # deleted text, settings, and pronunciation guides
_NOTE_REFERENCES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_ON = ("", "1", "true", "on")
_MOST_COLUMNS = 64  # Word's own limit
_LONGEST_HEADING = 250  # numbered clauses are often set in a heading style


def read(path: Path) -> Reading:
    with open_main_part(path, "document") as document:
        return _WordReader(document).read()


class _WordReader:
    def __init__(self, document: Part) -> None:
        self._document = document
        self._styles = Styles(document)
        self._numbering = Numbering(document, self._styles)
        self._title: str | None = None
        self._notes = {
            (kind, note.get("id")): note
            for kind in _NOTE_REFERENCES.values()
            for part in document.related(f"{kind}s")
            for note in part.root
        }

    def read(self) -> Reading:
        builder = ReadingBuilder()
        self._add_blocks(builder, self._document.root)
        title = self._title or builder.opening_heading()
        builder.end_section()
        margins = self._document.related("header") + self._document.related("footer")
        for text in dict.fromkeys(self._text_of(part.root) for part in margins):
            builder.add_text(text)
        return builder.build(title, creation_date(self._document.package))

    def _text_of(self, container: Element) -> str:
        builder = ReadingBuilder()
        self._add_blocks(builder, container)
        return builder.build().text

    def _add_blocks(self, builder: ReadingBuilder, container: Element) -> None:
        runs: list[str] = []
        attached: list[Element] = []
        blocks = list(_children(container, "p", "tbl"))
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.tag == "tbl":
                self._add_table(builder, block)
                continue
            _collect(block, runs, attached)
            if _ends_in_deleted_mark(block) and following is not None and following.tag == "p":
                continue
            self._add_paragraph(builder, block, "".join(runs).strip())
            for element in attached:
                self._add_attached(builder, element)
            runs, attached = [], []

    def _add_paragraph(self, builder: ReadingBuilder, paragraph: Element, text: str) -> None:
        label = self._numbering.next_label(paragraph)
        if not text:
            return
        if len(text) <= _LONGEST_HEADING and self._styles.is_heading(paragraph):
            builder.add_heading(f"{label} {text}")
            if self._title is None and self._styles.is_title(paragraph):
                self._title = text
        else:
            builder.add_text(f"{label} {text}")

    def _add_attached(self, builder: ReadingBuilder, element: Element) -> None:
        if element.tag == "txbxContent":
            self._add_blocks(builder, element)
        elif element.tag == "graphicData":
            add_graphic(builder, self._document, element)
        else:
            kind = _NOTE_REFERENCES[element.tag]
            note = self._notes.pop((kind, element.get("id")), None)
            if note is not None and (text := self._text_of(note)):
                builder.add_text(f"{kind.capitalize()}: {text}")

    def _add_table(self, builder: ReadingBuilder, table: Element) -> None:
        rows = [row for row in _children(table, "tr") if value(row, "trPr/del") is None]
        cells = [list(_children(row, "tc")) for row in rows]
        is_one_column = all(len(row) == 1 for row in cells)
        if is_one_column and (len(cells) == 1 or any(len(row[0].findall("p")) > 1 for row in cells)):
            for (cell,) in cells:  # a frame around ordinary text
                self._add_blocks(builder, cell)
        else:
            builder.add_table(list(self._rows(rows)))

    def _rows(self, rows: Iterable[Element]) -> Iterator[Row]:
        above: dict[int, str | None] = {}
        for row in rows:
            cells: list[str | None] = [""] * _columns(value(row, "trPr/gridBefore"))
            for cell in _children(row, "tc"):
                text: str | None = self._text_of(cell)
                if not text and value(cell, "tcPr/hMerge") in ("", "continue"):
                    text = None
                elif not text and value(cell, "tcPr/vMerge") in ("", "continue"):
                    text = above.get(len(cells)) or ""
                    text = text if len(text) <= LONGEST_REPEATED_CELL else ""
                cells += [text, *[None] * (_columns(value(cell, "tcPr/gridSpan")) - 1)]
            above = dict(enumerate(cells))
            yield cells


def _children(container: Element, *tags: str) -> Iterator[Element]:
    """Children with these tags, through wrappers such as content controls and tracked insertions."""
    for child in container:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _children(child, *tags)


def _collect(element: Element, runs: list[str], attached: list[Element]) -> None:
    """Gather a paragraph's own text, and apart from it the things that hang on it."""
    for child in element:
        if child.tag == "t":
            runs.append(child.text or "")
        elif child.tag in _CHARACTERS:
            runs.append(_CHARACTERS[child.tag])
        elif child.tag == "txbxContent" or child.tag in _NOTE_REFERENCES:
            attached.append(child)
        elif child.tag not in _NOT_SHOWN and value(child, "rPr/vanish") not in _ON:
            if child.tag == "graphicData":
                attached.append(child)
            _collect(child, runs, attached)


def _ends_in_deleted_mark(paragraph: Element) -> bool:
    """With the change accepted, such a paragraph is one with the next."""
    return value(paragraph, "pPr/rPr/del") is not None or value(paragraph, "pPr/rPr/moveFrom") is not None


def _columns(text: str | None) -> int:
    return min(int(text), _MOST_COLUMNS) if text and text.isdecimal() else 0
