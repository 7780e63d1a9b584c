"""Closing the window, or switching library, while one of the user's files is being written."""

import subprocess
import sys
from pkgutil import resolve_name
from threading import Event

import pytest
from graph_user import Reader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from app.desktop.graph.form import Form
from app.desktop.library.name_dialog import NameDialog
from minirag_core import MiniRAG, create_library, list_libraries

TIMEOUT_SECONDS = 120


def choose_file(user, file):
    dialog = user.dialog(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(file))
    dialog.accept()


def export_graph(user, file):
    user.choose("Graph", "Export the Graph…")
    user.click(user.dialog(Form).agree_button)
    choose_file(user, file)


def export_picture(user, file):
    Reader(user).choose("Save the Map as a Picture…")
    choose_file(user, file)


def export_chat(user, file):
    user.ask("What is the monthly rent for the flat?")
    user.panes.chat.commands.export.trigger()
    choose_file(user, file)


def export_search(user, file):
    user.panes.search.field.setText("rent")
    user.wait_until(user.panes.search.export_action.isEnabled)
    user.panes.search.export_action.trigger()
    choose_file(user, file)


def back_up(user, file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(file), ""))
        user.choose("Library", "Back Up…", wait=False)


# By file name: how the user starts the write, and the function that does it.
WRITES = {
    "graph.graphml": (export_graph, "minirag_core.curation.graph.Graph.export"),
    "map.png": (export_picture, "app.desktop.graph.exporting._png"),
    "chat.md": (export_chat, "minirag_core.conversations.saved.Conversations.export"),
    "results.csv": (export_search, "minirag_core.retrieval.finding.Finder.export"),
    "library.minirag": (back_up, "minirag_core.indexing.upkeep.Upkeep.backup"),
}


@pytest.fixture
def user(launch, notes, monkeypatch):
    for timeout in ("SECONDS_FOR_CHANGES", "SECONDS_FOR_TASKS"):  # a write must depend on neither
        monkeypatch.setattr(f"app.desktop.open_library.{timeout}", 0)
    user = launch(enable_rerank=False)
    user.drop(notes)
    return user


@pytest.fixture
def output_directory(tmp_path):
    (directory := tmp_path / "output").mkdir()
    return directory


@pytest.fixture
def block(user, monkeypatch):
    """Makes the function with a dotted name wait until the returned event is set."""
    unblocked = Event()

    def block_function(name):
        function = resolve_name(name)
        monkeypatch.setattr(name, lambda *arguments: unblocked.wait(TIMEOUT_SECONDS) and function(*arguments))
        return unblocked

    yield block_function
    unblocked.set()
    user.wait_until(lambda: not user.window.writes.pending)


@pytest.fixture
def start_write(user, block, output_directory):
    def start_blocked_write(file_name):
        start, function_name = WRITES[file_name]
        unblocked = block(function_name)
        start(user, output_directory / file_name)
        return unblocked

    return start_blocked_write


def list_written_files(directory):
    return [file.name for file in directory.iterdir() if file.is_dir() or file.stat().st_size]


def switch_library(user):
    user.window.libraries.switch(create_library("Other").path)
    user.wait_until(lambda: user.window.library.settings)


@pytest.mark.parametrize("file_name", WRITES)
def test_window_closes_only_after_write_finishes(user, start_write, output_directory, file_name):
    unblocked = start_write(file_name)
    assert not user.window.close()
    assert user.question().informativeText() == f"Saving “{file_name}”"
    unblocked.set()
    user.wait_until(user.window.isHidden)
    assert list_written_files(output_directory) == [file_name]


@pytest.mark.parametrize("file_name", WRITES)
def test_write_finishes_after_library_switch(user, start_write, output_directory, file_name):
    unblocked = start_write(file_name)
    switch_library(user)
    unblocked.set()
    user.wait_for_rest()
    assert list_written_files(output_directory) == [file_name]
    assert user.panes.documents.report.message.text() == f"Saving “{file_name}” is finished."


@pytest.mark.parametrize("leave", [lambda user: user.window.close(), switch_library], ids=["close", "switch"])
def test_failure_after_leaving_is_shown(user, start_write, output_directory, leave):
    unblocked = start_write("graph.graphml")
    leave(user)
    output_directory.rmdir()
    unblocked.set()
    user.wait_for_rest()
    assert user.window.isVisible()
    assert user.question().text() == "Saving “graph.graphml” failed."
    assert "cannot be written" in user.question().informativeText()


@pytest.mark.parametrize("file_name", ["graph.graphml", "results.csv"])
def test_cancelled_export_leaves_no_file(user, start_write, output_directory, file_name):
    unblocked = start_write(file_name)
    user.window.close()
    user.answer("Cancel Export", wait=False)
    unblocked.set()
    user.wait_until(user.window.isHidden)
    assert list(output_directory.iterdir()) == []


def test_backup_delays_no_change_and_close_can_be_called_off(user, start_write, output_directory, notes):
    unblocked = start_write("library.minirag")
    user.window.library.change(lambda engine: engine.remove(notes / "lease.txt"))
    user.wait_until(lambda: "lease.txt" not in user.rows())
    assert list_written_files(output_directory) == []
    user.window.close()
    assert [button.text() for button in user.question().buttons()] == ["Keep Open"]
    QTest.keyClick(user.question(), Qt.Key.Key_Escape)
    unblocked.set()
    user.wait_for_rest()
    assert (user.window.isVisible(), list_written_files(output_directory)) == (True, ["library.minirag"])
    assert not any(box.isVisible() for box in user.window.findChildren(QMessageBox))


def test_window_closes_only_after_restore_finishes(user, block, output_directory, monkeypatch):
    back_up(user, file := output_directory / "Restored.minirag")
    user.wait_for_rest()
    unblocked = block("app.desktop.library.libraries._restore")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(file), ""))
    user.choose("Library", "Restore a Backup…")
    QTest.keyClick(user.dialog(NameDialog).name, Qt.Key.Key_Return)
    assert not user.window.close()
    unblocked.set()
    user.wait_until(user.window.isHidden)
    user.close()
    with MiniRAG(list_libraries()[-1].path) as restored:
        assert (restored.working_dir.name, len(restored.documents())) == ("Restored", 2)


def test_library_is_deleted_although_window_closes_at_once(user):
    switch_library(user)
    user.choose("Library", "Delete…")
    user.answer("Delete", wait=False)
    user.window.close()
    user.wait_until(user.window.isHidden)
    assert [library.is_default for library in list_libraries()] == [True]


def test_chat_is_deleted_although_window_closes_at_once(user, tmp_path, monkeypatch):
    monkeypatch.setattr("app.desktop.open_library.SECONDS_FOR_CHANGES", TIMEOUT_SECONDS)
    user.ask("Hello")
    user.panes.chat.commands.delete.trigger()
    user.window.library._opening.ended = opened = Event()  # keeps the deletion from starting before the close
    user.window.library.change(lambda _: opened.wait(TIMEOUT_SECONDS))
    user.answer("Delete", wait=False)
    user.window.close()
    opened.set()
    user.close()
    with MiniRAG(tmp_path / "library") as engine:
        assert engine.conversations.all() == []


CLOSE_DURING_BACKUP = """
import sys
from pathlib import Path
from threading import Event
from PySide6.QtCore import QTimer
from app.desktop import main

class ClosingWindow(main.MainWindow):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.library.opened.connect(self.back_up_and_close)

    def back_up_and_close(self):
        file, closed = Path(sys.argv[2]), Event()
        self.library.write_file(file, lambda engine, _: closed.wait() and engine.upkeep.backup(file), print, print)
        self.close()
        QTimer.singleShot(0, closed.set)

main.MainWindow, main.SECONDS_FOR_CHANGES, main.SECONDS_TO_STOP = ClosingWindow, 0, 0
sys.exit(main.run(Path(sys.argv[1])))
"""


def test_process_exits_only_after_write_finishes(tmp_path, output_directory):
    arguments = [tmp_path / "library", output_directory / "library.minirag"]
    subprocess.run([sys.executable, "-c", CLOSE_DURING_BACKUP, *arguments], check=True, timeout=TIMEOUT_SECONDS)
    assert list_written_files(output_directory) == ["library.minirag"]
