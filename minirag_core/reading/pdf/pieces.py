"""Cuts a page's text wherever it leaves its line or jumps a gap, and measures the pieces.

PDFium's own line breaks run across columns. Measuring every character is slow, so only the ends of words are measured.
"""

import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from minirag_core.reading.pdf.characters import LINE_END_HYPHENS, Characters, Codes, Floats, Indices, as_text
from minirag_core.reading.pdf.direction import mend_latin_runs
from minirag_core.reading.pdf.layout import RIGHT_TO_LEFT, Line, group_level
from minirag_core.reading.pdf.typography import RAISED_DIGITS, mend_codes, mend_text

# In line heights.
_WIDE_GAP = 0.6  # more than a space, less than the gutter between columns
_GAP_BETWEEN_NUMBERS = 0.4  # tables of figures are set tight
_SPREAD = 1.5  # from one letter to the next
_STACKED = 0.8
_NO_GAP = 0.08
_RAISED = 0.2
_SLASH_AFTER_DIGIT = re.compile(r"[/⁄](?:(?<=[0-9].)|(?<=[0-9]\s.)|(?<=[0-9]\s\s.))(?=\s{0,2}([0-9]))")


def page_pieces(characters: Characters, codes: Codes, page_box: tuple[float, ...]) -> tuple[list[Line], float]:
    """The pieces in the order that they are drawn, and the page's height."""
    text = as_text(codes)
    mend_codes(codes, text)
    starts, ends = _words(codes)
    if not len(starts):
        return [], 0
    first, last = characters.boxes(starts), characters.boxes(ends - 1)
    if cuts := _cuts_in_spread_words(characters, codes, starts, ends, first, last):
        starts, ends = np.sort(np.append(starts, cuts)), np.sort(np.append(ends, cuts))
        first, last = characters.boxes(starts), characters.boxes(ends - 1)
    turns = _quarter_turns(first, last, text)
    page_left, page_top, page_right, page_bottom = _turn(np.array([page_box]), turns)[:, 0]
    first, last = _turn(first, turns), _turn(last, turns)
    words = np.vstack([np.minimum(first[:2], last[:2]), np.maximum(first[2:], last[2:])])
    ends_in_digit = _is_digit(codes[ends - 1])
    opens, touches = _gaps(words, ends_in_digit[:-1] & _is_digit(codes[starts[1:]]))

    lifted = np.flatnonzero(ends_in_digit & _is_raised(last, first))
    _raise_digits(characters, codes, turns, [*zip(ends[lifted] - 1, starts[lifted], strict=True), *_numerators(text)])
    # PDFium breaks the line after an index or an exponent, even in the middle of a word.
    is_spaced = ~opens[1:] & ~(touches & (codes[ends[:-1]] == ord("\r")))

    opening = np.flatnonzero(opens)
    closing = np.append(opening[1:], len(starts)) - 1
    middle = (opening + closing) // 2  # speaks for the piece, unlike a bullet, a drop cap or a footnote mark
    left, right = np.minimum.reduceat(words[0], opening), np.maximum.reduceat(words[2], opening)
    top, bottom = words[1, middle], words[3, middle]
    is_bold = characters.are_bold(starts[closing])
    is_bold[is_bold] = characters.are_bold(starts[opening[is_bold]])
    sizes = characters.sizes(starts[middle]).round(1)
    measures = left, top - page_top, right, bottom - page_top, sizes, is_bold, starts[opening]
    texts = _texts(codes, starts, ends, opens, is_spaced)
    if RIGHT_TO_LEFT.search(text):
        texts = list(
            map(mend_latin_runs, texts, (lefts.tolist() for lefts in np.split(words[0], opening[1:])), strict=True)
        )
    pieces = list(map(Line, texts, *(each.tolist() for each in measures), strict=True))
    # Printers' marks, or the other half of a sheet, may lie outside what is shown.
    is_shown = (right > page_left) & (left < page_right) & (bottom > page_top) & (top < page_bottom)
    if not is_shown.all():
        pieces = [pieces[at] for at in np.flatnonzero(is_shown)]
    if turns:  # PDFium orders vertical lines as if they were the words of one upright line
        pieces = _in_line_order(pieces)
    return pieces, float(page_bottom - page_top)


def _words(codes: Codes) -> tuple[Indices, Indices]:
    is_hyphen = (codes == ord(LINE_END_HYPHENS[0])) | (codes == ord(LINE_END_HYPHENS[1]))
    in_word = ((codes > ord(" ")) & (codes != 0xA0) & (codes != 0x3000)) | is_hyphen
    continues = in_word[1:] & in_word[:-1] & ~is_hyphen[:-1]
    starts = np.flatnonzero(in_word & np.append(True, ~continues))
    ends = np.flatnonzero(in_word & np.append(~continues, True)) + 1
    return starts, ends


def _cuts_in_spread_words(
    characters: Characters, codes: Codes, starts: Indices, ends: Indices, first: Floats, last: Floats
) -> list[int]:
    """PDFium may take cells for one word, set far apart or one under another: "2 2 2" must not become 222."""
    width, height = np.abs(first[:, :2] - first[:, 2:]).T
    across, down = np.abs(last - first)[:, :2].T
    size = np.maximum(width, height)
    is_stacked = (down > height * _STACKED) & (height > width) & _is_digit(codes[ends - 1])
    is_spread = np.maximum(across, down) > size * (ends - starts - 1) * _SPREAD
    cuts: list[int] = []
    for word in np.flatnonzero((is_spread | is_stacked) & (size > 0)):
        indices = np.arange(starts[word], ends[word])
        steps = np.abs(np.diff(characters.boxes(indices)[:, :2], axis=0))
        limits = size[word] * np.array([_SPREAD, _STACKED if is_stacked[word] else _SPREAD])
        cuts += indices[1:][(steps > limits).any(axis=1)].tolist()
    return cuts


def _quarter_turns(first: Floats, last: Floats, text: str) -> int:
    """Whether most words run right (0), down (1), left (2) or up (3)."""
    across, up = (last - first)[:, :2].sum(axis=0)
    if abs(up) > abs(across):
        return 3 if up > 0 else 1
    return 2 if across < 0 and not RIGHT_TO_LEFT.search(text) else 0


def _turn(boxes: Floats, turns: int) -> Floats:
    """From boxes as two corners in PDF space, to four rows: left, top, right and bottom."""
    x, y = boxes.T[0::2], -boxes.T[1::2]
    for _ in range(turns):
        x, y = y, -x
    return np.array([np.minimum(*x), np.minimum(*y), np.maximum(*x), np.maximum(*y)])


def _gaps(words: Floats, between_numbers: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each word opens a piece, and whether it touches the next word."""
    left, top, right, bottom = words
    heights = bottom - top
    lower, higher = np.minimum(heights[1:], heights[:-1]), np.maximum(heights[1:], heights[:-1])
    overlap = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
    gap = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:])
    is_wide = gap > lower * np.where(between_numbers, _GAP_BETWEEN_NUMBERS, _WIDE_GAP)
    return np.append(True, (overlap < lower / 2) | is_wide), np.abs(gap) < higher * _NO_GAP


def _is_digit(codes: Codes) -> NDArray[np.bool_]:
    return (codes >= ord("0")) & (codes <= ord("9"))


def _is_raised(boxes: Floats, beside: Floats) -> NDArray[np.bool_]:
    lift, height = beside[3] - boxes[3], beside[3] - beside[1]
    is_raised: NDArray[np.bool_] = (lift > height * _RAISED) & (lift < height)
    return is_raised


def _numerators(text: str) -> list[tuple[int, int]]:
    """The last digit before each slash, and the first after it."""
    slashes = _SLASH_AFTER_DIGIT.finditer(text)
    return [(next(at for at in range(s.start() - 1, -1, -1) if text[at].isdigit()), s.start(1)) for s in slashes]


def _raise_digits(characters: Characters, codes: Codes, turns: int, pairs: list[tuple[int, int]]) -> None:
    """Write as a superscript each run of digits whose last one stands higher than its partner in the pair.

    On the line, the mark of a footnote or the top of a fraction would change the number before it.
    """
    digits, partners = np.array(pairs, np.intp).reshape(-1, 2).T
    while len(digits):
        is_raised = _is_raised(_turn(characters.boxes(digits), turns), _turn(characters.boxes(partners), turns))
        is_raised &= _is_digit(codes[digits])
        digits, partners = digits[is_raised], partners[is_raised]
        codes[digits] = [ord(RAISED_DIGITS[code - ord("0")]) for code in codes[digits]]
        digits, partners = digits[digits > 0] - 1, partners[digits > 0]


def _texts(
    codes: Codes, starts: Indices, ends: Indices, opens: NDArray[np.bool_], is_spaced: NDArray[np.bool_]
) -> list[str]:
    edges = np.zeros(len(codes) + 1, np.int8)
    edges[starts] += 1
    edges[ends] -= 1
    letters = codes[np.cumsum(edges[:-1]) > 0]
    is_parted = opens[1:] | is_spaced
    partings = np.where(opens[1:], ord("\n"), ord(" "))
    text = as_text(np.insert(letters, np.cumsum(ends - starts)[:-1][is_parted], partings[is_parted]))
    for mark in LINE_END_HYPHENS + "\xad":
        text = text.replace(mark, "-")
    # Characters past U+FFFF come as two codes.
    return mend_text(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")).split("\n")


def _in_line_order(pieces: list[Line]) -> list[Line]:
    """If the lines mostly go backwards, reverse each run of them. Sorting would mix up columns."""
    rows = group_level(pieces)
    is_backward = [row[0].top < before[0].top for before, row in pairwise(rows)]
    if sum(is_backward) <= len(is_backward) / 2:
        return pieces
    cuts = [0, *(at for at, backward in enumerate(is_backward, start=1) if not backward), len(rows)]
    return [piece for start, end in pairwise(cuts) for row in reversed(rows[start:end]) for piece in row]
