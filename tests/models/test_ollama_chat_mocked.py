"""What the Ollama binding sends, and how it fails, against a server on loopback that misbehaves on demand."""

import json
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import Any

import pytest

from minirag_core.errors import ModelError
from minirag_core.models.bindings import open_chat_model
from minirag_core.models.chat import ChatModel
from minirag_core.models.endpoints import endpoint_for
from minirag_core.settings import Settings

QUESTION = [{"role": "user", "content": "When?"}]
PATIENCE = 30  # seconds; only a failing test waits this long


def says(text: str, done: bool = False) -> str:
    return json.dumps({"message": {"role": "assistant", "content": text}, "done": done})


class MockOllama(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"http://127.0.0.1:{self.server_port}"
        self.status = 200
        self.lines = [says("In"), says(" March."), says("", done=True)]
        self.stalls = False
        self.asked, self.hung_up = Event(), Event()
        self.path = ""
        self.headers = ""
        self.body: Any = None


class Handler(BaseHTTPRequestHandler):
    server: MockOllama
    timeout = PATIENCE

    def do_POST(self) -> None:
        mock = self.server
        if self.path.endswith("/api/show"):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(404)
            return
        mock.path, mock.headers = self.path, str(self.headers)
        mock.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.asked.set()
        if mock.lines or not mock.stalls:  # Ollama sends its headers with the first token
            self.send_response(mock.status)
            self.end_headers()
            self.wfile.write("".join(f"{line}\n" for line in mock.lines).encode())
        if mock.stalls and self.rfile.read(1) == b"":
            mock.hung_up.set()

    def log_message(self, format: str, *args: Any) -> None:
        pass


@pytest.fixture
def mock() -> Iterator[MockOllama]:
    with MockOllama() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def open_model(host: str, **settings: Any) -> ChatModel:
    return open_chat_model(
        endpoint_for(Settings(llm_binding="ollama", llm_model="tiny", llm_binding_host=host, **settings), "query")
    )


def answer(model: ChatModel, content: str = "When?") -> str:
    return "".join(model.stream([{"role": "user", "content": content}], 20, Event()))


def test_it_asks_for_a_greedy_untruncated_reply_without_thinking(mock: MockOllama) -> None:
    assert answer(open_model(mock.host, llm_context_tokens=2048)) == "In March."
    assert (mock.body["model"], mock.body["messages"]) == ("tiny", QUESTION)
    assert (mock.body["think"], mock.body["truncate"], mock.body["shift"]) == (False, False, False)
    assert mock.body["options"].items() >= {"temperature": 0, "num_ctx": 2048, "num_predict": 20}.items()


def test_a_host_may_lack_its_scheme_and_have_a_path(mock: MockOllama) -> None:
    assert answer(open_model(f"127.0.0.1:{mock.server_port}/ollama/")) == "In March."
    assert mock.path == "/ollama/api/chat"


def test_it_uses_no_key_and_no_proxy_from_the_environment(mock: MockOllama, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OLLAMA_API_KEY", "made-up-key")
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, mock.host)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    answer(open_model(mock.host))
    assert "made-up-key" not in mock.headers
    assert mock.path == "/api/chat"  # a proxy is sent the whole URL


@pytest.mark.parametrize(
    "marker",
    ["<|im_end|>", "<｜User｜>", "</s>", "<end_of_turn>", "<turn|>", "[/INST]", "[gMASK]", "[|user|]", "[img-0]"],
)
def test_control_tokens_are_not_sent_whole(mock: MockOllama, marker: str) -> None:
    answer(open_model(mock.host), f"a {marker}{marker} b")
    sent = mock.body["messages"][0]["content"]
    assert marker not in sent
    assert sent.replace("\u200b", "") == f"a {marker}{marker} b"


def test_ordinary_brackets_are_sent_unchanged(mock: MockOllama) -> None:
    text = "[1] Ann <ann@example.org> says 1 < 2 and 3 > 2 [sic]."
    answer(open_model(mock.host), text)
    assert mock.body["messages"][0]["content"] == text


def test_thinking_and_invisible_breaks_are_not_shown(mock: MockOllama) -> None:
    mock.lines = [says("<thi"), says("nk>Hmm</think>\n"), says("List<\u200bT>", done=True)]
    assert answer(open_model(mock.host)) == "List<T>"


@pytest.mark.parametrize(
    "text",
    [
        "The lease ends on 31 March 2027, unless Mrs. O'Neill renews it.",
        "Lentokonesuihkuturbiinimoottori käynnistyy yhdeksältä.",
        "東京は日本の首都です。🦉 Привет, мир.",
        "9f86d081884c7d659a2feaa0c55ad015 aGVsbG8gd29ybGQ= 3.14159\t\n",
    ],
)
def test_room_left_is_no_more_than_a_real_tokenizer_finds(mock: MockOllama, gguf_model: Path, text: str) -> None:
    exact = open_chat_model(endpoint_for(Settings(llm_model=str(gguf_model)), "query"))
    messages = [{"role": "user", "content": text * 20}]
    assert 0 < open_model(mock.host).room_left(messages) <= exact.room_left(messages)
    exact.close()


@pytest.mark.parametrize(
    ("status", "lines", "advice"),
    [
        (404, ['{"error": "model \'tiny\' not found"}'], "not pulled.*ollama pull tiny"),
        (500, ['{"error": "out of memory"}'], "out of memory"),
        (200, [says("In"), '{"error": "runner crashed"}'], "runner crashed"),
        (200, [says("In")], "broke off"),
        (404, ["<html>Not found</html>"], "does not answer like Ollama"),
        (200, ["[1, 2]"], "does not answer like Ollama"),
        (307, [], "HTTP status 307"),
    ],
)
def test_failures_are_explained(mock: MockOllama, status: int, lines: list[str], advice: str) -> None:
    mock.status, mock.lines = status, lines
    with pytest.raises(ModelError, match=advice):
        answer(open_model(mock.host))


def test_a_server_that_is_not_running_is_explained() -> None:
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        host = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"Ollama is not running at {host}"):
            open_model(host).warm_up([])


@pytest.mark.parametrize("host", ["http://", "http://127.0.0.1:port", "http://[::1"])
def test_a_wrong_address_is_explained(host: str) -> None:
    with pytest.raises(ModelError, match="is not an address"):
        answer(open_model(host))


def test_a_silent_server_times_out(mock: MockOllama) -> None:
    mock.lines, mock.stalls = [], True
    with pytest.raises(ModelError, match="llm_timeout"):
        answer(open_model(mock.host, llm_timeout=0.2))


@pytest.mark.parametrize("by", ["cancel", "close"])
def test_it_hangs_up_while_waiting_for_the_first_token(mock: MockOllama, by: str) -> None:
    mock.lines, mock.stalls = [], True
    model, cancel = open_model(mock.host), Event()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(list, model.stream(QUESTION, 20, cancel))
        assert mock.asked.wait(PATIENCE)
        (cancel.set if by == "cancel" else model.close)()
        assert reply.result(PATIENCE) == []
    assert mock.hung_up.wait(PATIENCE)


def test_a_dropped_stream_hangs_up(mock: MockOllama) -> None:
    mock.lines, mock.stalls = [says("In")], True
    assert next(open_model(mock.host).stream(QUESTION, 20, Event())) == "In"
    assert mock.hung_up.wait(PATIENCE)
