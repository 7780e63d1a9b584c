"""One step of editing. Each method checks what it is given, and notes the facts that would change."""

import json
from collections.abc import Iterable
from typing import Any

from minirag_core.curation.checks import LONGEST_DESCRIPTION, LONGEST_NAME, checked_name, checked_text, checked_type
from minirag_core.curation.key_reuse import plan_key_reset
from minirag_core.curation.records import ENTITY_TYPES, NameTaken, NotInGraph
from minirag_core.curation.snapshot import Snapshot
from minirag_core.errors import InvalidInput
from minirag_core.graph.overlay import DISTINCT, ENTITY, RELATION, EntityEdit, RelationEdit, pair_id
from minirag_core.text.words import name_key


class Draft:
    def __init__(self, graph: Snapshot) -> None:
        self.graph = graph
        self.changes: dict[tuple[str, str], str | None] = {}
        self.names: list[str] = []  # of the entities touched
        self.claimed_keys: list[str] = []

    def key(self, entity: str) -> str:
        number = self.graph.require(entity)
        self.names.append(self.graph.names[number])
        return self.graph.keys[number]

    def put(self, kind: str, subject: str, value: object) -> None:
        self.changes[kind, subject] = None if value is None else json.dumps(value)

    def create(self, name: str, entity_type: str, description: str) -> str:
        name = checked_name(name)
        key = self.claim_key(name)
        self.names.append(name)
        self.put(ENTITY, key, EntityEdit(name, checked_type(entity_type), name, entity_type, created=True))
        self._change(key, description=checked_text(description, "description", LONGEST_DESCRIPTION))
        return key

    def rename(self, key: str, name: str) -> None:
        name = checked_name(name)
        self.add_alias(key, name)
        edits, member = self.graph.edits, name_key(name)
        is_other_member = member in edits.members(key) and member not in (key, name_key(edits.name(key)))
        if is_other_member and self.graph.is_standalone(member):  # see `Overlay.find_name_donor`
            self._change(member, name=self.edit(member).name or name)
        self._change(key, name=name)

    def retype(self, key: str, entity_type: str) -> None:
        self._change(key, type=checked_type(entity_type), kind="")

    def set_kind(self, key: str, kind: str) -> None:
        self._change(key, kind=checked_text(kind, "kind", LONGEST_NAME))

    def describe(self, key: str, description: str) -> None:
        description = checked_text(description, "description", LONGEST_DESCRIPTION)
        if description != self.graph.edits.description(key):
            self._clear_descriptions(key)
            self._change(key, description=description)

    def add_alias(self, key: str, alias: str) -> None:
        alias = checked_name(alias)
        if self.graph.look_up(alias) != self.graph.number(key):
            self.put(ENTITY, self.claim_key(alias), EntityEdit(alias, self.edit(key).found_type, merged_into=key))
            self._change(key)

    def delete(self, keys: Iterable[str]) -> None:
        """What the user wrote about it goes too, so that a new entity of that name starts afresh."""
        keys = set(keys)
        for key in keys:
            self._clear_descriptions(key)
            self._change(key, deleted=True)
        for id_, edit in self.graph.edits.relations.items():
            if not edit.deleted and not keys.isdisjoint(map(self.graph.edits.root, (edit.source, edit.target))):
                self.put(RELATION, id_, None)

    def merge(self, keys: Iterable[str], into: str) -> None:
        others = [key for key in keys if key != into]
        if not others:
            raise InvalidInput("Merging takes at least two different entities.")
        for key in others:
            self._change(key, merged_into=into)
        self._change(into)

    def unmerge(self, key: str, names: Iterable[str] | None) -> list[str]:
        """Return the keys that no longer belong to `key`."""
        edits = self.graph.edits
        children, donor = edits.get_children(key), edits.find_name_donor(key)
        if names is None:  # those merged earlier into one of these stay with it
            chosen = [child for child in children if child == donor or child != name_key(edits.name(key))]
        else:
            candidates = edits.members(key)[1:] + ([key] if donor else [])
            chosen = [self._member(key, candidates, name) for name in names]
        if not chosen:
            raise InvalidInput(f"Nothing has been merged into {self.names[0]}.")
        if donor and key in chosen:  # the former name leaves, so the other members stay with the current name
            for child in children:
                self._change(child, merged_into=donor)
            chosen[chosen.index(key)] = donor
        for member in chosen:
            self._change(member, merged_into=None)
        self._reset_detached_names(edits.members(key))
        return chosen

    def relate(self, source: str, target: str, label: str | None, description: str | None) -> None:
        if source == target:
            raise InvalidInput("A relation takes two different entities.")
        before = self.graph.drawn.get(pair_id(source, target), RelationEdit(source, target))
        label = before.label if label is None else checked_text(label, "label", LONGEST_NAME)
        if description is not None:
            before = before._replace(description=checked_text(description, "description", LONGEST_DESCRIPTION))
        self._set_relation(RelationEdit(source, target, label, before.description))

    def delete_relation(self, source: str, target: str) -> None:
        if self.graph.relation_between(self.graph.number(source), self.graph.number(target)) is None:
            raise NotInGraph(f"{self.names[-2]} and {self.names[-1]} are not related.")
        self._set_relation(RelationEdit(source, target, deleted=True))

    def dismiss(self, one: str, other: str) -> None:
        self.put(DISTINCT, pair_id(one, other), True)

    def claim_key(self, name: str) -> str:
        """Return the key for a new entity or alias called `name`, with the edits of its previous owner reset."""
        if (number := self.graph.look_up(name)) is not None:
            other = self.graph.names[number]
            raise NameTaken(f"The name {name} belongs to the entity {other}.", self.graph.keys[number])
        edits, key = self.graph.edits, name_key(name)
        for kind, subject, value in plan_key_reset(edits, key):
            self.put(kind, subject, value)
        if key in edits.entities:
            self._change(key, merged_into=None)
            self._reset_detached_names(edits.members(edits.root(key)))
        self.claimed_keys.append(key)
        return key

    def edit(self, key: str) -> EntityEdit:
        if pending := self.changes.get((ENTITY, key)):
            return EntityEdit(*json.loads(pending))
        number = self.graph.number(key)
        return self.graph.edits.entities.get(key) or EntityEdit(
            self.graph.names[number], ENTITY_TYPES[self.graph.types[number]]
        )

    def _change(self, key: str, **fields: Any) -> None:
        self.put(ENTITY, key, self.edit(key)._replace(**fields))

    def _reset_detached_names(self, members: list[str]) -> None:
        """Undo the rename of any of `members` whose name now resolves to another entity."""
        after = self.graph.edits.with_changes(self.changes)
        for member in members:
            owner = name_key(after.name(member))
            if owner in members and after.root(owner) != after.root(member):
                self._change(member, name=None)

    def _member(self, key: str, members: list[str], name: str) -> str:
        for member in members:
            own_name = self.edit(member).found_name if member == key else self.graph.edits.name(member)
            if name == member or name_key(name) in (member, name_key(own_name)):
                return member
        raise NotInGraph(f"{name} has not been merged into {self.graph.names[self.graph.number(key)]}.")

    def _clear_descriptions(self, key: str) -> None:
        for member in self.graph.edits.members(key):
            if self.edit(member).description:
                self._change(member, description="")

    def _set_relation(self, relation: RelationEdit) -> None:
        """It replaces what the user had said of the two, under any of their names."""
        edits = self.graph.edits
        for one in edits.members(relation.source):
            for other in edits.members(relation.target):
                self.put(RELATION, pair_id(one, other), None)
        self.put(RELATION, pair_id(relation.source, relation.target), relation)
        self._change(relation.source)
        self._change(relation.target)
