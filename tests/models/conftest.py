from contextlib import ExitStack, closing
from threading import Thread

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError
from recording_server import RecordingServer

from minirag_core.models import client, keys
from minirag_core.models.endpoints import BINDINGS
from minirag_core.models.suite import Models
from minirag_core.settings import Settings


class MemoryKeyring(KeyringBackend):
    priority = -1

    def __init__(self):
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get(username)

    def set_password(self, service, username, password):
        self.passwords[username] = password

    def delete_password(self, service, username):
        if self.passwords.pop(username, None) is None:
            raise PasswordDeleteError(username)


@pytest.fixture(autouse=True)
def own_keyring(monkeypatch):
    """No test sees the developer's keys, or waits between retries."""
    ring = MemoryKeyring()
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring)
    monkeypatch.setattr(keys, "_held", {})
    monkeypatch.setattr(client, "RETRY_SECONDS", (0, 0))
    return ring


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Several of llama.cpp's wait for each other when the machine is busy."""
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)


@pytest.fixture
def serve():
    with ExitStack() as running:

        def started(server=None):
            server = running.enter_context(server or RecordingServer())
            Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            running.callback(server.shutdown)
            return server

        yield started


@pytest.fixture
def server(serve, monkeypatch):
    """It also stands at Ollama's usual address, so that no test reaches the developer's own."""
    server = serve()
    monkeypatch.setitem(BINDINGS, "ollama", BINDINGS["ollama"]._replace(usual_host=server.host))
    return server


@pytest.fixture
def models():
    with ExitStack() as opened:
        yield lambda chat_model=None, **values: opened.enter_context(
            closing(Models(Settings().changed(**values), chat_model))
        )


@pytest.fixture(scope="session")
def embedding_gguf(tmp_path_factory):
    from minilm_gguf import write_minilm

    file = write_minilm(tmp_path_factory.mktemp("minilm") / "minilm.gguf")
    yield file
    file.unlink()
