"""WhatsApp's export, as text or zipped, in the spellings of Android and iOS and of any locale's numeric dates."""

import re
from collections.abc import Sequence
from datetime import date, time
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.characters import clean
from minirag_core.reading.chats import chat_in
from minirag_core.reading.decoding import decode
from minirag_core.reading.package import Package

_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_HALF_DAY = r"[ap]\.?\s?m\.?|[上下]午|午[前後]"
_STAMP = re.compile(
    r"^(?P<bracket>\[)?(?P<date>\d{1,4}(?P<joint>[./-])\d\d?[./-]\d{1,4})\.?,? (?:\w{1,2} )?"
    rf"(?:(?P<half_before>{_HALF_DAY}) ?)?(?P<hour>[01]?\d|2[0-3])[:.](?P<minute>[0-5]\d)"
    rf"(?(bracket)(?:[:.](?P<second>[0-5]\d))?)(?:\s?(?P<half>{_HALF_DAY}))?(?(bracket)\]| [-–]) ",
    re.IGNORECASE | re.MULTILINE,
)
_OPENING_CHARACTERS = 200
_LEAST_DAYS_TO_GUESS = 3


def read(path: Path) -> Reading:
    with ZipFile(path) as archive:
        return read_chat_or_text(decode(Package(archive).data(chat_in(archive, path) or "")))


def read_chat_or_text(text: str) -> Reading:
    """The text stays as it is written if it is no such export, or if nothing in it tells its days from its months."""
    builder = ReadingBuilder()
    chat = _unmarked(text) if _STAMP.match(_unmarked(text[:_OPENING_CHARACTERS])) else ""
    stamps = list(_STAMP.finditer(chat))
    if stamps and (days := _settled_days(stamps)):
        for stamp, end in zip(stamps, [*(each.start() for each in stamps[1:]), len(chat)], strict=True):
            builder.add_message(f"{days[stamp['date']]}T{_time(stamp)}", chat[stamp.end() : end])
    else:
        builder.add_paragraphs(text)
    return builder.build()


def _unmarked(text: str) -> str:
    return _DIRECTION_MARKS.sub("", clean(text)).lstrip()


def _settled_days(stamps: Sequence[re.Match[str]]) -> dict[str, date] | None:
    """One order of day, month and year for the whole file."""
    spellings = list(dict.fromkeys(stamp["date"] for stamp in stamps))
    # Only slashes are ever written month first.
    orders = ("dmy", "mdy") if stamps[0]["joint"] == "/" else ("dmy",)
    possible = [days for order in orders if (days := _days(spellings, order))] or [_days(spellings, "ymd") or []]
    in_order = [days for days in possible if all(one <= other for one, other in pairwise(days))] or possible
    if not in_order[0] or (in_order[0] != in_order[-1] and len(spellings) < _LEAST_DAYS_TO_GUESS):
        return None
    # People write on several days of a month more often than on one day of each of several months.
    return dict(zip(spellings, min(in_order, key=lambda days: max(days) - min(days)), strict=True))


def _days(spellings: Sequence[str], order: str) -> list[date] | None:
    parts = [dict(zip(order, map(int, re.split(r"\D", each)), strict=True)) for each in spellings]
    try:
        return [date(each["y"] + 2000 * (each["y"] < 100), each["m"], each["d"]) for each in parts]
    except ValueError:
        return None


def _time(stamp: re.Match[str]) -> str:
    hour = int(stamp["hour"])
    if half := (stamp["half"] or stamp["half_before"] or "").lower():
        hour = hour % 12 + 12 * half.startswith(("p", "下", "午後"))
    return time(hour, int(stamp["minute"]), int(stamp["second"] or 0)).isoformat(
        "seconds" if stamp["second"] else "minutes"
    )
