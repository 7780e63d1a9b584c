"""The way into PDFium, and its habits."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from minirag_core.errors import Cause, UnreadableFile

# PDFium is not thread-safe, even across documents.
_LOCK = threading.Lock()


@contextmanager
def opened(path: Path, password: str | None) -> Iterator[pdfium.PdfDocument]:
    """All that is opened from the document must be closed inside: the garbage collector would not hold the lock."""
    with _LOCK, closing(_open(path, password)) as document:
        document.init_forms()
        yield document


def utf16(getter: Any, *subject: object) -> str:
    """Call a PDFium function that writes UTF-16: once for the length, and once for the text."""
    size = getter(*subject, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*subject, buffer, size)
    return bytes(buffer).decode("utf-16-le", errors="ignore").rstrip("\0")


def _open(path: Path, password: str | None) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)  # first without: a password that is not needed would be refused
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise UnreadableFile(
                "the PDF is protected by a kind of encryption that is not supported", Cause.UNSUPPORTED
            ) from error
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            raise UnreadableFile("the file is damaged, or is not a PDF") from error
        if not password:
            raise UnreadableFile("the PDF is password-protected", Cause.PASSWORD) from error
    try:
        return pdfium.PdfDocument(path, password)
    except pdfium.PdfiumError as error:
        raise UnreadableFile("the PDF is password-protected, and that password is wrong", Cause.PASSWORD) from error
