from threading import Thread

import pytest
from library_state import BEES, BOATS, STARS
from processes import Served
from recording_server import RecordingServer


@pytest.fixture(scope="session")
def model_server():
    with RecordingServer() as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(model_server):
    model_server.calls.clear()
    model_server.scripted.clear()
    model_server.says = lambda body: "Marta Quill keeps bees in Lisbon."
    return model_server


@pytest.fixture(scope="module")
def server(tmp_path_factory, model_server):
    folder = tmp_path_factory.mktemp("server")
    (folder / "inputs").mkdir()
    chat = ("--llm-binding", "openai", "--llm-binding-host", f"{model_server.host}/v1", "--llm-model", "tiny")
    with Served(folder, *chat, "--max-upload-size", "1MiB") as served:
        served.add(bees=BEES, boats=BOATS, stars=STARS)
        yield served
    assert "Traceback" not in served.log
    assert served.process.returncode == 0
