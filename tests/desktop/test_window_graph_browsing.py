"""Looking about the graph: the map, the search, the inspector and the tables."""

import pytest
from graph_user import Reader, listed, write_harbour
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from window_user import LEFT, NO_KEY

from minirag_core import EntityType


@pytest.fixture
def graph(launch, tmp_path) -> Reader:
    user = launch()
    user.drop(write_harbour(tmp_path / "harbour"))
    return Reader(user)


def test_the_legend_and_the_ticks_filter_the_overview_and_it_says_how_much_is_hidden(graph):
    total, counts = len(graph.names), graph.pane.map.counts
    assert {"Mara Quill", "Lisbon", "Silas Moor"} <= graph.names
    graph.push(graph.pane.map.legend.chips[EntityType.PERSON])
    assert "Lisbon" in graph.names
    assert "Mara Quill" not in graph.names
    assert counts.text().startswith(f"{len(graph.names)} of {total} entities")

    graph.push(graph.pane.map.legend.chips[EntityType.PERSON])
    graph.user.click_row("2024-05-20 choir.txt", on_tick_box=True)
    graph.rest()
    assert "Silas Moor" in graph.names
    assert "Mara Quill" not in graph.names
    graph.push(graph.pane.scope.clear_button)
    assert len(graph.names) == total

    graph.push(graph.pane.map.passages_chip)
    assert len(graph.canvas.scene.passages) == 3
    assert counts.text().startswith(f"{total} of {total} entities")


def test_a_search_focuses_a_neighbourhood_that_deepens_expands_and_is_come_back_to(graph):
    QTest.keyClicks(graph.pane.toolbar.field, "nobody")
    graph.rest()
    assert graph.pane.toolbar.nothing.isVisible()
    QTest.keyClick(graph.pane.toolbar.field, Qt.Key.Key_Escape)
    graph.find("fen")
    assert graph.title == "Tobias Fenn"
    assert not graph.pane.toolbar.dropdown.isVisible()
    near = graph.names
    assert {"Mara Quill", "Edda Voss"} <= near
    assert "Piet Lund" not in near

    graph.click("Edda Voss")
    graph.choose("Selection", "Expand")
    assert "Piet Lund" in graph.names
    assert "Lisbon" not in graph.names
    graph.choose("Selection", "Collapse")
    assert graph.names == near
    graph.push(graph.pane.map.heading.depth_buttons[2])
    assert {"Piet Lund", "Lisbon"} <= graph.names

    place = graph.at("Piet Lund")
    graph.push(graph.pane.toolbar.back_button)
    assert graph.title == "Overview"
    graph.push(graph.pane.toolbar.forward_button)
    assert graph.at("Piet Lund") == place


def test_collapse_hides_what_lies_behind_an_entity_that_was_never_expanded(graph):
    graph.find("fen")
    graph.push(graph.pane.map.heading.depth_buttons[2])
    everything = graph.names
    graph.click("Edda Voss")
    graph.choose("Selection", "Collapse")
    assert graph.names == everything - {"Piet Lund"}
    assert graph.pane.map.heading.note.text() == f"{len(everything) - 2} of {len(everything) - 1} neighbours"

    graph.click("Tobias Fenn")
    graph.choose("Selection", "Collapse")
    assert graph.names == {"Tobias Fenn"}
    graph.choose("Selection", "Expand")
    assert graph.names == everything - {"Piet Lund"}


def test_the_inspector_lists_mentions_by_date_and_relations_with_their_sentences(graph):
    graph.click("Tobias Fenn")
    inspector = graph.inspector
    assert inspector.facts.text() == "Person · 2 mentions"
    graph.click_row(inspector.relations, listed(inspector.relations).index("Mara Quill"))
    assert inspector.description.text() == "Every winter Mara Quill hires Tobias Fenn."

    graph.click_row(inspector.members, listed(inspector.members).index("Tobias Fenn"))
    inspector.tabs.setCurrentWidget(inspector.mentions)
    assert [each.note for each in inspector.mentions.excerpts.rows] == ["15 Jan 2024", "1 Mar 2024"]
    graph.click_row(inspector.mentions, 0)
    assert graph.user.highlighted() == "Last spring Tobias Fenn sold honey to Edda Voss."


def test_a_path_is_lit_and_listed_or_said_not_to_exist(graph):
    graph.click("Mara Quill")
    graph.choose("Selection", "Find a Path…")
    graph.enter(graph.form().finder.field, "piet")
    steps = [{"Mara Quill", "Tobias Fenn"}, {"Tobias Fenn", "Edda Voss"}, {"Edda Voss", "Piet Lund"}]
    assert sorted(map(sorted, graph.lit_steps())) == sorted(map(sorted, steps))
    assert [set(each.split(" – ")) for each in listed(graph.inspector.members)] == steps

    graph.choose("Overview")
    graph.click("Mara Quill")
    graph.click("Silas Moor", Qt.KeyboardModifier.ControlModifier)
    graph.choose("Selection", "Find a Path…")
    assert graph.pane.map.heading.note.text() == "No path joins these two"
    assert graph.names == {"Mara Quill", "Silas Moor"}


def test_a_dragged_entity_stays_pinned_after_a_restart(graph, launch):
    def place(reader: Reader) -> complex:
        return reader.canvas.scene.points[reader.canvas.scene.names.index("Mara Quill")]

    home = place(graph)
    graph.drag(graph.at("Mara Quill"), graph.at("Mara Quill") + QPointF(30, 60))
    moved = place(graph)
    assert moved != home
    graph.user.close()

    again = Reader(launch())
    assert place(again) == pytest.approx(moved, abs=1e-4)
    again.click("Mara Quill")
    again.choose("Selection", "Unpin")
    assert place(again) == home


def test_the_keys_and_a_double_click_move_about_the_map(graph):
    QTest.keyClick(graph.canvas, Qt.Key.Key_Right)
    graph.rest()
    first = graph.inspector.title.text()
    QTest.keyClick(graph.canvas, Qt.Key.Key_Return)
    graph.rest()
    assert graph.title == first

    other = graph.canvas.scene.names[1]
    QTest.mouseClick(graph.canvas, LEFT, NO_KEY, graph.at(other).toPoint())
    QTest.mouseDClick(graph.canvas, LEFT, NO_KEY, graph.at(other).toPoint())
    graph.rest()
    assert graph.title == other
    QTest.keyClick(graph.canvas, Qt.Key.Key_Escape)
    graph.rest()
    assert not graph.inspector.isVisible()


def test_the_tables_sort_filter_and_lead_to_the_map(graph):
    page = graph.pane.entities
    graph.pane.toolbar.page_box.setCurrentText("Entities")
    graph.user.choose(page.sort_menu, "Name")
    assert listed(page.table) == sorted(graph.names, key=str.casefold)
    graph.user.choose(page.sort_menu, "Name")
    assert listed(page.table) == sorted(graph.names, key=str.casefold, reverse=True)

    graph.pane.toolbar.page_box.setCurrentText("Relations")
    table = graph.pane.relations.table
    graph.find("piet")
    assert (listed(table, 0), listed(table, 1)) == (["Edda Voss"], ["Piet Lund"])
    graph.click_row(table, 0)
    QTest.keyClick(table, Qt.Key.Key_Return)
    graph.rest()
    assert graph.canvas.isVisible()
    assert graph.title == "Edda Voss, Piet Lund"
