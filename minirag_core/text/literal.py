"""Words as they are written, for finding every occurrence: no stems and no stop words, only case and accents folded."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from minirag_core.text.words import UNSPACED, WORD, fold, pieces

# Where a script has no spaces each character is a word, and what the user types is a phrase of them.
# Kana and Hangul may be stored decomposed, so their combining parts stay with the character.
_WRITTEN_WORD = re.compile(rf"[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?|[\u1100-\u115f][\u1160-\u11ff]+|{WORD.pattern}")
_LONGEST_WORD = 100


class Word(NamedTuple):
    text: str  # folded
    start: int
    end: int


def literal_words(text: str) -> Iterator[Word]:
    for match in _WRITTEN_WORD.finditer(text):
        for word in _folded(match[0]):
            yield Word(word, *match.span())


def literal_text(text: str) -> str:
    """The words of `literal_words` with spaces between them, made faster."""
    if text.isascii() and max(map(len, words := pieces(text.lower())), default=0) <= _LONGEST_WORD:
        return " ".join(words)
    return " ".join(filter(None, map(_literal_piece, pieces(text))))


def moment_number(iso: str) -> int:
    """An ISO date as a number that sorts like it: "2026-03-01T09:30" gives 202603010930."""
    return int(re.sub(r"\D", "", iso[:16]).ljust(12, "0")[:12])


@lru_cache(maxsize=100_000)
def _literal_piece(piece: str) -> str:
    if piece.isascii():
        return piece.lower()[:_LONGEST_WORD]
    return " ".join(word for written in _WRITTEN_WORD.findall(piece) for word in _folded(written))


@lru_cache(maxsize=20_000)
def _folded(written: str) -> tuple[str, ...]:
    """Folding can part a word: "½" becomes "1⁄2"."""
    return tuple(word[:_LONGEST_WORD] for word in _WRITTEN_WORD.findall(fold(written)))
