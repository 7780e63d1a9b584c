"""The command line's contract."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas
from typer.testing import CliRunner

from app.cli.main import cli, main
from minirag_core import MiniRAG, QueryParam

BEES = "Marta Quill keeps bees in Lisbon."
STARS = "Zoë Haddad photographs galaxies."


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def default_library(tmp_path, monkeypatch):
    """A lost --library must not reach the real one of whoever runs the tests."""
    monkeypatch.setattr("minirag_core.backend.default_library", lambda: tmp_path / "default")
    return tmp_path / "default"


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers").resolve()
    for name, text in {"bees.txt": BEES, "stars.md": STARS, "empty.txt": "", "song.mp3": "x"}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory, papers):
    folder = tmp_path_factory.mktemp("library")
    run("settings", "enable_rerank=false", "--library", folder)
    return folder, run("add", papers, "--library", folder)


@pytest.fixture
def library(built, tmp_path):
    return "--library", shutil.copytree(built[0], tmp_path / "library")


def test_add_reports_counts_on_stdout_and_the_rest_on_stderr(built, papers, library):
    result = built[1]
    assert (result.exit_code, result.stdout) == (0, "2 indexed, 0 unchanged, 1 failed.\n")
    for expected in ("empty.txt: the file is empty", "Skipped 1 file", "Embedding passages"):
        assert expected in result.stderr
    assert run("add", papers, *library).stdout == "0 indexed, 2 unchanged, 1 failed.\n"
    assert run("add", papers / "empty.txt", *library).exit_code == 1


def test_search_prints_the_agreed_fields(library, papers):
    (found,) = objects(run("search", "Who keeps bees?", "--mode", "naive", "--context-tokens", 10, "--json", *library))
    assert isinstance(found["seconds"], float)
    assert [(p["document"], p["page"], p["text"]) for p in found["passages"]] == [
        (str(papers / "bees.txt"), None, BEES)
    ]


@pytest.mark.parametrize(
    ("odd_line", "exit_code"), [("?", 0), ("", 0), ("x" * 10_001, 1)], ids=["odd", "blank", "long"]
)
def test_search_prints_one_object_for_each_line_of_stdin(library, odd_line, exit_code):
    result = run("search", "-", "--json", *library, stdin=f"bees\r\n{odd_line}\ngalaxies")
    first, _, last = objects(result)
    assert (first["passages"][0]["text"], last["passages"][0]["text"]) == (BEES, STARS)
    assert result.exit_code == exit_code


def test_search_can_be_scoped(library, papers):
    shown = run("search", "bees", "--in", papers / "stars.md", *library).stdout
    assert f"[1] {papers / 'stars.md'}" in shown
    assert BEES not in shown


def test_ask_without_a_model_quotes_with_sources(library, papers):
    (answer,) = objects(run("ask", "Who keeps bees in Lisbon?", "--json", *library))
    assert (answer["kind"], answer["sources"][0]["document"]) == ("quoted", str(papers / "bees.txt"))
    assert BEES in answer["text"]
    assert f"[1] {papers / 'bees.txt'}" in run("ask", "Who keeps bees in Lisbon?", *library).stdout


def test_list_and_remove(library, papers):
    assert run("remove", papers / "bees.txt", *library).stdout == "Removed 1 document.\n"
    listed = {Path(each["path"]).name: each["status"] for each in objects(run("list", "--json", *library))}
    assert listed == {"empty.txt": "failed", "stars.md": "indexed"}
    assert run("remove", papers, *library).stdout == "Removed 2 documents.\n"
    assert "empty" in run("list", *library).stderr


def test_remove_offers_to_erase_the_chats_that_quote_a_document(library, papers):
    with MiniRAG(library[1]) as rag:
        for question in ("Who keeps bees in Lisbon?", "Who photographs galaxies?"):
            rag.conversations.save(question, rag.ask(question, QueryParam(context_tokens=10)).answer)
    assert "still quoted in 1 saved chat" in run("remove", papers / "bees.txt", *library).stderr
    assert "Erased 1 saved chat" in run("remove", papers / "stars.md", "--erase-chats", *library).stdout
    with MiniRAG(library[1]) as rag:
        assert [each.title for each in rag.conversations.all()] == ["Who keeps bees in Lisbon?"]


def test_a_folder_is_watched_synced_relocated_and_unwatched(library, tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    for name in ("a.txt", "b.txt"):
        (folder / name).write_text(f"{BEES} {name}")
    assert run("watch", folder, *library).stdout == "2 indexed, 0 unchanged, 0 failed.\n"
    (folder / "b.txt").unlink()
    assert run("sync", *library).stdout == "0 indexed, 1 unchanged, 0 failed, 1 removed.\n"
    moved = folder.rename(tmp_path / "archive")
    assert "its documents are kept" in run("sync", *library).stderr
    assert run("relocate", folder, moved, *library).stdout == "Relocated 1 document.\n"
    assert run("watch", *library).stdout.split() == ["watched", str(moved)]
    run("unwatch", moved, *library)
    assert run("watch", *library).stdout == ""


def test_retry_takes_a_password_from_stdin(library, tmp_path):
    pdf = Canvas(str(file := tmp_path / "secret.pdf"), encrypt="open sesame")
    pdf.drawString(72, 500, BEES)
    pdf.save()
    assert "password" in run("add", file, *library).stderr
    result = run("retry", "--password", *library, stdin="open sesame\n")
    assert (result.exit_code, result.stdout) == (1, "1 indexed, 0 unchanged, 1 failed.\n")
    assert run("read", file, "--password", stdin="open sesame\n").stdout == BEES + "\n"


def test_check_backup_and_restore(library, tmp_path):
    (library[1] / "keywords.tantivy" / "meta.json").write_text("rubbish")
    assert run("check", *library).stdout.splitlines() == [
        "Repaired: The keyword index was missing or damaged.",
        "The library is sound: 2 documents, 2 passages.",
    ]
    run("backup", tmp_path / "all.minirag", *library)
    restored = ("--library", tmp_path / "restored")
    assert run("restore", tmp_path / "all.minirag", *restored).stdout.startswith("Restored 3 documents")
    assert run("list", *restored).stdout == run("list", *library).stdout


def test_library_goes_before_or_after_the_command(library, default_library):
    assert "bees.txt" in run(*library, "list").stdout
    assert run(*library, "list").stdout == run("list", *library).stdout
    assert not default_library.exists()


def test_read_prints_the_text_and_touches_no_library(papers, default_library):
    assert run("read", papers / "stars.md").stdout == STARS + "\n"
    assert not default_library.exists()


def test_settings_are_saved_and_a_searchs_options_are_not(library):
    assert run("settings", "top_k=7", *library).stdout.startswith("top_k=7 ")
    run("search", "bees", "--context-tokens", 33, *library)
    shown = run("settings", *library).stdout
    assert "top_k=7 " in shown
    assert "context_tokens=33 " not in shown


@pytest.mark.parametrize("model", ["qwen3:1.7b", "~nobody-has-this-name/a.gguf", "x" * 300])
def test_a_model_name_that_is_no_file_is_saved_as_given(library, model):
    assert run("settings", f"llm_model={model}", *library).stdout.startswith(f"llm_model={model} ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "missing.txt"], "no file or folder"),
        (["remove", "missing.txt"], "no document or folder"),
        (["watch", "missing"], "no folder"),
        (["unwatch", "."], "not a watched folder"),
        (["restore", __file__], "not a backup"),
        (["read", "missing.txt"], "missing.txt: the file is missing"),
        (["search", "bees", "--mode", "fast"], "no mode 'fast'"),
        (["search", "bees", "--context-tokens", "0"], "context_tokens"),
        (["search", " "], "question is empty"),
        (["ask", "bees", "--in", "missing.txt"], "no document or folder"),
        (["settings", "top_k=many"], "top_k"),
        (["settings", "self=1"], "self"),
        (["list", "--library", __file__], "cannot be opened"),
        (["list", "--library", "x" * 300], "too long"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(library, monkeypatch, capsys, arguments, cause):
    monkeypatch.setattr(sys, "argv", ["minirag", *map(str, library), *arguments])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 1
    output = capsys.readouterr()
    (line,) = output.err.strip().splitlines()
    assert line.startswith("minirag: ")
    assert cause in line
    assert output.out == ""


def test_the_installed_command_searches_from_a_pipe(library):
    command = [shutil.which("minirag", path=Path(sys.executable).parent), "search", "-", "--json", *library]
    result = subprocess.run(command, input="Zoë\nbees\n", capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stderr) == (0, "")
    assert [each["passages"][0]["text"] for each in objects(result)] == [STARS, BEES]
