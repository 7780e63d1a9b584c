"""From rows of the graph's arrays to the records of entities and relations."""

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.arrays import Ints
from minirag_core.curation.descriptions import describing_mentions
from minirag_core.curation.records import ENTITY_TYPES, ORIGINS, GraphEntity, GraphRelation
from minirag_core.curation.snapshot import Snapshot
from minirag_core.graph.overlay import EntityEdit, RelationEdit, pair_id
from minirag_core.records import Passage
from minirag_core.store import passages
from minirag_core.text.words import name_key


def entity_records(connection: Connection, graph: Snapshot, numbers: Ints) -> list[GraphEntity]:
    describing = describing_mentions(connection, graph, numbers)
    sources = dict(zip(describing, sentences(connection, graph, np.array([*describing.values()], int)), strict=True))
    spellings = _spellings(graph, numbers)
    return [_entity(graph, each, spellings.get(each, []), sources.get(each)) for each in numbers.tolist()]


def relation_records(connection: Connection, graph: Snapshot, numbers: Ints) -> list[GraphRelation]:
    shown = numbers[graph.pair[numbers] >= 0]
    found = sentences(connection, graph, graph.found.pair_other[graph.pair[shown]])
    evidence = dict(zip(shown.tolist(), found, strict=True))
    return [_relation(graph, each, evidence.get(each)) for each in numbers.tolist()]


def sentences(connection: Connection, graph: Snapshot, mentions: Ints) -> list[Passage]:
    ids, starts, ends = (each[mentions].tolist() for each in (graph.found.passage, graph.found.start, graph.found.end))
    rows = {row.id: row for row in passages.by_ids(connection, set(ids))}
    return [passages.excerpt(rows[id_], start, end) for id_, start, end in zip(ids, starts, ends, strict=True)]


def _spellings(graph: Snapshot, numbers: Ints) -> dict[int, list[str]]:
    rows, size = graph.mentions_of(numbers), max(1, len(graph.found.spellings))
    entities, used = np.divmod(np.unique(graph.entity[rows] * size + graph.found.spelling[rows]), size)
    spellings: dict[int, list[str]] = {}
    for entity, spelling in zip(entities.tolist(), graph.found.spellings[used], strict=True):
        spellings.setdefault(entity, []).append(spelling)
    return spellings


def _entity(graph: Snapshot, number: int, spellings: list[str], source: Passage | None) -> GraphEntity:
    key, name, edits = graph.keys[number], graph.names[number], graph.edits
    merged = [edits.name(member) for member in edits.members(key)[1:]]
    edit, written = edits.entities.get(key), edits.description(key)
    former = [edit.found_name] if edit and edit.name else []
    separable = merged + former if edits.find_name_donor(key) else merged
    return GraphEntity(
        key=key,
        name=name,
        type=ENTITY_TYPES[graph.types[number]],
        aliases=tuple(sorted({*spellings, *merged, *former} - {name})),
        merged=tuple(sorted({other for other in separable if name_key(other) != name_key(name)})),
        description=written or (source.text if source else ""),
        source=None if written else source,
        importance=float(graph.importance[number]),
        mentions=int(graph.mention_counts[number]),
        relations=int(graph.degrees[number]),
        edited=bool(merged) or (edit is not None and edit != EntityEdit(edit.found_name, edit.found_type)),
        kind=edit.kind if edit else "",
    )


def _relation(graph: Snapshot, number: int, evidence: Passage | None) -> GraphRelation:
    source, target = int(graph.sources[number]), int(graph.targets[number])
    id_, pair = pair_id(graph.keys[source], graph.keys[target]), graph.pair[number]
    drawn = graph.drawn.get(id_) or RelationEdit("", "")
    label, description = drawn.label, drawn.description
    if pair >= 0 and (told := graph.found.pair_described[pair]) >= 0:
        described = graph.found.described[told]
        label, description = label or described.label, description or described.description
    return GraphRelation(
        id_,
        graph.keys[source],
        graph.keys[target],
        graph.names[source],
        graph.names[target],
        label,
        description or (evidence.text if evidence else ""),
        evidence,
        int(graph.weights[number]),
        ORIGINS[graph.origins[number]],
    )
