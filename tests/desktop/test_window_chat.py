"""Asking, streaming, and following citations."""

from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QHelpEvent, QTextCharFormat, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

from app.desktop.chat.answer_text import AnswerText
from minirag_core import MODES, ModelError
from minirag_core.conversations.markup import StreamedBlocks, markdown_blocks

RENT = "The monthly rent for the flat is 950 euros."
QUESTION = "What is the monthly rent for the flat?"


def test_without_a_model_the_answer_is_quoted_and_its_citation_opens_the_span(launch, notes):
    user = launch()
    user.drop(notes)
    turn = user.ask(QUESTION)
    assert RENT in turn.text.toPlainText()
    assert turn.state.text().startswith("Quoted")

    user.click_citation(turn)
    assert user.panes.source.text.isVisible()
    assert RENT in user.highlighted()
    assert f"“{user.highlighted()}” [1]" in turn.text.toPlainText()

    user.click(turn.sources.cards[0])
    user.wait_for_rest()
    assert RENT in user.highlighted()
    assert f"“{user.highlighted()}” [1]" in turn.text.toPlainText()


def test_a_question_to_an_empty_library_is_told_to_add_documents(launch, notes):
    user = launch()
    user.ask(QUESTION)
    assert user.panes.chat.no_documents.isVisible()
    user.drop(notes)
    assert not user.panes.chat.no_documents.isVisible()


def test_a_question_that_the_documents_do_not_answer_is_declined(launch, notes):
    user = launch()
    user.drop(notes)
    assert user.ask("Which spacecraft first orbited Jupiter?").state.text().startswith("No answer was found")


def test_sources_come_first_then_the_answer_streams_with_unsupported_sentences_marked(launch, notes, scripted_model):
    seen = Event()

    def stream(_messages, _most_tokens, cancel):
        yield "The monthly rent for "
        while not (seen.is_set() or cancel.wait(0.01)):
            pass
        yield "the flat is 950 euros. Penguins juggle on Saturdays."

    scripted_model.stream = stream
    user = launch(chat_model=scripted_model)
    user.drop(notes)
    turn = user.start_asking(QUESTION)
    user.wait_until(turn.text.toPlainText)
    assert turn.sources.isVisible()
    seen.set()
    user.wait_for_rest()

    assert turn.text.toPlainText() == f"{RENT} [1] Penguins juggle on Saturdays. [unsupported]"
    underlines = [turn.text.document().find(word).charFormat().underlineStyle() for word in ("rent", "juggle")]
    assert underlines == [QTextCharFormat.UnderlineStyle.NoUnderline, QTextCharFormat.UnderlineStyle.DotLine]
    user.click_citation(turn)
    assert user.highlighted() == RENT


def test_one_mark_covers_every_sentence_of_its_source_that_supports_the_claim(launch, notes, scripted_model):
    scripted_model.reply = "It costs 950 euros and pets are not allowed in the building."
    user = launch(chat_model=scripted_model)
    user.drop(notes)
    turn = user.ask("Summarise lease.txt")
    user.click_citation(turn)
    assert turn.text.toPlainText().startswith(f"{scripted_model.reply} [1]")
    assert user.highlighted() == f"{RENT} Pets are not allowed in the building."


def test_the_chat_is_remembered_until_a_new_one_begins(launch, scripted_model):
    user = launch(chat_model=scripted_model)
    user.panes.chat.composer.mode.setCurrentText("bypass")
    user.ask("My name is Ines.")
    user.ask("What is my name?")
    assert "Ines" in str(scripted_model.prompts[-1])
    user.click(user.panes.chat.header.new_button)
    assert user.ask("What is my name?").state.text().startswith("From the model alone")
    assert "Ines" not in str(scripted_model.prompts[-1])


def test_stop_new_chat_and_close_each_end_an_answer(launch, notes, scripted_model):
    scripted_model.delay = 3600
    user = launch(chat_model=scripted_model)
    user.drop(notes)
    chat = user.panes.chat

    turn = user.start_asking(QUESTION)
    user.wait_until(lambda: len(scripted_model.prompts) == 1)
    assert user.start_asking("And the deposit?") is turn  # one answer at a time; the typing is kept
    user.click(chat.composer.stop_button)
    user.wait_for_rest()
    assert turn.state.text() == "Stopped"
    assert chat.composer.question.toPlainText() == "And the deposit?"
    chat.composer.question.clear()

    user.start_asking(QUESTION)
    user.wait_until(lambda: len(scripted_model.prompts) == 2)
    user.click(chat.header.new_button)
    user.wait_for_rest()
    assert chat.welcome.isVisible()

    user.start_asking(QUESTION)
    user.wait_until(lambda: len(scripted_model.prompts) == 3)
    user.close()


def test_shift_enter_breaks_the_line_and_a_blank_question_is_not_sent(launch):
    chat = launch().panes.chat
    QTest.keyClick(chat.composer.question, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(chat.composer.question, Qt.Key.Key_Return)
    assert chat.composer.question.toPlainText() == "\n"
    assert not chat.transcript.turns


def test_ticks_limit_the_sources(launch, notes):
    user = launch()
    user.drop(notes)
    user.click_row("garden.md", on_tick_box=True)
    assert {card.passage.document for card in user.ask(QUESTION).sources.cards} == {str(notes / "garden.md")}
    user.click(user.panes.chat.scope.clear_button)
    assert RENT in user.ask(QUESTION).text.toPlainText()


def test_markup_stays_text(launch, tmp_path):
    sentence = 'The parser returns List<String> with <b>bold</b> and <img src="x.png"> tags [2] for each row.'
    file = tmp_path / "a&lt;b.txt"
    file.write_text(sentence)
    user = launch()
    user.drop(file)
    turn = user.ask("What does the <i>parser</i> return?")
    user.click_citation(turn)

    assert sentence in turn.text.toPlainText()
    assert not turn.text.document().find("2").charFormat().isAnchor()
    assert user.highlighted() == sentence
    tooltip = QTextDocumentFragment.fromHtml(turn.sources.cards[0].toolTip()).toPlainText()
    assert sentence in tooltip and file.name in tooltip
    assert turn.question.text.toPlainText() == "What does the <i>parser</i> return?"
    guessing = [
        label
        for label in user.panes.chat.transcript.findChildren(QLabel)
        if label.textFormat() == Qt.TextFormat.AutoText
    ]
    assert not guessing


def test_a_models_markdown_is_formatted_but_loads_and_hides_nothing(launch, scripted_model, tmp_path):
    risky = f'List<String> ![x]({tmp_path}/x.png) <img src="x.png"> [here](source:0) <!-- note -->'
    scripted_model.reply = (
        f"# Title\n\n**Bold** and {risky}\n\n1. one\n2. two\n\n| a | b |\n|-|-|\n| c | d |\n\n```py\nx<y\n```"
    )
    turn = launch(chat_model=scripted_model).ask("/bypass Show me")
    document = turn.text.document()
    assert turn.text.toPlainText().split() == f"Title Bold and {risky} 1. one 2. two a b c d py x<y".split()
    assert [document.find(word).charFormat().fontWeight() > QFont.Weight.Normal for word in ("Bold", "and")] == [1, 0]
    assert document.find("c", 0, document.FindFlag.FindWholeWords).currentTable().columns() == 2
    assert not [each for each in document.allFormats() if each.isImageFormat() or each.toCharFormat().isAnchor()]


LINES = [
    "Some **bold** words.",
    "- item",
    "  - inner",
    "1. first",
    "",
    "",
    "```",
    "| a | b |\n|-|-|",
    "| c | d |",
    "# Head",
]


@given(st.lists(st.sampled_from(LINES), max_size=10).map("\n".join))
def test_an_answer_that_streamed_looks_like_one_that_was_reopened(themed, text):
    streamed, fresh, blocks = AnswerText("streamed"), AnswerText("fresh"), StreamedBlocks()
    for end in range(0, len(text), 4):
        streamed.show_blocks(blocks.so_far(text[:end], 0), [])
    for view in (streamed, fresh):
        view.show_blocks(markdown_blocks([text]), [])
        view.fit(300)
    assert (streamed.toPlainText(), streamed.height()) == (fresh.toPlainText(), fresh.height())


def test_a_prefix_chooses_the_mode_and_instructs_the_model(launch, notes, scripted_model):
    user = launch(chat_model=scripted_model)
    user.drop(notes)
    composer = user.panes.chat.composer
    assert list(composer.mode.lines) == list(MODES)
    QTest.keyClicks(composer.question, "/mi")
    assert composer.mode_line.text().split() == ["/mini", "/mix"]
    QTest.keyClicks(composer.question, "x[Be a pirate] ")
    assert composer.mode.lines["mix"] in composer.mode_line.text()
    assert not composer.send_button.isEnabled()
    assert user.ask(QUESTION).entry.answer.retrieval.mode == "mix"
    assert "Be a pirate" in str(scripted_model.prompts[-1]) and "/mix" not in str(scripted_model.prompts[-1])


def test_a_question_that_is_too_long_is_kept_and_explained(launch):
    chat = launch().panes.chat
    chat.composer.question.setPlainText("word " * 3000)
    QTest.keyClick(chat.composer.question, Qt.Key.Key_Return)
    assert "too long" in chat.composer.mode_line.text()
    assert chat.composer.question.typed and not chat.transcript.turns


def test_copy_and_why_this_answer(launch, notes, scripted_model):
    scripted_model.reply = "Marta Keller signed the lease with Northwind Homes."
    user = launch(chat_model=scripted_model)
    user.drop(notes)
    turn = user.ask("/local Who did Marta Keller sign the lease with?")
    user.click(turn.copy_button)
    assert QApplication.clipboard().text().startswith(f"{scripted_model.reply} [1]\n\n[1] lease.txt\n“Marta Keller")

    user.click(turn.why_button)
    why = turn.why.text.toPlainText()
    assert "Search in local mode" in why and "Marta Keller → [1]" in why and "Northwind Homes in Lisbon" in why
    user.click(turn.why_button)
    assert turn.why is None


@pytest.mark.qt_log_ignore(r"This plugin does not support")  # the offscreen platform, which cannot raise a tooltip
def test_a_citation_names_its_page(launch, tmp_path):
    from reportlab.pdfgen.canvas import Canvas

    pdf = Canvas(str(tmp_path / "lease.pdf"))
    pdf.addPageLabel(0, style="ROMAN_LOWER")
    for line in ("This is the cover of the agreement.", RENT):
        pdf.drawString(72, 500, line)
        pdf.showPage()
    pdf.save()
    user = launch()
    user.drop(tmp_path / "lease.pdf")
    turn = user.ask(QUESTION)
    assert turn.sources.cards[0].accessibleName().startswith("Source 1: lease.pdf · Page ii")
    mark = turn.text.document().find("[1")
    point = turn.text.cursorRect(mark).center()
    QApplication.sendEvent(turn.text.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    assert "Page ii" in QToolTip.text() and RENT in QToolTip.text()
    QToolTip.hideText()
    user.click(turn.copy_button)
    assert "[1] lease.pdf, page ii" in QApplication.clipboard().text()


def test_a_failure_is_shown_in_place_and_can_be_tried_again(launch, scripted_model, monkeypatch):
    def refuse(*_):
        raise ModelError("The model <b>went away</b>.")

    user = launch(chat_model=scripted_model)
    with monkeypatch.context() as broken:
        broken.setattr(scripted_model, "stream", refuse)
        turn = user.ask("/bypass Hello")
    assert turn.error.message.text() == "The model <b>went away</b>."
    user.click(turn.again_button)
    user.wait_for_rest()
    (turn,) = user.panes.chat.transcript.turns
    assert (turn.error, turn.text.toPlainText()) == (None, scripted_model.reply)


def test_truncated_answer_is_shown_as_incomplete(launch, notes, server):
    server.says = lambda _: [f" {word}" for word in RENT.split()]
    user = launch(llm_binding="ollama", llm_model="m", answer_tokens=8)
    user.drop(notes)
    turn = user.ask(QUESTION)
    assert turn.text.toPlainText() == "The monthly rent for the flat is 950 [incomplete]"
    assert turn.state.text().startswith("Incomplete")
    assert turn.notices.isVisible()
    assert "cut off" in turn.notices.text()


def test_the_keyboard_reaches_every_part_of_a_turn(launch, notes):
    user = launch()
    user.drop(notes)
    turn = user.ask(QUESTION)
    with user.qtbot.waitActive(user.window):
        user.window.activateWindow()
    user.panes.chat.transcript.setFocus()
    reached, opened = [], []
    user.panes.chat.source_opened.connect(opened.append)
    while not user.panes.chat.composer.question.hasFocus() and len(reached) < 30:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.append(QApplication.focusWidget())
        if turn.text.hasFocus() and turn.text.textCursor().selectedText() == "[1]":
            QTest.keyClick(turn.text, Qt.Key.Key_Return)
    parts = [
        turn.question.edit_button,
        *turn.sources.cards,
        turn.text,
        turn.why_button,
        turn.copy_button,
        turn.again_button,
        user.panes.chat.trouble.offer,
    ]
    assert list(dict.fromkeys(reached)) == [*parts, user.panes.chat.composer.question]
    assert RENT in opened[0].quote


def test_a_citation_names_a_mails_sender_and_time(launch, tmp_path):
    head = "From: Marta Keller <marta@example.org>\nDate: Sun, 1 Mar 2026 09:30:00 +0000\nSubject: Flat\n\n"
    (tmp_path / "flat.eml").write_text(head + RENT)
    user = launch()
    user.drop(tmp_path / "flat.eml")
    name = user.ask(QUESTION).sources.cards[0].accessibleName()
    assert "Marta Keller" in name and "1 Mar 2026, 09:30" in name


def test_the_cited_source_has_a_card_even_when_some_are_folded_away(launch, scripted_model, tmp_path):
    for number, name in enumerate(["Anna", "Boris", "Carla", "Dmitri", "Elena"]):
        (tmp_path / f"{name}.txt").write_text(f"The monthly rent for the flat is {number + 5}00 euros for {name}.")
    user = launch(chat_model=scripted_model, enable_rerank=False)
    user.drop(*tmp_path.glob("*.txt"))
    sources = user.ask(QUESTION).entry.sources
    scripted_model.reply = sources[-1].text
    turn = user.ask(QUESTION)
    assert len(turn.sources.cards) < len(sources)
    assert sources[-1].text in [card.passage.text for card in turn.sources.cards]
    user.click(turn.sources.all_button)
    assert [card.passage for card in turn.sources.cards if card.isVisible()] == turn.entry.sources


def test_a_turn_can_be_made_before_the_transcript_has_any_room(launch, scripted_model):
    user = launch(chat_model=scripted_model)
    user.panes.chat.transcript.setFixedWidth(0)
    assert user.ask("/bypass Hello").question.text.width() > 0
