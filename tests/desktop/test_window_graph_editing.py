"""Editing and exporting the graph from the window."""

from string import ascii_uppercase
from xml.etree import ElementTree

import networkx as nx
import pytest
from graph_user import Reader, listed, write_harbour
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from window_user import PATIENCE


@pytest.fixture
def graph(launch, tmp_path, monkeypatch) -> Reader:
    monkeypatch.setattr("app.desktop.graph.outcome._SHOWN_MS", PATIENCE)  # its Undo must outlast a slow machine
    user = launch()
    user.drop(write_harbour(tmp_path / "harbour"))
    return Reader(user)


def test_a_relation_drawn_by_dragging_answers_a_question_until_it_is_undone(graph):
    graph.click("Silas Moor")
    handle = graph.canvas.handle()
    graph.drag(QPointF(handle.real, handle.imag), graph.at("Mara Quill"))
    graph.push(graph.form().swap_button)
    graph.enter(graph.form().label, "is the godmother of")
    assert graph.inspector.title.text() == "Mara Quill is the godmother of Silas Moor"
    graph.choose("Selection", "Show the Neighbourhood")
    assert "is the godmother of" in graph.canvas.scene.captions.values()

    turn = graph.user.ask("Who is the godmother of Silas Moor?")
    assert "Mara Quill is the godmother of Silas Moor" in turn.text.toPlainText()
    graph.choose("Undo: Related Mara Quill, Silas Moor")
    graph.find("silas")
    assert "Mara Quill" not in graph.names
    graph.push(graph.pane.outcome.redo_button)
    assert "Mara Quill" in graph.names


def test_an_entity_is_made_renamed_and_offered_a_merge_when_its_name_is_taken(graph):
    graph.choose("New Entity…")
    graph.push(graph.form().agree_button)
    assert graph.form().error.isVisible()
    graph.enter(graph.form().name, "<b>Tinker</b> & Toby")
    assert graph.title == "<b>Tinker</b> & Toby"

    graph.choose("Selection", "Edit…")
    graph.enter(graph.form().name, "Tobias Fenn")
    assert "belongs to" in graph.form().error.text()
    graph.push(graph.form().merge_button)
    assert graph.inspector.title.text() == "Tobias Fenn"
    assert graph.inspector.aliases.text() == "Also <b>Tinker</b> & Toby"

    graph.choose("Selection", "Unmerge…")
    graph.push(graph.form().agree_button)
    assert not graph.inspector.aliases.isVisible()
    graph.choose("Selection", "Add a Name…")
    graph.enter(graph.form().name, "The Beekeeper")
    graph.choose("Overview")
    graph.find("beekeeper")
    assert graph.title == "Tobias Fenn"


def test_a_namesake_is_split_off_and_merged_again(graph):
    graph.find("tobias")
    graph.choose("Selection", "Split Off a Namesake…")
    graph.click_row(graph.form().mentions, 0)
    graph.enter(graph.form().name, "Tobias Fenn (bees)")
    assert listed(graph.inspector.relations).count("Edda Voss") == 1
    assert "Edda Voss" not in graph.names

    graph.choose("Selection", "Merge…")
    graph.enter(graph.form().finder.field, "Tobias Fenn")
    graph.click_row(graph.form().choices, listed(graph.form().choices).index("Tobias Fenn"))
    graph.push(graph.form().agree_button)
    assert {"Edda Voss", "Mara Quill"} <= graph.names


def test_several_are_retyped_and_deleted_in_the_table_and_the_keys_stay_in_the_pane(graph):
    table = graph.pane.entities.table
    graph.pane.toolbar.page_box.setCurrentText("Entities")
    graph.find("anouk")
    graph.click_row(table, 0)
    graph.click_row(table, 1, Qt.KeyboardModifier.ShiftModifier)
    graph.choose("Selection", "Set the Type", "Work")
    assert listed(table, 1) == ["Work", "Work"]

    graph.user.panes.documents.list.setFocus()
    graph.user.press("Ctrl+Z")
    assert listed(table, 1) == ["Work", "Work"]
    table.setFocus()
    graph.user.press("Del")
    assert listed(table) == []
    graph.user.press("Ctrl+Z")
    assert listed(table, 1) == ["Work", "Work"]


def test_select_all_takes_the_rows_that_are_not_loaded_yet_and_says_where_it_stops(graph, tmp_path, monkeypatch):
    names = [f"{first} Mc{last}ton" for first in ("Anna", "Boris", "Clara", "David") for last in ascii_uppercase]
    (tmp_path / "guests.txt").write_text("\n\n".join(f"We invited {name} and Mara Quill." for name in names))
    graph.user.drop(tmp_path / "guests.txt")
    page = graph.pane.entities
    graph.pane.toolbar.page_box.setCurrentText("Entities")
    graph.find("ton")
    assert len(listed(page.table)) < len(names)

    with monkeypatch.context() as patch:
        patch.setattr("app.desktop.graph.pager._MOST_AT_ONCE", 70)
        page.table.setFocus()
        graph.user.press("Ctrl+A")
        assert page.counts.text() == "70 selected · 104 entities"
    graph.user.press("Ctrl+A")
    graph.choose("Selection", "Set the Type", "Work")
    assert listed(page.table, 1) == ["Work"] * len(names)
    assert page.counts.text() == "104 selected · 104 entities"

    graph.pane.show_entity("maraquill")
    graph.choose("Selection", "Split Off a Namesake…")
    QTest.keySequence(graph.form().mentions, QKeySequence.StandardKey.SelectAll)
    graph.rest()
    assert len(graph.form().mentions.selectedIndexes()) == len(names) + 2
    graph.form().reject()


def test_a_list_whose_first_page_is_unchanged_goes_on_to_rows_added_since(graph, tmp_path, monkeypatch):
    monkeypatch.setattr("app.desktop.graph.pager._A_PAGE", 2)
    graph.find("mara")
    mentions = graph.inspector.mentions
    (tmp_path / "later.txt").write_text("At last we met Mara Quill.")
    graph.user.drop(tmp_path / "later.txt")
    graph.inspector.tabs.setCurrentWidget(mentions)
    mentions.excerpts.fetchMore(mentions.rootIndex())
    graph.rest()
    assert len(listed(mentions)) == 3


def test_each_edit_is_announced_even_if_it_looks_like_the_last(graph):
    graph.find("mara")
    for kind, is_change in (("Work", True), ("Place", True), ("Place", False)):
        graph.choose("Selection", "Set the Type", kind)
        assert graph.pane.outcome.undo_button.isVisible() == is_change


def test_undo_names_an_edit_that_was_made_elsewhere(graph):
    library = graph.user.window.library
    library.change(lambda rag: rag.graph.delete_entities("Lisbon"), lambda _: library.graph_changed.emit())
    graph.rest()
    graph.choose("Undo: Deleted Lisbon")
    assert "Lisbon" in graph.names


def test_a_neighbourhood_of_two_outlives_one_of_them(graph):
    graph.click("Mara Quill")
    graph.click("Silas Moor", Qt.KeyboardModifier.ControlModifier)
    graph.choose("Selection", "Show the Neighbourhood")
    graph.click("Silas Moor")
    graph.choose("Selection", "Delete")
    assert graph.title == "Mara Quill"
    graph.click("Mara Quill")
    graph.choose("Selection", "Delete")
    assert graph.pane.map.empty.title.text() == "No longer in the graph"


def test_a_relation_and_then_the_centre_are_deleted_on_the_map(graph):
    graph.find("edda")
    graph.click((graph.at("Edda Voss") + 2 * graph.at("Piet Lund")) / 3)
    assert graph.inspector.description.text() == "Later Edda Voss wrote to Piet Lund."
    graph.choose("Selection", "Delete")
    assert "Piet Lund" not in graph.names

    graph.click("Edda Voss")
    graph.choose("Selection", "Delete")
    assert graph.pane.map.empty.title.text() == "No longer in the graph"
    graph.push(graph.pane.outcome.undo_button)
    assert graph.title == "Edda Voss"


def test_duplicates_are_reviewed_side_by_side(graph):
    graph.choose("Review Duplicates")
    page = graph.pane.duplicates
    cards = {card.name.text(): card for card in page.cards}
    assert set(cards) == {"Anouk Brandt", "Anouk Brant"}
    assert "Silas Moor" in cards["Anouk Brant"].mentions.excerpts.rows[0].text
    graph.push(page.dismiss_button)
    assert page.empty.isVisible()

    graph.push(graph.pane.outcome.undo_button)
    QTest.mouseClick(cards["Anouk Brandt"].keep_button, Qt.MouseButton.LeftButton)
    graph.push(cards["Anouk Brandt"].keep_button)
    assert not graph.pane.banner.isVisible()
    graph.find("silas")
    assert "Anouk Brandt" in graph.names
    assert "Anouk Brant" not in graph.names


def test_the_graph_and_its_picture_are_exported(graph, tmp_path):
    graph.choose("Export the Graph…")
    graph.push(graph.form().agree_button)
    graph.save_as(tmp_path / "out.graphml")
    assert {name for _, name in nx.read_graphml(tmp_path / "out.graphml").nodes(data="name")} == graph.names
    assert graph.pane.outcome.text.text() == "Saved out.graphml"

    graph.find("mara")
    for file in ("map.png", "map.svg", "missing/map.png"):
        graph.choose("Save the Map as a Picture…")
        graph.save_as(tmp_path / file)
    assert "missing" in graph.pane.banner.message.text()
    assert QImage(tmp_path / "map.png").width() == 2 * graph.canvas.width()
    assert graph.names <= set(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())


def test_an_export_to_tables_asks_before_it_replaces_one(graph, tmp_path):
    (old := tmp_path / "out-entities.csv").write_text("my own work")
    graph.choose("Export the Graph…")
    graph.form().format.setCurrentIndex(graph.form().format.findData("csv"))
    graph.push(graph.form().agree_button)
    graph.save_as(tmp_path / "out.csv")
    assert (graph.user.question().informativeText(), old.read_text()) == (old.name, "my own work")
    graph.user.answer("Replace")
    assert "Mara Quill" in old.read_text(encoding="utf-8")


def test_an_edit_by_another_program_is_shown(launch, notes):
    user = launch()
    user.drop(notes)
    user.window.library._engine.graph.update_entity("Lisbon", name="Lisboa")
    user.wait_until(lambda: "Lisboa" in user.panes.graph.browser.scene.names)
