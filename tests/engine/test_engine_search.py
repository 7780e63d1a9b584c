"""What each mode finds in one small library."""

import asyncio
from threading import Event

import pytest

from minirag_core import MODES, InvalidInput, MiniRAG, ModelError, QueryParam
from minirag_core.asynchronous import pieces_in_thread
from minirag_core.models import encoder

pytestmark = pytest.mark.both_stores

LEASE = "The tenant pays a deposit of {} euros before moving into the flat."
TEXTS = {
    "film": "# Harbour Lights\n\nHarbour Lights is a 1962 film directed by Edda Varnholm.",
    "director": "# Edda Varnholm\n\nEdda Varnholm grew up in Tromso and studied painting.",
    "bees": "Marta Quill keeps bees in Lisbon. Marta Quill sells honey to Orbit Bakery.",
    "bakery": "The ovens of Orbit Bakery were built by Ivan Petrov.",
    "nameless": "a physician examined the sick child and prescribed antibiotics.",
    "lease": LEASE.format(900),
    "lease copy": LEASE.format(900),
    "lease draft": LEASE.format(950),
    "prices": "| Part | Price |\n|---|---|\n" + "".join(f"| gasket{n} | {n + 100} |\n" for n in range(45)),
    "chinese": "王小明在北京大学学习物理。他喜欢打篮球。",
    "japanese": "田中さんは京都でラーメンを食べました。",
    "accents": "Zoë Müller opened a crêperie in Łódź.",
}
SEARCHING = [mode for mode in MODES if mode != "bypass"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with MiniRAG(tmp_path_factory.mktemp("search"), enable_rerank=False) as rag:
        rag.insert(list(TEXTS.values()), list(TEXTS))
        yield rag


def found(rag, question, **options):
    return [passage.document for passage in rag.search(question, QueryParam(**options)).passages]


@pytest.mark.parametrize("mode", SEARCHING)
def test_every_mode_answers_a_plain_question(library, mode):
    assert found(library, "Who does Marta Quill sell honey to?", mode=mode)[0] == "bees"


def test_naive_goes_by_meaning_and_walks_no_paths(library):
    retrieval = library.search("doctor treats an ill kid", QueryParam(mode="naive"))
    assert (retrieval.passages[0].document, retrieval.paths) == ("nameless", [])


def test_local_stays_with_the_named_entity_and_its_neighbours(library):
    assert found(library, "What about Marta Quill?", mode="local") == ["bees", "bakery"]


def test_global_returns_relations_only(library):
    retrieval = library.search("who built the ovens", QueryParam(mode="global"))
    assert set(retrieval.paths[0].entities) == {"Orbit Bakery", "Ivan Petrov"}
    assert "nameless" not in found(library, "physician antibiotics", mode="global")


def test_the_blends_join_their_parts(library):
    question = "Did a physician see Marta Quill?"
    by = {mode: found(library, question, mode=mode, context_tokens=10_000) for mode in MODES}
    assert by["hybrid"] == by["light"]
    assert set(by["light"]) == {*by["local"], *by["global"]}
    assert "nameless" in set(by["mix"]) - set(by["light"])
    assert by["bypass"] == []


def test_a_two_hop_question_returns_its_path(library):
    retrieval = library.search("Where did the director of Harbour Lights grow up?")
    ids = {passage.document: passage.id for passage in retrieval.passages[:2]}
    assert set(ids) == {"film", "director"}
    path = next(path for path in retrieval.paths if path.passage_ids == (ids["film"], ids["director"]))
    assert path.entities == ("Harbour Lights", "Edda Varnholm")


@pytest.mark.parametrize("mode", SEARCHING)
def test_a_scope_lets_no_other_document_in(library, mode):
    (film,) = library.documents("film")
    question = "Where did Edda Varnholm, director of Harbour Lights, grow up?"
    retrieval = library.search(question, QueryParam(mode=mode, documents=[film.id]))
    assert [passage.document for passage in retrieval.passages] == ["film"]
    assert {id_ for path in retrieval.paths for id_ in path.passage_ids} <= {retrieval.passages[0].id}
    assert "Tromso" not in {each.name for each in library.subgraph(retrieval.passages, retrieval.paths).entities}
    assert found(library, question, mode=mode, documents=[]) == []


def test_a_follow_up_uses_the_conversation_and_a_new_subject_does_not(library):
    history = [{"role": "user", "content": "Who is Marta Quill?"}, {"role": "assistant", "content": "A beekeeper."}]
    assert found(library, "And what did she study?", conversation_history=history)[0] == "bees"
    assert found(library, "And what did she study?", conversation_history=history, history_turns=0)[0] != "bees"
    assert found(library, "What did Edda Varnholm study?", conversation_history=history)[0] == "director"


@pytest.mark.parametrize("mode", ["mini", "naive", "mix"])
def test_copies_come_back_once_and_differing_drafts_both(library, mode):
    passages = library.search("How large is the tenant's deposit?", QueryParam(mode=mode)).passages
    assert sorted(each.text for each in passages if "deposit" in each.text) == [LEASE.format(900), LEASE.format(950)]


def test_the_budget_and_top_k_limit_what_is_returned(library):
    passages = library.search("Marta Quill", QueryParam(context_tokens=50)).passages
    assert 0 < sum(len(each.text.encode()) for each in passages) <= 4 * 50
    assert len(found(library, "Marta Quill", top_k=2)) == 2


def test_a_late_table_row_keeps_its_headers(library):
    assert "Part: gasket42; Price: 142" in library.search("price of gasket42").passages[0].text


@pytest.mark.parametrize(
    ("question", "document"),
    [("谁喜欢篮球？", "chinese"), ("ラーメン", "japanese"), ("ﾗｰﾒﾝ", "japanese"), ("creperie lodz", "accents"),
     ("Mu\u0308ller", "accents")],
)  # fmt: skip
def test_other_scripts_and_accents_are_searchable(library, question, document):
    assert found(library, question)[0] == document


@pytest.mark.parametrize("mode", SEARCHING)
def test_odd_questions_return_only_true_passages(library, mode):
    for question in ("?!…", "the of and", "🐝🍯", 'a:b AND (c "', "\ud83d\0", "\u200b", "[SEP]", "Marta Quill, " * 700):
        for passage in library.search(question, QueryParam(mode=mode)).passages:
            assert library.document_text(passage.document_id)[passage.start : passage.end] == passage.text


def test_an_empty_or_emptied_library_finds_nothing_in_any_mode(rag):
    assert [found(rag, "Who is Marta Quill?", mode=mode) for mode in MODES] == [[]] * len(MODES)
    rag.insert(TEXTS["bees"], "bees")
    rag.remove("bees")
    assert [found(rag, "Who is Marta Quill?", mode=mode) for mode in MODES] == [[]] * len(MODES)


@pytest.mark.parametrize("question", ["", " \n", None, "x" * 10_001], ids=["empty", "blank", "none", "long"])
def test_an_unusable_question_is_refused(library, question):
    with pytest.raises(InvalidInput, match="question"):
        library.search(question)


@pytest.mark.parametrize(
    ("option", "value"),
    [("mode", "fast"), ("mode", ["mini"]), ("top_k", 0), ("top_k", "5"), ("top_k", 2.5), ("top_k", 1001),
     ("context_tokens", -1), ("history_turns", -1), ("conversation_history", ["hello"]),
     ("conversation_history", None), ("documents", ["bees"]), ("documents", 1), ("documents", [-1]),
     ("documents", [10**30])],
)  # fmt: skip
def test_a_wrong_option_is_named(library, option, value):
    with pytest.raises(InvalidInput, match=option):
        library.search("bees", QueryParam(**{option: value}))


def test_a_search_goes_on_with_a_notice_when_the_reranker_cannot_be_fetched(rag, monkeypatch):
    def offline(repository, filename):
        raise ModelError(f"{repository} could not be downloaded.")

    rag.insert([TEXTS["bees"], TEXTS["film"]], ["bees", "film"])
    monkeypatch.setattr(encoder, "fetch", offline)
    retrieval = rag.search("Who keeps bees?", QueryParam(enable_rerank=True))
    assert retrieval.passages[0].document == "bees"
    assert "without its reranker" in retrieval.notices[0]


def test_a_reranked_search_reports_the_rerankers_time(library):
    retrieval = library.search("Who built the ovens?", QueryParam(enable_rerank=True))
    assert (retrieval.passages[0].document, retrieval.notices) == ("bakery", ())
    assert 0 < retrieval.rerank_seconds < retrieval.seconds


def test_an_empty_piece_does_not_end_an_asynchronous_stream():
    async def read():
        return [piece async for piece in pieces_in_thread(iter(["one", "", "two"]), Event())]

    assert "".join(asyncio.run(read())) == "onetwo"


def test_a_cosine_threshold_drops_only_what_meaning_alone_found(tmp_path):
    with MiniRAG(tmp_path, cosine_threshold=0.3) as rag:
        rag.insert(
            ["Bees make honey.", "The invoice is overdue.", "Code QX7 opens the gate."], ["bees", "bill", "gate"]
        )
        for mode, expected in (("naive", {"bees"}), ("mini", {"bees", "gate"})):
            found = rag.search("What do bees make for honey lovers at gates?", QueryParam(mode=mode)).passages
            assert {each.document for each in found} == expected
