"""The embedders and the reranker, with their real weights."""

import numpy as np
import onnxruntime
import pytest

from minirag_core import MiniRAG, QueryParam
from minirag_core.models import encoder
from minirag_core.models.embedder import Embedder
from minirag_core.models.hub import fetch
from minirag_core.models.reranker import Reranker


def test_the_int8_embedder_agrees_with_the_published_float_model():
    texts = [
        "Bees",
        "Who signed the lease on 3 May 2021?",
        "Zoë paid €1,250 in 東京.",
        "The tide came in slowly. " * 30,
    ]
    embedder = Embedder("english")
    reference = onnxruntime.InferenceSession(fetch("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    for ours, encoding in zip(embedder.embed_questions(texts), embedder._encoder.encode(texts), strict=True):
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        theirs = reference.run(None, inputs)[0][0].mean(axis=0)
        assert ours @ theirs / np.linalg.norm(theirs) > 0.98


def test_the_reranker_prefers_the_passage_that_answers():
    passages = ["Berlin has 3.5 million inhabitants.", "Berlin is known for its museums.", "Bees make honey. " * 300]
    answer, topical, unrelated = Reranker().score([("How many people live in Berlin?", each) for each in passages])
    assert answer > 0 > topical > unrelated


def test_a_damaged_cached_model_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "user_cache_path", lambda *_, **__: tmp_path)
    before = Embedder("english").embed_questions(["bees"])
    (cached,) = tmp_path.rglob("*.onnx")
    cached.write_bytes(cached.read_bytes()[:1000])
    assert np.array_equal(Embedder("english").embed_questions(["bees"]), before)


@pytest.mark.slow
def test_the_multilingual_embedder_finds_a_passage_across_languages(tmp_path):
    texts = {
        "de": "Der Zug nach Hamburg fährt um acht Uhr ab.",
        "zh": "这只猫喜欢吃鱼。",
        "es": "El alquiler es muy caro.",
    }
    questions = {"de": "When does the train leave?", "zh": "What does the cat eat?", "es": "Is the rent expensive?"}
    with MiniRAG(tmp_path, embedding_model="multilingual") as rag:
        rag.insert(list(texts.values()), list(texts))
        for language, question in questions.items():
            assert rag.search(question, QueryParam(mode="naive")).passages[0].document == language
