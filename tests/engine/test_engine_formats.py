"""Libraries that earlier releases stored, each from a dump of its database."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from library_state import STARS, everything, listed

from minirag_core import MiniRAG, QueryParam
from minirag_core.errors import Cause


def stored_library(version, tmp_path):
    (folder := tmp_path / "old").mkdir(mode=0o700)
    dump = Path(__file__).with_name(f"format_{version}.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(folder / "library.sqlite3")) as database:
        database.executescript(dump.replace("<papers>/", f"{tmp_path}{os.sep}").replace("<papers>", str(tmp_path)))
    (folder / "settings.json").write_text('{"enable_rerank": false, "top_k": 7}')
    return folder


@pytest.fixture
def format_1(tmp_path):
    """Of its files only bees.txt is still there."""
    folder = stored_library(1, tmp_path)
    (bees := tmp_path / "bees.txt").write_text("Marta Quill keeps bees in Lisbon.")
    with closing(sqlite3.connect(folder / "library.sqlite3")) as database:
        ((modified,),) = database.execute("SELECT modified_ns FROM documents WHERE path = ?", [str(bees)])
    os.utime(bees, ns=(modified, modified))
    return folder


def test_a_format_1_library_opens_whole(format_1, work):
    with MiniRAG(format_1) as rag:
        assert [(each.name, each.status, each.cause, each.passages) for each in rag.documents()] == [
            ("bees.txt", "indexed", None, 1),
            ("empty.txt", "failed", Cause.EMPTY, 0),
            ("guide.md", "indexed", None, 3),
            ("sky.pdf", "indexed", None, 2),
            ("lease", "indexed", None, 1),
        ]
        best = everything(rag, "astronomy")[0]
        assert (Path(best.document).name, best.page, rag.settings.top_k) == ("sky.pdf", 2, 7)
        assert rag.search("Ivan Petrov", QueryParam(mode="local")).passages[0].date == "2024-03-03"
        assert rag.upkeep.check() == []
        assert work()["embedded"] == ["astronomy", "Ivan Petrov"]


def test_newer_rules_bring_a_library_up_to_date_and_lose_no_document(format_1, tmp_path, work):
    def texts(rag):
        return {each.name: (each.version, rag.document_text(each.id)) for each in rag.documents() if each.passages}

    with MiniRAG(format_1, chunk_size=25) as rag:
        before = texts(rag)
        rag.background.start()
        assert rag.background.wait(60)
        assert texts(rag) == before
        assert work()["read"] == ["bees.txt"]
        assert [each.passages > 1 for each in rag.documents(["lease", tmp_path / "guide.md"])] == [True, True]
        places = {word: (p.page, p.heading) for p in everything(rag) for word in ("Anchor", "galax") if word in p.text}
        assert places == {"Anchor": (None, "Prices"), "galax": (2, "")}
        assert rag.resume().indexed == []


def test_a_format_2_library_opens_whole(tmp_path):
    with MiniRAG(stored_library(2, tmp_path)) as rag:
        assert listed(rag) == {
            "bees.txt": "indexed",
            "boats.md": "indexed",
            "empty.txt": "failed",
            "stars.txt": "waiting",
        }
        assert (everything(rag, "ships")[0].title, rag.settings.top_k) == ("Boats", 7)
        assert [each.path for each in rag.folders.all()] == [str(tmp_path)]
        assert rag.folders.excluded() == [str(tmp_path / "left out.txt")]
        assert rag.graph.entity("Lisbon").name == "Lisboa"
        assert rag.graph.relation("Marta Quill", "honey").label == "sells"
        assert rag.graph.overview().pinned.sum() == 1
        assert rag.graph.redo().action == "merge"
        (chat,) = rag.conversations.all()
        (exchange,) = rag.conversations.exchanges(chat.id)
        assert exchange.answer.sentences[0].citations[0].quote == "Marta Quill keeps bees in Lisbon."
        rag.resume()
        assert rag.document_text(rag.documents("stars.txt")[0].id) == STARS
        assert rag.upkeep.check() == []
