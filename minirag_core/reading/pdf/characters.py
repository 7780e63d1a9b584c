"""A page's characters and their measures, straight from PDFium. The caller holds the lock."""

import ctypes
import re
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import repeat
from math import pi
from statistics import mode
from typing import Any

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]
from numpy.typing import NDArray
from pypdfium2 import raw

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Codes = NDArray[np.uint32]

LINE_END_HYPHENS = "\x02\ufffe"  # PDFium writes one of these in place of the hyphen and the line break
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi(ital)?$|^(\w{6}\+)?(cm|sf)\w*bx|[-.,]bd?i?$", re.IGNORECASE)
_LONGEST_FONT_NAME = 96
_SAMPLE, _FEW = 15, 200  # characters
_CJK = 0x3000
_SLANT = 0.004

# These are called thousands of times a page. With plain addresses for arguments, a call takes a third of the time.
_AT = (ctypes.c_void_p, ctypes.c_int)
_Filler = ctypes.PYFUNCTYPE(ctypes.c_int, *_AT, ctypes.c_void_p)
_fill_box = ctypes.cast(raw.FPDFText_GetLooseCharBox, _Filler)
_fill_matrix = ctypes.cast(raw.FPDFText_GetMatrix, _Filler)
_font_size = ctypes.cast(raw.FPDFText_GetFontSize, ctypes.PYFUNCTYPE(ctypes.c_double, *_AT))
_unicode = ctypes.cast(raw.FPDFText_GetUnicode, ctypes.PYFUNCTYPE(ctypes.c_uint, *_AT))
_fill_font_name = ctypes.cast(
    raw.FPDFText_GetFontInfo, ctypes.PYFUNCTYPE(ctypes.c_ulong, *_AT, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_void_p)
)


@contextmanager
def upright_text(page: pdfium.PdfPage) -> Iterator[pdfium.PdfTextPage]:
    """PDFium orders text as it is shown, so a page whose letters lie on their side is turned for the while."""
    shown = page.get_rotation()
    with closing(page.get_textpage()) as text_page:
        count = text_page.count_chars()
        sample = range(0, count, count // _SAMPLE + 1)
        angles = [raw.FPDFText_GetCharAngle(text_page, at) for at in sample]
        may_be_vertical = count < _FEW or any(raw.FPDFText_GetUnicode(text_page, at) >= _CJK for at in sample)
        upright = mode(-round(angle * 2 / pi) % 4 * 90 for angle in angles) if angles else shown
        if not (may_be_vertical and _give_width(page)) and upright == shown:
            yield text_page
            return
    page.set_rotation(upright)
    with closing(page.get_textpage()) as text_page:
        page.set_rotation(shown)
        yield text_page


def _give_width(page: pdfium.PdfPage) -> bool:
    """PDFium leaves out text of no width, as vertical text is if this computer lacks its font. A slant mends that."""
    changed = False
    for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, bottom, right, top = each.get_bounds()
        if right - left < 0.01 and top - bottom > 1:
            raw.FPDFPageObj_Transform(each, 1, 0, _SLANT, 1, -_SLANT * top, 0)
            changed = True
    return changed


class Characters:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._text_page = text_page
        self._address = ctypes.addressof(text_page.raw.contents)

    def codes(self) -> Codes:
        """One code for each of PDFium's character indices. A character past U+FFFF takes two."""
        count = self._text_page.count_chars()
        buffer = (ctypes.c_ushort * (count + 1))()
        if count and raw.FPDFText_GetText(self._text_page, 0, count, buffer) == count + 1:
            return np.frombuffer(buffer, np.uint16, count).astype(np.uint32)
        # The quick way left characters out, which would shift every index after them.
        codes = np.fromiter(map(_unicode, repeat(self._address), range(count)), np.uint32, count)
        codes[codes > 0x10FFFF] = 0
        return codes

    def boxes(self, indices: Indices) -> Floats:
        """A row for each character: left, top, right and bottom in PDF space."""
        return self._fill(_fill_box, indices, np.zeros((len(indices), 4), np.float32))

    def sizes(self, indices: Indices) -> Floats:
        matrices = self._fill(_fill_matrix, indices, np.zeros((len(indices), 6), np.float32))
        sizes = np.fromiter(map(_font_size, repeat(self._address), indices.tolist()), float, len(indices))
        scaled: Floats = np.abs(sizes * np.hypot(matrices[:, 2], matrices[:, 3]))
        return scaled

    def are_bold(self, indices: Indices) -> NDArray[np.bool_]:
        empty = np.zeros(len(indices), f"S{_LONGEST_FONT_NAME}")
        names = self._fill(_fill_font_name, indices, empty, _LONGEST_FONT_NAME, None).tolist()
        is_bold = {name: bool(_BOLD_FONT.search(name)) for name in set(names)}
        return np.fromiter(map(is_bold.__getitem__, names), bool, len(names))

    def _fill(self, filler: Any, indices: Indices, rows: NDArray[Any], *more: object) -> NDArray[Any]:
        start = rows.ctypes.data
        addresses = range(start, start + rows.nbytes, rows.strides[0] or 1)
        deque(map(filler, repeat(self._address), indices.tolist(), addresses, *map(repeat, more)), maxlen=0)
        return rows


def as_text(codes: Codes) -> str:
    """The text whose indices are those of the codes."""
    return codes.tobytes().decode("utf-32-le", errors="surrogatepass")
