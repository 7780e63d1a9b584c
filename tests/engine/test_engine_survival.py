"""A killed process and a full disk leave a library that opens, resumes and ends as if nothing had happened."""

import random
import subprocess
import sys
import time

import pytest
from library_state import BEES, BOATS, STARS, everything, listed, saved, state
from sqlalchemy import event

from minirag_core import LibraryError, MiniRAG
from minirag_core.indexing.keyword_index import KeywordIndex

# Small batches, so that a short run has many transactions to be killed between and in.
CHANGING = """
import sys
from unittest.mock import patch
from minirag_core import MiniRAG
from minirag_core.indexing import embedding, publishing

patch.object(embedding, "_PASSAGES_A_BATCH", 4).start()  # `patch` raises if the constant does not exist
patch.multiple(publishing, _SHORTEST_PAUSE=0, _LONGEST_PAUSE=0).start()
with MiniRAG(sys.argv[1], enable_rerank=False) as rag:
    rag.warm_up(answers=False)
    print("ready", flush=True)
    rag.folders.sync()
    rag.upkeep.purge()
    print("done", flush=True)
    input()
"""


def change_files(write, chance, round_):
    """Adds, edits, renames and deletes."""
    for name in chance.sample(range(12), 8):
        sections = chance.sample([BEES, BOATS, STARS], 2)
        file = saved(write(f"{name}.md", "".join(f"## Round {round_}.{name}\n\n{each}\n\n" for each in sections)))
    gone, renamed = chance.sample(sorted(file.parent.iterdir()), 2)
    gone.unlink()
    renamed.replace(file.with_name(f"renamed {round_ % 3}.md"))


def run_until_killed(folder, seconds):
    """True if it was still at work."""
    command = [sys.executable, "-c", CHANGING, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        time.sleep(seconds)
        assert process.poll() is None
        process.kill()
        return "done" not in process.stdout.read()


@pytest.mark.parametrize("kills", [2, pytest.param(50, marks=pytest.mark.slow)])
def test_a_library_that_is_killed_at_random_moments_ends_equal_to_an_undisturbed_one(write, tmp_path, kills):
    chance, folder = random.Random(kills), tmp_path / "killed"
    change_files(write, chance, 0)
    with MiniRAG(tmp_path / "undisturbed", enable_rerank=False) as undisturbed:
        undisturbed.folders.watch(tmp_path / "papers")
        with MiniRAG(folder) as rag:
            rag.folders.watch(tmp_path / "papers")
        round_, interrupted = 0, 0
        while interrupted < kills:
            started = time.monotonic()
            undisturbed.folders.sync()
            undisturbed.upkeep.purge()
            interrupted += run_until_killed(folder, chance.uniform(0, 2 * (time.monotonic() - started)))
            if chance.random() < 0.7 or interrupted == kills:  # else the next kill meets what this one left
                with MiniRAG(folder, enable_rerank=False) as rag:
                    rag.folders.sync()
                    assert state(rag) == state(undisturbed)
                    assert rag.upkeep.check() == []
            change_files(write, chance, round_ := round_ + 1)


def test_a_full_disk_is_named_and_the_library_stays_whole(rag, write):
    def fill_the_disk(connection):
        connection.exec_driver_sql("PRAGMA max_page_count = 1")  # SQLite takes it as: no more than it has

    rag.add(write("bees.txt", BEES))
    long = write("long.txt", " ".join(f"Boat {number} belongs to Ivan Petrov." for number in range(300)))
    engine = rag._indexes.database._writing
    event.listen(engine, "begin", fill_the_disk)
    with pytest.raises(LibraryError, match="The disk is full"):
        rag.add(long)
    assert [each.text for each in everything(rag)] == [BEES]
    event.remove(engine, "begin", fill_the_disk)
    engine.dispose()
    assert [each.name for each in rag.resume().indexed] == ["long.txt"]
    assert rag.upkeep.check() == []


def test_an_index_that_cannot_be_written_still_serves_and_catches_up_later(rag, monkeypatch):
    def no_space(*_):
        raise ValueError("An IO error occurred: 'No space left on device (os error 28)'")

    rag.insert(BEES, "bees")
    with monkeypatch.context() as full:
        full.setattr(KeywordIndex, "_apply", no_space)
        with pytest.raises(LibraryError, match="The disk is full"):
            rag.insert(STARS, "stars")
        assert rag.search("honey").passages[0].document == "bees"
    rag.resume()
    assert listed(rag) == {"bees": "indexed", "stars": "indexed"}
    assert len(rag._indexes.keywords.view(None).search({"telescop": 1.0}, 5)) == 1
