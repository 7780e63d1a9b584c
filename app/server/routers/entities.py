"""The graph's entities."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.server.common import Body, Library, Limit, Offset
from app.server.replies import EntityReply, of_entity
from minirag_core import type_and_kind

router = APIRouter(prefix="/entities", tags=["graph"])
_TYPES = "person, organisation, place, date, work, concept, or a word of your own"


class NewEntity(Body):
    name: str
    type: str = Field(default="concept", description=_TYPES)
    description: str = ""


class EntityChange(Body):
    name: str | None = None
    type: str | None = Field(default=None, description=_TYPES)
    description: str | None = None


class Entities(BaseModel):
    entities: list[EntityReply]
    total: int
    offset: int


@router.get("")
def list_entities(
    library: Library,
    search: Annotated[str, Query(max_length=1000)] = "",
    type: Annotated[list[str] | None, Query()] = None,
    sort: str = "importance",
    offset: Offset = 0,
    limit: Limit = 100,
) -> Entities:
    page = library.graph.entities(search, type, sort=sort, offset=offset, limit=limit)
    return Entities(entities=list(map(of_entity, page.items)), total=page.total, offset=offset)


@router.post("", status_code=201)
def create_entity(entity: NewEntity, library: Library) -> EntityReply:
    entity_type, kind = type_and_kind(entity.type)
    return of_entity(library.graph.create_entity(entity.name, entity_type, entity.description, kind))


@router.get("/{name:path}")
def get_entity(name: str, library: Library) -> EntityReply:
    return of_entity(library.graph.entity(name))


@router.put("/{name:path}")
def update_entity(name: str, change: EntityChange, library: Library) -> EntityReply:
    """Changes what is given."""
    entity_type, kind = (None, None) if change.type is None else type_and_kind(change.type)
    return of_entity(library.graph.update_entity(name, change.name, entity_type, change.description, kind))


@router.delete("/{name:path}")
def delete_entity(name: str, library: Library) -> EntityReply:
    """With its relationships. Returns it as it was."""
    entity = library.graph.entity(name)
    library.graph.delete_entities(entity.key)
    return of_entity(entity)
