"""Finds the names in a sentence by their capitals."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from minirag_core.graph import gazetteer, lexicon
from minirag_core.graph.common_words import UNTOPICAL, is_common
from minirag_core.records import EntityType
from minirag_core.text.words import STOP_WORDS, plain_spaces

_LETTERS = r"[^\W_]+(?:(?:[-&]|_++|['’](?!(?:s|S|ll|d|m|re|ve|t)\b))[^\W_]+)*"
_TOKEN = re.compile(rf"(?:[A-Z]\.)+|(?:Mr|Mrs|Ms|Dr|St|Mt|Jr)\.|{_LETTERS}|&")
# Passes over the plain small words, which are most of any text, without returning to Python for each.
_NEXT_TOKEN = re.compile(rf"(?:[\W_]++|[a-z0-9]++(?=[ ,.]))*+({_TOKEN.pattern})")
_QUOTED = re.compile(r"""["“《「] ?([^\W_a-z][^"“”《》「」\n]{1,70}?)[,.!?]? ?["”》」](?!\w)""")
# What makes an adjective of a name, and the full stop after "Malcolm X".
_TAIL = re.compile(r"-(?:[a-z]{2,}ed|born|led|like|style|only|friendly|specific|wide)$|(?<= [A-Z])\.$")
_VERB_AND_OBJECT = re.compile(r"[A-Z][a-z]+(?:s \d$|s? the [A-Z]{2})")  # "Returns 1", "Opens the PDF"
_NOT_A_LABEL = re.compile(r"\d+[:,.]\d|\d{5}")
_CLAUSE_OPENERS = tuple(':"“()[]•*-–—!?.;|')
_OFFICES = lexicon.word_set("ceo chairman coach director governor judge minister president secretary senator")
_NEVER_SURNAMES = lexicon.ORGANISATION_WORDS | lexicon.WORK_WORDS
_OPENERS = frozenset(word.title() for word in lexicon.ORDINARY)
_PLAIN_NEXT = re.compile(rf"(?! )| (?!(?:{'|'.join(lexicon.CONNECTORS)}) )[a-z]+\b(?!-)")
_MOST_WORDS = 8

_Run = list[re.Match[str]]


class Name(NamedTuple):
    start: int
    end: int
    # A lone word that opens a sentence may be an ordinary one; the rest of the document decides.
    certain: bool = True
    opens: bool = False  # it begins a sentence or a clause
    type: EntityType | None = None  # where quotation marks or an honorific tell it


def find_names(sentence: str) -> list[Name]:
    sentence = plain_spaces(sentence)
    works = [Name(*each.span(1), type=EntityType.WORK) for each in _QUOTED.finditer(sentence) if _is_title(each[1])]
    runs = [part for run in _capitalised_runs(sentence) for part in _parted_at_office(run)]
    names = [name for run in runs if (name := _name_of(sentence, run))]
    if not works:
        return names
    return works + [name for name in names if not any(work.start <= name.start < work.end for work in works)]


def _is_title(quoted: str) -> bool:
    words = quoted.split()
    long_words = [word for word in words if word.lower() not in STOP_WORDS]
    is_remark = len(words) == 1 and (quoted.lower() in lexicon.ORDINARY or len(quoted.rstrip(",.")) < 2)
    return len(words) <= _MOST_WORDS and not is_remark and not any(word.islower() for word in long_words)


def _capitalised_runs(sentence: str) -> Iterator[_Run]:
    at = 0
    while first := _NEXT_TOKEN.match(sentence, at):
        at = first.end()
        # Most sentences open with a plain word that stands alone.
        if _is_capitalised(first[1]) and not (first[1] in _OPENERS and _PLAIN_NEXT.match(sentence, at)):
            run: _Run = []
            token = _TOKEN.match(sentence, first.start(1))
            while token and (not run or _joins(run[-1][0], token)):
                run.append(token)
                at = token.end()
                token = _TOKEN.match(sentence, at + 1) if sentence.startswith(" ", at) else None
            yield run


def _is_capitalised(word: str) -> bool:
    return word != word.lower() and not word[0].isdigit() and word != "I"


def _joins(last: str, token: re.Match[str]) -> bool:
    word = token[0]
    if word[0].isdigit():  # a model's number, and not a time, a version or a postcode
        return last[0].isupper() and not _NOT_A_LABEL.match(token.string, token.start())
    return _is_capitalised(word) or word in lexicon.CONNECTORS


def _parted_at_office(run: _Run) -> list[_Run]:
    """ "Acme CEO Ann Lee" is two names."""
    for at in range(1, len(run) - 2):
        if run[at][0].lower() in _OFFICES and run[at + 1][0].istitle():
            return [run[:at], run[at:]]
    return [run]


def _name_of(sentence: str, run: _Run) -> Name | None:
    before = sentence[max(0, run[0].start() - 24) : run[0].start()].rstrip()
    opens = not any(map(str.isalnum, before)) or before.endswith(_CLAUSE_OPENERS) or not before[-1].isascii()
    titled, first, last = False, 0, len(run)
    while last and _is_dropped_behind(run[last - 1][0], run[last - 2][0].lower() if last > 1 else "the"):
        last -= 1
    while first < last and _is_dropped_in_front(run[first][0], run[last - 1][0], opens, last - first):
        titled = _is_honorific(run[first][0].lower().rstrip("."), last - first)
        first, opens = first + 1, False
    if not 0 < last - first <= _MOST_WORDS:
        return None
    start = run[first].start()
    name = _TAIL.sub("", sentence[start : run[last - 1].end()])
    if len(name.rstrip(".")) < 2 or (name != "US" and lexicon.ORDINARY.issuperset(name.lower().split())):
        return None
    is_lone_word = last - first == 1 and name[0].isupper() and name[1:].islower()
    certain = not (opens and (is_lone_word or _VERB_AND_OBJECT.match(name)))
    return Name(start, start + len(name), certain, opens, EntityType.PERSON if titled and not name.isupper() else None)


def _is_dropped_behind(word: str, previous: str) -> bool:
    if word.lower() not in lexicon.CALENDAR:
        return word in lexicon.CONNECTORS
    if word.endswith("day"):  # "Palm Sunday" is a name, and "Next Sunday" is not
        return previous in UNTOPICAL or not is_common(previous)
    return previous not in gazetteer.GIVEN_NAMES


def _is_honorific(word: str, run_length: int) -> bool:
    return word in lexicon.HONORIFICS or (word in _OFFICES and run_length > 2)


def _is_dropped_in_front(word: str, last_word: str, opens: bool, run_length: int) -> bool:
    lower = word.lower().rstrip(".")
    if word in lexicon.CONNECTORS or lower in lexicon.CALENDAR or word[0].isdigit():
        return True
    if _is_honorific(lower, run_length):
        return last_word.lower() not in _NEVER_SURNAMES  # General Motors
    return opens and run_length > 1 and not word.isupper() and lower in lexicon.ORDINARY
