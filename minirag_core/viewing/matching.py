"""Finds stored text again: on its page, or in a later version. Only letters and digits are compared."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, islice

Stretch = tuple[int, int]  # start and end

MOST_MATCHES = 10_000
_WORD = re.compile(r"[^\W\u3000-\u9fff]+|\w")  # where words are not spaced, each character is one
_SURE_LENGTH = 12  # letters; a shorter match is believed only near the one before
_NEAR = 300


def find_all(text: str, wanted: str) -> list[Stretch]:
    """The first MOST_MATCHES places, whatever the case and the spacing."""
    pattern = r"\s+".join(map(re.escape, unicodedata.normalize("NFC", wanted).split()))
    found = re.finditer(pattern, text, re.IGNORECASE) if pattern else ()
    return [match.span() for match in islice(found, MOST_MATCHES)]


def find_again(text: str, quote: str, start: int) -> Stretch | None:
    """Where a quote stands now: of several places, the nearest to where it stood."""
    if text.startswith(quote, start):
        return start, start + len(quote)
    places = [at for at in (text.rfind(quote, 0, start + len(quote)), text.find(quote, start)) if at >= 0]
    stretches = [(at, at + len(quote)) for at in places] or find_all(text, quote)
    return min(stretches, key=lambda stretch: abs(stretch[0] - start), default=None)


class Alignment:
    """Pairs the letters of stored text with those of its page, which has them in the order that they were drawn."""

    def __init__(self, page_text: str, text: str, groups: Iterable[list[Stretch]]) -> None:
        """Each group is the stretches of `text`, in order, that are likely to be together on the page."""
        self._text, self._page_text = text, page_text
        self._letters, self._page_offsets = _squeeze(page_text)
        self._is_taken = bytearray(len(self._letters))
        self._position = 0
        self._paired: dict[int, list[int]] = {}  # offset in the text: its letters on the page
        for group in groups:
            self._pair(group)

    def on_page(self, start: int, end: int) -> list[Stretch]:
        """The stretches of the page's text that show this stretch of the stored text."""
        letters = [letter for offset in range(start, end) for letter in self._paired.get(offset, ())]
        if not letters:  # such as a column's name, which the page has only once
            wanted = _squeeze(self._text[start:end])[0]
            at = self._letters.find(wanted)
            letters = list(range(at, at + len(wanted))) if at >= 0 else []
        return [self._with_punctuation(first, last, start, end) for first, last in _runs(letters)]

    def _pair(self, group: list[Stretch]) -> None:
        words = [match for start, end in group for match in _WORD.finditer(self._text, start, end)]
        squeezed = [_squeeze(word[0]) for word in words]
        letters = "".join(each for each, _ in squeezed)
        offsets = [word.start() + at for word, (_, ats) in zip(words, squeezed, strict=True) for at in ats]
        edges = list(accumulate((len(each) for each, _ in squeezed), initial=0))
        first = 0
        while first < len(words):
            last = self._longest_match(letters, edges, first)
            run = letters[edges[first] : edges[last]]
            at = self._free_place(run) if run else None
            is_sure = len(run) >= min(_SURE_LENGTH, len(letters))
            if at is not None and (is_sure or abs(at - self._position) < _NEAR):
                for step, offset in enumerate(offsets[edges[first] : edges[last]]):
                    self._paired.setdefault(offset, []).append(at + step)
                self._position = at + len(run)
                self._is_taken[at : self._position] = b"\1" * len(run)
            first = max(last, first + 1)

    def _longest_match(self, letters: str, edges: list[int], first: int) -> int:
        """The word after the longest run from `first` that the page has."""
        low, high = first, len(edges) - 1
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if letters[edges[first] : edges[middle]] in self._letters else (low, middle - 1)
        return low

    def _free_place(self, run: str) -> int | None:
        for start in (self._position, 0):
            at = self._letters.find(run, start)
            while at >= 0:
                if not self._is_taken[at + len(run) // 2]:
                    return at
                at = self._letters.find(run, at + 1)
        return None

    def _with_punctuation(self, first: int, last: int, start: int, end: int) -> Stretch:
        """A run of letters, and the quote mark or full stop that the stored stretch opens or ends with."""
        left, right = self._page_offsets[first], self._page_offsets[last] + 1
        opening, closing = self._text[start], self._text[end - 1]
        left -= not opening.isalnum() and self._page_text[left - 1 : left] == opening
        return left, right + (not closing.isalnum() and self._page_text[right : right + 1] == closing)


def _runs(numbers: list[int]) -> Iterator[Stretch]:
    """The first and last of each run of consecutive numbers."""
    first = 0
    for at, number in enumerate(numbers):
        if at + 1 == len(numbers) or numbers[at + 1] != number + 1:
            yield numbers[first], number
            first = at + 1


def _squeeze(text: str) -> tuple[str, list[int]]:
    """The bare letters and digits, and the offset that each came from."""
    bare = list(map(_bare, text))
    return "".join(bare), [offset for offset, letters in enumerate(bare) for _ in letters]


@cache
def _bare(character: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold().replace("ı", "i")))
