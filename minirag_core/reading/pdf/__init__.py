"""PDF: placed pieces of text become lines in reading order, then tables, paragraphs and headings.

PDFium is imported only where it is used: whoever just passes pages between processes does not need it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.boxes import PagedReading
from minirag_core.reading.characters import one_line
from minirag_core.reading.pdf.assembly import assemble
from minirag_core.reading.pdf.layout import Page

_NOT_A_TITLE = re.compile(
    r"^microsoft \w+ - |^[a-z]:\\|^/|\.(docx?|pptx?|xlsx?|pdf|rtf|txt|od[tps]|tex|dvi|e?ps|indd|qx[dp]|html?)$"
    r"|^\(?(untitled( document)?|anonymous|unknown|unspecified|none|(no )?title|document|slide|layout|print"
    r"|(powerpoint )?presentation)[-\s\d]*\)?$|^[\W\d_]*$",
    re.IGNORECASE,
)


def read(path: Path, password: str | None = None, pages: Sequence[Page] | None = None) -> PagedReading:
    """Without `pages`, all of them are read here, by OCR where they need it."""
    from minirag_core.reading.paged import extract_pages, with_scans
    from minirag_core.reading.pdf import document

    if pages is None:
        pages = with_scans(path, extract_pages(path, None, password), password)
    facts = document.facts(path, password)
    title = one_line(facts.title)
    pages = [replace(page, outline=facts.outline.get(page.number, set())) for page in pages]
    reading = replace(assemble(pages, None if _NOT_A_TITLE.search(title) else title), date=facts.created)
    if not (reading.blocks or reading.unscanned):
        raise UnreadableFile(
            "the PDF has no text: its pages are blank, or in a script that OCR cannot read", Cause.EMPTY
        )
    return reading
