"""A document's own date, and the line that gives it, which often names its author and source too."""

import re
from dataclasses import dataclass

from minirag_core.reading.blocks import Reading
from minirag_core.text.dates import Date, find_dates, settled
from minirag_core.text.sentences import speaker_at

_CUE = re.compile(r"\b(?:published|posted|dated?|written|issued|updated|sent|signed|revised)\b|^by\b", re.IGNORECASE)
_LONGEST_LINE = 400
_LABEL_CHARACTERS = 24  # room for "Time: ", a town or a weekday beside the date
_EDGE_CHARACTERS = 2000


@dataclass(frozen=True)
class Dateline:
    date: str | None = None
    line: str = ""


def document_dateline(reading: Reading, file_name: str) -> Dateline:
    """A mail or chat is dated by its first message. Metadata comes last: it is often that of a template or a copy."""
    if sent := next((block.date for block in reading.blocks if block.date), None):
        return Dateline(sent)
    written = find_dateline(reading.text, reading.title or "", file_name)
    return written if written.date else Dateline(reading.date)


def find_dateline(text: str, title: str, file_name: str) -> Dateline:
    """Look where writers put it: the first lines and the last, then the title and the file's name."""
    opening, closing = _lines(text[:_EDGE_CHARACTERS]), _lines(text[-_EDGE_CHARACTERS:])
    # In a text of one paragraph, "published in" is about its subject.
    has_body = len([line for line in opening if line != title]) > 1 or len(text) > _EDGE_CHARACTERS
    for line, opens in [*((line, True) for line in opening[:5]), *((line, False) for line in closing[-2:])]:
        if len(line) > _LONGEST_LINE or not (date := _first_day(line, text)):
            continue
        message = speaker_at(line, 0)
        if message and date.start < message.end():
            return Dateline(_iso(date))
        stands_alone = len(line) - (date.end - date.start) <= _LABEL_CHARACTERS and not line.endswith(".")
        if not message and ((opens and stands_alone) or (has_body and _CUE.search(line))):
            return Dateline(_iso(date), line)
    date = _first_day(title, text) or _first_day(file_name, text)
    return Dateline(_iso(date)) if date else Dateline()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _first_day(line: str, document: str) -> Date | None:
    dates = (settled(date, f"{line}\n{document}") for date in find_dates(line))
    return next((date for date in dates if date.day), None)


def _iso(date: Date) -> str:
    return f"{date.day}T{date.time}" if date.time else f"{date.day}"
