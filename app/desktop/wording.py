"""How numbers, times and places are put into words."""

from datetime import datetime
from pathlib import PurePath

from PySide6.QtCore import QLocale

from app.desktop.language import translate


def number_name(number: int) -> str:
    return QLocale().toString(number)


def time_left(seconds: float) -> str:
    return translate("Wording", "{time} left").format(time=duration(seconds))


def duration(seconds: float) -> str:
    if seconds < 90:
        return translate("Wording", "{number} s").format(number=max(1, round(seconds)))
    if seconds < 90 * 60:
        return translate("Wording", "{number} min").format(number=round(seconds / 60))
    return translate("Wording", "{number} h").format(number=QLocale().toString(seconds / 3600, "f", 1))


def sentence(cause: str | None) -> str:
    """The engine gives a file's cause as a clause."""
    return f"{cause[0].upper()}{cause[1:].rstrip('.')}." if cause else ""


def document_name(document: str) -> str:
    path = PurePath(document)
    return path.name if path.is_absolute() else document


def date_name(iso: str | None) -> str:
    try:
        moment = datetime.fromisoformat(iso or "")
    except ValueError:
        return iso or ""  # a bare year or month reads well as it is
    month = QLocale().monthName(moment.month, QLocale.FormatType.ShortFormat)
    return f"{moment.day} {month} {moment.year}" + (f", {moment:%H:%M}" if moment.hour or moment.minute else "")


def joined(*parts: str) -> str:
    return " · ".join(part for part in parts if part)
