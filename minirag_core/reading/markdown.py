"""Markdown: headings, pipe tables and the front matter's title. All else keeps its lines as written."""

import re
from collections.abc import Callable
from pathlib import Path

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.characters import clean
from minirag_core.reading.decoding import decode_file

_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t](.*))?")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})\s*")
_LIST_ITEM_OR_QUOTE = re.compile(r"\s*(?:[-*+>]|\d+[.)])\s")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_COLUMN_RULE = re.compile(r":?-+:?")
_FRONT_MATTER_KEY = re.compile(r"[\w-]+:(?:\s|$)")


def read(path: Path) -> Reading:
    return parse_markdown(decode_file(path))


def parse_markdown(text: str) -> Reading:
    front_matter, lines = _split_front_matter(clean(text).split("\n"))
    builder = ReadingBuilder()
    builder.add_text("\n".join(front_matter))  # its dates, authors and tags are worth finding
    title = _front_matter_title(front_matter) or _opening_heading(lines)
    position = 0
    while position < len(lines):
        position = _add_block(builder, lines, position)
    return builder.build(title)


def _split_front_matter(lines: list[str]) -> tuple[list[str], list[str]]:
    if len(lines) > 2 and lines[0].rstrip() == "---" and _FRONT_MATTER_KEY.match(lines[1]):
        end = _find(lines, 1, lambda at: lines[at].rstrip() in ("---", "..."))
        if end < len(lines):
            return lines[1:end], lines[end + 1 :]
    return [], lines


def _front_matter_title(lines: list[str]) -> str | None:
    for line in lines:
        key, _, value = line.partition(":")
        if key.lower() == "title":
            value = value.strip()
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            return value[1:-1] if is_quoted else value.lstrip(">|-")
    return None


def _opening_heading(lines: list[str]) -> str | None:
    first = _find(lines, 0, lambda at: bool(lines[at].strip()))
    heading = _heading_at(lines, first) if first < len(lines) else None
    return heading[0] if heading else None


def _add_block(builder: ReadingBuilder, lines: list[str], start: int) -> int:
    """Add the block that starts at this line, and return the line after it."""
    if not lines[start].strip() or _UNDERLINE.fullmatch(lines[start]):
        return start + 1
    if fence := _FENCE.match(lines[start]):
        end = _find(lines, start + 1, lambda at: _closes(fence[1], lines[at])) + 1
        builder.add_text("\n".join(lines[start:end]))
    elif heading := _heading_at(lines, start):
        text, end = heading
        builder.add_heading(text)
    elif _starts_table(lines, start):
        end = _find(lines, start + 2, lambda at: "|" not in lines[at] or _interrupts(lines[at]))
        builder.add_table([_cells(line) for line in [lines[start], *lines[start + 2 : end]]])
    else:
        end = _find(lines, start + 1, lambda at: _interrupts(lines[at]) or _starts_table(lines, at))
        builder.add_text("\n".join(lines[start:end]))
    return end


def _find(lines: list[str], start: int, found: Callable[[int], bool]) -> int:
    return next(filter(found, range(start, len(lines))), len(lines))


def _heading_at(lines: list[str], at: int) -> tuple[str, int] | None:
    """The heading's text, and the line after it."""
    if marked := _HEADING.fullmatch(lines[at]):
        words = (marked[1] or "").split()
        has_closing_marks = bool(words) and not words[-1].strip("#")
        return " ".join(words[:-1] if has_closing_marks else words), at + 1
    if at + 1 < len(lines) and _UNDERLINE.fullmatch(lines[at + 1]) and not _LIST_ITEM_OR_QUOTE.match(lines[at]):
        return lines[at], at + 2
    return None


def _interrupts(line: str) -> bool:
    return not line.strip() or bool(_HEADING.fullmatch(line) or _FENCE.match(line))


def _closes(fence: str, line: str) -> bool:
    marks = line.strip()
    return marks.startswith(fence) and not marks.strip(fence[0])


def _starts_table(lines: list[str], at: int) -> bool:
    if "|" not in lines[at] or at + 1 == len(lines) or "|" not in lines[at + 1]:
        return False
    return all(_COLUMN_RULE.fullmatch(cell) for cell in _cells(lines[at + 1]))


def _cells(line: str) -> list[str]:
    cells = _CELL_BORDER.split(line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]
