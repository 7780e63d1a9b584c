"""A server on loopback that answers as Ollama, OpenAI and rerankers do, and records what it is asked."""

import json
import zlib
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
from threading import Event

PATIENCE = 30  # seconds; only a failing test waits this long
WIDTH = 48
STALL = object()
METADATA_ROUTES = ("/api/show", "/apply-template")  # answered apart from `scripted`, and not listed in `calls`


@dataclass
class Call:
    path: str
    headers: dict
    body: dict | None
    hung_up: Event = field(default_factory=Event)


def vector_of(text):
    vector = [0.01] * WIDTH
    for word in text.lower().split():
        vector[zlib.crc32(word.strip(".?").encode()) % WIDTH] += 1
    return vector


def events(*items):
    return "".join(f"data: {item if isinstance(item, str) else json.dumps(item)}\r\n\r\n" for item in items)


def delta(text=None, finish=None):
    return {"choices": [{"delta": {"content": text}, "finish_reason": finish}]}


def get_token_limit(body):
    return body.get("max_tokens") or body.get("max_completion_tokens") or body["options"]["num_predict"]


class RecordingServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.stalled = SimpleQueue()
        self.scripted = deque()  # (status, body, headers) or STALL, used before the ordinary replies
        self.says = lambda body: "The lease ends in March."
        self.relevance = lambda text: 0.999
        self.metadata = {}  # path: reply, for METADATA_ROUTES
        self.metadata_calls = []
        self.longest_input = 10**9
        self.tags = [{"name": "tiny:latest", "size": 10**9}, {"name": "alias", "remote_host": "elsewhere"}]

    def reply_with(self, status, body, **headers):
        self.scripted.append((status, body, {name.replace("_", "-"): value for name, value in headers.items()}))

    def calls_to(self, route):
        return [call for call in self.calls if route in call.path]

    def ordinary(self, path, body):
        route = path.partition("?")[0]
        if route.endswith(("/api/chat", "/chat/completions")):
            return self.build_chat_reply(route, body)
        if "embed" in route and max(map(len, body["input"])) > self.longest_input:
            return 400, {"error": "the input length exceeds the context length"}
        if route.endswith("/api/embed"):
            return 200, {"embeddings": [vector_of(text) for text in body["input"]]}
        if route.endswith("/embeddings"):
            data = [{"index": index, "embedding": vector_of(text)} for index, text in enumerate(body["input"])]
            return 200, {"data": data[::-1]}
        if route.endswith("/rerank"):
            return self.reranked(route, body)
        if route.endswith("/api/tags"):
            return 200, {"models": self.tags}
        return (200, {"data": [{"id": "b"}, {"id": "a"}]}) if route.endswith("/models") else (404, "Not found")

    def build_chat_reply(self, route, body):
        """`says` returns a whole text, a (status, error) tuple, or a list of tokens to cut at the token limit."""
        reply = self.says(body)
        if isinstance(reply, tuple):
            return reply
        if isinstance(reply, str):
            tokens, reason = [reply[:5], reply[5:]], "stop"
        else:
            limit = get_token_limit(body)
            tokens, reason = reply[:limit], "length" if len(reply) > limit else "stop"
        if route.endswith("/chat/completions"):
            return 200, events(*map(delta, tokens), delta(finish=reason), "[DONE]")
        lines = [{"message": {"content": token}, "done": False} for token in tokens]
        lines.append({"message": {"content": ""}, "done": True, "done_reason": reason})
        return 200, "\n".join(map(json.dumps, lines))

    def reranked(self, route, body):
        is_tei = route == "/rerank"
        inputs, score = ("texts", "score") if is_tei else ("documents", "relevance_score")
        if inputs not in body or (is_tei and len(body[inputs]) > 32):
            return 422, f"missing field `{inputs}`, or too many"
        results = [{"index": index, score: self.relevance(text)} for index, text in enumerate(body[inputs])][::-1]
        return 200, results if is_tei else {"results": results[: body.get("top_n", 3)]}


class Handler(BaseHTTPRequestHandler):
    timeout = PATIENCE

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.path, dict(self.headers), json.loads(data) if data else None)
        if self.path.endswith(METADATA_ROUTES):
            self.server.metadata_calls.append(call)
            metadata = self.server.metadata.get(self.path)
            self.send_reply(200 if metadata else 404, metadata or "Not found", {})
            return
        self.server.calls.append(call)
        scripted = self.server.scripted.popleft() if self.server.scripted else None
        if scripted is STALL:
            self.server.stalled.put(call)
            if self.rfile.read(1) == b"":
                call.hung_up.set()
            return
        self.send_reply(*(scripted or (*self.server.ordinary(call.path, call.body), {})))

    def send_reply(self, status, body, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass
