"""Erasing chats and graph edits over HTTP, and from the command line through the library's owner."""

from types import SimpleNamespace

import pytest
from disk_scan import find_files_containing
from fastapi.testclient import TestClient
from library_state import BEES
from typer.testing import CliRunner

from app.cli.main import cli
from app.server.application import create_app
from app.server.config import read_config
from app.sharing.owner import OwnedLibrary

ERASED = {"chats_erased": 1, "edits_erased": 1, "chats_remaining": 0, "edits_remaining": 0}


@pytest.fixture
def owner(tmp_path):
    """A library with one chat and one graph edit about the document "secret", and one other edit."""
    with OwnedLibrary(tmp_path / "library", enable_rerank=False) as rag:
        rag.insert(["Every night Xylvq Zorblatt hides a jar.", BEES], ["secret", "bees"])
        rag.conversations.save("Who hides a jar?", rag.ask("Who hides a jar?").answer)
        rag.graph.update_entity("Xylvq Zorblatt", description="A spy.")
        rag.graph.create_entity("Ivo Brandt")
        yield rag


@pytest.fixture
def client(owner):
    app = create_app(owner, read_config({"key": "test-key"}, {}))
    with TestClient(app, base_url="http://127.0.0.1", headers={"X-API-Key": "test-key"}) as client:
        yield client


def run_command(owner, *arguments, stdin=None):
    return CliRunner().invoke(cli, [*arguments, "--library", str(owner.working_dir)], stdin, catch_exceptions=False)


def assert_erased(owner):
    assert find_files_containing(owner.working_dir, "zorblatt") == set()
    assert (owner.conversations.all(), owner.graph.entity("Ivo Brandt").edited) == ([], True)


@pytest.mark.parametrize("route", ["/documents/secret", "/documents"])
def test_delete_route_erases_chats_and_edits_on_request(owner, client, route):
    reply = client.delete(route, params={"erase_chats": True, "erase_edits": True}).json()
    assert reply.items() >= ERASED.items()
    assert "secret" in reply["doc_ids"]
    owner.upkeep.purge()
    assert_erased(owner)


def test_delete_route_reports_what_remains_for_orphans_route(owner, client):
    remaining = {"chats_remaining": 1, "edits_remaining": 1}
    kept = remaining | {"chats_erased": 0, "edits_erased": 0}
    assert client.delete("/documents/secret").json().items() >= kept.items()
    assert client.delete("/orphans").json() == kept
    assert client.get("/orphans").json() == remaining
    assert client.delete("/orphans", params={"chats": True, "edits": True}).json() == ERASED
    owner.upkeep.purge()
    assert_erased(owner)


def test_remove_command_erases_through_owner(owner):
    result = run_command(owner, "remove", "secret", "--erase-chats", "--erase-edits")
    assert result.stdout == "Removed 1 document.\nErased 1 saved chat.\nErased 1 graph edit.\n"
    assert_erased(owner)


def test_erase_command_lists_and_erases_through_owner(owner):
    warnings = run_command(owner, "remove", "secret").stderr
    assert "saved chat. To review and erase that: minirag erase" in warnings
    assert "Names from the text are still in" in warnings
    assert run_command(owner, "erase").stdout == "chat  Who hides a jar?\nedit  update_entity: Xylvq Zorblatt\n"
    result = run_command(owner, "erase", "--edits")
    assert (result.stdout, "still quoted in 1 saved chat" in result.stderr) == ("Erased 1 graph edit.\n", True)
    assert run_command(owner, "erase", "--chats").stdout == "Erased 1 saved chat.\n"
    assert_erased(owner)


def test_remove_command_asks_on_terminal(owner, monkeypatch):
    monkeypatch.setattr("app.cli.erasure.sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    result = run_command(owner, "remove", "secret", stdin="n\ny\n")
    assert (len(owner.find_orphans().chats), owner.find_orphans().edits) == (1, [])
    assert "Erased 1 graph edit." in result.stdout
