"""Where a search's phrases stand in a passage, and a line of the passage that shows them."""

import re
from collections.abc import Iterable, Sequence

from minirag_core.records import Passage
from minirag_core.retrieval.finding_records import Occurrence, Stretch
from minirag_core.retrieval.finding_syntax import Phrase
from minirag_core.text.literal import literal_words

_BEFORE, _AFTER = 50, 90  # characters around a match
_LONGEST_WORD = 20
_SPACE = re.compile(r"\s")
_SPACES = re.compile(r"\s+")


def occurrence(passage: Passage, phrases: Sequence[Phrase]) -> Occurrence:
    text, matches = passage.text, matches_in(passage.text, phrases)
    around = [(start - _BEFORE, end + _AFTER) for start, end in matches] or [(0, _BEFORE + _AFTER)]
    spaced = _SPACE.sub(" ", text)
    snippet, highlights, position = "", [], 0
    for first, last in _merged(_whole_words(spaced, *each) for each in around):
        snippet += ("… " if not snippet else " … ") if first else ""
        position = first
        for start, end in matches:
            if first <= start < last:
                snippet += _SPACES.sub(" ", text[position:start])
                matched = _SPACES.sub(" ", text[start:end])
                highlights.append((len(snippet), len(snippet) + len(matched)))
                snippet, position = snippet + matched, end
        snippet, position = snippet + _SPACES.sub(" ", text[position:last]), last
    return Occurrence(passage, matches, snippet + " …" * (position < len(text)), highlights)


def matches_in(text: str, phrases: Sequence[Phrase]) -> list[Stretch]:
    words = list(literal_words(text))
    folded = tuple(word.text for word in words)
    found = []
    for phrase in phrases:
        head, last = phrase.words[:-1], phrase.words[-1]
        for index in range(len(head), len(folded)):
            ends_here = folded[index].startswith(last) if phrase.begun else folded[index] == last
            if ends_here and folded[index - len(head) : index] == head:
                found.append((words[index - len(head)].start, words[index].end))
    return _merged(found)


def _whole_words(text: str, start: int, end: int) -> Stretch:
    """Widened to the nearest spaces, in a script that has them."""
    start, end = max(0, start), min(len(text), end)
    before = text.rfind(" ", max(0, start - _LONGEST_WORD), start)
    after = text.find(" ", end, end + _LONGEST_WORD)
    return (
        0 if start <= _LONGEST_WORD else before + 1 if before >= 0 else start,
        len(text) if len(text) - end <= _LONGEST_WORD else after if after >= 0 else end,
    )


def _merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for start, end in sorted(stretches):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
