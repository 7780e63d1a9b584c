"""Takes from PDFium all that is needed of a file, so that the rest of the work needs no lock."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from minirag_core.reading.pdf.access import opened, utf16
from minirag_core.reading.pdf.annotations import notes
from minirag_core.reading.pdf.characters import Characters, upright_text
from minirag_core.reading.pdf.columns import lines_in_reading_order
from minirag_core.reading.pdf.layout import Page, outline_key
from minirag_core.reading.pdf.pieces import page_pieces
from minirag_core.reading.pdf.typography import is_garbled
from minirag_core.text.dates import first_day

_PAGES_AN_OPENING = 100  # PDFium keeps all that it has parsed, pictures too, until the document is closed
_LONGEST_STAMP = 200  # characters: a scanner's name, a case number or a signature on a scanned page
_SCANNED_SHARE = 0.3  # of the page that pictures cover


@dataclass(frozen=True)
class Facts:
    title: str
    created: str | None
    outline: dict[int, set[str]]  # by page number, the outline_key of each bookmark


def count_pages(path: Path, password: str | None) -> int:
    with opened(path, password) as document:
        return len(document)


def extract_pages(path: Path, numbers: range, password: str | None) -> list[Page]:
    pages = []
    for start in range(0, len(numbers), _PAGES_AN_OPENING):
        with opened(path, password) as document:
            for number in numbers[start : start + _PAGES_AN_OPENING]:
                try:
                    pages.append(extract_page(document, number))
                except pdfium.PdfiumError:  # left to OCR, which reports each page that it cannot read
                    pages.append(Page(number, 0, [], unscanned=True))
    return pages


def extract_page(document: pdfium.PdfDocument, number: int) -> Page:
    label = utf16(raw.FPDF_GetPageLabel, document, number - 1)
    with closing(document[number - 1]) as page, upright_text(page) as text_page:
        characters = Characters(text_page)
        codes = characters.codes()
        pieces, height = ([], 0.0) if is_garbled(codes) else page_pieces(characters, codes, page.get_bbox())
        is_scan = len(codes) <= _LONGEST_STAMP and _is_scan(page) if pieces else raw.FPDFPage_CountObjects(page) > 0
        return Page(number, height, lines_in_reading_order(pieces), notes(document, page, text_page), label, is_scan)


def facts(path: Path, password: str | None) -> Facts:
    outline = defaultdict(set)
    with opened(path, password) as document:
        for bookmark in document.get_toc():
            index = destination.get_index() if (destination := bookmark.get_dest()) else None
            if index is not None:
                outline[index + 1].add(outline_key(utf16(raw.FPDFBookmark_GetTitle, bookmark)))
        title, created = (utf16(raw.FPDF_GetMetaText, document, key) for key in (b"Title", b"CreationDate"))
        return Facts(title, first_day(created.removeprefix("D:")[:8]), dict(outline))


def _is_scan(page: pdfium.PdfPage) -> bool:
    """Whether pictures cover much of the page, and no other program's OCR lies unseen over them."""
    covered = 0.0
    for each in page.get_objects():
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:
            outermost = each
            while outermost.container:  # only that one is measured in the page's own space
                outermost = outermost.container
            left, bottom, right, top = outermost.get_bounds()
            covered += (right - left) * (top - bottom)
        elif raw.FPDFTextObj_GetTextRenderMode(each) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False
    return bool(covered > page.get_width() * page.get_height() * _SCANNED_SHARE)
