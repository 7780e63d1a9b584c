"""Purging, checking, backing up, and named libraries."""

import json
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest
from library_state import BEES, BOATS, STARS, eventually, everything, listed, state

from minirag_core import InvalidInput, LibraryError, MiniRAG, libraries, restore_library
from minirag_core.indexing import keyword_index
from minirag_core.store import embeddings, passages, vector_index
from minirag_core.store.derived import DerivedIndex

SECRET = "Xylvq Zorblatt hides the qwzxvbnk in a jar. Xylvq Zorblatt trusts Marta Quill."


def traces_of(rag, document):
    """Its rare words, its deflated text, its vector in SQL and in Chroma, and the dictionary that has its words."""
    with rag._reading() as connection:
        (row,) = passages.by_ids(connection, passages.ids_of_documents(connection, [document.id]))
    stored = [zlib.compress(SECRET.encode()), row.vectors, embeddings.unpack(row.vectors, rows=1).tobytes()]
    dictionaries = [file.read_bytes() for file in rag.working_dir.glob("keywords.tantivy/*.term")]
    return [*dictionaries, b"zorblatt", b"Zorblatt", b"wzxvbnk", *(each[8:40] for each in stored)]


def holders(folder, traces):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).parts[0] for file in files if any(map(file.read_bytes().__contains__, traces))}


def is_purged(rag):
    with rag._reading() as connection:
        return connection.exec_driver_sql("SELECT purge_due FROM library").scalar() is None


@pytest.mark.parametrize("ending", ["in the background", "on closing", "after a crash"])
def test_removed_text_is_purged_from_every_file(write, tmp_path, scripted_model, ending):
    names = {"people": ["Xylvq Zorblatt"], "organisations": [], "places": [], "works": [], "things": ["qwzxvbnk"]}
    scripted_model.reply = json.dumps(names | {"facts": [["Xylvq Zorblatt", "hides", "qwzxvbnk"]]})
    rag = MiniRAG(tmp_path / "library", scripted_model, enable_rerank=False)
    secret = rag.add(write("secret.txt", SECRET)).indexed[0]
    assert rag.enrichment.run(secret.id).relations == 1
    rag.conversations.save("What is in the jar?", rag.ask("What is hidden in a jar?").answer)
    traces, folder = traces_of(rag, secret), rag.working_dir
    rag.add(write("bees.txt", BEES))
    assert holders(folder, traces) >= {"library.sqlite3-wal", "keywords.tantivy", "vectors.chroma"}

    with rag._indexer.purge._running:
        rag.remove(secret.id, erase_chats=True)
        assert [each.text for each in rag.search("Zorblatt").passages] == [BEES]
        assert holders(folder, traces)
        if ending == "after a crash":
            folder = shutil.copytree(folder, tmp_path / "crashed")
    if ending == "in the background":
        eventually(lambda: everything(rag) and is_purged(rag))
        assert holders(folder, traces) == set()
    rag.close()
    with MiniRAG(folder, enable_rerank=False) as reopened:
        if ending == "after a crash":
            reopened.background.start()
            eventually(lambda: is_purged(reopened))
        assert holders(folder, traces) == set()
        assert [each.text for each in everything(reopened)] == [BEES]
        # A frequency counts deleted passages too, for as long as their segment is on the disk.
        assert reopened._indexes.keywords.view(None).frequency("words", "zorblatt") == 0


@pytest.fixture
def filled(rag, write):
    rag.add([write("bees.txt", BEES), write("boats.md", f"# Boats\n\n{BOATS}\n\n## Sky\n\n{STARS}")])
    rag.insert(STARS, "stars")
    return rag


def damage(rag, statement):
    with closing(sqlite3.connect(rag.working_dir / "library.sqlite3")) as database, database:
        assert database.execute(statement).rowcount


def test_check_finds_and_repairs_each_kind_of_damage(filled):
    before = state(filled)
    assert filled.upkeep.check() == []
    for statement, finding in {
        "UPDATE document_texts SET deflated = x'00' WHERE document_id = 1": "bees.txt was damaged",
        "UPDATE passages SET text = 'rubbish' WHERE document_id = 3": "stars was damaged",
        "DELETE FROM passages WHERE document_id = 2 AND position = 1": "boats.md was damaged",
        "UPDATE embeddings SET vectors = x'01' WHERE id = (SELECT max(id) FROM embeddings)": "Vectors were",
        "INSERT INTO document_texts VALUES (99, x'00', NULL)": "Rows were left",
    }.items():
        damage(filled, statement)
        problems = filled.upkeep.check()
        assert [each.repaired for each in problems if finding in each.text] == [True]
        assert state(filled) == before
    collection = filled._indexes.vectors._collection
    collection.update(ids=collection.get(limit=1)["ids"], embeddings=[[1.0] * 384])
    assert [each.text for each in filled.upkeep.check()] == ["The vector index was missing or damaged."]
    assert filled.upkeep.check() == []


def test_check_owns_up_to_what_it_cannot_repair(filled):
    damage(filled, "UPDATE document_texts SET deflated = x'00' WHERE document_id = 3")
    assert [each.repaired for each in filled.upkeep.check()] == [False]
    filled.close()
    with closing(sqlite3.connect(file := filled.working_dir / "library.sqlite3")) as database:
        ((page,),) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'passages'")
    with file.open("r+b") as content:
        content.seek(4096 * (page - 1))
        content.write(bytes(4096))
    with MiniRAG(filled.working_dir) as rag:
        (problem,) = rag.upkeep.check()
    assert (problem.repaired, "Restore a backup" in problem.text) == (False, True)


def test_a_backup_restores_documents_edits_chats_folders_and_settings(filled, tmp_path, work):
    filled.change_settings(top_k=7)
    filled.folders.watch(tmp_path / "papers")
    filled.graph.update_entity("Lisbon", name="Lisboa")
    chat = filled.conversations.save("Who keeps bees?", filled.ask("Who keeps bees?").answer)
    filled.upkeep.backup(tmp_path / "all.minirag")
    file = filled.upkeep.backup(tmp_path / "all.minirag")
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    expected = state(filled)
    work()
    with MiniRAG(restore_library(file, tmp_path / "restored"), enable_rerank=False) as restored:
        assert state(restored) == expected
        assert work()["embedded"] == ["anything"]
        assert (restored.settings.top_k, restored.folders.all()) == (7, filled.folders.all())
        assert restored.graph.entity("Lisbon").name == "Lisboa"
        assert restored.conversations.exchanges(chat.conversation_id) == [chat]


def test_backing_up_and_restoring_replace_nothing_else(filled, tmp_path):
    for taken in (tmp_path / "papers" / "bees.txt", filled.working_dir / "library.sqlite3", tmp_path):
        with pytest.raises(InvalidInput, match="not a backup"):
            filled.upkeep.backup(taken)
    with pytest.raises(InvalidInput, match="cannot be written"):
        filled.upkeep.backup(tmp_path / "nowhere" / "all.minirag")
    file = filled.upkeep.backup(tmp_path / "all.minirag")
    with pytest.raises(InvalidInput, match="not empty"):
        restore_library(file, filled.working_dir)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '100'")
    with pytest.raises(LibraryError, match="newer MiniRAG"):
        restore_library(file, tmp_path / "restored")
    file.write_bytes(file.read_bytes()[:20_000])
    with pytest.raises(LibraryError, match="damaged or incomplete"):
        restore_library(file, tmp_path / "restored")
    assert list((tmp_path / "restored").iterdir()) == []
    assert (tmp_path / "papers" / "bees.txt").read_text() == BEES


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "user_data_path", lambda *_, **__: tmp_path / "data")
    return tmp_path / "data"


def test_named_libraries_are_made_renamed_and_deleted(data_folder):
    libraries.create_library("Work")
    with MiniRAG(libraries.create_library(" café ").path) as rag:
        rag.insert(BEES, "bees")
        with pytest.raises(LibraryError, match="open in another"):
            libraries.delete_library("café")
    assert [each.name for each in libraries.list_libraries()] == ["Default", "café", "Work"]
    libraries.rename_library("café", "Café")
    with MiniRAG(libraries.rename_library("Café", "Home").path) as rag:
        assert listed(rag) == {"bees": "indexed"}
    libraries.delete_library("Work")
    assert [each.path for each in libraries.list_libraries()] == [data_folder / "library", rag.working_dir]
    for name in ("Default", "Work", "../library"):
        with pytest.raises(InvalidInput):
            libraries.delete_library(name)


@pytest.mark.parametrize("name", ["", " ", "work", "default", "..", "a/b", "a\\b", "NUL", "x" * 61, "a\nb", "\ud83d"])
def test_a_name_that_is_unfit_or_taken_is_refused(data_folder, name):
    libraries.create_library("Work")
    with pytest.raises(InvalidInput):
        libraries.create_library(name)
    assert len(list(data_folder.rglob("*.sqlite3"))) == 1


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc to mark the memory that it hands out")
@pytest.mark.parametrize("count", [1, 300])  # before Chroma's first save, and after
def test_no_uninitialised_memory_reaches_the_disk(tmp_path, count):
    script = f"""
import sys
from minirag_core import MiniRAG
with MiniRAG(sys.argv[1]) as rag:
    rag.insert([f"Hive {{number}} is full." for number in range({count})])
print(flush=True)
input()
with MiniRAG(sys.argv[1]) as rag:
    assert rag.search("hive").passages
"""
    marked, folder = [b"\xa5" * 32], tmp_path / "library"
    command, marking = [sys.executable, "-c", script, folder], os.environ | {"MALLOC_PERTURB_": str(0xA5 ^ 0xFF)}
    with subprocess.Popen(command, env=marking, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        after_indexing = holders(folder, marked)
        process.communicate(b"\n")
    assert (process.returncode, after_indexing, holders(folder, marked)) == (0, set(), set())


@pytest.mark.parametrize("ending", ["now", "on closing"])
def test_a_large_library_is_purged_without_building_its_indexes_again(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(vector_index, "_QUICK_TO_BUILD", 10)
    monkeypatch.setattr(keyword_index, "_REWRITTEN_AT_ONCE", 7)
    folder, texts = tmp_path / "library", [f"Hive {number} holds honey." for number in range(30)]
    with MiniRAG(folder, enable_rerank=False) as rag:
        rag.insert([SECRET, *texts], ["secret", *texts])
        traces = traces_of(rag, *rag.documents("secret"))
        assert holders(folder, traces) >= {"keywords.tantivy", "vectors.chroma"}
        monkeypatch.setattr(DerivedIndex, "_rebuild", lambda *_: pytest.fail("an index was built again"))
        rag.remove("secret")
        if ending == "now":
            rag.upkeep.purge()
            assert holders(folder, traces) == set()
            assert {each.text for each in everything(rag)} == set(texts)
    assert holders(folder, traces) == set()
    with MiniRAG(folder, enable_rerank=False) as rag:
        view = rag._indexes.keywords.view(None)
        assert (view.frequency("words", "zorblatt"), len(view.search({"honey": 1.0}, 100))) == (0, 30)
        assert {each.text for each in everything(rag)} == set(texts)
        assert rag.upkeep.check() == []


def test_no_export_replaces_a_file_of_the_library(filled):
    chat = filled.conversations.save("Who keeps bees?").conversation_id
    for export, name in (
        (lambda file: filled.find.export("bees", file), "library.sqlite3"),
        (lambda file: filled.graph.export(file, "json"), "settings.json"),
        (lambda file: filled.conversations.export(chat, file), "owner.md"),
    ):
        with pytest.raises(InvalidInput, match="library's own"):
            export(filled.working_dir / name)


def test_a_purge_that_is_cut_off_loses_no_passage(filled, monkeypatch):
    def cut_off(*_):
        raise LibraryError("The server is away.")

    with filled._indexer.purge._running:
        filled.insert([SECRET, "Alpha comes first."], ["secret", "alpha"])
        filled.remove("secret")
        with monkeypatch.context() as away, pytest.raises(LibraryError):
            away.setattr(passages, "keys_of", cut_off)
            filled._indexes.keywords.purge(lambda: None)
    filled.upkeep.purge()
    assert filled.find("alpha").total == 1


def test_an_export_returns_a_path_that_can_be_opened(filled, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert filled.graph.export("~/graph.json", "json") == [tmp_path / "graph.json"]
