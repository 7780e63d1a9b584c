"""A real window on a real library. A test fails if it leaves a thread running."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from pytestqt.qtbot import QtBot
from recording_server import RecordingServer
from window_user import User

from app.desktop.remembered import keep_in
from app.desktop.theme import start_theme
from app.desktop.window import MainWindow
from minirag_core import BINDINGS, MiniRAG


def pytest_itemcollected(item: pytest.Item) -> None:
    # Qt's offscreen platform says this of every window that has a minimum size, and of every list that drops down.
    lacks = r"This plugin does not support (propagateSizeHints|raise|grabbing the keyboard)"
    item.add_marker(pytest.mark.qt_log_ignore(lacks, extend=True))


@pytest.fixture(scope="session")
def themed(qapp: QApplication, tmp_path_factory: pytest.TempPathFactory) -> None:
    keep_in(str(tmp_path_factory.mktemp("remembered")))
    start_theme(qapp)


@pytest.fixture(autouse=True)
def forgetful(themed: None, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test starts as a first run does."""
    keep_in(str(tmp_path / "remembered"))
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "home" / kind.lower()))


@pytest.fixture
def launch(
    themed: None, qtbot: QtBot, tmp_path: Path, caplog: pytest.LogCaptureFixture
) -> Iterator[Callable[..., User]]:
    """Opens a window on the test's library; keyword arguments go to MiniRAG."""
    users: list[User] = []
    threads_before = set(threading.enumerate())

    def launch(wait: bool = True, **options: object) -> User:
        window = MainWindow(tmp_path / "library", lambda folder: MiniRAG(folder, **options))
        users.append(User(window, qtbot))
        with qtbot.waitExposed(window):
            window.show()
        if wait:
            users[-1].wait_for_rest()
        return users[-1]

    yield launch
    for user in users:
        user.close()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked = set(threading.enumerate()) - threads_before
    assert not [thread.name for thread in leaked]
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
def serve(launch) -> Iterator[Callable[..., object]]:
    """Its servers stop before `launch` looks for leaked threads."""
    with ExitStack() as running:

        def started(server):
            running.enter_context(server)
            server.daemon_threads = False  # so that closing it waits for them
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            running.callback(server.shutdown)
            return server

        yield started


@pytest.fixture
def server(serve, monkeypatch: pytest.MonkeyPatch) -> RecordingServer:
    """It also stands at Ollama's usual address, so that no test reaches the developer's own."""
    server = serve(RecordingServer())
    monkeypatch.setitem(BINDINGS, "ollama", BINDINGS["ollama"]._replace(usual_host=server.host))
    return server


@pytest.fixture
def notes(tmp_path: Path) -> Path:
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "lease.txt").write_text(
        "Marta Keller signed the lease with Northwind Homes in Lisbon. "
        "The monthly rent for the flat is 950 euros. Pets are not allowed in the building.",
        encoding="utf-8",
    )
    (folder / "garden.md").write_text(
        "# Garden\n\nTomas Berg planted tomatoes behind the shed in April. He waters them every morning.",
        encoding="utf-8",
    )
    return folder
