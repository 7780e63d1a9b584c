"""Watched folders: the library follows them, and never takes a missing drive for deleted files."""

import os
import random
import shutil

import pytest
from library_state import BEES, BOATS, STARS, eventually, everything, listed, saved, state

from minirag_core import InvalidInput, MiniRAG
from minirag_core.errors import Cause

pytestmark = pytest.mark.both_stores


@pytest.fixture
def papers(rag, write, work):
    write("deep/boats.md", BOATS)
    folder = write("bees.txt", BEES).parent
    rag.folders.watch(folder)
    rag.folders.sync()
    work()
    return folder


def ids(rag):
    return {each.name: each.id for each in rag.documents()}


def test_a_folder_catches_up_after_reopening(rag, papers, write, work):
    rag.close()
    (papers / "bees.txt").unlink()
    write("deep/boats.md", f"{BOATS}\n\n## Sky\n\n{STARS}")
    for name in (".git/a.txt", "~$lock.docx", ".~lock.a.odt#"):
        write(name, BEES)
    (papers / "deep" / "loop").symlink_to(papers)
    with MiniRAG(rag.working_dir) as reopened:
        report = reopened.folders.sync()
        assert [each.name for each in report.removed] == ["bees.txt"]
        assert listed(reopened) == {"boats.md": "indexed"}
        assert work()["embedded"] == [f"Sky\n\n{STARS}"]
        assert len(reopened.folders.sync().unchanged) == 1
        assert work()["read"] == []


@pytest.mark.parametrize("target", ["apiary.txt", "other/bees.txt", "deep/boats.md"])
def test_a_moved_file_keeps_its_document_and_vectors(rag, papers, work, target):
    (before,) = rag.documents(papers / "bees.txt")
    os.renames(papers / "bees.txt", papers / target)
    rag.folders.sync()
    (after,) = rag.documents(papers / target)
    assert (after.id, after.version, after.status) == (before.id, before.version, "indexed")
    assert work()["embedded"] == []
    assert [each.document for each in everything(rag) if each.text == BEES] == [str(papers / target)]


def test_a_renamed_file_is_found_and_dated_by_its_new_name(rag, papers):
    (papers / "bees.txt").rename(papers / "zeppelin 2024-03-05.txt")
    rag.folders.sync()
    assert len(rag._indexes.keywords.view(None).search({"zeppelin": 1.0}, 5)) == 1
    assert rag.documents(ids(rag)["zeppelin 2024-03-05.txt"])[0].date == "2024-03-05"


def test_a_file_that_is_moved_and_edited_keeps_its_id(rag, papers, write):
    before = ids(rag)
    (papers / "bees.txt").unlink()
    write("deep/bees.txt", STARS)
    rag.folders.sync()
    assert ids(rag) == before
    assert rag.document_text(before["bees.txt"]) == STARS


@pytest.mark.parametrize("left", [None, [], ["stray.txt"]], ids=["nothing", "an empty mount point", "a stray file"])
def test_a_folder_that_is_gone_for_now_keeps_its_documents(rag, papers, write, work, left):
    before = rag.documents()
    away = papers.rename(papers.with_name("away"))
    if left is not None:
        papers.mkdir()
        for name in left:
            write(name, STARS)
    rag.folders.sync()
    assert rag.documents() == before
    assert [each.available for each in rag.folders.all()] == [False]
    shutil.rmtree(papers, ignore_errors=True)
    away.rename(papers)
    assert len(rag.folders.sync().unchanged) == 2
    assert [each.available for each in rag.folders.all()] == [True]
    assert work()["read"] == []


def test_a_drive_inside_a_watched_folder_may_be_unplugged(rag, papers, monkeypatch):
    with monkeypatch.context() as plugged_in:
        plugged_in.setattr(os.path, "ismount", lambda path: path == papers / "deep")
        rag.folders.sync()
    (papers / "deep" / "boats.md").unlink()
    (papers / "bees.txt").unlink()
    rag.folders.sync()
    assert listed(rag) == {"boats.md": "indexed"}


def test_a_folder_that_was_really_emptied_is_followed(rag, papers):
    shutil.rmtree(papers / "deep")
    (papers / "bees.txt").unlink()
    assert len(rag.folders.sync().removed) == 2
    assert everything(rag) == []


def test_a_file_that_goes_while_it_waits_keeps_its_text_until_it_is_back(rag, write):
    file = write("bees.txt", BEES)
    rag.add(file)
    rag.add(write("bees.txt", STARS), lambda step: file.unlink(missing_ok=True))
    (kept,) = rag.documents()
    assert (kept.status, kept.cause, rag.document_text(kept.id)) == ("indexed", Cause.MISSING, BEES)
    (back,) = rag.add(write("bees.txt", STARS)).indexed
    assert (back.error, rag.document_text(kept.id)) == (None, STARS)


def test_a_moved_folder_is_pointed_to_anew(rag, papers, work, tmp_path):
    rag.remove(papers / "bees.txt")
    before = ids(rag)
    moved = shutil.copytree(papers, tmp_path / "moved", copy_function=shutil.copy)
    shutil.rmtree(papers)
    with pytest.raises(InvalidInput, match="None of the documents"):
        rag.folders.relocate(papers, moved / "deep")
    rag.add(moved / "deep")
    work()
    rag.folders.relocate(papers, moved)
    rag.folders.sync()
    assert (ids(rag), work()["embedded"]) == (before, [])
    assert [each.document for each in everything(rag)] == [str(moved / "deep" / "boats.md")]
    assert [each.path for each in rag.folders.all()] == [str(moved)]


def test_a_removed_document_stays_removed_until_it_is_added(rag, papers, write):
    rag.remove(papers / "bees.txt")
    renamed = (papers / "bees.txt").rename(papers / "hives.txt")
    rag.folders.sync()
    write("hives.txt", STARS)
    rag.folders.sync()
    assert (list(listed(rag)), rag.folders.excluded()) == (["boats.md"], [str(renamed)])
    rag.add(renamed)
    rag.folders.sync()
    assert (list(listed(rag)), rag.folders.excluded()) == (["boats.md", "hives.txt"], [])


def test_unwatching_keeps_the_documents_and_removing_the_folder_unwatches_it(rag, papers, write):
    rag.folders.unwatch(papers)
    write("stars.txt", STARS)
    rag.folders.sync()
    assert len(rag.documents()) == 2
    rag.folders.watch(papers)
    rag.remove(papers)
    rag.folders.sync()
    assert rag.documents() == rag.folders.all() == rag.folders.excluded() == []


def test_paths_that_are_no_folder_are_refused(rag, papers):
    for path in ("", papers / "bees.txt", papers / "nothing", "nul\0", rag.working_dir):
        for call in (rag.folders.watch, rag.folders.unwatch, lambda new: rag.folders.relocate(papers, new)):
            with pytest.raises(InvalidInput):
                call(path)


def test_the_background_follows_changes_and_tells_each_one(rag, papers, write):
    rows, stages, failures = {each.id: each for each in rag.documents()}, [], []

    def listen(step):
        rows.update({each.id: each for each in step.documents})
        for removed in step.removed:
            del rows[removed]
        stages.append(step.stage)

    def shows(*paths):
        expected = [(str(papers / path), "indexed") for path in paths]
        eventually(lambda: [(each.path, each.status) for each in list(rows.values())] == expected)

    write("late.txt", "This was saved while nobody was watching.")
    rag.background.start(listen, failures.append)
    shows("bees.txt", "deep/boats.md", "late.txt")
    write("new/stars.txt", STARS)
    (papers / "deep").rename(papers / "deeper")
    (papers / "late.txt").unlink()
    shows("bees.txt", "deeper/boats.md", "new/stars.txt")

    away = papers.rename(papers.with_name("away"))
    eventually(lambda: "folders" in stages)
    (away / "new" / "stars.txt").unlink()
    away.rename(papers)
    shows("bees.txt", "deeper/boats.md")
    eventually(lambda: stages[-1] == "idle")
    assert (list(rows.values()), failures) == (rag.documents(), [])


def test_paused_work_waits_and_a_caller_is_still_served(rag, write):
    rag.background.pause()
    rag.background.add(write("bees.txt", BEES))
    rag.insert(STARS, "stars")
    assert rag.background.wait(60)
    assert listed(rag) == {"bees.txt": "waiting", "stars": "indexed"}
    rag.background.resume()
    assert rag.background.wait(60)
    assert listed(rag) == {"bees.txt": "indexed", "stars": "indexed"}


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))])
@pytest.mark.parametrize("watched", [False, True])
def test_any_sequence_of_changes_equals_a_fresh_build(rag, write, tmp_path, seed, watched):
    chance, files = random.Random(seed), set()
    folder = write("anchor.txt", STARS).parent
    names = [f"{place}{name}" for place in ("", "deep/") for name in ("alpha.md", "beta 2024-01-02.md", "gamma.txt")]
    if watched:
        rag.folders.watch(folder)
    for step in range(1, 25):
        action, name = chance.random(), chance.choice(names)
        if files and action < 0.5:
            files.remove(old := chance.choice(sorted(files)))
            if not watched:
                rag.remove(old)
            if action < 0.2:
                old.unlink()
            else:
                (folder / "deep").mkdir(exist_ok=True)
                files.add(old.replace(folder / name))
        else:
            sections = chance.sample([BEES, BOATS, STARS], chance.randrange(4))  # none: the file becomes unreadable
            files.add(saved(write(name, "".join(f"## Part\n\n{each}\n\n" for each in sections))))
        if not watched:
            rag.add(folder)
        elif step % 12 == 0 or chance.random() < 0.5:
            rag.folders.sync()
        if step % 12 == 0:
            with MiniRAG(tmp_path / f"fresh{step}", enable_rerank=False) as fresh:
                fresh.add(folder)
                assert state(rag) == state(fresh)
