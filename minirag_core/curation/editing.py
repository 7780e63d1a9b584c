"""Editing the graph. Each call is one step of undo, and is stored whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from minirag_core.curation.browsing import Browsing
from minirag_core.curation.checks import checked_documents, relation_ends, several
from minirag_core.curation.draft import Draft
from minirag_core.curation.parting import part
from minirag_core.curation.records import Edit, EntityMention, GraphEntity, GraphRelation, NotInGraph
from minirag_core.curation.spotting import spot_in_published
from minirag_core.curation.storing import storing
from minirag_core.indexing.indexes import Indexes
from minirag_core.models.suite import Models
from minirag_core.records import EntityType
from minirag_core.store import edits

_NAMES_KEPT = 3


class Editing(Browsing):
    def __init__(self, indexes: Indexes, models: Models, edited: Callable[[], None]) -> None:
        super().__init__(indexes, models.wait_for_searches)
        self._edited = edited
        self._models = models
        indexes.after_publish.append(spot_in_published)
        indexes.before_purge.append(edits.drop_stray_pins)

    def create_entity(
        self, name: str, type: str = EntityType.CONCEPT, description: str = "", kind: str = ""
    ) -> GraphEntity:
        """Documents that use the name, now or later, are its mentions."""
        with self._step("create_entity") as draft:
            key = draft.create(name, type, description)
            draft.set_kind(key, kind)
        return self.entity(key)

    def update_entity(
        self,
        entity: str,
        name: str | None = None,
        type: str | None = None,
        description: str | None = None,
        kind: str | None = None,
    ) -> GraphEntity:
        """Changes what is given. An empty description brings back the one from the documents."""
        with self._step("update_entity") as draft:
            key = draft.key(entity)
            # A form sends back what it was shown, and a document's sentence must not become the user's note.
            shown = self.entity(key)
            if name is not None and name != shown.name:
                draft.rename(key, name)
            if type is not None and type != shown.type:
                draft.retype(key, type)
            if description is not None and description != shown.description:
                draft.describe(key, description)
            if kind is not None and kind != shown.kind:
                draft.set_kind(key, kind)
        return self.entity(key)

    def retype(self, entities: str | Iterable[str], type: str) -> None:
        with self._step("retype") as draft:
            for entity in several(entities):
                draft.retype(draft.key(entity), type)

    def add_alias(self, entity: str, alias: str) -> GraphEntity:
        with self._step("add_alias") as draft:
            draft.add_alias(key := draft.key(entity), alias)
        return self.entity(key)

    def delete_entities(self, entities: str | Iterable[str]) -> None:
        """They stay deleted, whatever is indexed later. The documents' text is untouched."""
        with self._step("delete_entities") as draft:
            draft.delete(map(draft.key, several(entities)))

    def merge(self, entities: str | Iterable[str], into: str) -> GraphEntity:
        with self._step("merge") as draft:
            key = draft.key(into)
            draft.merge(map(draft.key, several(entities)), key)
        return self.entity(key)

    def unmerge(self, entity: str, names: str | Iterable[str] | None = None) -> GraphEntity:
        """Take out again what was merged in or added as an alias: all of it, or these names."""
        with self._step("unmerge") as draft:
            detached = draft.unmerge(key := draft.key(entity), None if names is None else several(names))
        with self._reading() as (_, graph):  # `key` is no entity any more if all its mentions were its members'
            key = next((candidate for candidate in (key, *detached) if graph.look_up(candidate) is not None), key)
        return self.entity(key)

    def split(
        self,
        entity: str,
        name: str,
        mentions: Iterable[EntityMention] = (),
        documents: Iterable[int] = (),
        type: str | None = None,
    ) -> GraphEntity:
        """Give these mentions, and those in these documents, to a namesake. It is made if it does not exist."""
        with self._step("split") as draft, self._reading() as (connection, graph):
            draft.graph = graph  # of the same moment as the sentences that are read
            key = part(connection, draft, draft.key(entity), name, type, list(mentions), checked_documents(documents))
        return self.entity(key)

    def relate(
        self, source: str, target: str, label: str | None = None, description: str | None = None
    ) -> GraphRelation:
        """Make the relation of two entities, or change it. It reads "source label target"."""
        with self._step("relate") as draft:
            with suppress(NotInGraph):
                description = None if description == self.relation(source, target).description else description
            draft.relate(draft.key(source), draft.key(target), label, description)
        return self.relation(source, target)

    def delete_relations(self, ids: str | Iterable[str]) -> None:
        with self._step("delete_relations") as draft:
            for id_ in several(ids):
                draft.delete_relation(*map(draft.key, relation_ends(id_)))

    def dismiss_duplicate(self, one: str, other: str) -> None:
        with self._step("dismiss_duplicate") as draft:
            draft.dismiss(draft.key(one), draft.key(other))

    def undo(self) -> Edit | None:
        """Returns what was undone, if there was anything."""
        return self._turn(undone=False)

    def redo(self) -> Edit | None:
        return self._turn(undone=True)

    def history(self) -> tuple[Edit | None, Edit | None]:
        """What `undo` and `redo` would do."""
        with self._indexes.database.read() as connection:
            return _edit(edits.next_step(connection, undone=False)), _edit(edits.next_step(connection, undone=True))

    @contextmanager
    def _step(self, action: str) -> Iterator[Draft]:
        with self._indexes.database.exclusively("editing"):
            with self._live.reading() as (_, graph):
                draft = Draft(graph)
            yield draft
            before, names = graph.edits.facts, list(dict.fromkeys(draft.names))[:_NAMES_KEPT]
            if changes := {fact: value for fact, value in draft.changes.items() if value != before.get(fact)}:
                with storing(self._indexes, self._models.embedder, changes) as connection:
                    edits.record(connection, action, names, before, changes)
                    edits.unpin(connection, draft.claimed_keys)
                self._edited()

    def _turn(self, undone: bool) -> Edit | None:
        with self._indexes.database.exclusively("editing"):
            with self._indexes.database.read() as connection:
                if not (step := edits.next_step(connection, undone)):
                    return None
                changes = edits.changes_to_turn(connection, step)
            with storing(self._indexes, self._models.embedder, changes) as connection:
                edits.turn(connection, step, changes)
            self._edited()
            return _edit(step)


def _edit(step: edits.Step | None) -> Edit | None:
    return Edit(step.action, step.names, step.id) if step else None
