"""Turns a tree of HTML elements into blocks. Web pages, mails, EPUB chapters and OpenDocument text all end here."""

import re
from collections.abc import Iterator
from typing import Any

from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.tables import LONGEST_REPEATED_CELL, Row

Element = Any  # of lxml or of ElementTree, which share no type

_UNSEEN = {"head", "title", "script", "style", "noscript", "template", "svg", "nav", "select", "button", "rt", "rp"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | set(
    """address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form
    header hr legend li main ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
_CELLS = ("td", "th")
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_MOST_SPAN = 200


def add_markup(builder: ReadingBuilder, root: Element) -> None:
    pieces: list[str] = []
    label = ""  # of the list item whose text comes next
    counters: list[int | None] = []  # one for each open list; None for bullets
    headings = verbatim = 0

    def end_block() -> None:
        nonlocal label
        lines = "".join(pieces).split("\n")
        pieces.clear()
        if text := "\n".join(line if verbatim else " ".join(line.split()) for line in lines).strip():
            (builder.add_heading if headings else builder.add_text)(label + text)
            label = ""

    for event, item in _events(root):
        if event == "text":
            pieces.append(item if verbatim else _WHITE_SPACE.sub(" ", item))
        elif item.tag == "br":
            pieces.append("\n" if event == "start" else "")
        elif item.tag in _BLOCKS:
            end_block()
            step = 1 if event == "start" else -1 if event == "end" else 0
            headings += step * (item.tag in _HEADINGS)
            verbatim += step * (item.tag == "pre")
            if event == "table":
                _add_table(builder, item)
            elif item.tag in ("ol", "ul") and event == "start":
                counters.append(_number(item.get("start")) if item.tag == "ol" else None)
            elif item.tag in ("ol", "ul"):
                counters.pop()
            elif item.tag == "li":
                label = _next_label(counters) if event == "start" else ""
    end_block()


def text_of(element: Element) -> str:
    builder = ReadingBuilder()
    add_markup(builder, element)
    return builder.build().text


def _events(root: Element) -> Iterator[tuple[str, Any]]:
    """What a reader would see, in order. Without recursion: unclosed tags nest thousands deep."""
    waiting: list[tuple[str, Any]] = [("start", root)]
    while waiting:
        event, item = waiting.pop()
        if event != "start":
            yield event, item
        elif not _is_seen(item):
            continue
        elif item.tag == "table" and _holds_data(item):
            yield "table", item
        else:
            yield event, item
            waiting.append(("end", item))
            for child in reversed(item):
                waiting += [("text", child.tail or ""), ("start", child)]
            waiting.append(("text", item.text or ""))


def _is_seen(element: Element) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN:  # a comment's tag is a function
        return False
    if element.tag in ("html", "body"):  # pages hide these until their scripts have run
        return True
    is_hidden = element.get("hidden") not in (None, "until-found") or _HIDDEN_STYLE.search(element.get("style", ""))
    return not (is_hidden or element.get("role") == "navigation")


def _holds_data(table: Element) -> bool:
    """Mails and old pages use tables for layout, too."""
    frames = any(table.find(f".//{tag}") is not None for tag in ("table", "h1", "h2"))
    has_columns = any(len(_cells(row)) > 1 for row in table.iter("tr"))
    return has_columns and not frames and table.get("role") != "presentation"


def _add_table(builder: ReadingBuilder, table: Element) -> None:
    for caption in table.iter("caption"):
        builder.add_text(text_of(caption))
    rows = [row for row in table.iter("tr") if _is_seen(row)]
    tags = [[cell.tag for cell in _cells(row)] for row in rows]
    # Labels down the side and none along the top: each row is a name and its value.
    if ["th", "td"] in tags and all(each == ["th", "td"] or len(each) < 2 for each in tags):
        for cells in map(_cells, rows):
            builder.add_table([[": ".join(filter(None, (text_of(cell).rstrip(":") for cell in cells)))]])
    else:
        builder.add_table(list(_rows(rows)))


def _rows(rows: list[Element]) -> Iterator[Row]:
    hanging: dict[int, tuple[str | None, int]] = {}  # by column: a merged cell's text, and its last row
    for number, row in enumerate(rows):
        cells: list[str | None] = []
        for cell in [*_cells(row), None]:
            while (above := hanging.get(len(cells))) and above[1] >= number:
                cells.append(above[0])
            if cell is not None:
                text = text_of(cell)
                last_row = number + _span(cell, "rowspan") - 1
                for part in [text, *[None] * (_span(cell, "colspan") - 1)]:
                    hanging[len(cells)] = part if len(text) <= LONGEST_REPEATED_CELL else "", last_row
                    cells.append(part)
        yield cells


def _cells(row: Element) -> list[Element]:
    """Old pages wrap a row's cells in a form or a font."""
    return [cell for child in row for cell in ([child] if child.tag in _CELLS else child) if cell.tag in _CELLS]


def _span(cell: Element, name: str) -> int:
    return min(max(1, _number(cell.get(name))), _MOST_SPAN)


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else 1


def _next_label(counters: list[int | None]) -> str:
    if not counters or counters[-1] is None:
        return "- "
    number, counters[-1] = counters[-1], counters[-1] + 1
    return f"{number}. "
