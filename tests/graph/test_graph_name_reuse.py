"""Edits that reuse a name: renaming to a merged entity's name, and taking the name of a deleted entity."""

import pytest

from minirag_core import InvalidInput, NotInGraph


def get_mention_counts(graph, *names):
    return [graph.entity(name).mentions for name in names]


@pytest.mark.both_stores
@pytest.mark.parametrize("names", [None, "Tobias Fenn"])
def test_unmerge_separates_entity_renamed_to_merged_name(graph, names):
    graph.merge("Tinker Toby", into="Tobias Fenn")
    assert graph.update_entity("Tobias Fenn", name="Tinker Toby").merged == ("Tobias Fenn",)
    graph.unmerge("Tinker Toby", names)
    entities = [graph.entity(name) for name in ("Tinker Toby", "Tobias Fenn")]
    assert [(entity.name, entity.mentions, entity.aliases) for entity in entities] == [
        ("Tinker Toby", 1, ()),
        ("Tobias Fenn", 2, ()),
    ]


def test_unmerging_former_name_leaves_other_members_with_current_name(graph):
    graph.merge(["Tinker Toby", "Edda Lorne"], into="Tobias Fenn")
    graph.update_entity("Tobias Fenn", name="Tinker Toby")
    graph.unmerge("Tinker Toby", "Tobias Fenn")
    assert (graph.entity("Tinker Toby").merged, graph.entity("Tobias Fenn").merged) == (("Edda Lorne",), ())


def test_unmerge_keeps_plain_rename_that_a_later_document_uses(rag, graph):
    graph.update_entity("Mara Quill", name="Skipper Zed")
    rag.insert("They say that Skipper Zed has retired.")
    graph.merge("Edda Lorne", into="Skipper Zed")
    entity = graph.unmerge("Skipper Zed")
    assert (entity.name, entity.mentions, entity.merged) == ("Skipper Zed", 3, ())
    with pytest.raises(InvalidInput, match="Nothing has been merged"):
        graph.unmerge("Skipper Zed")


def test_unmerge_resets_nested_entity_name_that_leaves(graph):
    graph.add_alias("Edda Lorne", "Zed")
    graph.merge("Edda Lorne", into="Tinker Toby")
    graph.update_entity("Tinker Toby", name="Zed")
    graph.merge("Zed", into="Tobias Fenn")
    graph.unmerge("Tobias Fenn", "Edda Lorne")
    graph.unmerge("Tobias Fenn")
    assert [graph.entity(name).name for name in ("Tinker Toby", "Zed")] == ["Tinker Toby", "Edda Lorne"]


def test_unmerge_returns_member_when_root_has_no_mentions_left(rag, graph):
    graph.merge("Edda Lorne", into="Tinker Toby")
    rag.remove("bees")
    assert graph.unmerge("Tinker Toby").name == "Edda Lorne"


@pytest.mark.both_stores
def test_entity_created_after_delete_inherits_nothing(graph):
    graph.merge("Tinker Toby", into="Tobias Fenn")
    graph.add_alias("Tobias Fenn", "Zed")
    graph.delete_relations(graph.relation("Tobias Fenn", "Mara Quill").id)
    graph.pin("Tobias Fenn", 1, 2)
    graph.delete_entities("Tobias Fenn")
    created = graph.create_entity("Tobias Fenn")
    assert (created.mentions, created.aliases, created.merged) == (2, (), ())
    assert graph.relation("Tobias Fenn", "Mara Quill").weight == 1
    assert not graph.overview().pinned.any()
    with pytest.raises(NotInGraph):
        graph.entity("Tinker Toby")
    graph.undo()
    graph.undo()
    assert graph.entity("Zed").merged == ("Tinker Toby", "Zed")


def test_entity_created_after_document_removal_inherits_no_alias(rag, graph, texts):
    graph.add_alias("Tinker Toby", "Bee Keeper")
    graph.update_entity("Edda Lorne", name="Zed")
    rag.remove(["bees", "song"])
    assert graph.create_entity("Tinker Toby").aliases == ()
    graph.create_entity("Zed")
    rag.insert(texts["song"])
    assert graph.entity("Edda Lorne").name == "Edda Lorne"


def test_mentions_split_to_deleted_entity_stay_deleted(graph, ids):
    graph.split("Juniper Vale", "Juniper the cat", documents=[ids["cat"]])
    graph.delete_entities("Juniper the cat")
    graph.create_entity("Juniper the cat")
    assert get_mention_counts(graph, "Juniper the cat", "Juniper Vale") == [0, 2]
    graph.delete_entities("Juniper Vale")
    assert graph.create_entity("Juniper Vale").mentions == 3


def test_dismissed_duplicate_is_suggested_again_for_new_entity(graph):
    graph.create_entity("Tobias Finn", "person")
    graph.dismiss_duplicate("Tobias Fenn", "Tobias Finn")
    assert graph.duplicates().total == 0
    graph.delete_entities("Tobias Finn")
    graph.create_entity("Tobias Finn", "person")
    assert graph.duplicates().total == 1
