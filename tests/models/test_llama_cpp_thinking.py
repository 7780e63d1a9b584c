"""Thinking and token limits in llama.cpp, on GGUF files whose tags are control or user-defined tokens."""

from threading import Event

import llama_cpp
import pytest
from scripted_gguf import ANSWER_TOKENS, CHATML, THINKING_TOKENS, write_scripted_gguf

from minirag_core.errors import ModelError
from minirag_core.models.chat import ReplyTruncated

QUESTION = [{"role": "user", "content": "Capital?"}]
PLAIN_TEMPLATE = CHATML + ":"
PREFILLED_TEMPLATE = CHATML + "<think>"
HARMONY_TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}<|message|>{{ m.content }}<|end|>{% endfor %}<|start|>assistant"
)


@pytest.fixture
def open_model(models, tmp_path):
    def open_scripted_model(template, *scripts):
        path = write_scripted_gguf(tmp_path / "scripted.gguf", template, *scripts)
        return models(llm_model=str(path), llm_context_tokens=512).chat("query")

    return open_scripted_model


@pytest.mark.parametrize(
    ("template", "script"),
    [
        (PLAIN_TEMPLATE, [":", "<think>", *THINKING_TOKENS, "</think>"]),
        (PLAIN_TEMPLATE, [":", "[THINK]", *THINKING_TOKENS, "[/THINK]"]),
        (PREFILLED_TEMPLATE, ["\n", *THINKING_TOKENS, "</think>"]),
        (PREFILLED_TEMPLATE, ["\n"]),
    ],
    ids=["user-defined tags", "control tags", "thinks after a closed block", "obeys a closed block"],
)
def test_thinking_is_hidden_and_outside_the_answer_limit(open_model, template, script):
    model = open_model(template, [*script, *ANSWER_TOKENS])
    assert list(model.stream_answer(QUESTION, 3, Event())) == ANSWER_TOKENS
    with pytest.raises(ReplyTruncated):
        list(model.stream_answer(QUESTION, 2, Event()))


def test_harmony_prompt_skips_the_analysis_channel(open_model):
    model = open_model(HARMONY_TEMPLATE, ["t", *THINKING_TOKENS], ["<|message|>", *ANSWER_TOKENS, "<|return|>"])
    assert list(model.stream_answer(QUESTION, 8, Event())) == ANSWER_TOKENS


def test_harmony_channels_in_a_reply_are_hidden(open_model, tmp_path, monkeypatch):
    model = open_model(PLAIN_TEMPLATE)
    reply = (
        "<|channel|>analysis<|message|>Lyon? No.<|end|><|start|>assistant<|channel|>final<|message|>Paris.<|return|>"
    )
    tokenizer = llama_cpp.Llama(str(tmp_path / "scripted.gguf"), vocab_only=True, verbose=False)
    tokens = iter(tokenizer.tokenize(reply.encode(), special=True))
    tokenizer.close()
    monkeypatch.setattr(llama_cpp, "llama_sampler_sample", lambda *_: next(tokens))
    assert "".join(model.stream_answer(QUESTION, 20, Event())) == "Paris."


@pytest.mark.parametrize(("template", "script"), [(PLAIN_TEMPLATE, [":", "[THINK]"]), (PREFILLED_TEMPLATE, ["\n"])])
def test_thinking_that_fills_the_context_window_raises(open_model, template, script):
    model = open_model(template, [*script, " again", " and", " again"])
    with pytest.raises(ModelError, match=r"tokens on thinking.*llm_context_tokens"):
        next(model.stream(QUESTION, 8, Event()))


@pytest.mark.parametrize("max_tokens", [5, 1000], ids=["max_tokens", "context window"])
def test_token_limit_raises_after_the_last_delta(open_model, max_tokens):
    model, deltas = open_model(PLAIN_TEMPLATE, [":", " again", " and", " again"]), []
    with pytest.raises(ReplyTruncated):
        deltas.extend(model.stream_answer(QUESTION, max_tokens, Event()))
    assert len(deltas) == min(max_tokens, model.room_left(QUESTION))
