"""Joins a page's lines into paragraphs, and mends the words that were broken at line ends."""

import re
import string
from collections.abc import Iterable, Iterator
from itertools import pairwise

from minirag_core.reading.pdf.layout import Line, Page

_LIST_ITEM = re.compile(r"[•◦▪■●○‣❏\uf000-\uf0ff]|(?:[-–*]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]) ")
_SENTENCE_ENDS = (".", "!", "?", ":", '."', ".”", ".)", "。", "！", "？")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_PUNCTUATION = string.punctuation + "“”‘’"
_LONG_LINE = 60  # characters


def paragraphs(page: Page) -> Iterator[list[Line]]:
    lines = page.lines
    pitch = _usual_pitch(lines)
    start = 0
    for at in range(1, len(lines)):
        before, line = lines[at - 1], lines[at]
        if _stands_apart(before, line, pitch, page) or not _runs_on(before, line, lines[max(at - 3, 0) : at + 2]):
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def hyphenated_words(lines: Iterable[Line]) -> set[str]:
    """Words that the document writes with a hyphen inside a line, and so keep it at a line's end."""
    return {_bare(word) for line in lines if "-" in line.text for word in line.text.split() if "-" in word[1:-1]}


def join_lines(lines: list[Line], compounds: set[str]) -> str:
    parts = []
    for before, line in pairwise(lines):
        text = before.text
        if before.is_tabular and line.is_tabular:
            text += "\n"
        elif _ends_in_hyphen(text):
            word = _bare(text.rpartition(" ")[2] + line.text.partition(" ")[0])
            if text[-2].isalpha() and line.text[0].islower() and word not in compounds:
                text = text[:-1]
        elif not (_UNSPACED_SCRIPT.match(text[-1]) and _UNSPACED_SCRIPT.match(line.text)):
            text += " "
        parts.append(text)
    return "".join([*parts, lines[-1].text])


def _usual_pitch(lines: list[Line]) -> float:
    """The step from one line of a paragraph to the next, in line heights: about 2 in double-spaced text."""
    steps = sorted(
        (line.bottom - before.bottom) / line.height
        for before, line in pairwise(lines)
        if line.bottom > before.bottom and line.height and (line.text[0].islower() or len(before.text) > _LONG_LINE)
    )
    return min(steps[len(steps) // 3], 3.0) if steps else 1.3


def _stands_apart(before: Line, line: Line, pitch: float, page: Page) -> bool:
    return (
        abs(line.size - before.size) > before.size * 0.1
        or line.bottom - before.bottom > max(line.height, before.height) * pitch * 1.3
        or (not line.text[0].islower() and (page.is_in_outline(before.text) or page.is_in_outline(line.text)))
    )


def _runs_on(before: Line, line: Line, nearby: list[Line]) -> bool:
    if before.is_tabular and line.is_tabular:
        return True
    # "(a)" also numbers the parts of a sentence.
    if _LIST_ITEM.match(line.text) and not (line.text[0] == "(" and before.text[-1].isalpha()):
        return False
    ends_sentence = before.text.endswith(_SENTENCE_ENDS)
    if _ends_in_hyphen(before.text) or (line.text[0].islower() and not ends_sentence):
        return True
    if before.is_tabular or line.is_tabular:
        return False
    is_in_new_column = line.bottom < before.top
    is_indented = abs(line.left - before.left) > line.height / 2 and line.left > nearby[-1].left + line.height / 2
    if ends_sentence and (is_in_new_column or is_indented):
        return False
    return _was_wrapped(before, line, nearby)


def _was_wrapped(before: Line, line: Line, nearby: list[Line]) -> bool:
    """Whether the line before ended for want of room."""
    # Short lines of one length that all start with a capital or a digit are an address or a list.
    if len(before.text) < _LONG_LINE and not any(one.text[0].isalpha() and not one.text[0].isupper() for one in nearby):
        return False
    column_width = max(one.right - one.left for one in nearby)
    first_word = 1 if _UNSPACED_SCRIPT.match(line.text) else len(line.text.partition(" ")[0])
    needed = (line.right - line.left) * (first_word + 1) / len(line.text)
    return before.right - before.left + needed > column_width * 0.88


def _ends_in_hyphen(text: str) -> bool:
    return len(text) > 1 and text[-1] in "-\u2010" and text[-2].isalnum()


def _bare(word: str) -> str:
    return word.strip(_PUNCTUATION).lower()
