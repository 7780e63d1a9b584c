"""Adding, listing, scoping, repairing and removing documents."""

import sys

import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from reportlab.pdfgen.canvas import Canvas

from app.desktop.library.erase_dialog import EraseDialog
from app.desktop.library.paste_dialog import PasteDialog
from minirag_core import MiniRAG

INDEXED = "Indexed · 1 passage"


def write_pdf(file, password=None):
    page = Canvas(str(file), encrypt=password)
    page.drawString(72, 700, "The safe is behind the painting of the harbour.")
    page.save()


def test_a_bad_file_fails_alone_with_its_cause_and_unknown_kinds_are_counted(launch, notes):
    (notes / "scan.pdf").write_bytes(b"not a PDF")
    (notes / "song.mp3").write_bytes(b"ID3")
    user = launch()
    pane = user.panes.documents
    assert pane.empty.isVisible()

    user.drop(notes)

    rows = user.rows()
    assert list(rows) == ["notes", "garden.md", "lease.txt", "scan.pdf"]
    assert rows["notes"] == "Watched folder · 3 documents · 1 problem"
    assert rows["lease.txt"] == INDEXED
    assert pane.report.message.text() == "Skipped 1 unsupported file."
    assert "song.mp3" in pane.report.toolTip()
    assert user.window.status.counts.text().startswith("2 documents · ")
    assert not user.window.status.indexing.isVisible()

    user.click(pane.shortcut_button)
    assert list(user.rows()) == ["scan.pdf"]
    assert "PDF" in pane.card.cause.text()
    assert not pane.card.password.isVisible()

    write_pdf(notes / "scan.pdf")
    user.click(pane.retry_button)
    user.wait_for_rest()
    assert user.rows() == {}
    user.click(pane.shortcut_button)
    assert user.rows()["notes"] == "Watched folder · 3 documents"


def test_a_locked_pdf_opens_with_its_password(launch, tmp_path):
    write_pdf(tmp_path / "locked.pdf", password="sesame")
    user = launch()
    user.drop(tmp_path / "locked.pdf")
    user.click_row("locked.pdf")
    card = user.panes.documents.card

    for password in ("wrong", "sesame"):
        assert card.password.isVisible()
        assert user.rows()["locked.pdf"].startswith("Failed")
        QTest.keyClicks(card.password, password)
        QTest.keyClick(card.password, Qt.Key.Key_Return)
        user.wait_for_rest()

    assert user.rows()["locked.pdf"].startswith("Indexed")
    assert not card.isVisible()


def test_a_drop_on_the_question_box_adds_a_copy_and_a_web_link_is_refused(launch, notes):
    user = launch()
    box = user.panes.chat.composer.question
    assert not user.start_drop(QUrl("https://example.invalid/page.txt")).isAccepted()
    drop = user.start_drop(notes / "lease.txt", onto=box)
    user.wait_for_rest()
    assert drop.dropAction() == Qt.DropAction.CopyAction
    assert list(user.rows()) == ["notes", "lease.txt"]
    assert box.toPlainText() == ""


def test_pasted_and_dropped_texts_are_added_and_never_replace_each_other(launch):
    user = launch()
    QGuiApplication.clipboard().setText("Shopping <b>list</b>\nBuy saffron.")
    user.press("Ctrl+Shift+V")
    user.click(user.dialog(PasteDialog).add_button)
    user.wait_for_rest()
    dragged = QMimeData()
    dragged.setText("Shopping <b>list</b>\nBuy candles.")
    user.drag_in(dragged, user.panes.documents)
    user.click(user.dialog(PasteDialog).add_button)
    user.wait_for_rest()

    assert list(user.rows()) == ["Pasted texts", "Shopping <b>list</b>", "Shopping <b>list</b> (2)"]
    user.click_row("Shopping <b>list</b>")
    QTest.keyClick(user.panes.documents.list, Qt.Key.Key_Return)
    user.wait_for_rest()
    assert "saffron" in user.panes.source.text.toPlainText()


def test_a_watched_folder_is_followed_and_a_ticked_one_ticks_what_arrives(launch, notes):
    user = launch()
    user.drop(notes)
    user.click_row("notes", on_tick_box=True)
    user.click_row("lease.txt")

    (notes / "boat.txt").write_text("The boat is moored at the north quay.")
    (notes / "garden.md").unlink()
    user.wait_until(lambda: list(user.rows()) == ["notes", "boat.txt", "lease.txt"])
    user.wait_for_rest()

    pane = user.panes.documents
    assert [row.name for row in pane.list.selected()] == ["lease.txt"]
    assert sorted(user.panes.chat.scope.documents) == sorted(pane.model.tree.files)


def test_the_tree_is_worked_by_keys_and_sorted_as_people_count(launch, notes):
    (notes / "letters").mkdir()
    for name in ("letter 10.txt", "letter 2.txt"):
        (notes / "letters" / name).write_text(f"This is {name}.")
    user = launch()
    user.drop(notes)
    view = user.panes.documents.list
    assert list(user.rows()) == ["notes", "letters", "letter 2.txt", "letter 10.txt", "garden.md", "lease.txt"]

    user.click_row("letter 2.txt")
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Left):
        QTest.keyClick(view, key)
    assert list(user.rows()) == ["notes", "letters", "garden.md", "lease.txt"]
    assert view.currentIndex().data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.PartiallyChecked
    QTest.keyClick(view, Qt.Key.Key_Space)
    assert len(user.panes.chat.scope.documents) == 2

    user.choose(user.panes.documents.view_button.menu(), "Only Ticked")
    assert list(user.rows()) == ["letter 2.txt", "letter 10.txt"]
    user.click(user.panes.chat.scope.clear_button)
    assert user.rows() == {}


def test_removal_needs_consent_and_erases_quoting_chats_only_if_asked(launch, notes):
    user = launch()
    user.drop(notes)
    pane, chat = user.panes.documents, user.panes.chat
    user.ask("What is the monthly rent for the flat?")
    QTest.keyClicks(pane.filter, "LEASE")
    assert list(user.rows()) == ["lease.txt"]
    user.click_row("lease.txt", on_tick_box=True)
    user.click_row("lease.txt")

    user.press("Delete")
    assert not user.dialog(EraseDialog).chats.isChecked()
    QTest.keyClick(user.dialog(EraseDialog), Qt.Key.Key_Return)
    user.wait_for_rest()
    assert list(user.rows()) == ["lease.txt"]
    user.press("Delete")
    user.dialog(EraseDialog).chats.click()
    user.click(user.dialog(EraseDialog).accept_button)
    user.wait_for_rest()

    pane.filter.clear()
    assert list(user.rows()) == ["notes", "garden.md"]
    assert not chat.scope.isVisible()
    assert chat.welcome.isVisible()
    assert (notes / "lease.txt").exists()
    user.click_row("notes")
    user.press("Delete")
    user.answer("Remove")
    assert user.rows() == {}


def test_a_moved_folder_is_offered_for_locating(launch, notes, monkeypatch):
    user = launch()
    user.drop(notes)
    user.close()
    moved = notes.rename(notes.with_name("papers"))
    user = launch()
    assert user.rows()["notes"] == "Missing folder · 2 documents"

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(moved))
    user.click(user.panes.documents.card.locate_button)
    user.wait_for_rest()

    assert user.rows() == {"papers": "Watched folder · 2 documents", "garden.md": INDEXED, "lease.txt": INDEXED}
    assert not user.panes.documents.card.isVisible()


def test_paused_files_wait_until_indexing_is_resumed(launch, notes):
    user = launch()
    user.choose("Documents", "Pause Indexing")
    user.drop(notes / "lease.txt")
    assert user.rows()["lease.txt"] == "Waiting"
    assert user.window.status.indexing.text.text() == "Indexing is paused"

    user.click(user.window.status.indexing.halt)
    user.wait_for_rest()
    assert user.rows()["lease.txt"] == INDEXED
    assert not user.window.status.indexing.isVisible()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the file manager is a program of its own")
def test_reindex_reads_a_file_again_and_show_in_folder_opens_its_folder(launch, notes, monkeypatch):
    user = launch()
    user.drop(notes / "lease.txt")
    (notes / "lease.txt").write_text("")
    user.click_row("lease.txt")
    user.choose("Documents", "Re-index")
    assert user.panes.documents.card.isVisible()

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    user.choose("Documents", "Show in Folder")
    assert opened == [str(notes)]


def test_a_pasted_text_never_replaces_one_that_the_list_does_not_show_yet(launch, tmp_path):
    with MiniRAG(tmp_path / "library") as engine:
        engine.insert("Shopping\nBuy saffron.", "Shopping")
    QGuiApplication.clipboard().setText("Shopping\nBuy candles.")
    user = launch()
    user.window.open(tmp_path / "library")
    user.choose("File", "Paste Text…")  # before the library is open
    user.click(user.dialog(PasteDialog).add_button)
    user.wait_for_rest()
    assert list(user.rows()) == ["Pasted texts", "Shopping", "Shopping (2)"]
