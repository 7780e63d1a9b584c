"""Embedders and rerankers on a server, and what searches do with them and with a keyword model."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recording_server import WIDTH, vector_of

from minirag_core import InvalidInput, MiniRAG, ModelError, QueryParam, Settings
from minirag_core.models.bound_embedder import halves
from minirag_core.models.endpoints import endpoint_for
from minirag_core.models.servers import check_connection, list_models

TEXTS = ["Bees make honey.", "The lease ends in March.", "Ada Marsh took her car to a mechanic."]


@pytest.fixture
def embedding(server):
    return {"embedding_binding": "ollama", "embedding_model": "e", "embedding_binding_host": server.host}


@pytest.fixture
def rag(tmp_path, embedding):
    with MiniRAG(tmp_path, **embedding) as rag:
        rag.insert(TEXTS)
        yield rag


@pytest.mark.parametrize("binding", ["ollama", "openai", "azure_openai", "lollms"])
def test_each_text_gets_its_own_unit_vector(models, embedding, binding):
    texts = [f"word{number}" for number in range(40)]
    embedder = models(**embedding | {"embedding_binding": binding}).embedder
    expected = np.array([vector_of(text) for text in texts])
    made = np.concatenate(embedder.embed_passages(texts))
    assert np.allclose(made, expected / np.linalg.norm(expected, axis=1, keepdims=True))
    assert embedder.name == f"{binding}:e"


def test_what_the_server_finds_too_long_is_split_and_never_cut(models, embedding, server):
    server.longest_input = 100
    words = [f"word{number}" for number in range(60)]
    short, long = models(**embedding).embedder.embed_passages(["", " ".join(words)])
    accepted = [call.body["input"] for call in server.calls if max(map(len, call.body["input"])) <= 100]
    assert " ".join(text for texts in accepted[1:] for text in texts).split() == words
    assert (len(short), len(long)) == (1, sum(map(len, accepted[1:])))
    assert all(call.body["truncate"] is False for call in server.calls)


@given(st.text("ab é", min_size=2))
def test_halves_lose_nothing_and_are_both_shorter(text):
    assert "".join(halves(text)) == text
    assert all(halves(text))


def test_a_model_trained_with_prefixes_gets_them(models, embedding, server):
    embedder = models(**embedding | {"embedding_model": "nomic-embed-text:latest"}).embedder
    embedder.embed_passages(["a"])
    embedder.embed_questions(["b"])
    assert [call.body["input"] for call in server.calls] == [["search_document: a"], ["search_query: b"]]
    assert embedder.name == "ollama:nomic-embed-text"


@pytest.mark.parametrize("vectors", [[], [[]], [[0, 0]], [[1, None]], [["a"]], [7], [[1.0] * (WIDTH + 1)]])
def test_unusable_vectors_are_refused(models, embedding, server, vectors):
    server.reply_with(200, {"embeddings": vectors})
    with pytest.raises(ModelError, match="vectors"):
        models(**embedding, embedding_dim=WIDTH).embedder.embed_passages(["a"])


@pytest.mark.parametrize("settings", [{"embedding_model": "nomic-embed-text"}, {"embedding_binding": "ollama"}])
def test_an_embedder_needs_both_its_settings(settings):
    with pytest.raises(InvalidInput, match="embedding_binding"):
        Settings().changed(**settings)


def test_a_library_of_served_vectors_is_searched_after_reopening(rag, embedding):
    rag.close()
    with MiniRAG(rag.working_dir, **embedding) as reopened:
        assert reopened.search("lease ends", QueryParam(mode="naive")).passages[0].text == TEXTS[1]


def test_a_search_goes_on_while_the_embedding_server_fails(rag, server):
    for _ in range(3):
        server.reply_with(500, "it broke")
    found = rag.search("When does the lease end?")
    assert found.passages[0].text == TEXTS[1]
    assert "without its embedder" in found.notices[0]


@pytest.mark.parametrize(("binding", "path"), [("tei", "/rerank"), ("jina", "/v1/rerank"), ("cohere", "/v2/rerank")])
def test_each_reranker_gets_its_payload_and_gives_logits(models, server, binding, path):
    server.relevance = float
    reranker = models(rerank_binding=binding, rerank_binding_host=server.host, rerank_model="r").reranker
    many = [("two", str(1 / (1 + np.exp(-logit / 4)))) for logit in range(40)]
    scores = reranker.score([("one", "0"), ("one", "0.5"), *many, ("one", "1")])
    assert scores == pytest.approx([-11, 0, *(logit / 4 for logit in range(40)), 11])
    assert {call.path for call in server.calls} == {path}


def test_logits_from_a_server_are_left_as_they_are(models, server):
    server.relevance = float
    reranker = models(rerank_binding="jina", rerank_binding_host=f"{server.host}/v1/rerank").reranker
    assert reranker.score([("q", "-4"), ("q", "0.5")]) + reranker.score([("q", "0.25")]) == [-4, 0.5, 0.25]


def test_a_search_goes_on_when_a_reranker_leaves_a_passage_out(rag, server):
    rag.change_settings(rerank_binding="tei", rerank_binding_host=server.host, enable_rerank=True)
    server.relevance = lambda text: None
    found = rag.search("When does the lease end?")
    assert found.passages[0].text == TEXTS[1]
    assert "without its reranker" in found.notices[0]


def test_query_settings_limit_what_a_search_returns(rag):
    question = "bees, lease or mechanic"
    assert len(rag.search(question).passages) == 3
    assert len(rag.search(question, QueryParam(chunk_top_k=2)).passages) == 2
    assert len(rag.search(question, QueryParam(max_total_tokens=12)).passages) == 1
    rag.change_settings(chunk_top_k=1)
    assert len(rag.search(question).passages) == 1


def test_the_keyword_model_widens_a_search_only_if_it_was_chosen(rag, server):
    server.says = lambda _: json.dumps({"entities": ["Ada Marsh", 7], "keywords": ["mechanic"], "answer_type": []})
    rag.change_settings(llm_binding="ollama", llm_model="base")
    server.longest_input = 0  # the question gets no vector, so only words can find a passage
    assert rag.search("vehicle repairs").passages == []
    assert server.calls_to("chat") == []
    rag.change_settings(keyword_llm_model="reader")
    assert rag.search("vehicle repairs").passages[0].text == TEXTS[2]
    assert [call.body["model"] for call in server.calls_to("chat")] == ["reader"]


def test_a_search_goes_on_when_the_keyword_model_talks_nonsense(rag):
    rag.change_settings(keyword_llm_binding="ollama", keyword_llm_model="reader")
    found = rag.search("When does the lease end?")
    assert found.passages[0].text == TEXTS[1]
    assert "without its keyword model" in found.notices[0]


def test_a_server_s_models_are_listed(server):
    ollama, openai = (
        list_models(endpoint_for(Settings(llm_binding=binding, llm_binding_host=server.host), "llm"), key="typed")
        for binding in ("ollama", "openai")
    )
    assert ollama == [("alias", None, True), ("tiny:latest", 10**9, False)]
    assert [model.name for model in openai] == ["a", "b"]
    assert server.calls[-1].headers["Authorization"] == "Bearer typed"


def test_a_connection_is_tested_by_running_the_model(server, embedding):
    settings = Settings(llm_binding="ollama", llm_model="m", **embedding)
    assert check_connection(endpoint_for(settings, "query")).startswith("m answered")
    assert f"{WIDTH} numbers" in check_connection(endpoint_for(settings, "embedding"))
    server.reply_with(404, {"error": "not found"})
    with pytest.raises(ModelError, match="ollama pull m"):
        check_connection(endpoint_for(settings, "query"))
