"""The search pane."""

import csv

import pytest
from PySide6.QtCore import QDate, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from minirag_core import LibraryError


@pytest.fixture
def user(launch, notes):
    (notes / "letter <b>.txt").write_text("Date: 2026-03-01\n\n😀 Tomas Berg asks about the <i>rent</i>.", "utf-8")
    user = launch()
    user.drop(notes)
    user.panes.go_to(user.panes.search)
    user.wait_for_rest()
    return user


def results(user):
    user.wait_until(lambda: not user.panes.search.is_searching)
    rows = user.panes.search.results.excerpts.rows
    return {row.name: [row.text[start:end] for start, end in row.highlights] for row in rows}


def test_results_follow_the_typing_and_open_at_the_match(user):
    search = user.panes.search
    QTest.keyClicks(search.field, "ren")
    assert results(user) == {"lease.txt": ["rent"], "letter <b>.txt": ["rent"]}
    assert search.count.text() == "2 passages in 2 documents"
    QTest.keyClicks(search.field, 't NOT ("monthly rent')
    assert results(user) == {"letter <b>.txt": ["rent"]}
    QTest.keyClick(search.field, Qt.Key.Key_Return)
    user.wait_for_rest()
    assert user.highlighted() == "rent"
    search.field.setText("walrus")
    assert results(user) == {} and search.empty.title.text() == "Nothing matches"


def test_filters(user):
    search, filters = user.panes.search, user.panes.search.filters
    search.field.setText("the ")
    assert len(results(user)) == 3
    filters.type.setCurrentText("TXT")
    assert set(results(user)) == {"lease.txt", "letter <b>.txt"}
    QTest.keyClicks(filters.entity, "marta")
    user.wait_for_rest()
    assert filters.entity.completer().model().stringList() == ["Marta Keller"]
    filters.entity.setText("Marta Keller")
    assert set(results(user)) == {"lease.txt"}
    filters.entity.clear()
    filters.period.setCurrentText("Between…")
    filters.since.setDate(QDate(2026, 3, 1))
    filters.until.setDate(QDate(2026, 3, 1))
    assert set(results(user)) == {"letter <b>.txt"}


def test_scrolling_and_export_reach_every_result(user, notes, tmp_path):
    search = user.panes.search
    (notes / "long.md").write_text("\n\n".join(f"# Part {number}\n\nA walrus." for number in range(120)))
    search.field.setText("walrus")
    assert results(user) == {}
    user.drop(notes)
    results(user)
    assert search.count.text() == "120 passages in 1 document"
    user.wait_until(lambda: search.results.scrollToBottom() or len(search.results.excerpts.rows) == 120)
    assert len({row.subject.passage.id for row in search.results.excerpts.rows}) == 120
    position = search.results.verticalScrollBar().value()
    search.refresh()
    results(user)
    assert search.results.verticalScrollBar().value() == position > 0

    user.click(search.export_button)
    dialog = search.findChild(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "found"))
    dialog.accept()
    user.wait_for_rest()
    with (tmp_path / "found.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["Matches"] for row in csv.DictReader(file)] == ["walrus"] * 120


def test_a_failure_is_shown_until_the_next_search(user, monkeypatch):
    def refuse(*_):
        raise LibraryError("The database does not answer.")

    search = user.panes.search
    with monkeypatch.context() as broken:
        broken.setattr(type(user.window.library._engine.find), "__call__", refuse)
        search.field.setText("rent")
        assert results(user) == {} and search.banner.isVisible()
    search.field.setText("tomatoes")
    assert results(user) and not search.banner.isVisible()
