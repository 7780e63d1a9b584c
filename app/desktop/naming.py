"""How a source is named: its document, and its page, slide, or sender and time."""

from app.desktop.language import translate
from app.desktop.widgets import plain_tooltip
from app.desktop.wording import date_name, document_name, joined
from minirag_core import Passage, is_slide

_LONGEST_QUOTE = 600


def source_place(passage: Passage) -> str:
    page = ""
    if passage.page is not None and is_slide(passage):
        page = translate("Sources", "Slide {number}").format(number=passage.page)
    elif passage.page is not None:
        page = translate("Sources", "Page {number}").format(number=passage.page_label or passage.page)
    return joined(page, passage.sender or "", date_name(passage.date)) or passage.heading


def source_line(passage: Passage) -> str:
    return joined(document_name(passage.document), source_place(passage))


def source_tooltip(passage: Passage, quote: str) -> str:
    return plain_tooltip(f"{source_line(passage)}\n\n{quote[:_LONGEST_QUOTE]}{'…' * (len(quote) > _LONGEST_QUOTE)}")
