"""Reading the graph. An entity is given by its key or by any of its names; `documents` narrows the graph to those."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

import numpy as np
from sqlalchemy import Connection

from minirag_core.curation import listing, mentions, pictures
from minirag_core.curation.arrays import Ints
from minirag_core.curation.checks import checked_count, checked_documents, relation_ends, several, window
from minirag_core.curation.details import entity_records, relation_records
from minirag_core.curation.duplicates import Duplicates
from minirag_core.curation.following import LiveGraph
from minirag_core.curation.layout.positions import Positions
from minirag_core.curation.losses import lost_with, part_around
from minirag_core.curation.records import (
    Community,
    Duplicate,
    EntityMention,
    GraphEntity,
    GraphRelation,
    NameSpan,
    NotInGraph,
    Page,
    PassageNode,
    Picture,
)
from minirag_core.curation.snapshot import Snapshot
from minirag_core.indexing.indexes import Indexes
from minirag_core.store import edits

Documents = Iterable[int] | None
Types = Iterable[str] | None


class Browsing:
    def __init__(self, indexes: Indexes, give_way: Callable[[], None]) -> None:
        self._indexes = indexes
        self._live = LiveGraph(indexes.database, give_way)
        self._positions = Positions(indexes.folder / "graph-layout.npz")
        self._duplicates = Duplicates()

    def counts(self) -> tuple[int, int]:
        """Of entities and of relations."""
        with self._reading() as (_, graph):
            return int(graph.alive.sum()), len(graph.low)

    def counts_only_in(self, documents: Iterable[int]) -> tuple[int, int]:
        """The entities and relations that would go with these documents."""
        ids = checked_documents(documents)
        with self._indexes.database.read() as connection:
            part = part_around(connection, ids)
        if part:
            return lost_with(part, ids)
        with self._reading() as (_, graph):
            return lost_with(graph, ids)

    def entity(self, entity: str) -> GraphEntity:
        with self._reading() as (connection, graph):
            return entity_records(connection, graph, np.array([graph.require(entity)]))[0]

    def search(self, text: str, limit: int = 20, documents: Documents = None) -> list[GraphEntity]:
        """By any part of any name."""
        with self._reading(documents) as (connection, graph):
            return entity_records(connection, graph, listing.best_matches(graph, text, checked_count(limit, "limit")))

    def entities(
        self,
        search: str = "",
        types: Types = None,
        documents: Documents = None,
        sort: str = "importance",
        descending: bool | None = None,
        offset: int = 0,
        limit: int = 100,
    ) -> Page[GraphEntity]:
        """Sorted by importance, name, type, mentions or relations. Numbers fall and texts rise, unless told."""
        with self._reading(documents) as (connection, graph):
            numbers = listing.entity_list(graph, search, types, sort, descending)
            return Page(entity_records(connection, graph, numbers[window(offset, limit)]), len(numbers), offset)

    def relation(self, source: str, target: str) -> GraphRelation:
        with self._reading() as (connection, graph):
            if (number := graph.relation_between(graph.require(source), graph.require(target))) is None:
                raise NotInGraph(f"{source} and {target} are not related.")
            return relation_records(connection, graph, np.array([number]))[0]

    def relation_by_id(self, id_: str) -> GraphRelation:
        return self.relation(*relation_ends(id_))

    def relations(
        self,
        entity: str | None = None,
        search: str = "",
        documents: Documents = None,
        sort: str = "weight",
        descending: bool | None = None,
        offset: int = 0,
        limit: int = 100,
    ) -> Page[GraphRelation]:
        """Sorted by weight, source, target or origin. `search` is for the name at either end."""
        with self._reading(documents) as (connection, graph):
            numbers = listing.relation_list(graph, entity, search, sort, descending)
            return Page(relation_records(connection, graph, numbers[window(offset, limit)]), len(numbers), offset)

    def path(self, source: str, target: str, documents: Documents = None) -> list[GraphRelation]:
        """In walking order; empty if there is none."""
        with self._reading(documents) as (connection, graph):
            return relation_records(
                connection, graph, pictures.path(graph, graph.require(source), graph.require(target))
            )

    def mentions(
        self, entity: str, documents: Documents = None, offset: int = 0, limit: int = 100
    ) -> Page[EntityMention]:
        """In date order, and the undated last."""
        with self._reading(documents) as (connection, graph):
            return mentions.in_date_order(connection, graph, graph.require(entity), window(offset, limit))

    def names_in(self, document_id: int, start: int = 0, end: int | None = None) -> list[NameSpan]:
        """In the document's text or a stretch of it. They come in order, and never overlap."""
        with self._reading() as (connection, graph):
            return mentions.names_in(connection, graph, document_id, start, end)

    def passages(
        self, entities: str | Iterable[str], documents: Documents = None, limit: int = 100
    ) -> Page[PassageNode]:
        """Those that name most of the entities first."""
        with self._reading(documents) as (connection, graph):
            return mentions.passage_nodes(connection, graph, _known(graph, entities), checked_count(limit, "limit"))

    def duplicates(self, offset: int = 0, limit: int = 50) -> Page[Duplicate]:
        """Pairs that may be one thing, the likeliest first."""
        with self._reading() as (connection, graph):
            return self._duplicates.page(connection, graph, window(offset, limit))

    def overview(self, documents: Documents = None, types: Types = None, limit: int | None = None) -> Picture:
        """The most important first."""
        with self._reading(documents) as (connection, graph):
            shown = graph.by_importance(np.flatnonzero(listing.of_types(graph, types)))
            shown = shown if limit is None else shown[window(0, limit)]
            return self._picture(connection, graph, shown, (int(graph.whole.alive.sum()), len(graph.whole.low)))

    def neighbourhood(
        self,
        entities: str | Iterable[str],
        depth: int = 1,
        limit: int = 150,
        documents: Documents = None,
        types: Types = None,
    ) -> Picture:
        """The entities themselves first, then the most closely tied of each hop."""
        with self._reading(documents) as (connection, graph):
            centres = np.array(list(dict.fromkeys(map(graph.require, several(entities)))), int)
            depth, limit = checked_count(depth, "depth"), checked_count(limit, "limit")
            shown, hops, within = pictures.neighbourhood(graph, centres, depth, limit, listing.of_types(graph, types))
            totals = int(within.sum()), int((within[graph.low] & within[graph.high]).sum())
            return self._picture(connection, graph, shown, totals, hops)

    def picture(self, entities: Iterable[str], documents: Documents = None) -> Picture:
        """Just these, and the relations among them. Any that the graph no longer has is left out."""
        with self._reading(documents) as (connection, graph):
            return self._picture(connection, graph, _known(graph, entities))

    def communities(self) -> list[Community]:
        with self._reading() as (_, graph):
            return pictures.communities(graph, self._positions.of(graph), np.flatnonzero(graph.alive))

    def _reading(self, documents: Documents = None) -> AbstractContextManager[tuple[Connection, Snapshot]]:
        return self._live.reading(None if documents is None else checked_documents(documents))

    def _picture(
        self,
        connection: Connection,
        graph: Snapshot,
        shown: Ints,
        totals: tuple[int, int] | None = None,
        hops: Ints | None = None,
    ) -> Picture:
        return pictures.picture(graph, self._positions.of(graph.whole), edits.pins(connection), shown, totals, hops)


def _known(graph: Snapshot, entities: str | Iterable[str]) -> Ints:
    numbers = dict.fromkeys(map(graph.look_up, several(entities)))
    return np.array([number for number in numbers if number is not None], int)
