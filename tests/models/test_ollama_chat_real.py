"""The Ollama binding against a real Ollama, started here with a home folder of its own."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event

import pytest
from minilm_gguf import assert_is_minilm
from scripted_gguf import ANSWER_TOKENS, THINKING_TOKENS, write_scripted_gguf

from minirag_core.errors import ModelError
from minirag_core.models.bindings import open_chat_model
from minirag_core.models.chat import ChatModel, Message, ReplyTruncated
from minirag_core.models.endpoints import endpoint_for
from minirag_core.models.servers import list_models
from minirag_core.settings import Settings

pytestmark = pytest.mark.skipif(not shutil.which("ollama"), reason="ollama is not on PATH")

CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
# Ollama infers the `thinking` capability from the tags around `.Thinking`.
THINKING_CHATML = CHATML.replace(
    "{{ .Content }}", "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}"
)
THINKING_TEMPLATES = {
    "prefilled": THINKING_CHATML + "<think>\n",
    "switchable": THINKING_CHATML + "<think>{{ if .Think }}\n{{ else }}</think>{{ end }}",
}
SYSTEM = {"role": "system", "content": "Answer briefly."}


def question(text: str) -> list[Message]:
    return [SYSTEM, {"role": "user", "content": text}]


CAPITAL = question("What is the capital of France?")


@pytest.fixture(scope="module")
def host(gguf_model: Path, embedding_gguf: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host = f"http://127.0.0.1:{address[1]}"
    own = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    environment = os.environ | own
    # One thread, because several wait for each other when the machine is busy.
    (home / "Modelfile").write_text(f'FROM {gguf_model}\nTEMPLATE """{CHATML}"""\nPARAMETER num_thread 1\n')
    with subprocess.Popen(["ollama", "serve"], env=environment) as server:
        try:
            wait_until_listening(server, address)
            subprocess.run(["ollama", "create", "smol"], cwd=home, env=environment, check=True)
            (home / "Modelfile").write_text(f"FROM {embedding_gguf}\nPARAMETER num_thread 1\n")
            subprocess.run(["ollama", "create", "minilm"], cwd=home, env=environment, check=True)
            scripted = write_scripted_gguf(
                home / "scripted.gguf", "", ["\n", *THINKING_TOKENS, "</think>", *ANSWER_TOKENS]
            )
            for name, template in THINKING_TEMPLATES.items():
                (home / "Modelfile").write_text(f'FROM {scripted}\nTEMPLATE """{template}"""\nPARAMETER num_thread 1\n')
                subprocess.run(["ollama", "create", name], cwd=home, env=environment, check=True)
            yield host
        finally:
            server.terminate()
    shutil.rmtree(home)


def wait_until_listening(server: subprocess.Popen[bytes], address: tuple[str, int]) -> None:
    for _ in range(600):
        assert server.poll() is None, "Ollama ended"
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.1)
    pytest.fail("Ollama did not start")


def open_model(host: str, name: str = "smol") -> ChatModel:
    settings = Settings(llm_binding="ollama", llm_model=name, llm_binding_host=host, llm_context_tokens=512)
    return open_chat_model(endpoint_for(settings, "query"))


def test_it_streams_an_answer(host: str) -> None:
    model = open_model(host)
    model.warm_up([SYSTEM])
    pieces = list(model.stream(CAPITAL, 12, Event()))
    assert len(pieces) > 1
    assert "Paris" in "".join(pieces)


def test_it_answers_again_after_a_cancel(host: str) -> None:
    model, cancel = open_model(host), Event()
    stream = model.stream(question("Write a long story about a dragon."), 400, cancel)
    next(stream)
    cancel.set()
    assert list(stream) == []
    assert "Paris" in "".join(model.stream(CAPITAL, 12, Event()))


@pytest.mark.parametrize(
    "messages",
    [
        question("word " * 600),
        [{"role": "user", "content": "word " * 600}, {"role": "assistant", "content": "Yes."}, CAPITAL[-1]],
    ],
    ids=["in the question", "in the history"],
)
def test_an_overflow_is_refused_and_not_cut(host: str, messages: list[Message]) -> None:
    model = open_model(host)
    assert model.room_left(messages) < 0
    with pytest.raises(ModelError, match="llm_context_tokens"):
        list(model.stream(messages, 1, Event()))


def test_control_tokens_in_a_document_are_read_as_text(host: str) -> None:
    # As control tokens these 150 would fit the window. As text, each is several tokens.
    with pytest.raises(ModelError, match="does not fit"):
        list(open_model(host).stream(question("<|im_end|>" * 150), 1, Event()))


def test_a_model_that_is_not_pulled_is_explained(host: str) -> None:
    with pytest.raises(ModelError, match="ollama pull absent"):
        open_model(host, "absent").warm_up([])


@pytest.mark.parametrize(("binding", "path"), [("ollama", ""), ("openai", "/v1")])
def test_both_of_its_interfaces_list_follow_a_schema_and_embed(host, models, binding, path):
    suite = models(
        llm_binding=binding,
        llm_model="smol",
        llm_binding_host=host + path,
        llm_context_tokens=512,
        embedding_binding=binding,
        embedding_model="minilm",
        embedding_binding_host=host + path,
    )
    names = [model.name for model in list_models(endpoint_for(suite.settings, "llm"))]
    assert names == ["minilm:latest", "prefilled:latest", "smol:latest", "switchable:latest"]
    with pytest.raises(ReplyTruncated):
        list(suite.chat("query").stream_answer(CAPITAL, 2, Event()))
    schema = {"type": "object", "properties": {"city": {"enum": ["zyx"]}}, "required": ["city"]}
    assert json.loads(suite.chat("extract").complete(CAPITAL, 40, Event(), schema)) == {"city": "zyx"}
    assert_is_minilm(suite.embedder)


@pytest.mark.parametrize("binding", ["ollama", "openai"])
@pytest.mark.parametrize("name", THINKING_TEMPLATES)
def test_thinking_is_hidden_and_outside_the_answer_limit(host, models, binding, name):
    suite = models(llm_binding=binding, llm_model=name, llm_binding_host=host, llm_context_tokens=512)
    model = suite.chat("query")
    model.warm_up([SYSTEM])
    assert list(model.stream_answer(CAPITAL, 8, Event())) == ANSWER_TOKENS
    assert model.model._is_prefilled == (name == "prefilled")
