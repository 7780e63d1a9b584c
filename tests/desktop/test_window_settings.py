"""The settings dialog, against servers on loopback."""

import json

import keyring
import pytest
from keyring.backends import null
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit
from recording_server import STALL, RecordingServer
from window_user import pick, type_in

from app.desktop.settings.captions import with_labels
from app.desktop.settings.fields import Field
from app.desktop.theme import DARK, LIGHT, colours
from minirag_core import Settings, has_key
from minirag_core.models import keys

OPENAI = "An OpenAI-compatible server"


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    saved = {}
    monkeypatch.setattr(keys, "_held", {})
    monkeypatch.setattr(keyring, "get_keyring", lambda: saved)
    monkeypatch.setattr(keyring, "get_password", lambda _, account: saved.get(account))
    monkeypatch.setattr(keyring, "set_password", lambda _, account, key: saved.update({account: key}))
    monkeypatch.setattr(keyring, "delete_password", lambda _, account: saved.pop(account))
    return saved


def field(dialog, name):
    return next(each for each in dialog.findChildren(Field) if each.name == name)


def enter(user, dialog, name, text):
    dialog.reveal(field(dialog, name))
    type_in(field(dialog, name).control, text)
    user.wait_until(lambda: not (dialog.preview.pause.isActive() or dialog.cost.pause.isActive()))
    user.wait_for_rest()


def save(user, dialog):
    user.click(dialog.save_button)
    user.wait_for_rest()


def saved(user):
    return json.loads((user.window.library.folder / "settings.json").read_text())


def test_every_setting_has_a_named_field_and_an_untouched_dialog_changes_nothing(launch):
    user = launch()
    dialog = user.open_settings()
    assert {each.name for each in dialog.findChildren(Field)} == set(Settings.model_fields)
    controls = [each for kind in (QComboBox, QLineEdit) for each in dialog.findChildren(kind)]
    assert all(each.accessibleName() or each.parent().accessibleName() for each in controls)
    assert all(each.text() or each.accessibleName() for each in dialog.findChildren(QAbstractButton))
    save(user, dialog)
    assert saved(user) == {}


def test_wrong_values_are_explained_beside_their_fields_and_nothing_is_saved(launch):
    user = launch()
    dialog = user.open_settings()
    enter(user, dialog, "top_k", "7")
    for name, text, explanation in (
        ("chunk_size", "5", "from 20 to 8,000"),
        ("chunk_size", "1.5", "whole number"),
        ("context_tokens", "many", "1 or more"),
        ("chunk_overlap_size", "71", "half of the passage size: 70"),
    ):
        enter(user, dialog, name, text)
        dialog.contents.setCurrentRow(0)
        save(user, dialog)
        assert field(dialog, name).error.isVisible()
        assert explanation.replace(",", "") in field(dialog, name).error.text().replace(",", "")
        assert user.window.library.settings == Settings()
        enter(user, dialog, name, "")
        assert not field(dialog, name).error.isVisible()
    save(user, dialog)
    assert saved(user) == {"top_k": 7}


def test_a_server_is_listed_tested_and_used_with_its_key_in_the_keyring(launch, notes, server, ring):
    user = launch()
    user.drop(notes)
    form = (dialog := user.open_settings()).models["llm"]
    pick(form.binding.box, OPENAI)
    assert not form.host.error.isVisible()
    save(user, dialog)
    assert "Enter the server's address" in form.host.error.text()
    type_in(form.host.edit, server.host.replace("//", "//me:secret@"))
    assert "password" in form.host.error.text()
    type_in(form.host.edit, server.host)
    assert not server.calls
    type_in(form.key.edit, "sk-secret", Qt.Key.Key_Tab)
    user.wait_for_rest()
    pick(form.model.box, "b")

    server.reply_with(401, "no")
    for line, said in ((form.test.error, "refuses the API key"), (form.test.hint, "It works. b answered")):
        user.click(form.test_button)
        user.wait_for_rest()
        assert said in line.text()
    assert not ring
    save(user, dialog)
    assert ring == {server.host: "sk-secret"}
    assert saved(user) == {"llm_binding": "openai", "llm_binding_host": server.host, "llm_model": "b"}
    assert "ends in March" in user.ask("What is the monthly rent?").text.toPlainText()
    assert {call.headers["Authorization"] for call in server.calls_to("chat")} == {"Bearer sk-secret"}

    form = (dialog := user.open_settings()).models["llm"]
    assert (form.key.edit.text(), form.key.edit.placeholderText()) == ("", "A key is saved for this address")
    user.click(form.key.forget_button)
    save(user, dialog)
    assert not ring


def test_a_typed_key_does_not_follow_a_change_of_address(launch, server, serve, ring):
    other_server = serve(RecordingServer())
    user = launch(llm_binding="openai", llm_binding_host=server.host, llm_model="a")
    form = (dialog := user.open_settings()).models["llm"]
    type_in(form.key.edit, "sk-secret")
    type_in(form.host.edit, other_server.host, Qt.Key.Key_Tab)
    save(user, dialog)
    assert other_server.calls
    assert not [call for call in other_server.calls if "Authorization" in call.headers]
    assert not ring


def test_without_a_keyring_the_dialog_says_so_and_the_key_lasts_until_the_end(launch, server, monkeypatch):
    monkeypatch.setattr(keyring, "get_keyring", null.Keyring)
    monkeypatch.setattr(keyring, "set_password", lambda *_: None)
    user = launch(llm_binding="openai", llm_binding_host=server.host, llm_model="a")
    dialog = user.open_settings()
    assert "no keyring" in dialog.models["llm"].key.hint.text()
    type_in(dialog.models["llm"].key.edit, "sk-secret")
    save(user, dialog)
    assert has_key(server.host)
    assert "until you quit" in user.panes.banner.message.text()


def test_a_role_takes_its_own_model_and_goes_back_to_the_default(launch, server):
    user = launch()
    role = (dialog := user.open_settings()).roles["extract"]
    dialog.reveal(role)
    user.click(role.same, QPoint(8, 8))
    pick(role.own.binding.box, "Ollama")
    user.wait_for_rest()
    type_in(role.own.model.box, "big:cloud")
    assert dialog.privacy.text() == "Text is sent to ollama.com"
    pick(role.own.model.box, "tiny:latest")
    assert dialog.privacy.text() == "Text stays on this computer"
    save(user, dialog)
    assert saved(user) == {"extract_llm_binding": "ollama", "extract_llm_model": "tiny:latest"}

    role = (dialog := user.open_settings()).roles["extract"]
    dialog.reveal(role)
    user.click(role.same, QPoint(8, 8))
    save(user, dialog)
    assert saved(user) == {}


def test_the_preview_and_the_cost_foretell_the_reindexing(launch, notes):
    user = launch()
    user.drop(notes)
    dialog = user.open_settings()
    enter(user, dialog, "chunk_size", "140")
    pick(dialog.preview.document, "lease.txt")
    user.wait_for_rest()
    assert (dialog.preview.text.document().blockCount(), dialog.cost.isVisible()) == (1, False)
    enter(user, dialog, "chunk_size", "20")
    foretold = dialog.preview.text.document().blockCount()
    assert foretold > 1
    assert "indexes 2 documents again" in dialog.cost.message.text()
    save(user, dialog)
    documents = {each.name: each.document for each in user.panes.documents.model.tree.files.values()}
    assert documents["lease.txt"].passages == foretold


def test_a_new_embedder_gets_no_passage_until_the_user_asks(launch, notes, server):
    user = launch()
    user.drop(notes)
    dialog = user.open_settings()
    dialog.reveal(form := dialog.models["embedding"])
    pick(form.binding.box, "Ollama")
    enter(user, dialog, "embedding_model", "tiny")
    assert not server.calls_to("embed")
    user.click(dialog.cost.time_button)
    user.wait_for_rest()
    assert "indexes 2 documents again" in dialog.cost.message.text()
    pick(form.binding.box, "Built in")
    assert not dialog.cost.isVisible()
    assert not dialog.draft.changes


def test_cancel_hangs_up_on_a_test_and_restores_the_appearance(launch, server):
    user = launch(llm_binding="ollama", llm_model="tiny")
    dialog = user.open_settings()
    server.scripted.append(STALL)
    user.click(dialog.models["llm"].test_button)
    user.wait_until(lambda: not server.stalled.empty())
    dialog.reveal(dialog.appearance)
    user.click(dialog.appearance.choices["dark"], QPoint(8, 8))
    assert colours() == DARK
    user.click(dialog.cancel_button)
    user.wait_until(server.stalled.get().hung_up.is_set)
    assert colours() == LIGHT


def test_the_engines_advice_names_fields_by_their_labels():
    advice = "Start it, or correct query_llm_binding_host or llm_binding_host. See /top_k/my_file.gguf"
    assert with_labels(advice) == "Start it, or correct “Address”. See /top_k/my_file.gguf"
