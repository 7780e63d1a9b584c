"""Dates in their common spellings."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from minirag_core.text.words import plain_spaces

MONTHS = (
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
_MONTH_NUMBER = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_MONTH = r"(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r"|Sept)\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_TIME = r"(?:[_T ](?P<hour>[01]\d|2[0-3]):?(?P<minute>[0-5]\d))?"
_NUMERIC = [
    re.compile(rf"(?<![\d.,]){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR}(?P<joint>[-/._])(?P<month>[01]?\d)(?P=joint)(?P<day>[0-3]?\d){_TIME}",
        rf"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d){_TIME}",
        rf"(?P<day>[0-3]?\d)(?P<either>[-/.])(?P<month>[0-3]?\d)(?P=either){_YEAR}",
        rf"(?:{_YEAR}年)?(?P<month>[01]?\d)月(?:(?P<day>[0-3]?\d)[日号])?",
    )
]
_NAMED = [
    re.compile(rf"\b{pattern}(?!\w|:\d)", re.IGNORECASE)
    for pattern in (
        rf"{_DAY}(?:\.? | of |-){_MONTH}(?:(?:,? |-){_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH}(?:,| of)? {_YEAR}",
    )
]
_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2[12]\d{3}(?!\d)")
# Cheap tests that spare most text the patterns above.
_NUMERIC_HINT = re.compile(r"\d(?:\d{7}|[-/._]\d\d?[-/._]\d|月)")
_REACH = 18  # characters of a date that can lie beyond its digits, as in "th of September."
_DIGITS = re.compile(rf"\d(?:\D{{0,{2 * _REACH}}}+\d)*+")
_MONTH_HINT = re.compile(_MONTH.lower().replace("?p<month>", "?:"))


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    # ISO 8601 at the precision given: "2026-04-10", "2026-04", "--04-10". Two where day and month could swap.
    readings: tuple[str, ...]
    time: str | None = None

    @property
    def day(self) -> str | None:
        """The one full date that this certainly means."""
        return self.readings[0] if len(self.readings) == 1 and len(self.readings[0]) == 10 else None


def find_dates(text: str) -> list[Date]:
    found: list[Date] = []
    text = plain_spaces(text)
    for digits in _DIGITS.finditer(text):
        start, end = max(0, digits.start() - _REACH), digits.end() + _REACH
        patterns = _NUMERIC if _NUMERIC_HINT.search(digits[0]) else []
        for pattern in patterns + _NAMED if _MONTH_HINT.search(text[start:end].lower()) else patterns:
            found += [date for match in pattern.finditer(text, start, end) if (date := _date_of(match)).readings]
    dates: list[Date] = []
    for date in sorted(found, key=lambda date: (date.start, -date.end)):
        if not dates or date.start >= dates[-1].end:
            dates.append(date)
    return dates


def first_day(text: str) -> str | None:
    return next((date.day for date in find_dates(text) if date.day), None)


def settled(date: Date, document: str) -> Date:
    """A date such as 03/04/2024, in the order of day and month that its document's other dates all have."""
    if len(date.readings) < 2:
        return date
    written = [(int(first), int(second), joint) for first, joint, second in _DAY_AND_MONTH.findall(document)]
    day_first = any(12 < first <= 31 or (joint == "." and second <= 12) for first, second, joint in written)
    month_first = any(12 < second <= 31 for _, second, _ in written)
    return date if day_first == month_first else replace(date, readings=(date.readings[month_first],))


def date_term(reading: str) -> str:
    return "@" + reading


def date_terms(reading: str) -> list[str]:
    """Index terms under which a date is found: itself, and for a full date its month and its day of the year."""
    coarser = [reading[:7], "-" + reading[4:]] if len(reading) == 10 else []
    return [date_term(each) for each in (reading, *coarser)]


def spell_date(iso: str) -> str:
    """ "2026-04-10T11:00" as "10 April 2026, 11:00"."""
    day = f"{int(iso[8:10])} {MONTHS[int(iso[5:7]) - 1]} {iso[:4]}"
    return f"{day}, {iso[11:]}" if iso[11:] else day


def _date_of(match: re.Match[str]) -> Date:
    parts = match.groupdict()
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTH_NUMBER.get(parts["month"][:3].lower(), 0)
    day = int(parts["day"]) if parts.get("day") else None
    readings = list(_reading(parts["year"], month, day))
    if parts.get("either") and day is not None and day != month:
        readings += _reading(parts["year"], day, month)
    if parts["month"] == "may" and not parts["year"]:  # "these 3 may differ"
        readings = []
    time = f"{parts['hour']}:{parts['minute']}" if parts.get("hour") else None
    return Date(match.start(), match.end(), tuple(readings), time)


def _reading(year: str | None, month: int, day: int | None) -> Iterator[str]:
    if not 1 <= month <= 12:
        return
    if day is None:
        if year:
            yield f"{year}-{month:02}"
    elif 1 <= day <= calendar.monthrange(int(year or 2000), month)[1]:
        yield f"{year or '-'}-{month:02}-{day:02}"
