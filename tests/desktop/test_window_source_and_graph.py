"""The right pane, as an answer uses it."""

from graph_user import Reader


def test_a_citation_outlives_a_change_to_its_document(launch, notes):
    user = launch()
    user.drop(notes)
    turn = user.ask("What is the monthly rent for the flat?")
    (notes / "lease.txt").write_text("The lease has ended.")
    user.drop(notes)
    user.click_citation(turn)
    assert "has changed" in user.panes.source.notice.text()
    assert "950 euros" in user.highlighted()

    (notes / "lease.txt").unlink()
    user.click(user.panes.source.open_button)
    assert "moved or deleted" in user.panes.source.notice.text()


def test_an_answer_lights_its_paths_and_they_end_in_its_sources(launch, notes):
    user = launch()
    user.drop(notes)
    turn = user.ask("Who did Marta Keller sign the lease with?")
    graph = Reader(user)
    assert graph.title == "Behind this answer"
    assert {"Marta Keller", "lease.txt"} in graph.lit_steps()

    graph.click("lease.txt")
    assert user.panes.source.isVisible()
    assert "Marta Keller" in user.highlighted()

    user.click(turn.why_button)
    assert "Marta Keller →" in turn.why.text.toPlainText()
    user.panes.chat.start_over()
    graph.rest()
    assert graph.title == "Overview"


def test_a_name_in_the_source_is_focused_and_can_be_asked_about(launch, notes):
    user = launch()
    user.drop(notes)
    user.click_citation(user.ask("What is the monthly rent for the flat?"))
    user.panes.source.entity_chosen.emit("martakeller")
    graph = Reader(user)
    assert graph.pane.isVisible()
    assert graph.title == graph.inspector.title.text() == "Marta Keller"

    graph.push(graph.inspector.ask_button)
    assert user.panes.chat.chat.entries[-1].question == "What do the documents say about Marta Keller?"
    assert "signed the lease" in user.panes.chat.last_turn.text.toPlainText()
