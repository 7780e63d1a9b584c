"""The entities and relations behind a few passages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from sqlalchemy import Connection

from minirag_core.graph.overlay import EntityEdit, Overlay, load_overlay
from minirag_core.records import Entity, EntityType, GraphPath, Passage, Relation, Subgraph
from minirag_core.store import passages as stored
from minirag_core.store.rows import Mention, Role
from minirag_core.text.words import name_key

_MOST_ENTITIES = 30
# A mention with no cue is guessed to be a concept, or a person if it has two capitalised words. A real cue counts more.
_VOTES = {EntityType.CONCEPT: 1, EntityType.PERSON: 4}
_CUED_VOTES = 8


def subgraph(connection: Connection, passages: Sequence[Passage], paths: Iterable[GraphPath]) -> Subgraph:
    rows = {row.id: row for row in stored.by_ids(connection, {passage.id for passage in passages})}
    edits, found = load_overlay(connection), stored.mentions_of(connection, rows)
    mentions = {id_: edits.mentions(id_, found[id_]) for id_ in rows}
    on_path = {edits.root(name_key(name)) for path in paths if path.passage_ids[-1] in rows for name in path.entities}
    importance: dict[str, float] = defaultdict(float)
    shown: dict[int, list[Mention]] = {}
    for place, passage in enumerate(each for each in passages if each.id in rows):
        start, end = (offset - rows[passage.id].start for offset in (passage.start, passage.end))
        within = [m for m in mentions[passage.id] if (m.start < end and m.end > start) or m.key in on_path]
        shown[passage.id] = list(dict.fromkeys([*shown.get(passage.id, []), *within]))
        for mention in within:
            importance[mention.key] += (0.3 if mention.role is Role.PHRASE else 1) / (1 + place)
    keys = sorted(importance, key=lambda key: (key not in on_path, -importance[key], key))[:_MOST_ENTITIES]
    described = _described(connection, keys, edits)
    entities = [
        Entity(
            key,
            *described[key],
            key in on_path,
            tuple(id_ for id_, own in shown.items() if any(m.key == key for m in own)),
        )
        for key in keys
    ]
    relations = _relations(shown, {id_: row.text for id_, row in rows.items()}, set(keys))
    return Subgraph(entities, [each for each in relations if not edits.is_cut(each.source, each.target)])


def _described(connection: Connection, keys: list[str], edits: Overlay) -> dict[str, tuple[str, EntityType, int]]:
    """Name, type and count by a vote of all mentions, so that the order of adding does not matter."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    types: dict[str, Counter[EntityType]] = defaultdict(Counter)
    members = [member for key in keys for member in edits.members(key)]
    for key, name, entity_type, uses in stored.spellings(connection, members):
        names[key][name] += uses
        types[key][entity_type] += uses * type_votes(entity_type)
    counts = Counter({key: own.total() for key, own in names.items()})
    counts.subtract(key for _, _, key in edits.moved)
    counts.update(edits.moved.values())
    described = {}
    for key in keys:
        edit = edits.entities.get(key) or EntityEdit(key, EntityType.CONCEPT)
        name = edit.name or min(names[key], key=lambda each: (-names[key][each], each), default=edit.found_name)
        voted = min(types[key], key=lambda each: (-types[key][each], each), default=edit.found_type)
        described[key] = name, EntityType(edit.type or voted), sum(counts[each] for each in edits.members(key))
    return described


def type_votes(entity_type: EntityType) -> int:
    return _VOTES.get(entity_type, _CUED_VOTES)


def _relations(mentions: dict[int, list[Mention]], texts: dict[int, str], keys: set[str]) -> list[Relation]:
    shown_by: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    for passage_id, own in mentions.items():
        kept = sorted((mention for mention in own if mention.key in keys), key=lambda mention: mention.key)
        for one, other in combinations(kept, 2):
            if one.key != other.key and (one.start == other.start or _are_partners(one, other)):
                later = max(one, other, key=lambda mention: mention.start)
                shown_by[one.key, other.key].append((texts[passage_id][later.start : later.end], passage_id))
    return [Relation(*pair, *sentences[0], len(sentences)) for pair, sentences in shown_by.items()]


def _are_partners(one: Mention, other: Mention) -> bool:
    """People who talk to each other are related, and a document's subject to what the document names."""
    return one.role is other.role is Role.SPEAKER or Role.TITLE in (one.role, other.role)
