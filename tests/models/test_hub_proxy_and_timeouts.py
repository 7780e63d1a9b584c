"""Both download paths, against a hub and a SOCKS5 proxy on loopback."""

import hashlib
import os
import select
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event

import huggingface_hub
import pytest
from huggingface_hub import constants

from minirag_core.errors import ModelError
from minirag_core.models import download, hub

CONTENT = b"GGUF" + bytes(range(256)) * 20
TIMEOUT_SECONDS = 30


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        headers = {"Content-Length": len(CONTENT), "ETag": f'"{hashlib.sha256(CONTENT).hexdigest()}"'}
        for name, value in (headers | {"X-Repo-Commit": "1" * 40}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(CONTENT)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


class SocksHandler(BaseRequestHandler):
    """Accepts a SOCKS5 CONNECT to an IPv4 address, and relays it to the test's hub only."""

    def handle(self):
        client = self.request
        client.recv(64)
        client.sendall(self.server.greeting)
        if not (request := client.recv(64)):
            return
        self.server.targets.append((socket.inet_ntoa(request[4:8]), int.from_bytes(request[8:10])))
        with socket.create_connection(self.server.hub_address) as upstream:
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            peers = {client: upstream, upstream: client}
            while readable := select.select(list(peers), [], [], TIMEOUT_SECONDS)[0]:
                if not (data := readable[0].recv(65536)):
                    return
                peers[readable[0]].sendall(data)


@pytest.fixture(autouse=True)
def hub_server(serve, tmp_path, monkeypatch):
    server = serve(ThreadingHTTPServer(("127.0.0.1", 0), HubHandler))
    endpoint = f"http://127.0.0.1:{server.server_port}"
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(download, "RETRY_SECONDS", ())
    huggingface_hub.close_session()  # the shared client reads the proxy variables when it is created
    yield server
    huggingface_hub.close_session()


@pytest.fixture
def proxy(serve, hub_server):
    server = serve(ThreadingTCPServer(("127.0.0.1", 0), SocksHandler))
    server.daemon_threads = True
    server.hub_address, server.targets, server.greeting = hub_server.server_address, [], b"\x05\x00"
    server.authority = f"127.0.0.1:{server.server_address[1]}"
    return server


@pytest.fixture(params=["catalogue", "hub client"])
def download_file(request, tmp_path, hub_server):
    if request.param == "hub client":
        return lambda: hub.fetch("owner/model", "model.gguf")
    url = huggingface_hub.hf_hub_url("owner/model", "model.gguf")
    return download.Download(url, tmp_path / "model.gguf", lambda *_: None, Event()).run


@pytest.mark.parametrize(
    ("variable", "scheme"),
    [("all_proxy", "socks"), ("ALL_PROXY", "socks5"), ("HTTP_PROXY", "SOCKS"), ("all_proxy", "socks5h")],
)
def test_download_uses_socks_proxy(download_file, proxy, hub_server, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}://{proxy.authority}/")
    assert download_file().read_bytes() == CONTENT
    assert set(proxy.targets) == {hub_server.server_address}


def test_no_proxy_bypasses_socks_proxy(download_file, proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks://{proxy.authority}/")
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1,127.0.0.0/8,::1")
    assert download_file().read_bytes() == CONTENT
    assert proxy.targets == []


def test_unsupported_proxy_scheme_raises_model_error(download_file, proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks4://{proxy.authority}")
    with pytest.raises(ModelError, match="socks4"):
        download_file()


@pytest.mark.parametrize("download_file", ["catalogue"], indirect=True)
def test_malformed_socks_reply_raises_model_error(download_file, proxy, monkeypatch):
    proxy.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
    monkeypatch.setenv("all_proxy", f"socks://{proxy.authority}")
    with pytest.raises(ModelError, match="could not be downloaded"):
        download_file()


@pytest.mark.parametrize("name", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_huge_hub_timeout_does_not_overflow(monkeypatch, name):
    monkeypatch.setattr(constants, name, 10**9)
    assert hub.fetch("owner/model", "model.gguf").read_bytes() == CONTENT
