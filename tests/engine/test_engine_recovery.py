"""Damage is reported and overwrites nothing; a killed restore can be run again; a migration is backed up."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from library_state import BEES, STARS, everything, listed
from test_engine_formats import stored_library
from test_engine_upkeep import holders

from minirag_core import (
    InvalidInput,
    LibraryError,
    MiniRAG,
    NotFound,
    copy_library,
    libraries,
    require_library,
    restore_library,
)

KILLED_RESTORE = """
import os, sys
from minirag_core import restore_library

def exit_before_rename(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(sys.argv[3]):
        os._exit(9)

sys.addaudithook(exit_before_rename)
restore_library(sys.argv[1], sys.argv[2])
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("template")
    with MiniRAG(root / "library") as rag:
        rag.insert([BEES, STARS], ["bees", "stars"])
        rag.change_settings(enable_rerank=False)
        rag.upkeep.backup(root / "backup.minirag")
    return root


@pytest.fixture
def directory(template, tmp_path):
    return shutil.copytree(template / "library", tmp_path / "library")


@pytest.fixture
def backup(template, tmp_path):
    return shutil.copy(template / "backup.minirag", tmp_path / "backup.minirag")


def read_files(directory):
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file() and file.suffix != ".lock"}


@pytest.mark.parametrize("size", [0, 1, 50, 4096, 20_000])
def test_a_truncated_database_is_reported_and_no_file_changes(directory, size):
    with (directory / "library.sqlite3").open("r+b") as file:
        file.truncate(size)
    before = read_files(directory)
    with pytest.raises(LibraryError, match=r"is damaged.*Restore a backup"):
        MiniRAG(directory)
    assert read_files(directory) == before


def test_a_database_that_lost_its_tables_is_reported(directory):
    (directory / "library.sqlite3").unlink()
    with closing(sqlite3.connect(directory / "library.sqlite3")) as database:
        database.execute("PRAGMA journal_mode=WAL")
    with pytest.raises(LibraryError, match="is damaged"):
        MiniRAG(directory)


def test_a_library_that_was_created_and_never_opened_is_not_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "user_data_path", lambda *_, **__: tmp_path)
    with MiniRAG(libraries.create_library("Work").path) as rag:
        assert rag.documents() == []


def test_truncation_while_the_library_is_open_fails_check_and_backup(directory, backup):
    before = backup.read_bytes()
    with MiniRAG(directory) as rag:
        (directory / "library.sqlite3").write_bytes(b"")
        for operation in (rag.upkeep.check, lambda: rag.upkeep.backup(backup)):
            with pytest.raises(LibraryError, match="damaged"):
                operation()
    assert backup.read_bytes() == before


def test_an_empty_library_does_not_replace_a_backup_with_content(tmp_path, backup):
    before = backup.read_bytes()
    with MiniRAG(tmp_path / "empty") as rag:
        with pytest.raises(InvalidInput, match="library is empty"):
            rag.upkeep.backup(backup)
        rag.upkeep.backup(rag.upkeep.backup(tmp_path / "empty.minirag"))
    assert backup.read_bytes() == before
    assert not list(tmp_path.glob(".minirag-*"))


def test_damaged_text_does_not_replace_a_backup_but_can_be_saved_under_a_new_name(directory, backup, tmp_path):
    with closing(sqlite3.connect(directory / "library.sqlite3")) as database, database:
        database.execute("UPDATE document_texts SET deflated = x'00' WHERE document_id = 1")
    before = backup.read_bytes()
    with MiniRAG(directory) as rag:
        with pytest.raises(LibraryError, match="text is damaged"):
            rag.upkeep.backup(backup)
        assert rag.upkeep.backup(tmp_path / "new.minirag").exists()
    assert backup.read_bytes() == before


def test_a_missing_shared_library_is_not_created_by_reading_it(shared, tmp_path):
    for operation in (lambda: require_library(tmp_path, shared), lambda: copy_library(shared, tmp_path / "copy")) * 2:
        with pytest.raises(NotFound, match="no library"):
            operation()
    MiniRAG(tmp_path, backend=shared).close()
    require_library(tmp_path, shared)


@pytest.mark.parametrize("rename_target", ["library.sqlite3", "vectors.chroma/revision", "restored/library.sqlite3"])
def test_a_killed_restore_can_be_run_again(backup, tmp_path, rename_target):
    target = tmp_path / "restored"
    assert subprocess.run([sys.executable, "-c", KILLED_RESTORE, backup, target, rename_target]).returncode == 9
    with MiniRAG(restore_library(backup, target)) as rag:
        assert {passage.text for passage in everything(rag)} == {BEES, STARS}
        assert (rag.settings.enable_rerank, rag.upkeep.check()) == (False, [])
    assert not list(target.glob(".minirag-*"))


def test_restore_keeps_a_users_file_that_has_the_name_of_a_library_file(backup, tmp_path):
    (target := tmp_path / "project").mkdir()
    (target / "settings.json").write_text("{}")
    with pytest.raises(InvalidInput, match="not empty"):
        restore_library(backup, target)
    assert [path.name for path in target.iterdir()] == ["settings.json"]


def test_an_older_format_is_backed_up_before_it_is_migrated(tmp_path):
    directory = stored_library(1, tmp_path)
    with MiniRAG(directory) as rag:
        expected = listed(rag)
    backup = directory / "library.sqlite3.format-1.minirag"
    with closing(sqlite3.connect(backup)) as database:
        assert database.execute("SELECT version_num FROM alembic_version").fetchall() == [("1",)]
    with MiniRAG(restore_library(backup, tmp_path / "restored")) as restored:
        assert (listed(restored), restored.settings.top_k) == (expected, 7)


def test_a_library_is_not_migrated_if_its_backup_cannot_be_written(tmp_path):
    directory = stored_library(1, tmp_path)
    (directory / "library.sqlite3.format-1.minirag").mkdir()
    before = read_files(directory)
    with pytest.raises(LibraryError, match="cannot be written"):
        MiniRAG(directory)
    assert read_files(directory) == before


def test_removing_a_document_erases_it_from_the_migration_backup(tmp_path):
    directory = stored_library(1, tmp_path)
    with MiniRAG(directory) as rag:
        assert "library.sqlite3.format-1.minirag" in holders(directory, [b"keeps bees"])
        rag.remove(tmp_path / "bees.txt")
    assert holders(directory, [b"keeps bees"]) == set()


def test_the_current_format_is_not_backed_up(directory):
    MiniRAG(directory).close()
    assert not list(directory.glob("*.minirag"))
