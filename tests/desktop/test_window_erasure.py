"""Erasing the chats and graph edits about removed documents, from the window."""

import pytest
from disk_scan import find_files_containing

from app.desktop.library.erase_dialog import EraseDialog

ERASE_COMMAND = ("Documents", "Erase Traces of Removed Documents…")


@pytest.mark.parametrize("is_afterwards", [False, True])
def test_window_erases_chats_and_edits_of_removed_document(launch, notes, tmp_path, is_afterwards):
    user = launch()
    user.drop(notes)
    user.ask("What is the monthly rent for the flat?")
    user.window.library.change(lambda engine: engine.graph.retype("Northwind Homes", "work"))
    user.choose(*ERASE_COMMAND)
    assert user.panes.documents.report.message.text().startswith("No saved chat or graph edit")
    user.click_row("lease.txt")
    user.press("Delete")
    if is_afterwards:
        user.click(user.dialog(EraseDialog).accept_button)
        user.wait_for_rest()
        assert not user.panes.chat.welcome.isVisible()
        user.choose(*ERASE_COMMAND)
        assert not user.dialog(EraseDialog).accept_button.isEnabled()

    dialog = user.dialog(EraseDialog)
    assert (dialog.chats.isChecked(), dialog.edits.isChecked()) == (False, False)
    for button in (dialog.chats, dialog.edits, dialog.accept_button):
        button.click()
    user.wait_for_rest()
    assert user.panes.chat.welcome.isVisible()
    if is_afterwards:
        assert user.panes.documents.report.message.text() == "Erased 1 saved chat and 1 graph edit."
    user.close()
    assert find_files_containing(tmp_path / "library", "northwind") == set()
