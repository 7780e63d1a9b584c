"""Constrained output, shared weights, pre-emption and embedding, on real GGUF files."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import jsonschema
import llama_cpp
import pytest
from minilm_gguf import assert_is_minilm
from recording_server import PATIENCE

from minirag_core.errors import ModelError

SCHEMA = {
    "type": "object",
    "properties": {
        "verses": {"type": "array", "items": {"type": "string", "maxLength": 16}, "minItems": 1, "maxItems": 2},
        "kind": {"enum": ["zyx", "qé"]},
    },
    "required": ["verses", "kind"],
    "additionalProperties": False,
}
POEM = [{"role": "user", "content": "Write a poem of very short lines."}]


def test_a_model_that_would_write_prose_follows_the_schema(models, gguf_model):
    model = models(llm_model=str(gguf_model)).chat("extract")
    reply = json.loads(model.complete(POEM, 80, Event(), SCHEMA))
    jsonschema.validate(reply, SCHEMA)
    assert list(reply) == ["verses", "kind"]
    assert not model.complete(POEM, 2, Event()).startswith("{")
    with pytest.raises(ModelError, match="cannot follow"):
        model.complete(POEM, 2, Event(), {"type": "poem"})


def test_roles_on_one_file_share_one_copy(models, gguf_model, tmp_path):
    (tmp_path / "link.gguf").symlink_to(gguf_model)
    suite = models(llm_model=str(gguf_model), extract_llm_model=str(tmp_path / "link.gguf"), query_llm_timeout=5)
    assert suite.chat("extract").model is suite.chat("query").model


def test_a_question_interrupts_the_reading_of_a_background_prompt(models, gguf_model, monkeypatch):
    suite, reading, statuses = models(llm_model=str(gguf_model)), Event(), []
    decode = llama_cpp.llama_decode

    def recording(context, batch):
        reading.set()
        statuses.append(decode(context, batch))
        return statuses[-1]

    monkeypatch.setattr(llama_cpp, "llama_decode", recording)
    with ThreadPoolExecutor() as pool:
        long = [{"role": "user", "content": "word " * 250}]
        background = pool.submit(suite.chat("extract").complete, long, 20, Event(), {"enum": ["done"]})
        assert reading.wait(PATIENCE)
        question = [{"role": "user", "content": "What is the capital of France?"}]
        assert "Paris" in "".join(suite.chat("query").stream(question, 10, Event()))
        assert json.loads(background.result(4 * PATIENCE)) == "done"
    assert statuses[0] == 2  # aborted


def test_a_gguf_embedder_agrees_with_the_built_in_one(models, embedding_gguf):
    assert_is_minilm(models(embedding_binding="llama_cpp", embedding_model=str(embedding_gguf)).embedder)


def test_a_chat_model_is_refused_as_an_embedder(models, gguf_model):
    with pytest.raises(ModelError, match="not an embedding model"):
        models(embedding_binding="llama_cpp", embedding_model=str(gguf_model)).embedder.load()
