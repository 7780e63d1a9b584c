"""What browsing and editing the graph hand to callers: plain, immutable values."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from minirag_core.errors import InvalidInput, NotFound
from minirag_core.records import EntityType, Passage

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


ENTITY_TYPES = tuple(EntityType)  # a picture's `types` are places in this
UNGROUPED = 0  # the id of the community that gathers the entities which belong to none


class NotInGraph(NotFound):
    """An entity or a relation that the graph does not have."""


class NameTaken(InvalidInput):
    """A name that another entity has. `key` is that entity's, so that a merge can be offered."""

    def __init__(self, message: str, key: str = "") -> None:  # unpickling passes only the message
        super().__init__(message)
        self.key = key


class Origin(StrEnum):
    INSTANT = "instant"  # found by rule
    ENRICHED = "enriched"  # described by a language model
    USER = "user"


ORIGINS = tuple(Origin)  # a picture's `origins` are places in this


class ExportFormat(StrEnum):
    GRAPHML = "graphml"
    JSON = "json"
    CSV = "csv"
    NEO4J = "neo4j"


@dataclass(frozen=True)
class Page[T]:
    items: list[T]
    total: int  # on all pages
    offset: int


@dataclass(frozen=True)
class GraphEntity:
    key: str  # stays the same through renames and re-indexing
    name: str
    type: EntityType
    aliases: tuple[str, ...]  # its other spellings and names
    merged: tuple[str, ...]  # those of its names that `unmerge` can take away
    description: str
    source: Passage | None  # the sentence that the description is; None when the user wrote it
    importance: float  # from 0 to 1
    mentions: int
    relations: int
    edited: bool
    kind: str = ""  # the user's own word for what it is, such as "gene"


@dataclass(frozen=True)
class GraphRelation:
    id: str  # the same whichever end is named first
    source: str  # entity keys
    target: str
    source_name: str
    target_name: str
    label: str  # such as "works for"; empty for a relation found by rule
    description: str  # the user's, else the model's, else the text of `evidence`
    evidence: Passage | None  # a sentence that shows it; None when only the user says so
    weight: int  # how often the documents relate the two
    origin: Origin


@dataclass(frozen=True)
class EntityMention:
    key: str
    spelling: str
    sentence: Passage  # with its document, date, page and offsets
    start: int  # the name itself in the document's text; the whole sentence where the name is only implied
    end: int


@dataclass(frozen=True)
class NameSpan:
    """Where a document's text names an entity."""

    start: int
    end: int
    key: str
    name: str
    type: EntityType


@dataclass(frozen=True)
class PassageNode:
    passage: Passage
    keys: tuple[str, ...]  # those of the given entities that it names


@dataclass(frozen=True)
class Duplicate:
    keep: GraphEntity  # the better one to merge into
    other: GraphEntity
    reason: str  # "plural", "short name", "initials", "longer form" or "spelling"
    score: float


@dataclass(frozen=True)
class Edit:
    action: str  # the name of the method that made it, such as "merge"
    names: tuple[str, ...]  # of the first few entities that it touched
    step: int = field(default=0, compare=False)  # tells it from the one before, which may look the same


@dataclass(frozen=True)
class Community:
    id: int
    name: str  # after its main entities; empty for the one that gathers entities with no community
    keys: tuple[str, ...]  # its main entities, most important first
    size: int
    x: float
    y: float
    radius: float


@dataclass(frozen=True, eq=False)
class Picture:
    """Entities and the relations among them. Row i of each array, and item i of each list, is one entity."""

    keys: list[str]
    names: list[str]
    types: NDArray[np.int8]
    importance: NDArray[np.float32]  # from 0 to 1
    degrees: NDArray[np.int32]  # its relations in the whole graph, shown or not
    hops: NDArray[np.int32]  # from the centre of a neighbourhood; 0 elsewhere
    positions: NDArray[np.float32]  # x and y in the overview, where neighbouring entities are about 1 apart
    pinned: NDArray[np.bool_]
    membership: NDArray[np.int32]  # the id of its community
    edges: NDArray[np.int32]  # two rows of entities for each relation
    weights: NDArray[np.int32]
    origins: NDArray[np.int8]
    communities: list[Community]  # of the entities shown, largest first
    hidden_entities: int  # left out by the limit or a filter
    hidden_relations: int
