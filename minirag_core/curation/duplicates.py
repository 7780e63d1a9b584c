"""Entities that may be one thing under two names. They are only suggested: the user decides."""

from collections import defaultdict
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.arrays import Floats, Ints
from minirag_core.curation.details import entity_records
from minirag_core.curation.records import Duplicate, Page
from minirag_core.curation.snapshot import Snapshot
from minirag_core.graph.overlay import pair_id
from minirag_core.records import EntityType
from minirag_core.text.words import STOP_WORDS, WORD, fold

_MOST_COMPARED = 10_000  # the most important; each is looked for under its other forms among all
_LEAST_FOR_SPELLING = 8  # letters; shorter names that differ by one are mostly different things
_LIKELIHOODS = {"short name": 0.9, "longer form": 0.8, "spelling": 0.7, "initials": 0.7, "plural": 0.6}
_LEGAL_FORMS = frozenset(("inc", "ltd", "llc", "plc", "corp", "corporation", "co", "company", "group", "gmbh", "ag"))

_Pair = tuple[int, int, str, float]  # the one to keep, the other, the reason and the score


class Duplicates:
    def __init__(self) -> None:
        self._pairs: WeakKeyDictionary[Snapshot, list[_Pair]] = WeakKeyDictionary()

    def page(self, connection: Connection, graph: Snapshot, page: slice) -> Page[Duplicate]:
        if graph not in self._pairs:
            self._pairs[graph] = _suggest(graph)
        pairs = self._pairs[graph]
        records = entity_records(connection, graph, np.array([each[:2] for each in pairs[page]], int).ravel())
        both = zip(records[0::2], records[1::2], pairs[page], strict=True)
        return Page([Duplicate(keep, other, *pair[2:]) for keep, other, pair in both], len(pairs), page.start)


def _suggest(graph: Snapshot) -> list[_Pair]:
    compared = graph.by_importance(np.flatnonzero(graph.alive & ~graph.is_a(EntityType.DATE)))[:_MOST_COMPARED].tolist()
    claims = defaultdict(list)
    for full, other, reason in (*_other_forms(graph, compared), *_misspellings(graph, compared)):
        claims[other, reason].append(full)
    settled = _settled(graph)
    found: dict[str, _Pair] = {}
    for (other, reason), owners in claims.items():
        weights = graph.mention_counts[owners] + 1
        for full, share in zip(owners, (weights / weights.sum()).tolist(), strict=True):
            # "Smith" is no duplicate of any one of twenty Smiths.
            if share >= 0.5 and (id_ := pair_id(graph.keys[full], graph.keys[other])) not in settled:
                found.setdefault(id_, (full, other, reason, _LIKELIHOODS[reason] * share))
    pairs = list(found.values())
    keep, drop = np.array([pair[:2] for pair in pairs], int).reshape(-1, 2).T
    alike = np.where(graph.types[keep] == graph.types[drop], 1, 0.8)
    matters = 0.6 + 0.4 * np.minimum(graph.importance[keep], graph.importance[drop])
    backing = (alike * matters * (0.4 + 0.6 * _shared_company(graph, keep, drop))).tolist()
    scored = [(*pair[:3], pair[3] * each) for pair, each in zip(pairs, backing, strict=True)]
    return sorted(scored, key=lambda pair: -pair[3])


def _shared_company(graph: Snapshot, one: Ints, other: Ints) -> Floats:
    """For each pair, the share of the smaller one's neighbours that the other has too."""
    from scipy.sparse import csr_array

    links = csr_array((np.ones(len(graph.low)), (graph.low, graph.high)), shape=(len(graph.keys),) * 2)
    links += links.T
    shared = (links[one] * links[other]).sum(axis=1)
    return np.asarray(shared / (1 + np.minimum(graph.degrees[one], graph.degrees[other])))


def _settled(graph: Snapshot) -> set[str]:
    """The user has dismissed these pairs, or parted one from the other."""
    edits = graph.edits
    pairs = [id_.split("~") for id_ in edits.distinct]
    pairs += [[subject.partition("~")[0], target] for subject, target in edits.partings.items()]
    return {pair_id(*map(edits.root, pair)) for pair in pairs}


def _other_forms(graph: Snapshot, compared: list[int]) -> Iterator[tuple[int, int, str]]:
    is_person = graph.is_a(EntityType.PERSON)
    for number in compared:
        for key, reason in _forms(graph.names[number], is_person[number]):
            other = int(graph.root[place]) if (place := graph.number(key)) >= 0 else -1
            if other < 0 or other == number or not graph.alive[other]:
                continue
            if reason == "initials" and not graph.names[other].isupper():
                continue
            if reason != "short name" or graph.names[other][0].isupper():
                yield number, other, reason


def _forms(name: str, is_person: bool) -> Iterator[tuple[str, str]]:
    words = WORD.findall(fold(name))
    key, telling = "".join(words), [word for word in words if word not in STOP_WORDS]
    if len(key) > 3 and not is_person:
        yield from ((plural, "plural") for plural in (f"{key}s", f"{key}es", f"{key.removesuffix('y')}ies"))
    if len(words) > 1 and words[-1] in _LEGAL_FORMS:
        yield "".join(words[:-1]), "longer form"
    if is_person and len(words) > 2:
        yield words[0] + words[-1], "longer form"
    if is_person and len(words) > 1:
        yield from ((word, "short name") for word in (words[0], words[-1]) if len(word) > 2)
    elif len(telling) > 1 and not name.islower():
        yield "".join(word[0] for word in telling), "initials"


def _misspellings(graph: Snapshot, compared: list[int]) -> Iterator[tuple[int, int, str]]:
    """Names that are the same once one letter is left out of either."""
    first: dict[str, int] = {}
    for number in compared:
        key = graph.keys[number]
        if len(key) >= _LEAST_FOR_SPELLING and key.isalpha():
            # The first and last letters tell names apart: Jason and Mason, America and American.
            forms = (key, *(key[:at] + key[at + 1 :] for at in range(1, len(key) - 1)))
            for earlier in sorted({first.setdefault(form, number) for form in forms} - {number}):
                yield earlier, number, "spelling"
