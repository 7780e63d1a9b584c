"""Erasing the graph edits and saved chats that hold text from removed documents."""

from contextlib import suppress
from dataclasses import replace

import pytest
from disk_scan import find_files_containing
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from library_state import eventually
from sqlalchemy import select

from minirag_core import Edit, InvalidInput, MiniRAG, NotFound, Orphans
from minirag_core.store import edits
from minirag_core.store.schema import metadata

SECRET = "Every night Xylvq Zorblatt hides the qwzxvbnk from Vrmpt Klaxxon. Later Xylvq Zorblatt trusts Mara Quill."
SECRET_WORDS = ("zorblatt", "klaxxon", "wzxvbnk", "jjnote")
NOTHING = Orphans([], [])


def dump_tables(rag):
    with rag._reading() as connection:
        return repr([connection.execute(select(table)).all() for table in metadata.sorted_tables]).lower()


def find_secret_words(rag):
    """Those in the rows of either store, and the files that hold one once the scheduled purge has run."""
    eventually(lambda: not rag.upkeep.is_purge_due())
    dump = dump_tables(rag)
    return {word for word in SECRET_WORDS if word in dump} | find_files_containing(rag.working_dir, *SECRET_WORDS)


def save_chat(rag, question, source_name):
    """Save an answer whose only source is the document or note with `source_name` in its name."""
    answer = rag.ask(question).answer
    sources = [passage for passage in answer.retrieval.passages if source_name in passage.document][:1]
    assert sources
    retrieval = replace(answer.retrieval, passages=sources, paths=[])
    answer = replace(answer, text=sources[0].text, sentences=[], sources=sources, retrieval=retrieval)
    return rag.conversations.save(question, answer).conversation_id


def list_chat_ids(rag):
    return {chat.id for chat in rag.conversations.all()}


def get_graph_state(graph):
    return (
        [replace(entity, source=None) for entity in graph.entities().items],
        [replace(relation, evidence=None) for relation in graph.relations().items],
    )


@pytest.fixture
def secret_id(rag):
    return rag.insert(SECRET, "secret").indexed[0].id


@pytest.mark.both_stores
@pytest.mark.parametrize("is_afterwards", [False, True])
def test_erasure_purges_removed_document_and_keeps_other_edits(rag, graph, secret_id, is_afterwards):
    graph.merge("Tinker Toby", into="Tobias Fenn")
    graph.update_entity("Xylvq Zorblatt", name="Jjnote Boss", description="Keeps a jjnote.")
    graph.relate("Jjnote Boss", "Mara Quill", "writes a jjnote to")
    graph.create_entity("qwzxvbnk", description="A jjnote in a jar.")
    graph.merge("Vrmpt Klaxxon", into="Edda Lorne")
    graph.split("Mara Quill", "Mara of the jjnote", documents=[secret_id])
    graph.dismiss_duplicate("Jjnote Boss", "Lake Orrin")
    graph.update_entity("Mara Quill", name="Skipper Zed")
    graph.create_entity("Ivo Brandt", description="A pilot.")
    graph.delete_entities("qwzxvbnk")
    graph.undo()
    graph.pin("Jjnote Boss", 1, 2)
    graph.pin("Skipper Zed", 3, 4)
    kept_chats = {save_chat(rag, "Who keeps beehives?", "bees"), save_chat(rag, "Who is a pilot?", "on Ivo Brandt")}
    save_chat(rag, "Who hides something every night?", "secret")
    save_chat(rag, "What is in a jar?", "on qwzxvbnk")
    preview = rag.find_orphans("secret")
    assert (len(preview.chats), len(preview.edits)) == (2, 7)

    if is_afterwards:
        rag.remove("secret")
        rag.upkeep.purge()
        assert rag.erase_orphans() == NOTHING
        assert find_secret_words(rag) >= set(SECRET_WORDS)
        assert rag.erase_orphans(chats=True, edits=True) == preview
    else:
        rag.remove("secret", erase_chats=True, erase_edits=True)
    assert find_secret_words(rag) == set()
    assert (list_chat_ids(rag), rag.find_orphans()) == (kept_chats, NOTHING)
    assert (graph.entity("Tinker Toby").name, graph.entity("Mara Quill").name) == ("Tobias Fenn", "Skipper Zed")
    assert (graph.entity("Ivo Brandt").description, graph.overview().pinned.sum()) == ("A pilot.", 1)
    assert graph.redo() is None
    assert [edit.action for edit in iter(graph.undo, None)] == ["create_entity", "update_entity", "merge"]
    assert graph.entity("Tinker Toby").name == "Tinker Toby"


def test_entity_named_after_removed_document_moves_to_remaining_member(rag, graph, secret_id):
    graph.add_alias("Xylvq Zorblatt", "Bee Keeper")
    graph.merge(["Tinker Toby", "Tobias Fenn"], into="Xylvq Zorblatt")
    graph.update_entity("Xylvq Zorblatt", type="work", description="Likes honey.")
    graph.relate("Xylvq Zorblatt", "Edda Lorne", "admires")
    graph.pin("Xylvq Zorblatt", 1, 2)
    rag.remove("secret", erase_edits=True)
    assert (find_secret_words(rag), rag.find_orphans()) == (set(), NOTHING)
    entity = graph.entity("Bee Keeper")
    assert (entity.name, entity.type, entity.description) == ("Tinker Toby", "work", "Likes honey.")
    assert (entity.mentions, entity.merged, graph.overview().pinned.sum()) == (3, ("Bee Keeper", "Tobias Fenn"), 1)
    assert rag.search("Who admires Edda Lorne?").passages[0].text == "Tinker Toby admires Edda Lorne."
    assert graph.undo() == Edit("relate", ("Edda Lorne",))
    assert graph.undo() == Edit("update_entity", ("Tinker Toby",))


def test_erasure_at_removal_spares_what_other_removed_documents_left(rag, graph, secret_id):
    graph.update_entity("Edda Lorne", description="A singer.")
    graph.retype(["Xylvq Zorblatt", "Lake Orrin"], "work")
    song_chat = save_chat(rag, "Who signed with Halcyon Records?", "song")
    rag.remove("song")
    with pytest.raises(NotFound):
        rag.remove(["secret", "unknown"], erase_chats=True, erase_edits=True)
    assert graph.entity("Xylvq Zorblatt").type == "work"
    rag.remove("secret", erase_chats=True, erase_edits=True)
    assert (graph.entity("Edda Lorne").description, graph.entity("Lake Orrin").type) == ("A singer.", "work")
    assert graph.history()[0] == Edit("retype", ("Lake Orrin",))
    assert rag.erase_orphans(edits=True) == Orphans([], [Edit("update_entity", ("Edda Lorne",))])
    assert list_chat_ids(rag) == {song_chat}


def test_alias_that_only_removed_document_used_is_kept(rag, graph, secret_id):
    graph.update_entity("Mara Quill", name="Skipper Zed")
    rag.insert("They say that Skipper Zed has retired.", "news")
    rag.remove("news", erase_edits=True)
    assert graph.entity("Mara Quill").name == "Skipper Zed"


def test_chat_quoting_deleted_note_is_not_an_orphan(rag, graph):
    graph.create_entity("North – South Line")
    relation = graph.relate("North – South Line", "Edda Lorne", "is financed by")
    save_chat(rag, "Who financed the line?", "Your note")
    graph.delete_relations(relation.id)
    assert rag.find_orphans() == NOTHING


def test_orphans_of_deleted_watched_file_can_be_erased(rag, graph, write):
    file = write("secret.txt", SECRET)
    write("other.txt", "Nothing happens here.")
    rag.folders.watch(file.parent)
    rag.folders.sync()
    graph.create_entity("qwzxvbnk")
    graph.delete_entities("Vrmpt Klaxxon")
    save_chat(rag, "Who hides something every night?", "secret")
    file.unlink()
    rag.folders.sync()
    erased = rag.erase_orphans(chats=True, edits=True)
    assert (len(erased.chats), len(erased.edits), find_secret_words(rag)) == (1, 2, set())


def test_edits_are_erased_for_document_removed_without_markers(rag, graph, secret_id, monkeypatch):
    """Version 0.2.0 stored none, so an entity that the user created has to be deleted first."""
    monkeypatch.setattr(edits, "mark_removed_mentions", lambda *_: None)
    graph.merge("Xylvq Zorblatt", into="Mara Quill")
    graph.add_alias("Mara Quill", "Skipper Zed")
    graph.create_entity("qwzxvbnk")
    rag.remove("secret")
    assert rag.erase_orphans(edits=True).edits == [Edit("merge", ("Mara Quill", "Xylvq Zorblatt"))]
    graph.delete_entities("qwzxvbnk")
    rag.erase_orphans(edits=True)
    assert (graph.entity("Mara Quill").merged, find_secret_words(rag)) == (("Skipper Zed",), set())


def test_marker_is_dropped_with_last_edit_of_its_key(rag, graph, secret_id):
    graph.retype("Xylvq Zorblatt", "work")
    rag.remove("secret")
    graph.undo()
    graph.retype("Lake Orrin", "work")
    assert "zorblatt" not in dump_tables(rag)


@pytest.mark.both_stores
def test_deleting_one_chat_schedules_purge(rag):
    chat_id = rag.conversations.save("Where is the qwzxvbnk?").conversation_id
    with rag._indexer.purge._running:
        rag.conversations.delete(chat_id)
        assert rag.upkeep.is_purge_due()
    assert find_secret_words(rag) == set()


NAMES = st.sampled_from(["Xylvq Zorblatt", "Vrmpt Klaxxon", "qwzxvbnk", "Mara Quill", "Tobias Fenn", "Zed"])
EDITS = st.lists(
    st.one_of(
        st.tuples(st.just("create_entity"), NAMES),
        st.tuples(st.just("update_entity"), NAMES, st.none(), st.just("work"), st.just("knows the tides")),
        st.tuples(st.sampled_from(["merge", "update_entity", "relate", "dismiss_duplicate"]), NAMES, NAMES),
        st.tuples(st.just("merge"), NAMES, NAMES),
        st.tuples(st.sampled_from(["delete_entities", "unmerge"]), NAMES),
        st.tuples(st.just("delete_relations"), st.tuples(NAMES, NAMES).map("~".join)),
        st.tuples(st.just("split"), NAMES, st.just("Namesake"), st.just(())),
        st.tuples(st.just("undo")),
    ),
    min_size=8,
    max_size=20,
)


@pytest.fixture(scope="module")
def harbour_library(tmp_path_factory, texts):
    with MiniRAG(tmp_path_factory.mktemp("harbour"), enable_rerank=False) as rag:
        rag.insert(texts["harbour"], "harbour")
        yield rag


def group_mentions(graph):
    """The spellings of each entity's mentions, which tell what is merged, split or deleted whatever its name."""
    mentions = (graph.mentions(entity.key).items for entity in graph.entities().items)
    return sorted(filter(None, (sorted(mention.spelling for mention in items) for items in mentions)))


@settings(max_examples=10, phases=[Phase.generate])  # shrinking takes minutes
@given(EDITS, st.booleans())
def test_erasure_after_any_edits_leaves_consistent_history(harbour_library, calls, is_split_in_secret):
    rag, graph = harbour_library, harbour_library.graph
    initial_state = get_graph_state(graph)
    secret_id = rag.insert(SECRET, "secret").indexed[0].id
    split_documents = [secret_id if is_split_in_secret else rag.documents("harbour")[0].id]
    try:
        for method, *arguments in calls:
            with suppress(InvalidInput):
                getattr(graph, method)(*arguments, *[split_documents] * (method == "split"))
        rag.remove("secret")
        groups = group_mentions(graph)
        rag.erase_orphans(edits=True)
        assert (group_mentions(graph), rag.find_orphans()) == (groups, NOTHING)
        if not any(call[0] == "update_entity" and call[2] for call in calls):  # a name that the user typed may stay
            assert not any(word in dump_tables(rag) for word in ("zorblatt", "klaxxon"))
        erased_state = get_graph_state(graph)
        undo_count = len(list(iter(graph.undo, None)))
        assert get_graph_state(graph) == initial_state
        states = [initial_state, *(get_graph_state(graph) for _ in iter(graph.redo, None))]
        assert states[undo_count] == erased_state
    finally:
        list(iter(graph.undo, None))
        graph.retype("Port Ellery", "work")  # discards the undone steps
        graph.undo()


def test_edits_about_temporarily_unreadable_file_are_kept(rag, graph, write):
    rag.add(write("secret.txt", SECRET))
    graph.update_entity("Xylvq Zorblatt", description="Keeps a jjnote.")
    graph.update_entity("Edda Lorne", description="A singer.")
    assert rag.add(write("secret.txt", "")).failed
    rag.remove("song")
    assert rag.erase_orphans(edits=True).edits == [Edit("update_entity", ("Edda Lorne",))]
    rag.add(write("secret.txt", SECRET))
    assert graph.entity("Xylvq Zorblatt").description == "Keeps a jjnote."


def test_edits_about_unmentioned_name_that_is_still_in_text_are_kept(rag, graph):
    rag.insert("Every night Xylvq Zorblatt hides a jar.", "diary")
    graph.update_entity("Xylvq Zorblatt", description="Keeps a jjnote.")
    rag.insert("every night xylvq zorblatt hides a jar.", "diary")
    assert rag.find_orphans() == NOTHING
    rag.insert("Nothing happens.", "diary")
    assert rag.find_orphans().edits == [Edit("update_entity", ("Xylvq Zorblatt",))]


def test_erasure_includes_chats_quoting_earlier_copy_of_document(rag, graph, secret_id):
    save_chat(rag, "Who hides something every night?", "secret")
    rag.remove("secret")
    rag.insert(SECRET, "secret")
    rag.remove("secret", erase_chats=True)
    assert (list_chat_ids(rag), find_secret_words(rag)) == (set(), set())
