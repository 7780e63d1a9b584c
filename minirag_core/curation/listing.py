"""Choosing and ordering entities and relations: search as you type, and sorted lists."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from minirag_core.curation.arrays import Floats, Ints, Mask
from minirag_core.curation.checks import checked_type
from minirag_core.curation.records import ENTITY_TYPES
from minirag_core.curation.snapshot import Snapshot
from minirag_core.errors import InvalidInput
from minirag_core.text.words import WORD, fold

_Columns = Mapping[str, Callable[[], Ints | Floats]]

_MOST_WORDS = 12
_LOOKED_AT = 300  # of the best matches, to see whether the text starts a word of the name
_TEXT_SORTS = ("name", "type", "source", "target")
_TYPE_RANKS = np.argsort(np.argsort(ENTITY_TYPES))


def of_types(graph: Snapshot, types: Iterable[str] | None) -> Mask:
    if types is None:
        return graph.alive
    wanted = [ENTITY_TYPES.index(checked_type(each)) for each in ([types] if isinstance(types, str) else types)]
    return graph.alive & np.isin(graph.types, wanted)


def best_matches(graph: Snapshot, text: str, limit: int) -> Ints:
    """A whole name first, then those with a word that the text begins, then the rest; each by importance."""
    words = _words(text)
    if not words:
        return np.zeros(0, int)
    keys = _matching_keys(graph, words)
    keys = keys[np.argsort(-graph.importance[graph.root[keys]], kind="stable")]
    whole = graph.look_up(text)
    ranked = [] if whole is None else [whole]
    best = keys[: max(limit, _LOOKED_AT)].tolist()
    ranked += graph.root[sorted(best, key=lambda key: not _begins_word(graph, key, words[0]))].tolist()
    return np.array(list(dict.fromkeys(ranked))[:limit], int)


def entity_list(graph: Snapshot, search: str, types: Iterable[str] | None, sort: str, descending: bool | None) -> Ints:
    numbers = np.flatnonzero(of_types(graph, types) & _matching(graph, search))
    columns: _Columns = {
        "importance": lambda: graph.importance,
        "name": lambda: graph.name_ranks,
        "type": lambda: _TYPE_RANKS[graph.types],
        "mentions": lambda: graph.mention_counts,
        "relations": lambda: graph.degrees,
    }
    return _ordered(graph.by_importance(numbers), columns, sort, descending)


def relation_list(graph: Snapshot, entity: str | None, search: str, sort: str, descending: bool | None) -> Ints:
    matching = _matching(graph, search)
    if entity is None:
        chosen = matching[graph.low] | matching[graph.high]
    else:
        own = graph.require(entity)
        chosen = ((graph.low == own) & matching[graph.high]) | ((graph.high == own) & matching[graph.low])
    columns: _Columns = {
        "weight": lambda: graph.weights,
        "source": lambda: graph.name_ranks[graph.sources],
        "target": lambda: graph.name_ranks[graph.targets],
        "origin": lambda: graph.origins,
    }
    return _ordered(np.flatnonzero(chosen), columns, sort, descending)


def _ordered(numbers: Ints, columns: _Columns, sort: str, descending: bool | None) -> Ints:
    if sort not in columns:
        raise InvalidInput(f"This list cannot be sorted by {sort!r}. Choose from: {', '.join(columns)}.")
    values = columns[sort]()[numbers]
    falls = sort not in _TEXT_SORTS if descending is None else descending
    ordered: Ints = numbers[np.argsort(-values if falls else values, kind="stable")]
    return ordered


def _matching(graph: Snapshot, text: str) -> Mask:
    if not (words := _words(text)):
        return graph.alive & (not text.strip())
    return graph.mask(graph.root[_matching_keys(graph, words)])[:-1]


def _words(text: str) -> list[str]:
    if not isinstance(text, str):
        raise InvalidInput(f"What to search for must be a text, not {text!r}.")
    words = WORD.findall(fold(text))[:_MOST_WORDS]
    return words[1:] if len(words) > 1 and words[0] == "the" else words  # as keys leave it out


def _matching_keys(graph: Snapshot, words: list[str]) -> Ints:
    """Those that hold every word. Aliases and new names have keys too."""
    texts, numbers = graph.key_texts, np.arange(len(graph.keys))
    for word in words:
        holds = np.strings.find(texts, word) >= 0
        texts, numbers = texts[holds], numbers[holds]
    return numbers[(graph.root[numbers] >= 0) & graph.alive[graph.root[numbers]]]


def _begins_word(graph: Snapshot, key: int, word: str) -> bool:
    return graph.keys[key].startswith(word) or any(
        each.startswith(word) for each in WORD.findall(fold(graph.names[key]))
    )
