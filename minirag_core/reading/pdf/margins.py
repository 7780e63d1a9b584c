"""Running headers, footers and page numbers: a line in the margin that a page just before has in the same place."""

import re
from operator import attrgetter

from minirag_core.reading.pdf.layout import Line, Page

_MARGIN = 0.1  # of the page's height
_WIDE_MARGIN = 0.2  # for a line that stands apart from the rest
_MOST_LINES = 8  # at each edge
_NUMBER = re.compile(r"\d{1,9}")
_ROMAN = re.compile(r"^(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})(?!\S)|(?<= )(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})$")
_PAGE_NUMBER = re.compile(r"[-–— ]*(?:page )?(\d{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.IGNORECASE)
_MOST_FRONT_PAGES = 50
_FEWEST_NUMBERED_PAGES = 3


def drop_running_lines(pages: list[Page], heading_size: float) -> dict[int, int]:
    """Keep a running line only where it first appears, and a bare page number nowhere. Returns the printed numbers."""
    seen: dict[str, tuple[int, Line]] = {}  # by wording without numbers: the last page that had it, and the line
    printed: dict[int, int] = {}
    for page in pages:
        margin = {line: _NUMBER.sub("0", _ROMAN.sub("", line.text)) for line in _margin_lines(page)}
        running = {line for line in margin if _is_page_number(line, page)}
        for line, wording in margin.items():
            if wording in seen:
                number, earlier = seen[wording]
                if _repeats(line, earlier, page.number - number, len(pages), heading_size):
                    running.add(line)
                    for now, before in _changed_numbers(line, earlier):
                        printed |= {page.number: now, number: before}
        seen.update((wording, (page.number, line)) for line, wording in margin.items())
        if 0 < len(running) < len(page.lines):
            dropped = set(map(id, running))
            page.lines = [line for line in page.lines if id(line) not in dropped]
    # Page numbers run through most of a document. "Exercise 4" and "Exercise 5" do not.
    return printed if len(printed) >= max(_FEWEST_NUMBERED_PAGES, len(pages) / 2) else {}


def _margin_lines(page: Page) -> list[Line]:
    lines = sorted(page.lines, key=attrgetter("top"))
    found = [line for line in lines[:_MOST_LINES] if line.bottom < page.height * _MARGIN]
    found += [line for line in lines[-_MOST_LINES:] if line.top > page.height * (1 - _MARGIN)]
    if len(lines) > 1:
        first, last = lines[0], lines[-1]
        if first.bottom < min(page.height * _WIDE_MARGIN, lines[1].top - first.height):
            found.append(first)
        if last.top > max(page.height * (1 - _WIDE_MARGIN), lines[-2].bottom + last.height):
            found.append(last)
    return found


def _is_page_number(line: Line, page: Page) -> bool:
    number = _PAGE_NUMBER.fullmatch(line.text)
    return number is not None and int(number[1]) == page.number


def _repeats(line: Line, earlier: Line, pages_apart: int, page_count: int, heading_size: float) -> bool:
    if pages_apart > 2 or not line.is_level_with(earlier):  # two, because left and right pages differ
        return False
    changes = _changed_numbers(line, earlier)
    if not changes:
        return True
    # Only the page number may change. "Invoice 1002" after "Invoice 1001", or a large "Lesson 2", is content.
    now, before = changes[0]
    is_page = f"page {now}" in line.text.lower() or bool(_PAGE_NUMBER.fullmatch(line.text))
    may_be_page = now <= page_count + _MOST_FRONT_PAGES and line.size < heading_size
    return len(changes) == 1 and now - before == pages_apart and (is_page or may_be_page)


def _changed_numbers(line: Line, earlier: Line) -> list[tuple[int, int]]:
    numbers = zip(map(int, _NUMBER.findall(line.text)), map(int, _NUMBER.findall(earlier.text)), strict=True)
    return [(now, before) for now, before in numbers if now != before]
