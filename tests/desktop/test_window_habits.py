"""Starting, closing, the keyboard, the layout, appearance and translation."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QLocale, QPoint, QRect, QSize, Qt, QTranslator
from PySide6.QtGui import QAccessible, QAction
from PySide6.QtWidgets import QApplication, QComboBox, QWidget

from app.desktop.about import About
from app.desktop.columns import WIDTHS
from app.desktop.language import load_translations, plural
from app.desktop.remembered import recall, remember
from app.desktop.theme import DARK, LIGHT, colours
from minirag_core import MiniRAG, Status

HEAVY = {"numpy", "scipy", "pydantic", "sqlalchemy", "alembic", "chromadb", "onnxruntime", "llama_cpp", "tantivy"}
HEAVY |= {"networkx", "httpx", "huggingface_hub", "tokenizers", "pypdfium2", "PIL", "docx", "markdown_it", "keyring"}
TOOLS = Path(sys.executable).parent

FIRST_LAUNCH = """
import json, sys
from pathlib import Path
from app.desktop import main

class Reporting(main.MainWindow):
    def paintEvent(self, event):
        if not hasattr(self, "painted"):
            self.painted = True
            print(json.dumps(sorted(sys.modules)), flush=True)
            self.library.progressed.connect(self.report)
        super().paintEvent(event)

    def report(self, step):
        if step.documents:
            print(step.documents[0].name, flush=True)
            self.close()

main.MainWindow = Reporting
sys.exit(main.run(Path(sys.argv[1])))
"""
SECOND_LAUNCH = """
import sys
from pathlib import Path
from app.desktop.main import run

sys.exit(run(Path(sys.argv[1]), [Path("lease.txt")]))
"""


def test_the_window_shows_before_heavy_imports_and_takes_the_files_of_a_second_launch(tmp_path, notes):
    library = tmp_path / "library"
    with subprocess.Popen([sys.executable, "-c", FIRST_LAUNCH, library], stdout=subprocess.PIPE, text=True) as first:
        try:
            assert not HEAVY & set(json.loads(first.stdout.readline()))
            subprocess.run([sys.executable, "-c", SECOND_LAUNCH, library], cwd=notes, check=True, timeout=300)
            assert first.communicate(timeout=300)[0] == "lease.txt\n"
        finally:
            first.kill()
    assert first.returncode == 0


def test_closing_while_indexing_stops_it_and_the_next_start_finishes(launch, notes, tmp_path):
    for number in range(150):
        (notes / f"{number}.txt").write_text(f"Crate {number} left the harbour on time.")
    user = launch()
    user.window.library.progressed.connect(lambda step: step.documents and user.window.close())
    user.start_drop(notes)
    user.wait_until(user.window.isHidden)
    user.close()
    with MiniRAG(tmp_path / "library") as engine:
        assert any(document.status is not Status.INDEXED for document in engine.documents())

    assert launch().rows()["notes"] == "Watched folder · 152 documents"


def test_keys_reach_and_widen_each_pane_and_the_layout_is_remembered(launch, notes):
    user = launch()
    user.drop(notes)
    panes, columns = user.panes, user.panes.columns
    for keys, pane in (("Ctrl+Shift+D", panes.documents), ("Ctrl+Shift+F", panes.search), ("Ctrl+2", panes.source)):
        user.press(keys)
        user.press("Ctrl+Shift+M")
        assert pane.isVisible()
        assert pane.width() == user.window.width()
        user.press("Ctrl+Shift+M")
    user.press("F6")
    user.press("Ctrl+F")
    assert panes.documents.filter.hasFocus()
    user.press("Ctrl+L")
    assert panes.chat.composer.question.hasFocus()
    assert panes.chat.isVisible()

    columns.moveSplitter(133, 1)
    user.close()
    assert launch().panes.documents.width() == 133


def test_every_control_has_a_name_and_no_two_commands_share_a_key(launch, notes):
    user = launch()
    user.drop(notes)
    nameless = [
        f"{type(widget).__name__} in {type(widget.parent()).__name__}"
        for widget in user.window.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and widget.isVisible()
        and not widget.focusProxy()
        and not isinstance(widget.parent(), QComboBox)
        and not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    ]
    assert nameless == []
    everywhere = Qt.ShortcutContext.WindowShortcut
    actions = [each for each in user.window.findChildren(QAction) if each.shortcutContext() == everywhere]
    uses = Counter(keys.toString() for each in actions for keys in each.shortcuts())
    assert [keys for keys, times in uses.items() if keys and times > 1] == []


def test_appearance_is_chosen_from_the_menu_and_about_lists_licences(launch):
    user = launch()
    user.choose("View", "Appearance", "Dark")
    assert colours() == DARK
    assert user.window.grab().toImage().pixelColor(4, user.window.height() // 2).name() == DARK.panel
    user.choose("View", "Appearance", "As the System")
    assert colours() == LIGHT

    user.choose("Help", "About MiniRAG Desktop")
    licences = user.dialog(About).licences.toPlainText()
    assert "LGPL" in licences
    assert "chromadb" in licences
    assert "pytest" not in licences


def test_a_translation_made_with_qts_tools_is_used_for_its_language(launch, tmp_path, qapp):
    source = tmp_path / "minirag_de.ts"
    subprocess.run([TOOLS / "pyside6-lupdate", "-extensions", "py", "app/desktop", "-ts", source], check=True)
    text = source.read_text(encoding="utf-8")
    for english, german in (("Add a folder", "Ordner hinzufügen"), ("&amp;File", "&amp;Datei")):
        blank = f'<source>{english}</source>\n        <translation type="unfinished">'
        text = text.replace(blank, f"<source>{english}</source><translation>{german}")
    source.write_text(text, encoding="utf-8")
    subprocess.run([TOOLS / "pyside6-lrelease", source], check=True)

    load_translations(qapp, QLocale("de_AT"), str(tmp_path))
    try:
        window = launch().window
        assert window.panes.welcome.folder_button.text() == "Ordner hinzufügen"
        assert window.menuBar().actions()[0].text() == "&Datei"
    finally:
        for translator in qapp.findChildren(QTranslator):
            QApplication.removeTranslator(translator)


@pytest.mark.parametrize(
    ("number", "said"), [(1, "entity is, file, match (new)"), (0, "entities are, files, matches (new)")]
)
def test_english_plurals(number, said):
    assert plural("entit(y|ies) (is|are), file(s), match(es) (new)", number) == said


def test_remembered_values_keep_their_type():
    remember("flag", False)
    remember("one", ["a, b"])
    assert (recall("flag", True), recall("one", []), recall("one", "other"), recall("none", 3)) == (
        False,
        ["a, b"],
        "other",
        3,
    )


def test_the_status_bar_says_where_text_goes(launch):
    user = launch()
    assert user.window.status.model.text() == "No answer model · Text stays on this computer"
    library = user.window.library
    # Only shown, never applied: nothing may connect to this host.
    library.settings = library.settings.changed(llm_binding="ollama", llm_binding_host="gpu.invalid", llm_model="a&b")
    library.models_loaded.emit()
    assert user.window.status.model.text() == "a&&b · Text is sent to gpu.invalid"


def test_a_small_screen_holds_the_window_with_one_side_pane_at_a_time(launch, notes):
    user = launch()
    user.drop(notes)
    window, panes = user.window, user.panes

    def whole_panes():
        shown = [each for each in (panes.documents, panes.chat, panes.source) if each.isVisible()]
        assert all(window.rect().contains(QRect(each.mapTo(window, QPoint()), each.size())) for each in shown)
        return shown

    window.resize(small := QSize(640, 310))  # 1280 x 720 at 200%, less a title bar and a task bar
    turn = user.ask("What is the monthly rent for the flat?")
    assert whole_panes() == [panes.documents, panes.chat]
    assert panes.chat.composer.height() >= panes.chat.composer.minimumSizeHint().height()
    turn.sources.cards[0].click()
    assert whole_panes() == [panes.chat, panes.source]
    user.press("Ctrl+2")
    user.press("F6")
    assert whole_panes() == [panes.documents, panes.chat]
    assert window.size() == small
    window.resize(1280, 720)
    user.wait_until(panes.source.isVisible)
    assert (len(whole_panes()), panes.documents.width()) == (3, WIDTHS[0])


def test_numbers_have_separators_where_the_system_names_no_language(launch, qapp):
    system, status = QLocale(), launch().window.status
    QLocale.setDefault(QLocale.c())
    try:
        load_translations(qapp, QLocale())
        status._show_counts(SimpleNamespace(documents=12345, entities=1187))
    finally:
        QLocale.setDefault(system)
    assert status.counts.text() == "12,345 documents · 1,187 entities"


def test_a_change_of_appearance_keeps_the_cited_passage(launch, tmp_path):
    rent = "The monthly rent for the flat is 950 euros."
    (tmp_path / "lease.txt").write_text("The hall was painted in spring.\n\n" * 100 + rent)
    user = launch()
    user.drop(tmp_path / "lease.txt")
    user.click_citation(user.ask("What is the monthly rent for the flat?"))
    for look in ("Dark", "As the System"):
        user.choose("View", "Appearance", look)
        assert rent in user.highlighted()


def test_a_slow_change_is_finished_although_the_window_closes(launch, notes, tmp_path, monkeypatch):
    user = launch()
    user.drop(notes)
    monkeypatch.setattr("app.desktop.open_library.SECONDS_FOR_TASKS", 0)

    def remove_slowly(engine):
        engine._closing.wait(1)
        engine.remove(notes / "lease.txt")

    user.window.library.change(remove_slowly)
    user.close()
    with MiniRAG(tmp_path / "library") as engine:
        assert len(engine.documents()) == 1


def test_the_program_may_end_only_once_removed_text_is_off_the_disk(launch, notes, tmp_path):
    user = launch()
    user.drop(notes)
    user.window.library.change(lambda engine: engine.remove(notes / "lease.txt"))
    user.window.close()
    assert user.window.library.settled.wait(60)
    files = (file for file in (tmp_path / "library").rglob("*") if file.is_file())
    assert not [file for file in files if b"Northwind" in file.read_bytes()]
