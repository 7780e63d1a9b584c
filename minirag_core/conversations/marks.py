"""Parts an answer's own text from the marks that the engine put in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from minirag_core.records import Answer, AnswerKind, Citation

_MARK = re.compile(r" (?:\[unsupported\]|(?:\[\d{1,4}\])+)", re.ASCII)
_CLOSING_QUOTE = 2  # characters that may stand between a sentence and its mark


@dataclass(frozen=True)
class Mark:
    number: int | None  # of the source; None says that nothing supports the sentence
    # Empty when it points at the whole source. It reads the same either way, and so is equal.
    citations: tuple[Citation, ...] = field(default=(), compare=False)

    @property
    def text(self) -> str:
        return f"[{self.number or 'unsupported'}]"


def marked_so_far(text: str, sources: int) -> Iterator[str | Mark]:
    """While an answer streams only its text is known, so a mark points at a whole source."""
    position = 0
    for mark in _MARK.finditer(text):
        numbers = [int(number) for number in re.findall(r"\d+", mark[0])]
        if sources and all(1 <= number <= sources for number in numbers):
            yield text[position : mark.start()]
            yield from map(Mark, numbers) if numbers else [Mark(None)]
            position = mark.end()
    yield text[position:]


def marked(answer: Answer) -> Iterator[str | Mark]:
    """Each mark has its exact spans, and a "[2]" that belongs to a quoted document stays text."""
    if answer.kind is AnswerKind.DECLINED:  # it has no sentences of its own
        yield from marked_so_far(answer.text, len(answer.sources))
        return
    position = 0
    for sentence in answer.sentences:
        start = answer.text.find(sentence.text, position)
        end = start + len(sentence.text)
        mark = _MARK.search(answer.text, end) if start >= 0 else None
        if mark and mark.start() - end <= _CLOSING_QUOTE:
            yield answer.text[position : mark.start()]
            for number in sorted({citation.number for citation in sentence.citations}):
                yield Mark(number, tuple(each for each in sentence.citations if each.number == number))
            if not sentence.citations:
                yield Mark(None)
            position = mark.end()
    yield answer.text[position:]
