"""What an export holds: a flat row for each entity and each relation, made a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation.details import entity_records, relation_records
from minirag_core.curation.records import GraphEntity, GraphRelation
from minirag_core.curation.snapshot import Snapshot
from minirag_core.models.embedder import Embedder
from minirag_core.records import Passage

Row = dict[str, Any]  # None where there is no value
Columns = dict[str, Any]  # the type of each

_SOURCE = {"document": str, "page": int}
_ENTITY = {"id": str, "name": str, "type": str, "aliases": list[str], "description": str, "importance": float}
RELATION_COLUMNS: Columns = {
    **dict.fromkeys(("source", "target", "source_name", "target_name", "label", "description", "origin"), str),
    "weight": int,
    **_SOURCE,
}
_BATCH = 1000


@dataclass(frozen=True)
class Contents:
    connection: Connection
    graph: Snapshot
    embedder: Embedder | None  # given when embeddings are wanted

    @property
    def entity_columns(self) -> Columns:
        return _ENTITY | {"mentions": int} | _SOURCE | ({"embedding": list[float]} if self.embedder else {})

    def entities(self) -> Iterator[Row]:
        for batch in batched(np.flatnonzero(self.graph.alive), _BATCH):
            rows = list(map(_entity_row, entity_records(self.connection, self.graph, np.array(batch))))
            if self.embedder:
                made = self.embedder.embed_passages([f"{row['name']}\n{row['description']}" for row in rows])
                for row, parts in zip(rows, made, strict=True):
                    row["embedding"] = parts[0].astype(float).round(6).tolist()
            yield from rows

    def relations(self) -> Iterator[Row]:
        # In the order of their sentences, so that each passage is read about once.
        order = np.argsort(np.append(self.graph.found.pair_other, -1)[self.graph.pair], kind="stable")
        for batch in batched(order, _BATCH):
            yield from map(_relation_row, relation_records(self.connection, self.graph, np.array(batch)))


def _entity_row(entity: GraphEntity) -> Row:
    own = (
        entity.key,
        entity.name,
        entity.type.value,
        list(entity.aliases),
        entity.description,
        round(entity.importance, 4),
    )
    return dict(zip(_ENTITY, own, strict=True)) | {"mentions": entity.mentions} | _source(entity.source)


def _relation_row(relation: GraphRelation) -> Row:
    return {name: getattr(relation, name, None) for name in RELATION_COLUMNS} | _source(relation.evidence)


def _source(sentence: Passage | None) -> Row:
    return {"document": sentence.document, "page": sentence.page} if sentence else dict.fromkeys(_SOURCE)
