"""Answers made of the sources' own sentences."""

from collections.abc import Sequence

from minirag_core.answering.citations import cite, marks
from minirag_core.answering.stream import Writer
from minirag_core.records import AnswerKind, Passage, Sentence
from minirag_core.text.dates import spell_date

NO_MODEL = "No answer model is set up, so these are the best sentences, quoted from your documents:"
NO_COUNTING = "A search sees only some rows of a table, so it cannot count or add them up. The nearest rows are:"


def quote(sources: Sequence[Passage], opening: str, ending: str = "") -> Writer:
    yield opening
    for number, source in enumerate(sources, 1):
        citation = cite(number, source, 0, len(source.text))
        yield Sentence(citation.quote, (citation,))
        dated = f"{spell_date(source.date)}: " if source.date else ""
        yield f"\n\n{dated}“{citation.quote}”{marks([citation])}"
    yield ending
    return AnswerKind.QUOTED


def verdict(finding: str, events: Sequence[Passage]) -> Writer:
    """The answer to "before or after" or "how long between", with the two messages in their order."""
    said = f"{finding}, going by when these messages were sent."
    citations = tuple(cite(number, event, 0, len(event.text)) for number, event in enumerate(events, 1))
    yield Sentence(said, citations)
    return (yield from quote(events, said + marks(citations)))


def decline(sources: Sequence[Passage]) -> Writer:
    yield "Your documents do not seem to hold the answer to this."
    if sources:
        yield " The nearest passages are " + "".join(f"[{number}]" for number in range(1, len(sources) + 1)) + "."
    return AnswerKind.DECLINED
