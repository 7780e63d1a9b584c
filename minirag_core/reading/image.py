"""Pictures of text: scans, photographs, faxes and screenshots."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import sqrt
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.boxes import PagedReading
from minirag_core.reading.ocr import MOST_PIXELS, scan
from minirag_core.reading.pdf.assembly import assemble
from minirag_core.reading.pdf.layout import Page

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")  # any of them, since a picture often has the wrong extension
_LARGEST = 175_000_000  # pixels, just under the limit of Pillow
_PAGE_WIDTH = 600  # points: what the shorter side is taken to be


def read(path: Path, password: str | None = None, pages: Sequence[Page] | None = None) -> PagedReading:
    """Without `pages`, all of them are read here."""
    if pages is None:
        pages = [scan_page(path, number, password) for number in range(1, count_pages(path, password) + 1)]
    reading = assemble(pages)
    if not (reading.blocks or reading.unscanned):
        raise UnreadableFile("the image has no text that OCR can read", Cause.EMPTY)
    return reading


def count_pages(path: Path, password: str | None = None) -> int:
    with _opened(path) as image:
        return _page_count(image)


def page_sizes(path: Path) -> list[tuple[float, float]]:
    """In the proportions of `load_picture`, and about as large as a page in points."""
    sizes = []
    with _opened(path) as image:
        for index in range(_page_count(image)):
            image.seek(index)
            width, height = image.width, image.height * _stretch(image)
            # Pillow has already turned the size of a TIFF.
            is_turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            scale = _PAGE_WIDTH / (height if is_turned else width)
            sizes.append((height * scale, width * scale) if is_turned else (width * scale, height * scale))
    return sizes


def extract_pages(path: Path, numbers: range, password: str | None = None) -> list[Page]:
    return [Page(number, 0, [], unscanned=True) for number in numbers]


def scan_page(path: Path, number: int, password: str | None = None) -> Page:
    picture = load_picture(path, number, MOST_PIXELS)
    return scan(picture, number, _PAGE_WIDTH / min(picture.size))


def load_picture(path: Path, number: int, most_pixels: int) -> Image.Image:
    """A page in RGB, the way up and in the proportions that it is meant to be seen."""
    with _opened(path) as image:
        image.seek(number - 1)
        _check_size(image.width * image.height)
        stretch = _stretch(image)
        image.draft(None, _fitted(image.width, image.height, most_pixels))
        picture = _on_white(ImageOps.exif_transpose(image))
    return picture.resize(_fitted(picture.width, picture.height * stretch, most_pixels), reducing_gap=2).convert("RGB")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=_FORMATS)
    except Image.DecompressionBombError:
        _check_size(_LARGEST + 1)
        raise
    with image:
        _check_size(image.width * image.height)
        yield image


def _page_count(image: Image.Image) -> int:
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # other frames are films or previews


def _stretch(image: Image.Image) -> float:
    """A fax has half as many dots down as across."""
    across, down = map(float, image.info.get("dpi", (1, 1)))
    return across / down if image.format == "TIFF" and 0 < down < across <= 4 * down else 1


def _check_size(pixels: int) -> None:
    if pixels > _LARGEST:
        raise UnreadableFile(
            f"the image is too large: the limit is {_LARGEST // 1_000_000} megapixels", Cause.TOO_LARGE
        )


def _fitted(width: float, height: float, most_pixels: int) -> tuple[int, int]:
    scale = min(1, sqrt(most_pixels / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _on_white(image: Image.Image) -> Image.Image:
    """In 8-bit grey or colour, with nothing transparent."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys to white
        levels = np.asarray(image, np.float32)
        return Image.fromarray((levels * (255 / max(1.0, float(levels.max())))).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
