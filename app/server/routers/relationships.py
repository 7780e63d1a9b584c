"""The graph's relationships."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.server.common import Body, Library, Limit, Offset
from app.server.replies import RelationshipReply, of_relation

router = APIRouter(prefix="/relationships", tags=["graph"])


class RelationshipChange(Body):
    type: str | None = Field(default=None, examples=["works for"])
    description: str | None = None


class NewRelationship(RelationshipChange):
    source: str
    target: str


class Relationships(BaseModel):
    relationships: list[RelationshipReply]
    total: int
    offset: int


@router.get("")
def list_relationships(
    library: Library, entity: str | None = None, sort: str = "weight", offset: Offset = 0, limit: Limit = 100
) -> Relationships:
    page = library.graph.relations(entity, sort=sort, offset=offset, limit=limit)
    return Relationships(relationships=list(map(of_relation, page.items)), total=page.total, offset=offset)


@router.post("", status_code=201)
def create_relationship(new: NewRelationship, library: Library) -> RelationshipReply:
    """Two entities have one relationship at most, so this changes any that they have."""
    return of_relation(library.graph.relate(new.source, new.target, new.type, new.description))


@router.get("/{id:path}")
def get_relationship(id: str, library: Library) -> RelationshipReply:
    return of_relation(library.graph.relation_by_id(id))


@router.put("/{id:path}")
def update_relationship(id: str, change: RelationshipChange, library: Library) -> RelationshipReply:
    relation = library.graph.relation_by_id(id)
    return of_relation(library.graph.relate(relation.source, relation.target, change.type, change.description))


@router.delete("/{id:path}")
def delete_relationship(id: str, library: Library) -> RelationshipReply:
    """Returns it as it was."""
    relation = library.graph.relation_by_id(id)
    library.graph.delete_relations(id)
    return of_relation(relation)
