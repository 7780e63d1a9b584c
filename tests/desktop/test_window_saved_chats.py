"""Chats are saved: reopening, regenerating, editing, renaming, exporting, deleting, and very long ones."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit, QMessageBox

from minirag_core import LibraryError, MiniRAG, ModelError, QueryParam
from minirag_core.conversations.saved import Conversations

RENT = "The monthly rent for the flat is 950 euros."


@pytest.fixture
def user(launch, scripted_model):
    user = launch(chat_model=scripted_model)
    user.panes.chat.composer.mode.setCurrentText("bypass")
    return user


def shown(user):
    return [(turn.question.text.toPlainText(), turn.text.toPlainText()) for turn in user.panes.chat.transcript.turns]


def listed(user, search=""):
    chat = user.panes.chat
    if not chat.history.isVisible():
        user.click(chat.header.saved_button)
    chat.history.search.clear()
    QTest.keyClicks(chat.history.search, search)
    user.wait_for_rest()
    return [row.name for row in chat.history.list.excerpts.rows]


def reopen(user, search):
    user.click(user.panes.chat.header.new_button)
    assert listed(user, search)
    QTest.keyClick(user.panes.chat.history.search, Qt.Key.Key_Return)
    user.wait_for_rest()
    return shown(user)


def edit(user, turn, question):
    user.click(turn.question.edit_button)
    turn.question.editor.box.selectAll()
    QTest.keyClicks(turn.question.editor.box, question)
    QTest.keyClick(turn.question.editor.box, Qt.Key.Key_Return)
    user.wait_for_rest()


def test_a_chat_and_its_citations_outlive_the_window(launch, notes):
    first = launch()
    first.drop(notes)
    first.ask("What is the monthly rent for the flat?")
    before = shown(first)
    first.close()

    user = launch()
    assert user.panes.chat.welcome.isVisible()
    assert listed(user, "penguins") == [] and user.panes.chat.history.empty.isVisible()
    assert reopen(user, "EUROS") == before
    user.click_citation(user.panes.chat.last_turn)
    assert RENT in user.highlighted()


def test_a_chat_that_was_closed_in_mid_answer_comes_back(user, launch, scripted_model, monkeypatch):
    def stream(_messages, _most_tokens, cancel):
        yield "word " * 20
        cancel.wait()

    with monkeypatch.context() as endless:
        endless.setattr(scripted_model, "stream", stream)
        endless.setattr("app.desktop.open_library.SECONDS_FOR_TASKS", None)  # a busy machine may take longer to save
        turn = user.start_asking("Go on")
        user.wait_until(lambda: "word" in turn.text.toPlainText())
        user.close()

    scripted_model.reply = "All of it."
    user = launch(chat_model=scripted_model)
    turn = user.panes.chat.last_turn
    assert turn.state.text() == "Stopped" and turn.text.toPlainText().startswith("word")
    user.panes.chat.composer.mode.setCurrentText("bypass")
    user.click(turn.again_button)
    user.wait_for_rest()
    assert shown(user) == [("Go on", "All of it.")]


def test_regenerating_replaces_the_answer_unless_it_is_stopped_before_a_word(user, scripted_model):
    chat = user.panes.chat
    user.ask("Hello")
    scripted_model.reply = "Second try."
    chat.commands.regenerate.trigger()
    user.wait_for_rest()
    assert "scripted reply" not in str(scripted_model.prompts[-1])
    scripted_model.delay = 3600
    user.click(chat.last_turn.again_button)
    user.click(chat.composer.stop_button)
    user.wait_for_rest()
    assert shown(user) == reopen(user, "hello") == [("Hello", "Second try.")]


def test_editing_replaces_the_last_turn_but_branches_from_an_earlier_one(user, scripted_model):
    chat, reply = user.panes.chat, scripted_model.reply
    for question in ("One", "Two", "Three"):
        user.ask(question)
    QTest.keyClick(chat.composer.question, Qt.Key.Key_Up)
    QTest.keyClick(chat.last_turn.question.editor.box, Qt.Key.Key_Escape)
    assert chat.last_turn.question.editor is None
    edit(user, chat.last_turn, "Drei")
    edit(user, chat.transcript.turns[1], "Zwei")
    assert "One" in str(scripted_model.prompts[-1]) and "Two" not in str(scripted_model.prompts[-1])
    user.ask("More")
    assert reopen(user, "zwei") == [("One", reply), ("Zwei", reply), ("More", reply)]
    assert reopen(user, "drei") == [("One", reply), ("Two", reply), ("Drei", reply)]


def test_opening_another_chat_stops_the_answer_and_keeps_both_apart(user, scripted_model):
    user.ask("First")
    user.click(user.panes.chat.header.new_button)
    scripted_model.delay = 3600
    user.start_asking("Second")
    user.wait_until(lambda: len(scripted_model.prompts) == 2)
    user.click(user.panes.chat.header.saved_button)
    saved = user.panes.chat.history.list
    user.wait_until(lambda: len(saved.excerpts.rows) == 2)
    user.click(saved.viewport(), saved.visualRect(saved.excerpts.index(1)).center())
    user.wait_for_rest()
    assert shown(user) == [("First", scripted_model.reply)]
    assert reopen(user, "second") == [("Second", "")]


def test_rename_export_and_delete(user, scripted_model, tmp_path):
    chat = user.panes.chat
    user.ask("Hello")
    chat.commands.rename.trigger()
    name = chat.findChild(QInputDialog).findChild(QLineEdit)
    QTest.keyClicks(name, "<b>Mine</b>")
    QTest.keyClick(name, Qt.Key.Key_Return)
    user.wait_for_rest()
    assert chat.header.title.text() == "<b>Mine</b>"

    chat.commands.export.trigger()
    dialog = chat.findChild(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "chat.md"))
    dialog.accept()
    user.wait_for_rest()
    assert scripted_model.reply in (tmp_path / "chat.md").read_text(encoding="utf-8")

    chat.commands.delete.trigger()
    user.click(next(each for each in chat.findChild(QMessageBox).buttons() if each.text() == "Delete"))
    user.wait_for_rest()
    assert chat.welcome.isVisible()
    assert listed(user) == []


def test_a_long_chat_scrolls_without_jumps_and_with_few_widgets(launch, scripted_model, tmp_path):
    with MiniRAG(tmp_path / "library", scripted_model) as rag:
        conversation = None
        for number in range(250):
            scripted_model.reply = "A line of the answer.\n" * (1 + number % 7)
            answer = rag.ask("?", QueryParam(mode="bypass")).answer
            conversation = rag.conversations.save(f"Q{number}", answer, conversation_id=conversation).conversation_id
    user = launch(chat_model=scripted_model)
    assert reopen(user, "q0")[-1][0] == "Q249"
    transcript = user.panes.chat.transcript
    bar, view = transcript.verticalScrollBar(), transcript.viewport()

    def in_view():
        return {turn: turn.y() for turn in transcript.turns if turn.geometry().intersects(view.rect())}

    assert user.panes.chat.last_turn.geometry().bottom() <= view.height()
    for step in [-120] * 40 + [120] * 10:
        before = in_view()
        bar.setValue(bar.value() + step)
        assert {turn.y() - top for turn, top in before.items()} == {-step}
    assert len(transcript.turns) < 25
    bar.setValue(0)
    assert shown(user)[0][0] == "Q0" and transcript.turns[0].y() >= 0
    user.click(transcript.end_button)
    assert user.panes.chat.last_turn in in_view()

    scripted_model.reply, scripted_model.delay = "A new line.\n" * 30, 0.005
    turn = user.start_asking("/bypass More")
    bar.setValue(bar.value() - 2000)
    before = in_view()
    user.wait_for_rest()
    assert in_view() == before  # the reader is not pulled down
    user.click(transcript.end_button)
    assert turn.copy_button.mapTo(view, QPoint()).y() in range(view.height())


def test_an_answer_outlives_any_number_of_failures_to_regenerate_it(user, scripted_model, monkeypatch):
    def refuse(*_):
        raise ModelError("The server is down.")

    user.ask("Hello")
    monkeypatch.setattr(scripted_model, "stream", refuse)
    for _ in range(2):
        user.click(user.panes.chat.last_turn.again_button)
        user.wait_for_rest()
        assert user.panes.chat.last_turn.error.isVisible()
    assert reopen(user, "hello") == [("Hello", scripted_model.reply)]


def test_a_chat_stays_open_while_its_database_cannot_be_read(user, scripted_model, monkeypatch):
    def refuse(*_):
        raise LibraryError("The database does not answer.")

    user.ask("Hello")
    monkeypatch.setattr(Conversations, "title", refuse)
    user.window.library.documents_changed.emit()
    user.wait_for_rest()
    assert shown(user) == [("Hello", scripted_model.reply)]
