import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from minirag_core import InvalidInput, MiniRAG, ModelError, QueryParam
from minirag_core.curation.records import Edit, NameTaken, NotInGraph

pytestmark = pytest.mark.both_stores


def reached(rag, question, mode="local", **options):
    """The names that the graph walked, by the document that they led to."""
    found = rag.search(question, QueryParam(mode=mode, **options))
    documents = {each.id: each.document for each in found.passages}
    return {documents[path.passage_ids[-1]]: path.entities for path in found.paths}


def neighbours(graph, entity):
    return set(graph.neighbourhood(entity).names[1:])


def test_a_new_name_starts_the_walk_and_gathers_later_mentions(rag, graph):
    renamed = graph.update_entity("Mara Quill", name="Skipper Zed", type="work")
    assert (renamed.key, renamed.name, renamed.type, renamed.aliases) == (
        "maraquill",
        "Skipper Zed",
        "work",
        ("Mara Quill",),
    )
    assert reached(rag, "Where does Skipper Zed work?")["harbour"] == ("Skipper Zed",)
    graph.add_alias("Edda Lorne", "Bee Keeper")
    assert rag.search("Bee Keeper", QueryParam(mode="naive")).passages[0].document == "song"
    rag.insert("They say that Skipper Zed has retired.")
    assert graph.entity("maraquill").mentions == 3
    assert [each.name for each in graph.search("zed")] == ["Skipper Zed"]


def test_merged_entities_bridge_until_they_are_parted_again(rag, graph):
    question = "What does the man hired by Mara Quill keep?"
    assert "bees" not in reached(rag, question)
    merged = graph.merge(["Tinker Toby"], into="Tobias Fenn")
    assert (merged.mentions, merged.merged) == (3, ("Tinker Toby",))
    assert reached(rag, question)["bees"] == ("Mara Quill", "Tobias Fenn")
    found = rag.search(question)
    assert {each.name: each.mentions for each in rag.subgraph(found.passages, found.paths).entities}["Tobias Fenn"] == 3
    assert graph.unmerge("Tobias Fenn").mentions == 2
    assert "bees" not in reached(rag, question)


def test_a_deleted_entity_neither_bridges_nor_comes_back(rag, graph):
    assert "ferry" in reached(rag, "Whom does Mara Quill hire?")
    graph.delete_entities("Tobias Fenn")
    rag.insert("Later on Tobias Fenn met Mara Quill.")
    assert "ferry" not in reached(rag, "Whom does Mara Quill hire?")
    assert neighbours(graph, "Mara Quill") == {"Port Ellery"}
    assert graph.search("Tobias") == []
    assert graph.create_entity("Tobias Fenn").mentions == 3


def test_a_created_entity_is_mentioned_wherever_its_name_is_used(rag, graph):
    before = graph.counts()
    assert graph.create_entity("Harbour master").mentions == 1
    rag.insert("The old harbour-master taught Edda Lorne to sail. No harbour masterpiece.", "sailing")
    assert neighbours(graph, "harbour master") == {"Mara Quill", "Port Ellery", "Edda Lorne"}
    assert reached(rag, "Who is Mara Quill?")["sailing"] == ("Mara Quill", "Harbour master")
    rag.remove("sailing")
    graph.undo()
    assert graph.counts() == before
    assert graph.create_entity("The").mentions == 0


def test_namesakes_stay_parted_when_their_document_changes(rag, graph, ids, texts):
    assert "song" in reached(rag, "Who lives by Lake Orrin?")
    cat = graph.split("Juniper Vale", "Juniper the cat", documents=[ids["cat"]], type="concept")
    rag.insert(f"At night Juniper Vale sleeps. {texts['cat']}", "cat")
    assert (graph.entity(cat.key).mentions, neighbours(graph, cat.key)) == (2, {"Lake Orrin"})
    assert neighbours(graph, "Juniper Vale") == {"Halcyon Records", "Edda Lorne"}
    assert "song" not in reached(rag, "Who lives by Lake Orrin?")
    assert reached(rag, "What does Juniper the cat chase?")["cat"] == ("Juniper the cat",)


def test_a_parted_mention_follows_its_sentence(rag, graph, texts):
    chosen = [each for each in graph.mentions("Juniper Vale").items if "outsells" in each.sentence.text]
    graph.split("Juniper Vale", "Juniper Vale (band)", chosen)
    rag.insert(f"This line is new. {texts['song']}", "song")
    assert neighbours(graph, "Juniper Vale (band)") == {"Edda Lorne"}
    graph.split("Juniper Vale (band)", "Juniper Vale", graph.mentions("Juniper Vale (band)").items)
    assert (graph.entity("Juniper Vale").mentions, graph.search("band")) == (3, [])


def test_a_relation_of_the_users_answers_a_question_as_a_note(rag, graph, ids):
    question = "Who is the godmother of Edda Lorne?"
    relation = graph.relate("Mara Quill", "Edda Lorne", "is the godmother of")
    assert (relation.source_name, relation.origin, relation.evidence) == ("Mara Quill", "user", None)
    answer = rag.ask(question).answer
    citation = answer.sentences[0].citations[0]
    assert citation.quote == rag.document_text(citation.document_id) == "Mara Quill is the godmother of Edda Lorne."
    assert answer.sources[citation.number - 1].title == "Your note"
    scoped = rag.search(question, QueryParam(documents=[ids["song"], ids["harbour"]]))
    assert {each.document for each in scoped.passages} <= {"song", "harbour"}
    graph.update_entity("Mara Quill", name="Mara Stone")
    assert rag.search(question).passages[0].text == "Mara Stone is the godmother of Edda Lorne."
    graph.delete_relations(relation.id)
    assert not any("godmother" in each.text for each in rag.search(question).passages)


def test_a_description_is_found_by_its_meaning(rag, graph):
    found = graph.entity("Edda Lorne")
    graph.update_entity("Edda Lorne", description="She is allergic to peanuts.")
    best = rag.search("food intolerance", QueryParam(mode="naive")).passages[0]
    assert best.text == "Edda Lorne — She is allergic to peanuts."
    assert graph.update_entity("Edda Lorne", description="") == found


def test_an_edit_whose_note_cannot_be_embedded_changes_nothing(rag, graph, monkeypatch):
    def fail(_):
        raise ModelError("no embedder")

    monkeypatch.setattr(rag.models.embedder, "embed_passages", fail)
    with pytest.raises(ModelError):
        graph.create_entity("Ivo Brandt", description="A pilot.")
    assert (graph.search("Ivo"), graph.history()) == ([], (None, None))


def test_a_deleted_relation_does_not_take_anothers_with_it_in_a_merge(rag, graph):
    graph.delete_relations(graph.relation("Tinker Toby", "Lake Orrin").id)
    assert "bees" not in reached(rag, "Who keeps beehives?", "global")
    graph.merge("Tinker Toby", into="Juniper Vale")
    assert graph.relation("Juniper Vale", "Lake Orrin").weight == 1


def test_a_deleted_relation_is_not_walked(rag, graph):
    graph.delete_relations(graph.relation("Mara Quill", "Tobias Fenn").id)
    assert "ferry" not in reached(rag, "Whom does Mara Quill hire?")


def test_a_form_sent_back_unchanged_makes_no_note(rag, graph):
    mara = graph.entity("Mara Quill")
    assert graph.update_entity(mara.key, mara.name, mara.type, mara.description) == mara
    assert graph.history() == (None, None)
    graph.relate("Mara Quill", "Tobias Fenn", "employs", graph.relation("Mara Quill", "Tobias Fenn").description)
    rag.remove("harbour")
    assert graph.relation("Mara Quill", "Tobias Fenn").description == ""


def test_undo_and_redo_work_after_a_restart(rag, graph):
    graph.merge("Tinker Toby", into="Tobias Fenn")
    graph.delete_entities("Edda Lorne")
    graph.undo()
    rag.close()
    with MiniRAG(rag.working_dir) as again:
        merge = Edit("merge", ("Tobias Fenn", "Tinker Toby"))
        assert again.graph.history() == (merge, Edit("delete_entities", ("Edda Lorne",)))
        assert again.graph.undo() == merge
        assert again.graph.entity("Tinker Toby").name == "Tinker Toby"
        assert again.graph.redo() == merge
        again.graph.retype("Lake Orrin", "work")
        assert again.graph.redo() is None


def test_edits_that_make_no_sense_are_refused_whole(graph, ids):
    with pytest.raises(NameTaken) as taken:
        graph.update_entity("Tinker Toby", name="tobias fenn")
    assert taken.value.key == "tobiasfenn"
    for call, cause in [
        (lambda: graph.create_entity("???"), "a letter or a digit"),
        (lambda: graph.create_entity("x" * 201), "at most 200"),
        (lambda: graph.update_entity("Mara Quill", name="Mara Stone", type="animal"), "not a type"),
        (lambda: graph.delete_entities(["Mara Quill", "Nobody"]), "no entity 'Nobody'"),
        (lambda: graph.merge("Mara Quill", "maraquill"), "two different"),
        (lambda: graph.relate("Mara Quill", "maraquill"), "two different"),
        (lambda: graph.unmerge("Mara Quill"), "Nothing has been merged"),
        (lambda: graph.split("Mara Quill", "Other Mara", documents=[ids["cat"]]), "none of these"),
        (lambda: graph.split("Mara Quill", "Other Mara", mentions=["first"]), "EntityMention"),
        (lambda: graph.split("Mara Quill", "MARA QUILL", documents=[ids["harbour"]]), "tells it from"),
        (lambda: graph.delete_relations("maraquill~eddalorne"), "not related"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            call()
    assert graph.history() == (None, None)
    with pytest.raises(NotInGraph):
        graph.entity("Mara Stone")


NAMES = st.sampled_from(["Mara Quill", "Tobias Fenn", "Juniper Vale", "Lake Orrin", "ferry", "Zed"])
WORDS = st.sampled_from(["", "knows the tides"])
EDITS = st.lists(
    st.one_of(
        st.tuples(st.just("create_entity"), NAMES, st.just("person"), WORDS),
        st.tuples(st.just("update_entity"), NAMES, st.none() | NAMES, st.just("work"), st.none() | WORDS),
        st.tuples(st.sampled_from(["merge", "add_alias", "dismiss_duplicate", "unmerge"]), NAMES, NAMES),
        st.tuples(st.sampled_from(["delete_entities", "unmerge"]), NAMES),
        st.tuples(st.just("relate"), NAMES, NAMES, WORDS),
        st.tuples(st.just("delete_relations"), st.tuples(NAMES, NAMES).map("~".join)),
        st.tuples(st.just("split"), NAMES, NAMES, st.just(()), st.sets(st.integers(1, 5), min_size=2)),
    ),
    min_size=4,
    max_size=14,
)


@pytest.fixture(scope="module")
def long_lived(tmp_path_factory, texts):
    with MiniRAG(tmp_path_factory.mktemp("shared"), enable_rerank=False) as rag:
        rag.insert(list(texts.values()), list(texts))
        yield rag


def state(rag):
    """All that a user can see of the graph and its notes, apart from the ids and versions of passages."""
    found = rag.search("Who knows Zed, the ferry or Mara Quill?", QueryParam(mode="naive", context_tokens=4000))
    return (
        [replace(each, source=None) for each in rag.graph.entities().items],
        [replace(each, evidence=None) for each in rag.graph.relations().items],
        sorted(each.text for each in found.passages if each.title == "Your note"),
    )


@settings(max_examples=12, phases=[Phase.generate])  # shrinking would take minutes
@given(EDITS)
def test_any_edits_outlive_reindexing_and_can_be_undone_and_redone(long_lived, texts, edits):
    graph = long_lived.graph
    start = state(long_lived)
    try:
        for method, *arguments in edits:
            with suppress(InvalidInput):
                getattr(graph, method)(*arguments)
        edited = state(long_lived)
        long_lived.insert(["Nothing."] * len(texts), list(texts))
        graph.counts()
        long_lived.insert(list(texts.values())[::-1], list(texts)[::-1])
        assert state(long_lived) == edited
        undone = len(list(iter(graph.undo, None)))
        assert state(long_lived) == start
        assert all(graph.redo() for _ in range(undone))
        assert state(long_lived) == edited
    finally:
        list(iter(graph.undo, None))


def test_notes_are_not_listed_as_documents_and_outlive_rechunking(rag, graph, texts):
    graph.relate("Mara Quill", "Edda Lorne", "is the godmother of")
    graph.split("Juniper Vale", "Juniper Vale (band)", graph.mentions("Juniper Vale").items[-1:])
    before = state(rag)
    rag.change_settings(chunk_size=20)
    rag.resume()
    assert [each.name for each in rag.documents()] == list(texts)
    assert rag.statistics().passages > len(texts)
    assert state(rag) == before
    note = rag.search("Who is the godmother of Edda Lorne?").passages[0]
    assert rag.document_text(note.document_id) == note.text == "Mara Quill is the godmother of Edda Lorne."


def test_a_pin_does_not_keep_the_name_from_a_removed_document(rag, graph):
    graph.pin("Edda Lorne", 1, 2)
    graph.pin("Mara Quill", 3, 4)
    rag.remove("song")
    rag.upkeep.purge()
    assert graph.overview().pinned.sum() == 1
    assert not [file for file in rag.working_dir.rglob("*") if file.is_file() and b"eddalorne" in file.read_bytes()]


def test_a_model_describes_relations_under_the_edits(rag, scripted_model):
    rag.graph.update_entity("Tobias Fenn", name="Toby")
    rag.graph.delete_entities("Port Ellery")
    rag.close()
    named = {"people": ["Mara Quill", "Tobias Fenn"], "places": ["Port Ellery"], "things": ["harbour master"]}
    facts = [["Mara Quill", "hires", "Tobias Fenn"], ["Mara Quill", "is", "harbour master"]]
    scripted_model.reply = json.dumps({"organisations": [], "works": [], **named, "facts": facts})
    with MiniRAG(rag.working_dir, chat_model=scripted_model) as again:
        graph = again.graph
        assert graph.relation("Toby", "Mara Quill").origin == "instant"
        again.enrichment.run("harbour")
        hires = graph.relation("Toby", "Mara Quill")
        assert (hires.source_name, hires.label, hires.target_name) == ("Mara Quill", "hires", "Toby")
        assert (hires.origin, hires.weight) == ("enriched", 1)
        assert hires.evidence.text == "Every winter Mara Quill hires Tobias Fenn."
        assert neighbours(graph, "Mara Quill") == {"Toby", "harbour master"}
        graph.delete_relations(hires.id)
        assert neighbours(graph, "Mara Quill") == {"harbour master"}
