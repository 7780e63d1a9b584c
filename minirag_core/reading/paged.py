"""PDFs and images a page at a time, so that a long file can be shared among processes and OCR can wait until last."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading import IMAGE_SUFFIXES, reading_errors
from minirag_core.reading.boxes import PagedReading
from minirag_core.reading.pdf.layout import Page as Page


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def is_paged(path: Path) -> bool:
    return path.suffix.lower() == ".pdf" or is_image(path)


def count_pages(path: Path, password: str | None = None) -> int:
    with reading_errors():
        return int(_reader(path, "pdf.document").count_pages(path, password))


def extract_pages(path: Path, numbers: range | None = None, password: str | None = None) -> list[Page]:
    """The pages with these numbers, from 1, or all. No OCR is run: a page that needs it is marked `unscanned`."""
    numbers = range(1, count_pages(path, password) + 1) if numbers is None else numbers
    with reading_errors():
        return list(_reader(path, "pdf.document").extract_pages(path, numbers, password))


def scan_page(path: Path, number: int, password: str | None = None) -> Page:
    """One page, by OCR."""
    with reading_errors():
        page: Page = _reader(path, "pdf.scans").scan_page(path, number, password)
    return page


def with_scans(path: Path, pages: Sequence[Page], password: str | None = None) -> list[Page]:
    """The pages after OCR. A damaged one is named in the text, unless nothing else can be read either."""
    done, damage = {}, {}
    for page in pages:
        try:
            done[page.number] = scan_page(path, page.number, password) if page.unscanned else page
        except UnreadableFile as error:
            if error.cause is not Cause.DAMAGED:
                raise
            damage[page.number] = error
    if damage and not any(page.lines or page.notes for page in done.values()):
        raise damage[min(damage)]
    done |= {number: Page(number, 0, [], [f"(Page {number} is damaged, and was not read.)"]) for number in damage}
    return [done[page.number] for page in pages]


def read_pages(path: Path, pages: Sequence[Page] | None = None, password: str | None = None) -> PagedReading:
    """Put pages together; there may be no text yet if some are `unscanned`. Without `pages`, read all, by OCR too."""
    with reading_errors():
        reading: PagedReading = _reader(path, "pdf").read(path, password, pages)
    return reading


def _reader(path: Path, for_pdf: str) -> Any:
    return import_module(f"{__package__}.{'image' if is_image(path) else for_pdf}")
