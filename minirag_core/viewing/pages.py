"""The pages of a PDF or an image, for a viewer. The file is open only during a call, so its owner can move it."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from pypdfium2 import PdfiumError  # type: ignore[import-untyped]

from minirag_core.reading import image, reading_errors
from minirag_core.reading.boxes import PagedReading, Quad, unpack_boxes
from minirag_core.reading.paged import is_image
from minirag_core.reading.pdf.access import opened
from minirag_core.viewing.matching import Alignment, Stretch
from minirag_core.viewing.outline import Outline
from minirag_core.viewing.shapes import PageText, scanned_text, typed_text

_MOST_PIXELS = 24_000_000
_A4 = 595.0, 842.0


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    rgb: bytes  # three bytes a pixel, row after row


class Pages:
    """Raises UnreadableFile, here or in any method, if the file is gone, damaged or needs a password."""

    def __init__(self, path: Path, reading: PagedReading, password: str | None = None) -> None:
        self._path, self._password, self._outline = path, password, Outline(reading)
        self._scanned = unpack_boxes(reading.boxes)
        with reading_errors():
            self.sizes = image.page_sizes(path) if is_image(path) else self._pdf_sizes()

    def render(self, number: int, width: int) -> Picture:
        """The page, with its form values and marks, about `width` pixels wide or as near as is sensible."""
        across, down = self.sizes[number - 1]
        pixels = min(_MOST_PIXELS, max(1, round(width * width * down / across)))
        with reading_errors():
            if is_image(self._path):
                picture = image.load_picture(self._path, number, pixels)
            else:
                scale = (pixels / (across * down)) ** 0.5
                with (
                    opened(self._path, self._password) as document,
                    closing(document[number - 1]) as page,
                    closing(page.render(scale)) as bitmap,
                ):
                    picture = bitmap.to_pil().convert("RGB")
        return Picture(picture.width, picture.height, picture.tobytes())

    def locate(self, number: int, stretches: Sequence[Stretch]) -> list[list[Quad]]:
        """For each stretch of the stored text, the shapes that cover it on this page: one a line."""
        first, last = self._outline.page_stretch(number)
        on_page = [(max(start, first), min(end, last)) for start, end in stretches]
        if not any(start < end for start, end in on_page):
            return [[] for _ in stretches]
        with reading_errors():
            shown = scanned_text(self._scanned.get(number, [])) + self._typed_text(number)
        alignment = Alignment(shown.text, self._outline.text, self._outline.printed_stretches(number))
        return [shown.shapes(alignment.on_page(start, end)) if start < end else [] for start, end in on_page]

    def _pdf_sizes(self) -> list[tuple[float, float]]:
        with opened(self._path, self._password) as document:
            sizes = [_A4] * len(document)
            for index in range(len(document)):
                with suppress(PdfiumError):  # a damaged page fails alone, when it is shown
                    sizes[index] = document.get_page_size(index)
            return sizes

    def _typed_text(self, number: int) -> PageText:
        if is_image(self._path):
            return scanned_text([])
        with opened(self._path, self._password) as document, closing(document[number - 1]) as page:
            return typed_text(page)
