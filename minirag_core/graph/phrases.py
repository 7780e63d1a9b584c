"""Key phrases: two or three plain words that a document keeps coming back to."""

import re
from collections import Counter
from collections.abc import Iterator

from minirag_core.graph.common_words import UNTOPICAL

# Hebrew, Arabic, the Indic scripts and Hangul have no capitals, so that phrases are all that can be found in them.
_WORD = r"[a-z]{3,20}|[\u05d0-\u05ea\u0621-\u065f\u0900-\u0963\u0970-\u0dff]{3,20}|[\uac00-\ud7a3]{2,20}"
_RUN = re.compile(rf"(?<![\w'’-])(?:{_WORD})(?: (?:{_WORD})(?![\w'’-]))+")
_LEAST_USES, _ALWAYS_ENOUGH = 2, 8
_MOST_SPACING = 4000  # characters: in a long text, a phrase must recur this often to be a topic


def key_phrases(texts: list[str]) -> dict[str, str]:
    """Each phrase, and the form that stands for it: its singular, where the document has that too."""
    endings = Counter(ending for text in texts for ending in _endings(text))
    least = max(_LEAST_USES, min(_ALWAYS_ENOUGH, sum(map(len, texts)) // _MOST_SPACING))
    pairs: Counter[tuple[str, ...]] = Counter()
    for ending, uses in endings.items():
        pairs[ending[-2:]] += uses
    # "presence test" is only the end of "substantial presence test".
    longer: dict[tuple[str, ...], tuple[str, ...]] = {
        ending[1:]: ending
        for ending, uses in endings.items()
        if len(ending) == 3 and uses >= least and 4 * uses > 3 * pairs[ending[1:]] and _may_open(*ending[:2])
    }
    chosen = {" ".join(longer.get(pair, pair)) for pair, uses in pairs.items() if uses >= least and _is_noun(*pair)}
    return {phrase: _singular(phrase, chosen) for phrase in chosen}


def phrases_in(sentence: str, phrases: dict[str, str]) -> Iterator[str]:
    for run in _RUN.findall(sentence):
        words = run.split()
        for first in range(len(words) - 1):
            pair = f"{words[first]} {words[first + 1]}"
            if phrase := (first and phrases.get(f"{words[first - 1]} {pair}")) or phrases.get(pair):
                yield phrase


def _endings(text: str) -> Iterator[tuple[str, ...]]:
    """The last words of each stretch of telling ones: a noun phrase ends where a small word or a stop follows."""
    for run in _RUN.findall(text):
        stretch: list[str] = []
        for word in (*run.split(), "the"):
            if word not in UNTOPICAL:
                stretch.append(word)
                if not word.isascii() and len(stretch) > 1:  # no list tells that language's small words
                    yield tuple(stretch[-2:])
            elif stretch:
                if len(stretch) > 1 and stretch[-1].isascii():
                    yield tuple(stretch[-3:])
                stretch = []


def _singular(phrase: str, phrases: set[str]) -> str:
    forms = (phrase[:-1], phrase.removesuffix("es"), phrase.removesuffix("ies") + "y") if phrase[-1] == "s" else ()
    return next((form for form in forms if form != phrase and form in phrases), phrase)


def _may_open(word: str, following: str) -> bool:
    return following.endswith("ed") if word.endswith("ly") else not word.endswith("ing")  # "jointly owned home"


def _is_noun(first: str, last: str) -> bool:
    is_clause = first.endswith("s") and last.endswith("ing")  # "prices rising"
    return not (is_clause or first.endswith("ly") or last.endswith(("ly", "ed")))
