"""Parses the delay that a server requests before the next attempt."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


def parse_retry_after(get_header: Callable[[str], str | None]) -> float | None:
    """Return the delay in seconds, or None if no header has a valid one.

    OpenAI and Azure send `retry-after-ms`, which is more precise than `Retry-After`.
    """
    for name, units_per_second in (("retry-after-ms", 1000), ("Retry-After", 1)):
        if _NUMBER.fullmatch(value := (get_header(name) or "").strip()):
            return float(value) / units_per_second
    if (retry_time := _parse_http_date(get_header("Retry-After"))) is None:
        return None
    server_time = _parse_http_date(get_header("Date")) or datetime.now(UTC)  # the local clock may be skewed
    return max(0.0, (retry_time - server_time).total_seconds())


def _parse_http_date(value: str | None) -> datetime | None:
    try:
        parsed = parsedate_to_datetime(value or "")
    except ValueError, OverflowError:
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
