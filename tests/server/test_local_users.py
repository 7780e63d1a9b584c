"""A server with no configured key admits its owner's programs, and other users only with the generated key."""

import os
import socket
import stat
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from processes import Served

from app.server.application import create_app
from app.server.config import read_config
from app.server.generated_key import load_or_create_key
from app.server.peer_credentials import can_identify_users, is_same_user
from minirag_core import MiniRAG

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux identifies a connection's user")
requires_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root to change user")

CLIENT = """
import http.client, os, sys
host, method, path, key = sys.argv[1:]
"".encode("idna")  # loaded while the interpreter's files are still readable
os.setuid(65534)
connection = http.client.HTTPConnection(host)
connection.request(method, path, headers={"X-API-Key": key})
print(connection.getresponse().status)
"""


def request_as_other_user(server, method, path, key=""):
    command = [sys.executable, "-c", CLIENT, server.url.removeprefix("http://"), method, path, key]
    return int(subprocess.check_output(command))


@requires_root
def test_another_user_needs_the_generated_key(server):
    key_file = server.library / "owner.key"
    document_count = server.get("/documents")["total"]
    assert request_as_other_user(server, "DELETE", "/documents") == 401
    assert request_as_other_user(server, "GET", "/documents", "wrong") == 401
    assert request_as_other_user(server, "GET", "/documents", key_file.read_text()) == 200
    assert server.get("/documents")["total"] == document_count > 0
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert str(key_file) in server.log
    assert key_file.read_text() not in server.log


@requires_root
def test_another_programs_whitelist_opens_no_route(tmp_path):
    with Served(tmp_path, WHITELIST_PATHS="/health,/api/*") as served:
        assert request_as_other_user(served, "GET", "/api/tags") == 401


def test_an_unidentified_client_needs_the_key_for_every_data_route(tmp_path):
    with MiniRAG(tmp_path) as rag:
        client = TestClient(create_app(rag, read_config({}, {})), base_url="http://localhost")
        paths = client.get("/openapi.json").json()["paths"]
        routes = [(method, path) for path, methods in paths.items() for method in methods]
        public = {path for method, path in routes if client.request(method, path).status_code != 401}
        assert public == {"/health", "/auth/login"}
        assert "owner.key" in client.get("/info").json()["detail"]
        assert client.get("/info", headers={"X-API-Key": load_or_create_key(tmp_path)}).is_success


def test_the_generated_key_is_stable_and_differs_between_libraries(tmp_path):
    key = load_or_create_key(tmp_path / "first")
    assert load_or_create_key(tmp_path / "first") == key != load_or_create_key(tmp_path / "second")
    (tmp_path / "first" / "owner.key").write_text("\n")
    assert len(load_or_create_key(tmp_path / "first")) == len(key) >= 32


@requires_linux
@pytest.mark.parametrize(
    ("listen_host", "connect_host"), [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")]
)
def test_only_an_open_socket_identifies_its_user(listen_host, connect_host, monkeypatch):
    try:
        listener = socket.create_server(
            (listen_host, 0), family=socket.AF_INET6 if ":" in listen_host else socket.AF_INET
        )
        client = socket.create_connection((connect_host, listener.getsockname()[1]))
    except OSError:
        pytest.skip("IPv6 is disabled")
    with listener, client, listener.accept()[0] as accepted:
        addresses = accepted.getpeername()[:2], accepted.getsockname()[:2]
        client.shutdown(socket.SHUT_WR)
        assert is_same_user(*addresses)
        with monkeypatch.context() as patch:
            patch.setattr(os, "geteuid", lambda: os.getuid() + 1)
            assert not is_same_user(*addresses)
        client.close()
        assert not is_same_user(*addresses)
        assert not is_same_user(listener.getsockname()[:2], (listen_host, 1))  # no such connection


@requires_linux
def test_the_probe_reports_whether_users_are_identified(monkeypatch):
    assert can_identify_users()
    monkeypatch.setattr(sys, "platform", "darwin")
    assert not can_identify_users()
