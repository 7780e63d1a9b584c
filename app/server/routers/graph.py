"""The graph as a whole: a part of it to draw, and all of it to export."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import batched, chain
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from app.server.common import Library, Limit
from minirag_core import ENTITY_TYPES, ExportFormat

router = APIRouter(tags=["graph"])

_FILES = {"graphml": ("graphml", "application/graphml+xml"), "json": ("json", "application/json")}
_ROWS_A_CHUNK = 200


class Node(BaseModel):
    id: str
    name: str
    type: str
    importance: float


class Link(BaseModel):
    source: str
    target: str
    weight: int


class Drawing(BaseModel):
    nodes: list[Node]
    links: list[Link]
    hidden_nodes: int
    hidden_links: int


@router.get("/graph")
@router.get("/graph/visualize", include_in_schema=False)
def subgraph(
    library: Library, entity: str | None = None, depth: Annotated[int, Query(ge=0, le=10)] = 1, limit: Limit = 150
) -> Drawing:
    """An entity's neighbourhood, or the most important entities, as D3 takes them."""
    graph = library.graph
    shown = graph.overview(limit=limit) if entity is None else graph.neighbourhood(entity, depth, limit)
    nodes = zip(shown.keys, shown.names, shown.types.tolist(), shown.importance.tolist(), strict=True)
    links = zip(shown.edges.tolist(), shown.weights.tolist(), strict=True)
    return Drawing(
        nodes=[Node(id=key, name=name, type=ENTITY_TYPES[kind], importance=size) for key, name, kind, size in nodes],
        links=[Link(source=shown.keys[one], target=shown.keys[other], weight=weight) for (one, other), weight in links],
        hidden_nodes=shown.hidden_entities,
        hidden_links=shown.hidden_relations,
    )


@router.get("/export", response_class=StreamingResponse)
def export(
    library: Library,
    format: ExportFormat = ExportFormat.CSV,
    include_embeddings: bool = False,
    part: Literal["", "entities", "relations"] = "",
) -> StreamingResponse:
    """csv has both in one table unless a `part` is given. neo4j needs one."""
    chunks = _chunks(library.graph.export_pieces(format, include_embeddings, part))
    first = next(chunks)  # a refusal has to come before the reply begins
    suffix, media_type = _FILES.get(format, ("csv", "text/csv"))
    saved_as = {"Content-Disposition": f'attachment; filename="{part or "graph"}.{suffix}"'}
    return StreamingResponse(chain([first], chunks), headers=saved_as, media_type=media_type)


def _chunks(pieces: Generator[str]) -> Iterator[str]:
    with closing(pieces):
        yield from map("".join, batched(pieces, _ROWS_A_CHUNK))
