"""How a passage is named to a reader: its document, and its page, slide, or sender and time."""

from pathlib import PurePath

from minirag_core.records import Citation, Passage
from minirag_core.text.dates import spell_date


def source_name(passage: Passage) -> str:
    path = PurePath(passage.document)
    name = path.name if path.is_absolute() else passage.document
    return ", ".join(filter(None, [name, place(passage), passage.date and spell_date(passage.date)]))


def place(passage: Passage) -> str:
    return ", ".join(filter(None, [page_name(passage) if passage.page else "", passage.sender]))


def page_name(source: Passage | Citation) -> str:
    return f"slide {source.page}" if is_slide(source) else f"page {source.page_label or source.page}"


def is_slide(passage: Passage | Citation) -> bool:
    return passage.document.lower().endswith((".pptx", ".odp"))
