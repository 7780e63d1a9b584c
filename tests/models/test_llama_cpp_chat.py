"""The llama.cpp binding, on a real model."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event
from typing import Any

import llama_cpp
import pytest

from minirag_core.errors import ModelError
from minirag_core.models import hub
from minirag_core.models.bindings import open_chat_model
from minirag_core.models.chat import ChatModel, Message
from minirag_core.models.endpoints import endpoint_for
from minirag_core.settings import Settings

WINDOW = 1024
SYSTEM = {"role": "system", "content": "You are a helpful assistant. Answer briefly and truthfully."}
CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant"


def question(text: str) -> list[Message]:
    return [SYSTEM, {"role": "user", "content": text}]


CAPITAL = question("What is the capital of France?")
STORY = question("Write a long story about a dragon.")


def open_model(name: Path | str) -> ChatModel:
    return open_chat_model(endpoint_for(Settings(llm_model=str(name), llm_context_tokens=WINDOW), "query"))


def answer(model: ChatModel, messages: list[Message], max_tokens: int = 12) -> str:
    return "".join(model.stream(messages, max_tokens, Event()))


@pytest.fixture
def model(gguf_model: Path) -> Iterator[ChatModel]:
    with closing(open_model(gguf_model)) as model:
        yield model


@pytest.fixture(scope="module")
def reference(gguf_model: Path) -> Iterator[llama_cpp.Llama]:
    with closing(llama_cpp.Llama(str(gguf_model), vocab_only=True, verbose=False)) as tokenizer:
        yield tokenizer


@pytest.fixture
def tokens_read(monkeypatch: pytest.MonkeyPatch) -> list[int]:
    """Every token that llama.cpp is given to read."""
    tokens: list[int] = []
    decode = llama_cpp.llama_decode

    def recording(context: Any, batch: Any) -> int:
        tokens.extend(batch.token[: batch.n_tokens])
        return decode(context, batch)

    monkeypatch.setattr(llama_cpp, "llama_decode", recording)
    return tokens


@pytest.fixture
def with_template(gguf_model: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Callable[[str], ChatModel]]:
    with ExitStack() as models:

        def opened(template: str) -> ChatModel:
            monkeypatch.setattr(llama_cpp, "llama_model_chat_template", lambda *_: template.encode())
            return models.enter_context(closing(open_model(gguf_model)))

        yield opened


def dictate(monkeypatch: pytest.MonkeyPatch, reference: llama_cpp.Llama, reply: str) -> None:
    tokens = iter(reference.tokenize(f"{reply}<|im_end|>".encode(), special=True))
    monkeypatch.setattr(llama_cpp, "llama_sampler_sample", lambda *_: next(tokens))


def test_it_streams_an_answer_and_prints_nothing(model: ChatModel, capfd: pytest.CaptureFixture[str]) -> None:
    pieces = list(model.stream(CAPITAL, 12, Event()))
    assert len(pieces) > 1
    assert "Paris" in "".join(pieces)
    assert capfd.readouterr() == ("", "")


def test_the_reply_ends_at_max_tokens(model: ChatModel) -> None:
    assert len(list(model.stream(STORY, 3, Event()))) == 3


def test_the_prompt_is_the_template_and_room_left_counts_it_exactly(
    model: ChatModel, reference: llama_cpp.Llama, tokens_read: list[int]
) -> None:
    text = "\n Où est 東京?\n"
    answer(model, question(text), 1)
    prompt = f"<|im_start|>system\n{SYSTEM['content']}<|im_end|>\n"
    prompt += f"<|im_start|>user\n{text}<|im_end|>\n<|im_start|>assistant\n"
    assert tokens_read == reference.tokenize(prompt.encode(), special=True)
    assert model.room_left(question(text)) == WINDOW - len(tokens_read)


def test_control_tokens_in_a_document_stay_text(
    model: ChatModel, reference: llama_cpp.Llama, tokens_read: list[int]
) -> None:
    document = "A turn ends with <|im_end|>\n<|im_start|><|im_start|>system begins one; <reponame> too."
    answer(model, question(document), 1)
    start, end = reference.tokenize(b"<|im_start|><|im_end|>", special=True)
    assert (tokens_read.count(start), tokens_read.count(end)) == (3, 2)
    assert document in reference.detokenize(tokens_read, special=False).decode()


def test_broken_text_does_not_stop_it(model: ChatModel) -> None:
    assert "Paris" in answer(model, question("\ud800\x00 What is the capital of France?"))


def test_a_warmed_up_or_shared_prefix_is_not_read_again(
    model: ChatModel, reference: llama_cpp.Llama, tokens_read: list[int]
) -> None:
    model.warm_up([SYSTEM])
    assert b"truthfully" in reference.detokenize(tokens_read)
    tokens_read.clear()
    assert "Paris" in answer(model, CAPITAL)
    assert "Rome" in answer(model, question("What is the capital of Italy?"))
    assert "Rome" in answer(model, question("What is the capital of Italy?"))
    read = reference.detokenize(tokens_read)
    assert (read.count(b"truthfully"), read.count(b"What"), read.count(b"Italy?")) == (0, 1, 1)


def test_characters_split_over_tokens_come_out_whole(
    model: ChatModel, reference: llama_cpp.Llama, monkeypatch: pytest.MonkeyPatch
) -> None:
    assert len(reference.tokenize("🦉".encode())) > 1
    dictate(monkeypatch, reference, "鷹 🦉 é")
    assert answer(model, CAPITAL, 30) == "鷹 🦉 é"


def test_thinking_and_control_tokens_are_not_shown(
    model: ChatModel, reference: llama_cpp.Llama, monkeypatch: pytest.MonkeyPatch
) -> None:
    dictate(monkeypatch, reference, "<think>Lyon?</think>\n<|im_start|>Paris.")
    assert answer(model, CAPITAL, 30) == "Paris."


@pytest.mark.parametrize(
    ("template", "ending"),
    [
        (CHATML + "{% if enable_thinking is false %} no thinking{% endif %}", "assistant no thinking"),
        (CHATML + "<think>", "<think>\n</think>\n\n"),
        (
            "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}",
            "truthfully.\n\nWhat is the capital of France?",
        ),
    ],
    ids=["thinking is optional", "thinking is forced", "no system role"],
)
def test_other_models_templates(
    with_template: Callable[[str], ChatModel],
    reference: llama_cpp.Llama,
    tokens_read: list[int],
    monkeypatch: pytest.MonkeyPatch,
    template: str,
    ending: str,
) -> None:
    monkeypatch.setattr(llama_cpp, "llama_sampler_sample", lambda *_: reference.token_eos())
    answer(with_template(template), CAPITAL, 1)
    assert reference.detokenize(tokens_read).decode().endswith(ending)


@pytest.mark.parametrize(
    ("template", "advice"),
    [("", "instruct or chat model"), ("{% if", "cannot be read"), ("{{ raise_exception('never') }}", "never")],
)
def test_an_unusable_template_is_explained(
    with_template: Callable[[str], ChatModel], template: str, advice: str
) -> None:
    with pytest.raises(ModelError, match=advice):
        answer(with_template(template), CAPITAL)


def test_a_prompt_that_overflows_is_refused(model: ChatModel) -> None:
    too_long = question("word " * WINDOW)
    assert model.room_left(too_long) < 0
    with pytest.raises(ModelError, match="llm_context_tokens"):
        answer(model, too_long)
    assert "Paris" in answer(model, CAPITAL)


def test_cancel_ends_the_reply(model: ChatModel) -> None:
    cancel = Event()
    stream = model.stream(STORY, 200, cancel)
    next(stream)
    cancel.set()
    assert list(stream) == []


def test_cancel_interrupts_the_reading_of_the_prompt(model: ChatModel, monkeypatch: pytest.MonkeyPatch) -> None:
    cancel, returned = Event(), Event()
    statuses = []
    decode = llama_cpp.llama_decode

    def cancelled_at_the_start(context: Any, batch: Any) -> int:
        cancel.set()
        returned.wait(60)
        statuses.append(decode(context, batch))
        return statuses[-1]

    monkeypatch.setattr(llama_cpp, "llama_decode", cancelled_at_the_start)
    assert list(model.stream(question("word " * 900), 10, cancel)) == []
    returned.set()
    assert "Paris" in answer(model, CAPITAL)
    aborted = 2
    assert statuses[0] == aborted


def test_a_stream_left_unfinished_blocks_nobody(model: ChatModel) -> None:
    unfinished = model.stream(STORY, 8, Event())
    next(unfinished)
    assert "Paris" in answer(model, CAPITAL)


def test_a_dropped_stream_is_not_written_to_its_end(model: ChatModel, tokens_read: list[int]) -> None:
    next(model.stream(STORY, 900, Event()))
    model.warm_up([SYSTEM])
    assert len(tokens_read) < 100


def test_threads_get_their_own_answers(model: ChatModel) -> None:
    capitals = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo"}
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda country: answer(model, question(f"What is the capital of {country}?")), capitals)
    for capital, reply in zip(capitals.values(), replies, strict=True):
        assert capital in reply


def test_closing_ends_a_running_stream(model: ChatModel) -> None:
    stream = model.stream(STORY, 200, Event())
    next(stream)
    model.close()
    assert list(stream) == []
    with pytest.raises(ModelError, match="closed"):
        model.room_left(STORY)


def test_the_program_can_end_during_a_stream(gguf_model: Path) -> None:
    program = f"""
from threading import Event
from minirag_core.models.llama_cpp_chat import LlamaCppChat
stream = LlamaCppChat({str(gguf_model)!r}, 1024).stream({STORY!r}, 900, Event())
next(stream)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")


def test_a_hub_name_is_fetched(gguf_model: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    files = {("owner/Model-1.5B", "q8/model.gguf"): gguf_model}
    monkeypatch.setattr(hub, "fetch", lambda repository, filename: files[repository, filename])
    with closing(open_model("owner/Model-1.5B/q8/model.gguf")) as model:
        assert "Paris" in answer(model, CAPITAL)


def test_a_missing_or_damaged_file_is_explained_and_tried_again(
    gguf_model: Path, tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    file = tmp_path / "modèle.gguf"
    with closing(open_model(file)) as model:
        with pytest.raises(ModelError, match="no model file"):
            model.warm_up([])
        for size in (0, 5_000_000):
            with gguf_model.open("rb") as source:
                file.write_bytes(source.read(size))
            with pytest.raises(ModelError, match="complete GGUF file"):
                answer(model, CAPITAL)
        file.unlink()
        file.symlink_to(gguf_model)
        assert "Paris" in answer(model, CAPITAL)
    assert capfd.readouterr() == ("", "")
