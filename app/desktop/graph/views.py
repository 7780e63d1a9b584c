"""What the user asked the map to show, and what is selected in the pane."""

from dataclasses import dataclass, field
from typing import Self

from app.desktop.graph.camera import Camera
from minirag_core import EntityType, GraphEntity, GraphPath, GraphRelation, Passage


@dataclass(frozen=True)
class Overview:
    pass


@dataclass(frozen=True)
class Around:
    keys: tuple[str, ...]
    depth: int = 1
    doublings: int = 0  # how often more was asked for


@dataclass(frozen=True)
class Between:
    source: str
    target: str


@dataclass(frozen=True)
class Reasoning:
    sources: list[Passage]
    paths: list[GraphPath]


View = Overview | Around | Between | Reasoning


@dataclass(frozen=True)
class Filters:
    types: frozenset[EntityType] = frozenset(EntityType)
    documents: frozenset[int] | None = None
    passages: bool = False


@dataclass(frozen=True)
class Selection:
    keys: tuple[str, ...] = ()
    relations: tuple[tuple[str, str], ...] = ()  # the keys of each one's ends

    @classmethod
    def of(cls, *records: GraphEntity | GraphRelation) -> Self:
        keys = tuple(each.key for each in records if isinstance(each, GraphEntity))
        return cls(keys, tuple((each.source, each.target) for each in records if isinstance(each, GraphRelation)))

    @property
    def identities(self) -> set[str | frozenset[str]]:
        """A relation is the same from either end."""
        return {*self.keys, *map(frozenset, self.relations)}

    @property
    def entities(self) -> tuple[str, ...]:
        """Those selected, or at the ends of what is."""
        return self.keys or tuple(dict.fromkeys(key for ends in self.relations for key in ends))

    def __len__(self) -> int:
        return len(self.keys) + len(self.relations)


@dataclass
class Visit:
    """A view as the user left it, so that Back returns to the same picture."""

    view: View
    expanded: tuple[str, ...] = ()
    collapsed: frozenset[str] = frozenset()
    selection: Selection = field(default_factory=Selection)
    camera: Camera | None = None  # None fits the whole scene
    places: dict[str, complex] = field(default_factory=dict)  # the library keeps those of the overview
    pinned: set[str] = field(default_factory=set)
