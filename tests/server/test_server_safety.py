"""Who gets in, and what bad input gets."""

import ssl
import subprocess
import sys
import time
from pathlib import Path

import httpx
import jwt
import pytest
from library_state import BEES
from processes import Served, minirag

from app.server.config import read_config
from minirag_core import InvalidInput

KEY, SECRET = "key-from-the-flag", "a secret that is long enough for HS256"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    account = minirag("hash-password", "ana", stdin="pässword\n").stdout.strip()
    saved = f"AUTH_ACCOUNTS={account}\nTOKEN_SECRET='{SECRET}'\nWORKSPACE=from-file\nWHITELIST_PATHS=/api/version\n"
    (folder / ".env").write_text(saved + "CORS_ORIGINS=https://friend.example\n")
    variables = {"LITEGRAF_API_KEY": "key-from-the-environment", "WORKSPACE": "team"}
    with Served(folder, "--key", KEY, "--log-level", "DEBUG", **variables) as served:
        yield served
    assert not any(each in served.log for each in (KEY, SECRET, "pässword", "Traceback"))


def test_013_every_route_needs_the_key(guarded):
    paths = guarded.client.get("/openapi.json", headers={"X-API-Key": KEY}).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods] + [("get", "/docs")]
    opened = [path for method, path in routes if guarded.client.request(method, path).status_code != 401]
    assert len(routes) > 30
    assert sorted(opened) == ["/api/version", "/auth/login", "/health"]
    for key, status in ((KEY, 200), ("key-from-the-environment", 401), ("é".encode(), 401)):
        assert guarded.client.get("/info", headers={"X-API-Key": key}).status_code == status
    assert guarded.client.get("/api/tags", headers={"Authorization": f"Bearer {KEY}"}).is_success


def test_014_logging_in(guarded):
    def status_with(token):
        return guarded.client.get("/info", headers={"Authorization": f"Bearer {token}"}).status_code

    def log_in(name, password):
        return guarded.client.post("/auth/login", json={"username": name, "password": password})

    token = log_in("ana", "pässword").json()["access_token"]
    assert status_with(token) == 200
    assert jwt.decode(token, jwt.Key.load(SECRET, "HS256"), ["HS256"])["exp"] == pytest.approx(
        time.time() + 4 * 3600, abs=120
    )
    later = time.time() + 100
    for claims, secret, algorithm in (
        ({"sub": "ana", "exp": 1}, SECRET, "HS256"),
        ({"sub": "ana"}, SECRET, "HS256"),
        ({"sub": "gone", "exp": later}, SECRET, "HS256"),
        ({"sub": "ana", "exp": later}, SECRET.upper(), "HS256"),
        ({"sub": "ana", "exp": later}, None, "none"),
    ):
        assert status_with(jwt.encode(claims, secret and jwt.Key.load(secret, algorithm), algorithm)) == 401
    tries = [("bob", "pässword"), ("ana", "x" * 100), *[("ana", "wrong")] * 3, ("ana", "pässword")]
    assert [log_in(*each).status_code for each in tries] == [401] * 5 + [429]


def test_017_workspaces_in_one_folder_are_apart(guarded):
    guarded.client.headers["X-API-Key"] = KEY
    track = guarded.add(bees=BEES)
    assert guarded.get("/info")["workspace"] == "team"  # the environment beats .env
    del guarded.client.headers["X-API-Key"]
    with Served(guarded.folder / "other", "--working-dir", guarded.library, "--workspace", "other") as other:
        assert (other.found("bees"), other.get("/entities")["total"]) == ([], 0)
        assert other.client.get(f"/track_status/{track['track_id']}").status_code == 404


def test_a_named_origin_is_let_in(guarded):
    reply = guarded.client.get("/info", headers={"Origin": "https://friend.example", "X-API-Key": KEY})
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, "https://friend.example")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:9621", "Origin": "http://localhost.rebound.example:9621"},
        {"Origin": "https://page.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_web_page_can_neither_read_nor_write(server, headers):
    for reply in (
        server.client.get("/documents", headers=headers),
        server.client.delete("/documents", headers=headers),
    ):
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers
    assert server.client.get("/documents", headers={"Origin": server.url}).json()["total"] >= 3


@pytest.mark.parametrize("name", ["../../escaped.txt", "..\\..\\escaped.txt", "/escaped.txt"])
def test_an_uploads_name_is_only_a_label(server, name):
    reply = server.client.post("/documents/file", files={"file": (name, b"Moles dig.")}).json()
    assert reply["result"]["documents"][0]["id"] == "escaped.txt"
    assert not list(server.folder.parent.rglob("escaped.txt"))


def test_large_bodies_are_refused(server):
    big = b"x" * (2**20 + 1)
    assert server.client.post("/documents/upload", files={"file": ("big.txt", big)}).status_code == 413
    chunked = server.client.post("/documents/text", content=iter([big]), headers={"Content-Type": "application/json"})
    assert (chunked.status_code, "1,048,576" in chunked.text) == (413, True)


@pytest.mark.parametrize(
    ("route", "sent", "status", "cause"),
    [
        ("/query", {"json": {"query": " "}}, 400, "empty"),
        ("/query", {"json": {"query": "x", "mode": "best"}}, 400, "mode"),
        ("/query", {"json": {"query": "x", "top_k": 0}}, 400, "top_k"),
        ("/query", {"json": {}}, 422, "query"),
        ("/query", {"content": rb'{"query": "\ud800"}', "headers": {"Content-Type": "application/json"}}, 422, "query"),
        ("/api/chat", {"content": b"{"}, 422, "JSON"),
        ("/documents/texts", {"json": {"contents": ["fine", " "]}}, 400, "empty"),
        ("/documents/upload", {"files": {"file": ("song.mp3", b"x")}}, 415, ".mp3"),
        ("/documents/upload", {"files": {"file": ("empty.txt", b"")}}, 400, "empty"),
    ],
)
def test_bad_input_is_told_its_cause(server, route, sent, status, cause):
    reply = server.client.post(route, **sent)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


@pytest.mark.parametrize(
    ("flags", "variables", "cause"),
    [
        ({"host": "0.0.0.0"}, {}, "--key"),
        ({}, {"HOST": "::"}, "--key"),
        ({}, {"AUTH_ACCOUNTS": "ana:plain-password"}, "bcrypt"),
        ({}, {"CORS_ORIGINS": "*"}, "exact"),
        ({}, {"PORT": "http"}, "PORT"),
        ({"ssl": True}, {}, "--ssl-certfile"),
    ],
)
def test_an_unsafe_set_up_is_refused(flags, variables, cause):
    with pytest.raises(InvalidInput, match=cause) as refused:
        read_config(flags, variables)
    assert "plain-password" not in str(refused.value)


def test_there_is_no_default_token_secret():
    assert read_config({}, {}).token_secret != read_config({}, {}).token_secret


@pytest.mark.parametrize(("flags", "cause"), [(["--workspace", "../up"], "workspace"), (["--workers", 2], "Chroma")])
def test_the_command_refuses_with_the_reason(tmp_path, flags, cause):
    result = minirag("serve", "--library", tmp_path / "library", *flags, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_tls(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    trusted = ssl.create_default_context(cafile=certificate)
    with Served(tmp_path, "--ssl", "--ssl-certfile", certificate, "--ssl-keyfile", key, verify=trusted) as served:
        assert (httpx.URL(served.url).scheme, served.get("/health")) == ("https", {"status": "ok"})


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(server, model, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed", "1"]
    options = ["--checks", "not_a_server_error", "--max-examples", "40", "--request-timeout", "60"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_an_allowed_host_may_be_spelled_with_capitals(tmp_path):
    with Served(tmp_path, ALLOWED_HOSTS="Notes.Example") as served:
        assert served.client.get("/info", headers={"Host": "Notes.Example:8080"}).status_code == 200
        assert served.client.get("/info", headers={"Host": "other.example"}).status_code == 403
