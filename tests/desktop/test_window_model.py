"""Getting an answer model: the first run's card, the downloads, and a file of one's own."""

from threading import Event

import pytest
from PySide6.QtWidgets import QFileDialog
from window_user import pick, type_in

from app.desktop.settings.dialog import SettingsDialog
from minirag_core import CATALOGUE, ModelError, recommended
from minirag_core.models import download
from tests.models.test_model_downloads import CONTENT, Hub

PART = 100_000


@pytest.fixture
def hub(serve, monkeypatch):
    """It falls silent after a part of the file, until `go_on`."""
    hub = serve(Hub())
    monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *parts: f"http://127.0.0.1:{hub.server_port}/{parts[1]}")
    monkeypatch.setattr(download, "RETRY_SECONDS", ())
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    hub.breaks_after, hub.then_waits = PART, Event()
    yield hub
    go_on(hub)


def go_on(hub):
    hub.breaks_after = None
    hub.then_waits.set()


def test_closing_during_a_download_ends_it_and_the_next_start_finishes_and_uses_it(launch, hub):
    user, model = launch(), recommended()
    user.click(user.panes.welcome.card.button)
    user.wait_until(lambda: model.partial_size > PART // 2)
    assert user.window.status.downloading.isVisible()
    user.close()
    assert not model.downloaded
    fetched = model.partial_size
    go_on(hub)
    user = launch()
    assert (hub.starts, model.path.read_bytes()) == ([0, fetched], CONTENT)
    assert user.window.library.settings.llm_model == str(model.path)
    assert not user.panes.welcome.card.isVisible()
    assert not user.window.status.downloading.isVisible()


def test_a_download_outlives_a_change_of_library_and_a_pause_outlives_the_window(launch, hub, tmp_path):
    user = launch()
    user.click(user.panes.welcome.card.button)
    user.wait_until(lambda: recommended().partial_size)
    user.window.open(tmp_path / "another")
    user.wait_until(user.panes.welcome.card.isVisible)
    assert user.panes.welcome.card.button.text() == "Pause"
    user.click(user.window.status.downloading.halt)
    user.close()
    go_on(hub)
    assert launch().panes.welcome.card.button.text() == "Resume"
    assert hub.starts == [0]


def test_the_download_manager_explains_a_failure_then_resumes_chooses_and_deletes(launch, hub):
    user, model = launch(llm_model="other.gguf"), CATALOGUE[-1]
    dialog = user.open_settings()
    dialog.reveal(card := dialog.downloads.cards[-1])
    hub.status = 404
    user.click(card.button)
    user.wait_for_rest()
    assert "not on offer" in card.error.text()
    hub.status = 200
    user.click(card.button)
    user.wait_until(lambda: model.partial_size)
    user.click(card.button)
    user.wait_for_rest()
    assert (card.button.text(), card.error.isVisible()) == ("Resume", False)
    go_on(hub)
    user.click(card.button)
    user.wait_for_rest()
    assert (card.button.text(), dialog.draft.changes) == ("Use", {})
    dialog.reveal(dialog.models["llm"])
    pick(dialog.models["llm"].model.box, model.title)
    assert (card.button.text(), dialog.draft.changes) == ("Chosen", {"llm_model": str(model.path)})
    dialog.reveal(card)
    user.click(card.delete_button)
    user.answer("Delete")
    assert (card.button.text(), model.downloaded) == ("Download", False)


def test_the_card_asks_ollama_only_when_told_and_offers_its_models(launch, server):
    user = launch()
    card = user.panes.welcome.card
    assert not server.calls
    server.reply_with(404, "Not found")
    user.click(card.ollama_button)
    user.wait_for_rest()
    assert "does not answer" in card.error.text()
    user.click(card.ollama_button)
    user.wait_for_rest()
    assert card.ollama_menu.actions()[0].text() == "alias · text leaves this computer"
    user.choose(card.ollama_menu, "tiny:latest · 1.0 GB")
    assert user.window.status.model.text() == "tiny:latest · Text stays on this computer"
    assert not card.isVisible()


def test_a_wrong_file_is_explained_and_a_real_model_is_tested_and_kept(launch, notes, gguf_model, monkeypatch):
    user = launch()
    assert user.window.status.model.text() == "No answer model · Text stays on this computer"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(notes / "lease.txt"), ""))
    user.click(user.panes.welcome.card.file_button)
    user.wait_for_rest()
    assert "lease.txt is not a GGUF model" in user.panes.welcome.card.error.text()

    form = (dialog := user.open_settings()).models["llm"]
    user.click(form.model.browse_button)
    user.click(dialog.save_button)
    user.wait_for_rest()
    assert "lease.txt is not a GGUF model" in form.model.error.text()
    type_in(form.model.box, str(gguf_model))
    user.click(form.test_button)
    user.wait_for_rest()
    assert form.test.hint.text().startswith("It works.")
    user.click(dialog.save_button)
    user.wait_for_rest()
    assert not user.panes.chat.trouble.isVisible()
    user.close()
    assert launch().window.status.model.text() == f"{gguf_model.stem} · Text stays on this computer"


def test_a_model_that_has_gone_is_reported_at_the_start_and_in_the_answer(launch, notes, tmp_path):
    user = launch(llm_model=str(tmp_path / "gone.gguf"))
    assert user.panes.chat.trouble.banner.isVisible()
    assert "not ready" in user.window.status.model.text()
    user.drop(notes)
    turn = user.ask("What is the monthly rent for the flat?")
    assert "gone.gguf" in turn.error.message.text()
    assert turn.sources.isVisible()
    assert user.panes.chat.composer.send_button.isVisible()
    assert not user.panes.chat.trouble.isVisible()
    user.click(turn.error.settings_button)
    assert user.dialog(SettingsDialog)


def test_a_model_that_answers_after_all_is_no_longer_called_not_ready(launch, notes, scripted_model):
    def refuse(_):
        raise ModelError("Start it, or correct llm_binding_host.")

    scripted_model.warm_up = refuse
    user = launch(chat_model=scripted_model, llm_model="mine")
    assert user.panes.chat.trouble.banner.message.text() == "Start it, or correct “Address”."
    user.drop(notes)
    user.ask("What is the monthly rent for the flat?")
    assert not user.panes.chat.trouble.isVisible()
    assert user.window.status.model.text() == "mine · Text stays on this computer"


def test_a_quoted_answer_offers_a_model_which_is_not_shown_the_quotes_preface(launch, notes, server):
    user = launch()
    user.drop(notes)
    user.ask("What is the monthly rent for the flat?")
    user.click(user.panes.chat.trouble.offer)
    dialog = user.dialog(SettingsDialog)
    pick(dialog.models["llm"].binding.box, "Ollama")
    type_in(dialog.models["llm"].model.box, "tiny")
    user.click(dialog.save_button)
    user.wait_for_rest()
    assert not user.panes.chat.trouble.isVisible()
    user.ask("Who signed the lease?")
    earlier = [each["content"] for each in server.calls_to("chat")[-1].body["messages"] if each["role"] == "assistant"]
    assert "950 euros" in earlier[0]
    assert "No answer model" not in earlier[0]
