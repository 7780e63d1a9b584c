"""What was put on a page afterwards: the values in its form, and comments."""

import re
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from minirag_core.reading.pdf.access import utf16

# A pop-up repeats the note that owns it, and a link's text only describes it.
_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_MADE_UP_NAME = re.compile(r".*\[\d+\]|(?:text(?: ?(?:box|field))?|field|check ?box|undefined|\w?)[\d_ .]*", re.I)
_PASSWORD_FIELD = 1 << 13
_LABEL_REACH = 160  # points
_LONGEST_QUOTE = 200


def notes(document: pdfium.PdfDocument, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> list[str]:
    values, comments = [], []
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            values.append(_form_value(document.formenv, annotation, text_page) if document.formenv else "")
        elif kind not in _NOT_COMMENTS:
            comments.append(_comment(annotation, text_page))
    form = "\n".join(filter(None, dict.fromkeys(values)))
    return list(filter(None, [form, *comments]))


def _annotations(page: pdfium.PdfPage) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _form_value(form: pdfium.PdfFormEnv, field: Any, text_page: pdfium.PdfTextPage) -> str:
    value = utf16(raw.FPDFAnnot_GetFormFieldValue, form, field).strip()
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    is_secret = kind == raw.FPDF_FORMFIELD_TEXTFIELD and raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD_FIELD
    if not value or is_secret or (kind in _BOXES and not raw.FPDFAnnot_IsChecked(form, field)):
        return ""
    name = utf16(raw.FPDFAnnot_GetFormFieldAlternateName, form, field)
    name = name or utf16(raw.FPDFAnnot_GetFormFieldName, form, field)
    if _MADE_UP_NAME.fullmatch(name):
        name = _printed_label(field, text_page, follows=kind in _BOXES) or name
    return f"{name.rstrip(': ')}: {value}"


def _printed_label(field: Any, text_page: pdfium.PdfTextPage, follows: bool) -> str:
    """The words beside a field, or else above it."""
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(field, box)
    middle = (box.top + box.bottom) / 2
    left, right = (box.right, box.right + _LABEL_REACH) if follows else (box.left - _LABEL_REACH, box.left)
    beside = _words_in(text_page, left, middle - 3, right, middle + 3)
    return beside or _words_in(text_page, box.left, box.top, box.right, box.top + 10)


def _comment(annotation: Any, text_page: pdfium.PdfTextPage) -> str:
    text = utf16(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").strip()
    if not text or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    author = utf16(raw.FPDFAnnot_GetStringValue, annotation, b"T").strip()
    marked = " ".join(_marked_text(annotation, text_page))[:_LONGEST_QUOTE].strip()
    return f"Comment{author and f' by {author}'}{marked and f' on “{marked}”'}: {text}"


def _marked_text(annotation: Any, text_page: pdfium.PdfTextPage) -> Iterator[str]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        across, up = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        inset = (max(up) - min(up)) / 4  # a marker overlaps the lines above and below
        yield _words_in(text_page, min(across), min(up) + inset, max(across), max(up) - inset)


def _words_in(text_page: pdfium.PdfTextPage, *box: float) -> str:
    return " ".join(text_page.get_text_bounded(*box).split()).strip("._ ")
