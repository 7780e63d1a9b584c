"""The first run, the sample, and several libraries."""

import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from app.desktop.library.libraries import last_used
from app.desktop.library.name_dialog import NameDialog
from minirag_core.libraries import list_libraries

SAMPLE_ANSWERS = ["850 crowns", "blue teapot", "Agnes Quill", "22:30"]


def give_name(user, name):
    field = user.dialog(NameDialog).name
    field.setText(name)
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.wait_for_rest()


def names():
    return {each.name for each in list_libraries() if not each.is_default}


def test_one_click_opens_the_sample_and_each_of_its_questions_is_answered(launch):
    user = launch()
    assert not user.panes.columns.right.isVisible()
    user.click(user.panes.welcome.sample_button)
    user.wait_for_rest()
    assert user.rows()["Sample documents"] == "Watched folder · 12 documents"
    assert user.panes.columns.right.isVisible()

    for question, answer in zip(user.panes.welcome.questions, SAMPLE_ANSWERS, strict=True):
        user.click(question)
        user.wait_for_rest()
        assert answer in user.panes.chat.last_turn.text.toPlainText()
        user.press("Ctrl+N")

    user.click(user.panes.welcome.own_button)
    user.wait_for_rest()
    assert user.window.windowTitle().startswith("My library")
    assert user.rows() == {}


def test_a_library_is_created_renamed_backed_up_deleted_and_restored(launch, notes, tmp_path, monkeypatch):
    user = launch()
    user.window.library.change_settings({"llm_timeout": 77})
    user.choose("Library", "New Library…")
    give_name(user, "")
    assert user.dialog(NameDialog).error.isVisible()
    give_name(user, "Flat")
    assert user.window.library.settings.llm_timeout == 77
    user.drop(notes)

    user.choose("Library", "Rename…")
    give_name(user, "House & garden")
    assert names() == {"House & garden"}
    assert user.window.windowTitle().startswith("House & garden")
    assert last_used() == user.window.library.folder
    rows = user.rows()
    assert "lease.txt" in rows

    backup = str(tmp_path / "house.minirag")
    for chooser in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, chooser, lambda *_: (backup, ""))
    user.choose("Library", "Back Up…")
    assert user.panes.documents.report.message.text() == "Backed up to house.minirag"
    user.choose("Library", "Delete…")
    user.answer("Delete")
    assert (names(), user.rows()) == (set(), {})

    user.choose("Library", "Restore a Backup…")
    give_name(user, "Again")
    assert user.rows() == rows
    user.choose(user.window.libraries.menu, "My library", wait=False)  # and back, while it is still closing
    user.choose("Library", "Again")
    assert "950" in user.ask("What is the monthly rent for the flat?").text.toPlainText()


def test_a_file_that_is_no_backup_is_refused_with_details_to_copy(launch, notes, monkeypatch, qapp):
    user = launch()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(notes / "lease.txt"), ""))
    user.choose("Library", "Restore a Backup…")
    give_name(user, "Lease")
    assert names() == set()
    assert "backup" in user.panes.banner.message.text()
    user.click(user.panes.banner.details_button)
    assert "Traceback" in qapp.clipboard().text()


def test_a_library_in_use_is_explained_and_can_be_tried_again(launch, tmp_path):
    hold = "import sys, minirag_core; held = minirag_core.MiniRAG(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", hold, tmp_path / "library"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        user = launch()
        assert user.panes.failure.isVisible()
        assert "open" in user.panes.failure.text.text()
        assert not user.panes.banner.isVisible()
    user.click(user.panes.retry_button)
    user.wait_for_rest()
    assert user.panes.documents.empty.isVisible()
    assert user.window.status.counts.text() == "0 documents · 0 entities"
