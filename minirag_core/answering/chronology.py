"""Questions about order. A small model cannot compare dates, so the engine finds each event and does it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from minirag_core.records import Passage
from minirag_core.text.dates import find_dates
from minirag_core.text.sentences import is_chat, speaker_at
from minirag_core.text.words import terms

_ABOUT_ORDER = re.compile(
    r"\b(?:before|after|first|earliest|earlier|later|latest|most recent(?:ly)?|last time)\b", re.IGNORECASE
)
_WANTS_EXTREME = re.compile(r"\b(?:(first time|earliest|did \w+(?: \w+)? first)|latest|most recent|last time)", re.I)
_YES_OR_NO = re.compile(r"(?:did|was|were|does|do|is|has|had|have)\b", re.IGNORECASE)
_JOINT = re.compile(r" (before|after) (?!an? |the \w+\W*$|\w+\W*$)", re.IGNORECASE)
_INTERVAL = re.compile(
    r"\b(?:how (?:long|much time|many days)|time (?:interval|gap|difference)|than \d+ \w+)\b"
    r".{0,40}?\b(?:between|from) ",
    re.IGNORECASE,
)
_INTERVAL_JOINT = re.compile(r" (and|to|until) ")
_BOUND = re.compile(r" (more|longer|less|fewer|shorter) than (\d{1,5}) (day|week)s?", re.IGNORECASE)
_SUBJECT = re.compile(r"[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_PRONOUN = re.compile(r"^(?:he|she)\b")
_OCCUR = re.compile(r" (?:occur|happen|take place|come)$")
_LEAST_EVENT_TERMS = 2
_CLOSE_SCORE = 2.5


@dataclass(frozen=True)
class Comparison:
    """ "Did A happen before B?", "How long from A to B?" or "Were A and B more than 3 days apart?" """

    first: str
    second: str
    relation: str  # "before", "after", or "between" for the time from one to the other
    bound: tuple[str, int] | None = None  # "more" or "less", and days

    def finding(self, first_at: Passage, second_at: Passage) -> str | None:
        """None unless both are dated chat messages: any other document's date is not that of what it reports."""
        if not all(each.date and is_chat(each.text) and not _is_of_other_day(each) for each in (first_at, second_at)):
            return None
        if first_at.document_id == second_at.document_id:
            if first_at.start < second_at.end and second_at.start < first_at.end:
                return None
        elif first_at.date == second_at.date:
            return None
        if self.relation != "between":
            return _yes_or_no((_moment(first_at) < _moment(second_at)) == (self.relation == "before"))
        days = abs((_day(second_at) - _day(first_at)).days)
        apart = f"{days} day{'' if days == 1 else 's'} apart"
        if self.bound is None:
            return f"They were {apart}"
        side, limit = self.bound
        return f"{_yes_or_no(days > limit if side == 'more' else days < limit)}: they were {apart}"


def is_about_order(question: str) -> bool:
    return _ABOUT_ORDER.search(question) is not None


def comparison_in(question: str) -> Comparison | None:
    is_yes_or_no, interval = _YES_OR_NO.match(question), _INTERVAL.search(question)
    if interval and not is_yes_or_no:
        return _split(question[interval.end() :], _INTERVAL_JOINT, "between")
    if interval and (bound := _BOUND.search(question)):
        found = _split(question[interval.end() :].replace(bound[0], ""), _INTERVAL_JOINT, "between")
        days = int(bound[2]) * (7 if bound[3].lower() == "week" else 1)
        return found and replace(found, bound=("more" if bound[1].lower() in ("more", "longer") else "less", days))
    return _split(question[is_yes_or_no.end() :], _JOINT) if is_yes_or_no else None


def _split(events: str, joints: re.Pattern[str], relation: str = "") -> Comparison | None:
    """Of several joints, the one that splits the text most evenly joins the events."""
    joint = min(joints.finditer(events), key=lambda each: abs(each.start() - len(events) / 2), default=None)
    if joint is None:
        return None
    first, second = _OCCUR.sub("", events[: joint.start()].strip()), events[joint.end() :].rstrip("? ")
    if min(len(terms(first)), len(terms(second))) < _LEAST_EVENT_TERMS:
        return None
    if subject := _SUBJECT.match(first):  # each event is searched for alone
        second = _PRONOUN.sub(lambda _: subject[0], second)
    return Comparison(first, second, relation or joint[1].lower())


def _yes_or_no(holds: bool) -> str:
    return "Yes" if holds else "No"


def _is_of_other_day(passage: Passage) -> bool:
    """In a log that was read as plain text, the passage's date is only that of the first message."""
    message = speaker_at(passage.text, 0)
    stamps = find_dates(passage.text[: message.start("speaker")]) if message else []
    return any(_day(passage).isoformat() not in stamp.readings for stamp in stamps)


def _day(passage: Passage) -> date:
    return date.fromisoformat((passage.date or "")[:10])


def extreme_first(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """For "the first time" or "the latest": of the passages nearly as good as the best, that one leads."""
    wanted = _WANTS_EXTREME.search(question)
    close = [each for each in passages if each.date and each.score >= passages[0].score - _CLOSE_SCORE]
    if not (wanted and close):
        return list(passages)
    extreme = (min if wanted[1] else max)(close, key=_moment)
    return [
        replace(extreme, score=passages[0].score + _CLOSE_SCORE),
        *(each for each in passages if each is not extreme),
    ]


def in_date_order(passages: Sequence[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda each: (each.date is None, _moment(each)))


def _moment(passage: Passage) -> tuple[str, int, int]:
    return passage.date or "", passage.document_id, passage.start
