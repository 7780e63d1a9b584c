"""`MiniRAG.graph`: browse the graph, edit it, arrange it and export it. Safe to share between threads."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from threading import Event

from minirag_core.curation.checks import several
from minirag_core.curation.editing import Editing
from minirag_core.curation.export.contents import Contents
from minirag_core.curation.export.formats import write_files, writer_of
from minirag_core.errors import InvalidInput
from minirag_core.paths import CURRENT_FOLDER
from minirag_core.store import edits

_FARTHEST = 1e6  # places are drawn in 32 bits


class Graph(Editing):
    def pin(self, entity: str, x: float, y: float) -> None:
        """Hold an entity at a place in the overview. Like `unpin` and `rearrange`, this is no step of undo."""
        if not all(isinstance(each, Real) and abs(float(each)) < _FARTHEST for each in (x, y)):
            raise InvalidInput(f"An entity cannot be pinned at {x!r}, {y!r}: those must be numbers below a million.")
        with self._reading() as (_, graph):
            key = graph.keys[graph.require(entity)]
        with self._indexes.database.write() as (connection, _):
            edits.pin(connection, key, float(x), float(y))

    def unpin(self, entities: str | Iterable[str] | None = None) -> None:
        """Let these go, or all."""
        with self._reading() as (connection, graph):
            keys = (
                edits.pins(connection)
                if entities is None
                else [graph.keys[graph.require(each)] for each in several(entities)]
            )
        with self._indexes.database.write() as (connection, _):
            edits.unpin(connection, keys)

    def rearrange(self) -> None:
        """Find the communities and lay the overview out afresh. Pinned entities stay."""
        with self._reading() as (_, graph):
            self._positions.rearrange(graph)

    def export(
        self, file: str | os.PathLike[str], format: str, embeddings: bool = False, cancel: Event | None = None
    ) -> list[Path]:
        """Returns the files written: this one, or for csv and neo4j one of entities and one of relations beside it.

        Setting `cancel` raises `InvalidInput`, and no file is written.
        """
        with self._contents(embeddings) as contents:
            return write_files(Path(CURRENT_FOLDER.get(), Path(file).expanduser()), format, contents, cancel)

    def export_pieces(self, format: str, embeddings: bool = False, part: str = "") -> Generator[str]:
        """The text of one file, a piece at a time. `part` is "entities" or "relations", for csv and neo4j."""
        writer = writer_of(format, part)
        with self._contents(embeddings) as contents:
            yield from writer(contents)

    @contextmanager
    def _contents(self, embeddings: bool) -> Iterator[Contents]:
        with self._reading() as (connection, graph):
            yield Contents(connection, graph, self._models.embedder if embeddings else None)
