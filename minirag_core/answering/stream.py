"""An answer on its way: the sources at once, then the text piece by piece."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from time import perf_counter

from minirag_core.answering.citations import marks
from minirag_core.records import Answer, AnswerKind, Citation, Passage, Retrieval, Sentence
from minirag_core.text.sentences import sentence_spans

_MARK = re.compile(r" (?:\[\d{1,2}\])+")
_HEADING = re.compile(r"#{1,6} .*|.*:\**", re.DOTALL)
_UNFINISHED_MARK = re.compile(r" ?(?:\[\d{1,2}\])*(?:\[\d{0,2})?$")

INCOMPLETE_MARK = " [incomplete]"


@dataclass(frozen=True)
class Truncation:
    """Yielded by a writer at the point where the model's reply was cut off."""

    notice: str


# A writer yields text to show and the sentences that it has finished, and returns the kind of its answer.
Writer = Generator[str | Sentence | Truncation, None, AnswerKind]


class AnswerStream:
    """Iterate over it for the text. The pieces, joined, are exactly `answer.text`."""

    def __init__(self, retrieval: Retrieval, sources: list[Passage], writer: Writer, started: float) -> None:
        self.retrieval = retrieval
        self.sources = sources
        self._pieces = self._record(writer, started)
        self._answer: Answer | None = None
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[str]:
        return self._pieces

    @property
    def answer(self) -> Answer:
        """Waits for whatever has not been streamed yet."""
        for _ in self._pieces:
            pass
        if self._answer is None:
            raise self._error or RuntimeError("The answer was closed before its end.")
        return self._answer

    def _record(self, writer: Writer, started: float) -> Iterator[str]:
        pieces: list[str] = []
        sentences: list[Sentence] = []
        first_text = 0.0
        truncated = False
        while True:
            try:
                item = next(writer)
            except StopIteration as end:
                timings = first_text, perf_counter() - started
                self._answer = Answer(
                    "".join(pieces), end.value, sentences, self.sources, self.retrieval, *timings, truncated
                )
                return
            except Exception as error:
                self._error = error
                raise
            if isinstance(item, Truncation):
                self.retrieval = replace(self.retrieval, notices=(*self.retrieval.notices, item.notice))
                item, truncated = INCOMPLETE_MARK, True  # in the text, since some interfaces show nothing else
            if isinstance(item, Sentence):
                sentences.append(item)
            elif item:
                first_text = first_text or perf_counter() - started
                pieces.append(item)
                yield item


def with_citations(pieces: Iterable[str], support: Callable[[str], tuple[Citation, ...]]) -> Generator[str | Sentence]:
    """Pass a model's text on as it comes, and put a mark after each sentence once the next one has begun."""

    in_code = False  # a mark inside a code block would break the code

    def close(sentence: str) -> Iterator[str | Sentence]:
        nonlocal in_code
        fences = sentence.count("```")
        claims = any(map(str.isalnum, sentence)) and not (in_code or fences or _HEADING.fullmatch(sentence))
        in_code ^= fences % 2 == 1
        if claims:
            citations = support(sentence)
            yield Sentence(sentence, citations)
            yield marks(citations)

    text, sent = "", 0  # the open sentence, and how much of it has been passed on
    for piece in _without_marks(pieces):
        text = (text + piece) if text else piece.lstrip()
        while len(spans := sentence_spans(text)) > 1:
            start, end = spans[0]
            yield text[sent:end]
            yield from close(text[start:end])
            text, sent = text[end:], max(0, sent - end)
        # Trailing space waits, since a mark may have to go before it.
        yield text[sent : len(text.rstrip())]
        sent = max(sent, len(text.rstrip()))
    yield from close(text.strip())


def _without_marks(pieces: Iterable[str]) -> Iterator[str]:
    """A model's own "[1]" would pass for a checked citation. An index, as in "a[1]", is left alone."""
    held = ""
    for piece in pieces:
        held += piece
        unfinished = _UNFINISHED_MARK.search(held)
        assert unfinished is not None
        yield _MARK.sub("", held[: unfinished.start()])
        held = unfinished[0]
    yield _MARK.sub("", held)
