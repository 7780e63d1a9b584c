"""OCR of one page of a PDF."""

from contextlib import closing
from dataclasses import replace
from math import sqrt
from pathlib import Path

from pypdfium2 import PdfiumError, raw  # type: ignore[import-untyped]

from minirag_core.errors import UnreadableFile
from minirag_core.reading.ocr import MOST_PIXELS, scan
from minirag_core.reading.pdf.access import opened
from minirag_core.reading.pdf.document import extract_page
from minirag_core.reading.pdf.layout import Page


def scan_page(path: Path, number: int, password: str | None) -> Page:
    with opened(path, password) as document:
        try:
            typed = extract_page(document, number)
        except PdfiumError as error:
            raise UnreadableFile("the PDF is damaged, and the page cannot be loaded") from error
        with closing(document[number - 1]) as page:
            # Real text is known already, and better than OCR would read it. The file itself is not changed.
            for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]) if typed.lines else ():
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
            width, height = page.get_size()
            scale = sqrt(MOST_PIXELS / (width * height))
            with closing(page.render(scale, draw_annots=False, may_draw_forms=False)) as bitmap:
                picture = bitmap.to_pil().convert("RGB")
    scanned = scan(picture, number, points_a_pixel=1 / scale)
    above = [line for line in typed.lines if line.bottom < typed.height / 2]
    below = [line for line in typed.lines if line.bottom >= typed.height / 2]
    return replace(scanned, lines=above + scanned.lines + below, notes=typed.notes, label=typed.label)
