"""Serving the open library, and connecting to a shared one."""

import socket
import threading

import httpx
import pytest
from processes import free_port
from PySide6.QtGui import QGuiApplication
from window_user import type_in

from app.desktop.library.connect_dialog import ConnectDialog
from minirag_core import MiniRAG


def test_the_switch_serves_the_open_library(launch, notes, monkeypatch):
    monkeypatch.setenv("PORT", str(port := free_port()))
    user, url = launch(), f"http://127.0.0.1:{port}"
    with socket.create_server(("127.0.0.1", port)):
        user.choose("File", "Serve to Other Programs")
    assert not user.window.serving.switch.isChecked()
    assert user.panes.banner.isVisible()

    user.choose("File", "Serve to Other Programs")
    assert user.window.serving.address.text() == f"Serving at {url}"
    httpx.post(f"{url}/documents/file", files={"file": ("sent.txt", b"Owls hunt at dusk.")}, timeout=60)
    user.wait_until(lambda: "sent.txt" in user.rows())

    monkeypatch.setattr("app.server.guard.is_same_user", lambda *_: False)
    assert httpx.get(f"{url}/documents").status_code == 401
    user.choose("File", "Copy the Server's Key")
    assert httpx.get(f"{url}/documents", headers={"X-API-Key": QGuiApplication.clipboard().text()}).is_success

    user.close()
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"{url}/health")
    user.wait_until(lambda: not any("AnyIO" in each.name for each in threading.enumerate()))


def test_a_shared_library_is_connected_to_and_shows_what_others_add(launch, shared, postgres, tmp_path):
    user = launch()
    user.choose("Library", "Connect to a Shared Library…")
    dialog = user.dialog(ConnectDialog)
    for field, text in (
        (dialog.name, "Team"),
        (dialog.database, shared.with_password(None).database_url),
        (dialog.password, "wrong"),
        (dialog.chroma, shared.chroma_url),
        (dialog.workspace, shared.workspace),
    ):
        type_in(field, text)
    user.click(dialog.connect_button)
    user.wait_for_rest()
    assert "password authentication failed" in dialog.error.text()

    type_in(dialog.password, postgres.PASSWORD)
    user.click(dialog.connect_button)
    user.wait_for_rest()
    assert user.window.windowTitle().startswith("Team")
    assert "Text is sent to 127.0.0.1" in user.window.status.model.text()
    with MiniRAG(tmp_path / "teammate", backend=shared) as teammate:
        teammate.insert("Owls hunt at dusk.", "owls")
    user.wait_until(lambda: "owls" in user.rows())


def test_wrong_addresses_are_named_as_the_dialog_names_them(launch):
    user = launch()
    user.choose("Library", "Connect to a Shared Library…")
    dialog = user.dialog(ConnectDialog)
    type_in(dialog.name, "Team")
    for database, chroma, named in (
        ("team", "", "The database's address"),
        ("postgresql://localhost:port/team", "", "The database's address"),
        ("", "vectors", "The Chroma server's address"),
        ("", "http://localhost:8000", "needs the address of a database"),
    ):
        type_in(dialog.database, database)
        type_in(dialog.chroma, chroma)
        user.click(dialog.connect_button)
        user.wait_for_rest()
        assert named in dialog.error.text() and "_URL" not in dialog.error.text()
