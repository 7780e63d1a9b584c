"""The catalogue and `minirag models`, with a hub on loopback."""

import hashlib
import json
import random
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event
from types import SimpleNamespace

import psutil
import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from minirag_core import InvalidInput, ModelError
from minirag_core.models import catalogue, download
from minirag_core.models.catalogue import CATALOGUE, fits, recommended
from minirag_core.models.keys import has_key

MODEL = CATALOGUE[0]
CONTENT = b"GGUF" + random.Random(1).randbytes(400_000)


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.content = self.sent = CONTENT
        self.breaks_after = None  # bytes of each reply
        self.then_waits = None
        self.obeys_ranges = True
        self.status = 200
        self.starts = []
        self.headers = {}


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path != "/store":
            checksum = f'"{hashlib.sha256(hub.content).hexdigest()}"'
            return self.begin(302, {"Location": "/store", "X-Linked-ETag": checksum, "Content-Length": 0})
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        start = asked if hub.obeys_ranges else 0
        self.begin(206 if start else hub.status, {"Content-Length": len(hub.sent) - start, **hub.headers})
        if self.command == "GET":
            hub.starts.append(asked)
            self.wfile.write(hub.sent[start:][: hub.breaks_after])
            if hub.then_waits:
                hub.then_waits.wait(30)
        return None

    do_HEAD = do_GET

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(serve, tmp_path, monkeypatch):
    hub = serve(Hub())
    monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *parts: f"http://127.0.0.1:{hub.server_port}/{parts[1]}")
    monkeypatch.setattr(catalogue, "models_folder", lambda: tmp_path / "models")
    monkeypatch.setattr(download, "RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return hub


def cancelled_part_way(hub):
    cancel = Event()
    hub.breaks_after, hub.then_waits = 100_000, Event()
    assert MODEL.download(lambda done, _: done == 100_000 and cancel.set(), cancel) is None
    hub.then_waits.set()
    hub.breaks_after = None
    assert (MODEL.downloaded, MODEL.partial_size) == (False, 100_000)


def test_a_download_survives_a_connection_that_keeps_breaking(hub):
    hub.breaks_after, seen = 90_000, []
    assert MODEL.download(lambda *progress: seen.append(progress)).read_bytes() == CONTENT
    assert hub.starts == [0, 90_000, 180_000, 270_000, 360_000]
    assert seen == sorted(seen)
    assert (seen[-1], MODEL.partial_size) == ((len(CONTENT), len(CONTENT)), 0)


@pytest.mark.parametrize("obeys_ranges", [True, False])
def test_a_cancelled_download_goes_on_from_where_it_was(hub, obeys_ranges):
    cancelled_part_way(hub)
    hub.obeys_ranges = obeys_ranges
    assert MODEL.download().read_bytes() == CONTENT
    MODEL.download()
    assert hub.starts == [0, 100_000]


def test_a_file_that_changed_on_the_hub_is_begun_again(hub):
    cancelled_part_way(hub)
    hub.content = hub.sent = b"GGUF" + CONTENT[:3:-1]
    assert MODEL.download().read_bytes() == hub.content
    assert MODEL.partial_size == 0


def test_a_damaged_download_is_not_kept(hub):
    hub.sent = CONTENT[:-1] + b"?"
    with pytest.raises(ModelError, match="damaged"):
        MODEL.download()
    assert (MODEL.downloaded, MODEL.partial_size) == (False, 0)


@pytest.mark.parametrize(("status", "advice"), [(404, "not on offer"), (503, "Check the connection"), (200, "is kept")])
def test_a_hub_that_gives_nothing_is_explained(hub, status, advice):
    hub.status, hub.breaks_after = status, 0
    with pytest.raises(ModelError, match=advice):
        MODEL.download()


def test_download_waits_for_retry_after(hub, monkeypatch):
    hub.status, hub.headers = 429, {"Retry-After": "45"}
    cancel, delays = Event(), []

    def record_delay(seconds):
        delays.append(seconds)
        hub.status = 200

    monkeypatch.setattr(cancel, "wait", record_delay)
    assert MODEL.download(cancel=cancel).read_bytes() == CONTENT
    assert delays == [45]


def test_download_reports_excessive_retry_after(hub):
    hub.status, hub.headers = 429, {"Retry-After": "3600"}
    with pytest.raises(ModelError, match="wait of 3,600 seconds"):
        MODEL.download()


def test_the_disk_is_checked_first(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100_000_000))
    with pytest.raises(ModelError, match=r"needs 0\.2 GB of free disk space.*there is 0\.1 GB"):
        MODEL.download()
    assert hub.starts == []


def test_one_model_is_not_downloaded_twice_at_once():
    def meanwhile(*_):
        with pytest.raises(ModelError, match="already being downloaded"):
            MODEL.download()

    assert MODEL.download(meanwhile).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("gigabytes", "cores", "name", "fitting"),
    [(4.1, 2, "qwen3-1.7b", 1), (8, 8, "qwen3-1.7b", 5), (16, 8, "qwen3-4b", 5)],
)
def test_the_recommendation_suits_the_computer(monkeypatch, gigabytes, cores, name, fitting):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes * 10**9))
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: cores)
    assert (recommended().name, sum(map(fits, CATALOGUE))) == (name, fitting)


@pytest.fixture
def run(tmp_path, server):
    def invoke(*arguments, **options):
        arguments = ["--library", str(tmp_path / "library"), *arguments]
        return CliRunner().invoke(cli, arguments, catch_exceptions=False, **options)

    return invoke


def test_a_model_of_the_catalogue_is_downloaded_used_and_deleted(run, tmp_path):
    run("models", "use", MODEL.name)
    assert json.loads((tmp_path / "library/settings.json").read_text())["llm_model"] == str(MODEL.path)
    listing = run("models").stdout
    assert "downloaded" in listing
    assert "llama_cpp Qwen3-1.7B-Q4_K_M, on this computer" in listing
    run("models", "delete", MODEL.name)
    assert not any(json.loads(line).get("downloaded") for line in run("models", "list", "--json").stdout.splitlines())


def test_a_role_is_given_a_model_of_ollama_s_and_checked(run, server):
    assert "tiny:latest" in run("models").stdout
    run("models", "use", "tiny", "--role", "query")
    run("settings", "enable_rerank=false", "embedding_binding=ollama", "embedding_model=e")
    server.reply_with(404, {"error": "not found"})
    failed, passed = run("models", "check"), run("models", "check")
    assert (failed.exit_code, passed.exit_code) == (1, 0)
    assert "ollama pull tiny" in failed.stdout
    assert passed.stdout.split()[:3] == ["query", "tiny", "answered"]


def test_a_file_of_one_s_own_must_be_a_gguf(run, tmp_path):
    file = tmp_path / "own.gguf"
    with pytest.raises(InvalidInput, match="not a file"):
        run("models", "use", str(file))
    file.write_text("<html>")
    with pytest.raises(InvalidInput, match="not a GGUF"):
        run("models", "use", str(file))
    file.write_bytes(CONTENT)
    assert "is now own" in run("models", "use", str(file)).stdout


def test_a_key_is_stored_and_forgotten(run):
    assert "made-up" not in run("models", "key", "models.example", input="made-up\n").output
    assert has_key("https://models.example")
    run("models", "key", "models.example", "--forget")
    assert not has_key("https://models.example")


def test_variables_override_settings_without_being_saved(run, tmp_path):
    result = run("settings", "top_k=7", env={"CHUNK_TOP_K": "3", "TOP_K": "9"})
    assert "environment variables override: top_k" in result.stderr
    assert json.loads((tmp_path / "library/settings.json").read_text()) == {"top_k": 7}
    with pytest.raises(InvalidInput, match="environment: TOP_K"):
        run("settings", env={"TOP_K": "many"})
