"""Thinking and token limits in every served binding, against a server on loopback."""

import json
from threading import Event

import pytest
from recording_server import get_token_limit
from scripted_gguf import ANSWER_TOKENS, THINKING_TOKENS

from minirag_core.errors import ModelError
from minirag_core.models.chat import ReplyTruncated
from minirag_core.models.client import Client

QUESTION = [{"role": "user", "content": "Capital?"}]
PREFILLED_REPLY = [*THINKING_TOKENS, "</think>", "\n\n", *ANSWER_TOKENS]
PREFILLED_TEMPLATE = "{{ if and $.Think .Thinking }}<think>{{ .Thinking }}</think>{{ end }}assistant\n<think>\n"
all_bindings = pytest.mark.parametrize("binding", ["ollama", "openai", "azure_openai", "lollms"])


@pytest.fixture
def open_model(models, server):
    return lambda binding, name="m": models(llm_binding=binding, llm_model=name, llm_binding_host=server.host).chat(
        "query"
    )


def read_answer(model, max_tokens=8):
    return list(model.stream_answer(QUESTION, max_tokens, Event()))


@pytest.mark.parametrize(
    ("binding", "name", "metadata"),
    [
        ("ollama", "qwen3:4b", {"/api/show": {"template": PREFILLED_TEMPLATE}}),
        ("openai", "qwen3:4b", {"/api/show": {"template": PREFILLED_TEMPLATE}}),
        ("openai", "local", {"/apply-template": {"prompt": "assistant\n<think>\n"}}),
        ("openai", "Qwen/Qwen3-4B-Thinking-2507", {}),
        ("azure_openai", "DeepSeek-R1", {}),
        ("lollms", "vllm/QwQ-32B", {}),
    ],
)
def test_prefilled_thinking_is_detected_before_the_first_reply(open_model, server, binding, name, metadata):
    server.metadata, server.says = metadata, lambda _: PREFILLED_REPLY
    model = open_model(binding, name)
    assert read_answer(model) == ANSWER_TOKENS
    server.metadata_calls.clear()
    assert read_answer(model) == ANSWER_TOKENS
    assert (len(server.calls), server.metadata_calls) == (2, [])


@pytest.mark.parametrize(
    ("binding", "name", "metadata"),
    [
        ("ollama", "m", {"/api/show": {"template": "{{ .Prompt }}", "capabilities": ["thinking"]}}),
        ("ollama", "deepseek-r1", {"/api/show": {"template": "{{ if .Think }}<think>{{ end }}"}}),
        ("openai", "m", {"/apply-template": {"prompt": "assistant\n<think>\n\n</think>\n\n"}}),
        ("openai", "qwen3-nothink", {}),
        ("lollms", "starcoder1", {}),
    ],
)
def test_ordinary_model_streams_before_its_reply_ends(open_model, server, binding, name, metadata):
    server.metadata = metadata
    ollama_line = json.dumps({"message": {"content": "Paris"}, "done": False})
    server.reply_with(
        200, ollama_line if binding == "ollama" else 'data: {"choices": [{"delta": {"content": "Paris"}}]}'
    )
    assert next(open_model(binding, name).stream(QUESTION, 8, Event())) == "Paris"  # withheld text would be lost
    assert get_token_limit(server.calls[0].body) == 8


def test_template_is_fetched_again_after_the_model_is_pulled(open_model, server):
    model = open_model("ollama")
    server.reply_with(404, {"error": "model not found"})
    with pytest.raises(ModelError, match="ollama pull"):
        read_answer(model)
    server.metadata, server.says = {"/api/show": {"template": PREFILLED_TEMPLATE}}, lambda _: PREFILLED_REPLY
    assert read_answer(model) == ANSWER_TOKENS


def test_undetected_prefill_is_learned_from_the_first_end_tag(open_model, server):
    server.says, model = lambda _: PREFILLED_REPLY, open_model("openai")
    read_answer(model, 100)
    assert read_answer(model) == ANSWER_TOKENS


def test_cancel_does_not_release_withheld_thinking(open_model, monkeypatch):
    cancel = Event()

    def stream_until_cancelled(*_):
        yield from THINKING_TOKENS
        cancel.set()

    monkeypatch.setattr(Client, "stream", stream_until_cancelled)
    assert list(open_model("lollms", "qwq").model.stream(QUESTION, 100, cancel)) == []


@all_bindings
@pytest.mark.parametrize(
    "thinking",
    [["<think>", *THINKING_TOKENS, "</think>"], ["[THINK]", *THINKING_TOKENS[:5], "[/THINK]"], [None] * 30],
    ids=["longer than the limit", "leaves one token", "hidden by the server"],
)
def test_thinking_is_outside_the_answer_limit(open_model, server, binding, thinking):
    server.says, model = lambda _: [*thinking, *ANSWER_TOKENS], open_model(binding)
    assert read_answer(model) == read_answer(model) == ANSWER_TOKENS
    assert len(server.calls) == 3  # only the first request is repeated
    with pytest.raises(ReplyTruncated):
        read_answer(model, 2)


def test_ollama_thinking_field_gets_its_own_allowance(open_model, server):
    server.reply_with(200, {"message": {"content": "", "thinking": "Hmm"}, "done": False})
    server.says = lambda _: ANSWER_TOKENS
    assert read_answer(open_model("ollama")) == ANSWER_TOKENS
    assert [get_token_limit(call.body) for call in server.calls] == [8, 8200]


def test_thinking_allowance_fits_the_context_window(open_model, server):
    model = open_model("openai", "qwq")
    read_answer(model)
    assert get_token_limit(server.calls[0].body) == model.room_left(QUESTION)


@all_bindings
def test_endless_thinking_raises_after_one_repeat(open_model, server, binding):
    server.says = lambda _: ["<think>", *[" again"] * 9000]
    with pytest.raises(ModelError, match="tokens on thinking"):
        read_answer(open_model(binding))
    assert len(server.calls) == 2


@all_bindings
def test_token_limit_raises_after_the_last_delta(open_model, server, binding):
    server.says, model, deltas = lambda _: ANSWER_TOKENS, open_model(binding), []
    with pytest.raises(ReplyTruncated):
        deltas.extend(model.stream_answer(QUESTION, 2, Event()))
    assert deltas == ANSWER_TOKENS[:2]
    with pytest.raises(ReplyTruncated):
        model.complete(QUESTION, 2, Event(), {"type": "object"})


@all_bindings
@pytest.mark.parametrize("tokens", [[], [None], [" \n"], ["<think>", "Hmm", "</think>"]])
def test_empty_completion_raises(open_model, server, binding, tokens):
    server.says = lambda _: tokens
    with pytest.raises(ModelError, match="was empty"):
        open_model(binding).complete(QUESTION, 8, Event())
