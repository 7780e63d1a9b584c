"""Words as the indexes see them: folded, stemmed, and split where a script has no spaces."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tantivy

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no spaces between words, or endings joined on.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f"
# Combining marks are not \w, yet Hebrew, Arabic and Indic words hold them.
_MARKS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:[{_MARKS}]+[^\W_{UNSPACED}]*)*")
_UNSPACED_START = re.compile(rf"[{UNSPACED}]")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=(?:19|20)\d\d$)")  # as in "LiHua" and "FY2022"
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_TYPESET_SPACE = re.compile(r"[\u00a0\u2000-\u200a\u202f]")
_LONGEST_TERM = 60
_SEPARATORS = bytes(each if each > 127 or chr(each).isalnum() else 32 for each in range(256))

STOP_WORDS = frozenset(
    """a about above according after again all also am an and any are aren as at be because been before being below
    between both but by can could couldn d did didn do does doesn doing don down during each few for from further had
    hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself just
    ll m me more most my myself no nor not of off on once only or other our ours ourselves out over own re s same she
    should shouldn so some such t than that the their theirs them themselves then there these they this those through
    to too under until up ve very was wasn we were weren what when where which while who whom whose why will with would
    wouldn you your yours yourself""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """Without letter case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def plain_spaces(text: str) -> str:
    """No-break and thin spaces, which typesetters put inside names and dates, as ordinary ones. Offsets hold."""
    return text if text.isascii() else _TYPESET_SPACE.sub(" ", text)


def terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_piece_terms, pieces(text))))


def pieces(text: str) -> list[str]:
    """Split at ASCII spaces and punctuation, which no word spans. Far quicker than finding the words by pattern."""
    return text.encode(errors="replace").translate(_SEPARATORS).decode().split()


@lru_cache(maxsize=100_000)
def _piece_terms(piece: str) -> tuple[str, ...]:
    if piece.isascii():  # and so one word
        return word_terms.__wrapped__(piece)
    return tuple(term for word in WORD.findall(piece) for term in word_terms.__wrapped__(word))


@lru_cache(maxsize=20_000)
def word_terms(word: str) -> tuple[str, ...]:
    """The index terms of one word. "LiHua" gives "li", "hua" and "lihua", so that it meets each spelling."""
    if _UNSPACED_START.match(word):
        word = fold(word)
        return (*word, *(word[i : i + 2] for i in range(len(word) - 1)))
    if word[1:].islower() and word.isalpha():  # most words: one part, and no acronym
        return _stems(fold(word))
    parts = _JOINT.split(word)
    folded = map(fold, [*parts, word] if len(parts) > 1 else parts)
    is_acronym = len(word) > 1 and word.isupper()  # US, IT and WHO are not the small words that they spell
    return tuple(stem for part in folded for stem in _stems(part, is_acronym))


def _stems(folded: str, is_acronym: bool = False) -> tuple[str, ...]:
    return () if folded in STOP_WORDS and not is_acronym else tuple(_stemmer().analyze(folded[:_LONGEST_TERM]))


def name_key(name: str) -> str:
    """What the spellings of a name share: "Li Hua", "LiHua" and "LI-HUA" give "lihua"."""
    words = WORD.findall(fold(name))
    return "".join(words[1:] if len(words) > 1 and words[0] == "the" else words)


def estimate_tokens(text: str) -> int:
    """For budgets that no one model owns. Four bytes a token holds roughly across scripts."""
    return (len(text.encode()) + 3) // 4


@cache
def _stemmer() -> tantivy.TextAnalyzer:
    import tantivy  # the window loads this module before it first paints

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.stemmer("english")).build()
