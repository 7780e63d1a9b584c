"""A library's folder: its owner, its format, its settings, and recovery from damage."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from minirag_core import InvalidInput, LibraryError, MiniRAG, QueryParam, Settings
from minirag_core.store.schema import FORMAT_VERSION, metadata
from minirag_core.store.sqlite import SqliteDatabase

TEXTS = {"bees": "Marta Quill keeps bees in Lisbon.", "stars": "Noor Haddad photographs galaxies."}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with MiniRAG(tmp_path_factory.mktemp("built")) as rag:
        rag.insert(list(TEXTS.values()), list(TEXTS))
    return rag.working_dir


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def best(rag, question, mode):
    return rag.search(question, QueryParam(mode=mode, enable_rerank=False)).passages[0].document


def overwrite(index, pattern, change):
    files = [file for file in index.rglob(pattern) if file.is_file() and file.name != "revision"]
    assert files
    for file in files:
        file.write_bytes(change(file.read_bytes()))


def zero_the_start(data):
    return bytes(len(data) // 4) + data[len(data) // 4 :]


@pytest.mark.parametrize(
    ("index", "pattern", "change"),
    [
        ("keywords.tantivy", None, None),
        ("keywords.tantivy", "*", lambda data: b"rubbish"),
        ("keywords.tantivy", "*.idx", lambda data: data[: len(data) // 2]),
        ("keywords.tantivy", "*.idx", zero_the_start),
        ("keywords.tantivy", "*.term", zero_the_start),
        ("keywords.tantivy", "*.fast", zero_the_start),
        ("vectors.chroma", None, None),
        ("vectors.chroma", "*", lambda data: b"rubbish"),
        ("vectors.chroma", "*.sqlite3", lambda data: data[: len(data) // 2]),
        ("vectors.chroma", "*.bin", lambda data: data[: len(data) // 2]),
    ],
)
def test_a_deleted_or_damaged_index_is_rebuilt(folder, index, pattern, change):
    if pattern:
        overwrite(folder / index, pattern, change)
    else:
        shutil.rmtree(folder / index)
    with MiniRAG(folder) as rag:
        assert best(rag, "astronomy", "naive") == "stars"
        for name, word in (("bees", "bee"), ("stars", "galaxi")):
            assert list(rag._indexes.keywords.view(None).search({word: 1.0}, 5)) == [list(TEXTS).index(name) + 1]
        assert best(rag, "Marta Quill", "local") == "bees"


def test_sound_indexes_are_not_rebuilt(folder):
    with MiniRAG(folder) as rag:
        rag.insert("Ivan Petrov repairs boats.")
    witnesses = [folder / index / "witness" for index in ("keywords.tantivy", "vectors.chroma")]
    for witness in witnesses:
        witness.touch()
    with MiniRAG(folder) as rag:
        assert best(rag, "astronomy", "naive") == "stars"
    assert all(witness.exists() for witness in witnesses)


def test_indexes_left_by_a_deleted_database_are_not_trusted(folder):
    (folder / "library.sqlite3").unlink()
    with MiniRAG(folder) as rag:
        rag.insert([TEXTS["stars"], TEXTS["bees"]], ["stars", "bees"])
        assert rag.search("astronomy", QueryParam(mode="naive", top_k=1)).passages[0].document == "stars"
        assert best(rag, "Marta Quill", "local") == "bees"


def test_a_second_owner_is_refused_until_the_first_closes(folder):
    with MiniRAG(folder) as first, pytest.raises(LibraryError, match="open in another"):
        MiniRAG(folder)
    with pytest.raises(LibraryError, match="closed"):
        first.search("bees")
    with MiniRAG(folder) as second:
        assert len(second.documents()) == 2


def test_a_library_that_was_dropped_without_closing_can_be_opened_again(folder):
    assert len(MiniRAG(folder).documents()) == 2
    with MiniRAG(folder) as again:
        assert len(again.documents()) == 2


@pytest.mark.parametrize("version", [str(int(FORMAT_VERSION) + 1), "100", "2b"])
def test_a_newer_format_is_refused_untouched(folder, version):
    def contents():
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.suffix != ".lock"}

    with closing(sqlite3.connect(folder / "library.sqlite3")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = ?", [version])
    before = contents()
    with pytest.raises(LibraryError, match="newer MiniRAG"):
        MiniRAG(folder)
    assert contents() == before


def test_a_damaged_database_is_reported_and_kept(folder):
    (folder / "library.sqlite3").write_bytes(b"rubbish" * 100)
    with pytest.raises(LibraryError, match="not a database"):
        MiniRAG(folder)
    assert (folder / "library.sqlite3").read_bytes() == b"rubbish" * 100


def test_the_migrations_build_the_declared_schema(tmp_path):
    with closing(SqliteDatabase(tmp_path / "new.sqlite3")) as database, database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_a_library_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    with MiniRAG(tmp_path) as rag:
        rag.insert(TEXTS["bees"])
        rag.change_settings(top_k=5)
        shared = [each.name for each in tmp_path.iterdir() if each.stat().st_mode & 0o077 and each.suffix != ".lock"]
    assert shared == []


def test_only_changed_settings_are_saved(rag):
    rag.change_settings(top_k="7")
    rag.close()
    assert json.loads((rag.working_dir / "settings.json").read_text()) == {"top_k": 7}
    with MiniRAG(rag.working_dir) as reopened:
        assert reopened.settings.model_dump() == Settings(top_k=7).model_dump()


@pytest.mark.parametrize(
    "change",
    [{"top_k": 0}, {"top_k": "many"}, {"colour": "red"}, {"llm_binding": "cloud"}, {"llm_timeout": "inf"},
     {"chunk_overlap_size": 100, "chunk_size": 100}],
)  # fmt: skip
def test_a_wrong_setting_is_named_and_not_saved(rag, change):
    with pytest.raises(InvalidInput, match=next(iter(change))):
        rag.change_settings(**change)
    assert not (rag.working_dir / "settings.json").exists()


@pytest.mark.parametrize("content", ["{", "[]", '{"top_k": -1}', None])
def test_an_unusable_settings_file_is_named(tmp_path, content):
    file = tmp_path / "settings.json"
    file.write_text(content) if content else file.mkdir()
    with pytest.raises(InvalidInput, match=r"settings\.json"):
        MiniRAG(tmp_path)


def test_settings_that_cannot_be_saved_are_reported(rag):
    (rag.working_dir / "settings.tmp").mkdir()
    with pytest.raises(LibraryError, match="cannot be saved"):
        rag.change_settings(top_k=5)
