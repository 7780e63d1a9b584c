"""Random edit sequences, compared with a model in which a new entity is a new object and so can inherit nothing."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import combinations

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from minirag_core import InvalidInput, MiniRAG

SENTENCES = {"first": ("Mara Quill", "Tobias Fenn"), "second": ("Tobias Fenn", "Edda Lorne")}
NAMES = ["Mara Quill", "Tobias Fenn", "Edda Lorne", "Zed Orrin"]
CHOICES = st.integers(0, 11)  # an index into the applicable values, modulo their count


@dataclass(eq=False)
class Node:
    """An entity, or one of the entities and aliases that were merged into it."""

    original_name: str
    renamed_to: str | None = None
    children: list[Node] = field(default_factory=list)
    is_created: bool = False
    is_rename_alias: bool = False

    @property
    def name(self):
        return self.renamed_to or self.original_name

    def list_nodes(self):
        return [self, *(node for child in self.children for node in child.list_nodes())]

    def list_names(self):
        return [node.original_name for node in self.list_nodes()]


@dataclass
class Model:
    roots: list[Node]
    owners: dict[tuple[str, str], Node]  # by document and mentioned name
    relations: list[tuple[Node, Node]] = field(default_factory=list)

    def find_root(self, node):
        return next((root for root in self.roots if node in root.list_nodes()), None)

    def count_mentions(self, node):
        return sum(owner in node.list_nodes() for owner in self.owners.values())

    def list_user_pairs(self):
        pairs = ({self.find_root(source), self.find_root(target)} for source, target in self.relations)
        return [pair for pair in pairs if len(pair) == 2 and None not in pair]

    def list_entities(self):
        return [
            root
            for root in self.roots
            if self.count_mentions(root)
            or any(node.is_created for node in root.list_nodes())
            or any(root in pair for pair in self.list_user_pairs())
        ]

    def list_free_names(self):
        return [name for name in NAMES if not any(name in root.list_names() for root in self.list_entities())]

    def add_node(self, name, **fields):
        """Give `name` and its mentions to a new node, and dissolve the unlisted entity that had it."""
        for root in [root for root in self.roots if name in root.list_names()]:
            for node in root.list_nodes():
                if node.original_name == name:
                    self.roots += node.children
                node.children = [child for child in node.children if child.original_name != name]
            for node in root.list_nodes():
                if node.name not in node.list_names():
                    node.renamed_to = None
        self.roots = [root for root in self.roots if root.original_name != name]
        node = Node(name, **fields)
        for mention, owner in self.owners.items():
            if mention[1] == name and not self.find_root(owner):
                self.owners[mention] = node
        return node


def choose(values, index):
    return values[index % len(values)]


class EditMachine(RuleBasedStateMachine):
    def __init__(self, rag):
        super().__init__()
        self.graph = rag.graph
        self.document_ids = {document.name: document.id for document in rag.documents()}
        nodes = {name: Node(name) for name in NAMES[:3]}
        owners = {(document, name): nodes[name] for document, names in SENTENCES.items() for name in names}
        self.model = Model(list(nodes.values()), owners)
        self.undo_stack, self.redo_stack = [], []

    def teardown(self):
        while self.graph.undo():
            pass

    def apply(self, method, *arguments, **options):
        """Call the engine. The caller then makes the same change to the model."""
        previous_edit = self.graph.history()[0]
        getattr(self.graph, method)(*arguments, **options)
        if previous_edit is None or previous_edit.step != self.graph.history()[0].step:
            self.undo_stack.append(deepcopy(self.model))
            self.redo_stack.clear()

    @precondition(lambda self: self.model.list_free_names())
    @rule(index=CHOICES)
    def create(self, index):
        name = choose(self.model.list_free_names(), index)
        self.apply("create_entity", name)
        node = self.model.add_node(name, is_created=True)
        self.model.roots.append(node)

    @precondition(lambda self: self.model.list_entities())
    @rule(index=CHOICES, name_index=CHOICES)
    def rename(self, index, name_index):
        entity, free_names = choose(self.model.list_entities(), index), self.model.list_free_names()
        name = choose([*entity.list_names(), *free_names], name_index)
        if name == entity.name:
            return
        self.apply("update_entity", entity.name, name=name)
        if name in free_names:
            entity.children.append(self.model.add_node(name, is_rename_alias=True))
        for child in entity.children:
            if child.original_name == name and name not in free_names:
                is_related = any(node in pair for pair in self.model.relations for node in child.list_nodes())
                child.is_rename_alias &= not (self.model.count_mentions(child) or is_related)
        entity.renamed_to = name

    @precondition(lambda self: len(self.model.list_entities()) > 1)
    @rule(index=CHOICES, is_reversed=st.booleans())
    def merge(self, index, is_reversed):
        member, entity = choose(list(combinations(self.model.list_entities(), 2)), index)[:: -1 if is_reversed else 1]
        self.apply("merge", member.name, into=entity.name)
        self.model.roots.remove(member)
        member.is_rename_alias = False
        entity.children.append(member)

    @precondition(lambda self: any(entity.children for entity in self.model.list_entities()))
    @rule(index=CHOICES)
    def unmerge(self, index):
        entity = choose([entity for entity in self.model.list_entities() if entity.children], index)
        kept = [child for child in entity.children if child.is_rename_alias and child.original_name == entity.name]
        if kept == entity.children:
            with pytest.raises(InvalidInput, match="Nothing has been merged"):
                self.graph.unmerge(entity.name)
            return
        self.apply("unmerge", entity.name)
        self.model.roots += [child for child in entity.children if child not in kept]
        entity.children, entity.renamed_to = kept, entity.name if kept else None

    @precondition(lambda self: self.model.list_entities())
    @rule(index=CHOICES)
    def delete(self, index):
        entity = choose(self.model.list_entities(), index)
        self.apply("delete_entities", entity.name)
        self.model.roots.remove(entity)

    @precondition(lambda self: len(self.model.list_entities()) > 1)
    @rule(index=CHOICES)
    def relate(self, index):
        source, target = choose(list(combinations(self.model.list_entities(), 2)), index)
        self.apply("relate", source.name, target.name)
        others = [pair for pair in self.model.relations if set(map(self.model.find_root, pair)) != {source, target}]
        self.model.relations = [*others, (source, target)]

    @precondition(lambda self: "Zed Orrin" in self.model.list_free_names())
    @rule(mention=st.sampled_from([(document, name) for document, names in SENTENCES.items() for name in names]))
    def split(self, mention):
        if entity := self.model.find_root(self.model.owners[mention]):
            self.apply("split", entity.name, "Zed Orrin", documents=[self.document_ids[mention[0]]])
            node = self.model.add_node("Zed Orrin")
            self.model.roots.append(node)
            for other, owner in self.model.owners.items():
                if other[0] == mention[0] and owner in entity.list_nodes():
                    self.model.owners[other] = node

    @precondition(lambda self: self.undo_stack)
    @rule()
    def undo(self):
        assert self.graph.undo()
        self.redo_stack.append(self.model)
        self.model = self.undo_stack.pop()

    @precondition(lambda self: self.redo_stack)
    @rule()
    def redo(self):
        assert self.graph.redo()
        self.undo_stack.append(self.model)
        self.model = self.redo_stack.pop()

    @invariant()
    def check_entities_and_relations(self):
        entities = self.graph.entities().items
        assert sorted((entity.name, entity.mentions) for entity in entities) == sorted(
            (entity.name, self.model.count_mentions(entity)) for entity in self.model.list_entities()
        )
        for entity in self.model.list_entities():
            assert {self.graph.entity(name).name for name in entity.list_names()} == {entity.name}
        for name in self.model.list_free_names():
            assert not self.graph.picture([name]).keys
        relations = [relation for relation in self.graph.relations().items if relation.origin == "user"]
        assert {frozenset((relation.source_name, relation.target_name)) for relation in relations} == {
            frozenset(entity.name for entity in pair) for pair in self.model.list_user_pairs()
        }


def test_edit_sequences_match_model(tmp_path):
    with MiniRAG(tmp_path, enable_rerank=False) as rag:
        rag.insert([f"Every winter {one} hires {other}." for one, other in SENTENCES.values()], list(SENTENCES))
        options = settings(max_examples=15, stateful_step_count=16, phases=[Phase.generate])  # shrinking takes minutes
        run_state_machine_as_test(lambda: EditMachine(rag), settings=options)
