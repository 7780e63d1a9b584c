"""A library on a real PostgreSQL and a real Chroma server."""

from dataclasses import replace

import pytest
from library_state import BEES, BOATS, STARS, eventually, listed, state
from processes import minirag

from minirag_core import (
    Backend,
    BackendDown,
    InvalidInput,
    MiniRAG,
    NotFound,
    QueryParam,
    connect_library,
    copy_library,
    restore_library,
)
from minirag_core.indexing import jobs


def texts_found(rag, question, mode="mini"):
    return [each.text for each in rag.search(question, QueryParam(mode=mode)).passages]


@pytest.mark.parametrize("has_chroma", [True, False])
def test_a_write_through_one_is_seen_through_the_other(tmp_path, shared, has_chroma):
    backend = shared if has_chroma else replace(shared, chroma_url="")
    with MiniRAG(tmp_path, backend=backend) as one, MiniRAG(tmp_path, backend=backend) as other:
        assert texts_found(other, "honey") == []
        one.insert([BEES, STARS], ["bees", "stars"])
        assert texts_found(other, "honey")[0] == texts_found(other, "an apiary", "naive")[0] == BEES
        other.graph.relate("Noor Haddad", "Marta Quill", "mentors")
        assert texts_found(one, "Who mentors Marta Quill?")[0] == "Noor Haddad mentors Marta Quill."
        other.remove("bees")
        other.upkeep.purge()
        assert BEES not in texts_found(one, "honey")
        assert state(one) == state(other)
        one.upkeep.purge()
        assert not any(b"honey" in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())


def test_workspaces_see_nothing_of_each_other(tmp_path, shared):
    with MiniRAG(tmp_path, backend=shared) as one, MiniRAG(tmp_path, backend=replace(shared, workspace="x")) as other:
        track = one.intake.wait(one.intake.texts(BEES, "note").id)
        one.conversations.save("Where?", one.ask("Where does Marta Quill keep bees?").answer)
        other.insert(STARS, "note")
        assert texts_found(other, "bees") == texts_found(other, "bees", "naive") == [STARS]
        assert (other.graph.search("Marta"), other.conversations.all()) == ([], [])
        with pytest.raises(NotFound):
            other.intake.status(track.id)
        assert texts_found(one, "galaxies", "naive") == [BEES]


def test_each_job_is_done_once(tmp_path, shared, work):
    texts = [f"Crate {number} holds {number * 3} lemons." for number in range(100)]
    with MiniRAG(tmp_path, backend=shared) as one, MiniRAG(tmp_path, backend=shared) as other:
        for each in (one, other):
            each.background.pause()
        track = one.intake.texts(texts)
        for each in (one, other):
            each.background.start()
            each.background.resume()
        assert other.intake.wait(track.id).state == "completed"
    done = work()
    assert sorted(done["extracted"]) == sorted(done["embedded"]) == sorted(texts)


def test_files_and_folders_are_left_to_their_own_computer(tmp_path, shared, write, monkeypatch):
    bees, boats = write("bees.txt", BEES), write("boats.txt", BOATS)
    with MiniRAG(tmp_path / "one", backend=shared) as one:
        monkeypatch.setattr("minirag_core.store.postgres._this_computer", lambda: "another")
        with MiniRAG(tmp_path / "other", backend=shared) as other:
            one.folders.watch(bees.parent)
            one.folders.sync()
            boats.unlink()
            one.background.pause()
            one.background.add(stars := write("stars.txt", STARS))
            other.folders.sync()
            assert listed(other) == {"bees.txt": "indexed", "boats.txt": "indexed", "stars.txt": "waiting"}
            stars.unlink()
            one.resume()
            assert listed(other)["stars.txt"] == "failed"
            bees.unlink()
            other.retry(bees)
            one.folders.sync()
            assert "bees.txt" not in listed(other)


def test_a_listener_hears_of_a_teammates_edit(tmp_path, shared):
    with MiniRAG(tmp_path, backend=shared) as one, MiniRAG(tmp_path, backend=shared) as other:
        one.insert(BEES)
        stages = []
        other.background.start(lambda step: stages.append(step.stage))
        one.graph.update_entity("Lisbon", name="Lisboa")
        eventually(lambda: "graph" in stages)


def test_a_slow_worker_does_not_undo_a_newer_version(tmp_path, shared, monkeypatch):
    with MiniRAG(tmp_path, backend=shared) as slow, MiniRAG(tmp_path, backend=shared) as quick:
        slow.insert(BEES, "note")
        prepare = jobs.prepare

        def overtaken(*arguments):
            quick.insert(STARS, "note")
            return prepare(*arguments)

        monkeypatch.setattr(jobs, "prepare", overtaken)
        slow.retry("note")
        assert texts_found(slow, "anything", "naive") == [STARS]


def test_everyone_chunks_alike_and_hears_of_changes(tmp_path, shared):
    with (
        MiniRAG(tmp_path / "a", backend=shared, chunk_size=60) as one,
        MiniRAG(tmp_path / "b", backend=shared) as other,
    ):
        assert other.settings.chunk_size == 60
        with pytest.raises(InvalidInput, match="chunk_size=60"):
            MiniRAG(tmp_path / "c", backend=shared, chunk_size=70)
        heard = []
        other.background.start(heard.append)
        one.change_settings(chunk_size=80)
        one.insert(BEES, "bees")
        eventually(lambda: other.settings.chunk_size == 80 and any(step.documents for step in heard))
        [own] = other.remove("bees")
        one.insert(STARS, "stars")
        eventually(lambda: any(each.name == "stars" for step in heard for each in step.documents))
        assert [id_ for step in heard for id_ in step.removed] == [own.id]


def test_a_copy_there_and_back_is_whole(tmp_path, shared, work):
    def contents(rag):
        chats = [rag.conversations.exchanges(each.id) for each in rag.conversations.all()]
        return state(rag), chats, rag.graph.entities().items, rag.graph.history(), rag.settings.chunk_size

    with MiniRAG(tmp_path / "first") as first:
        first.change_settings(chunk_size=90)
        first.insert([BEES, BOATS, STARS], ["bees", "boats", "stars"])
        first.graph.relate("Ivan Petrov", "Lisbon", "dreams of")
        first.conversations.save("Where?", first.ask("Where does Marta Quill keep bees?").answer)
        [removed] = first.remove(first.insert("Gone soon.").indexed[0].id)
        expected = contents(first)
    assert minirag("copy", tmp_path / "first", shared.database_url, "--workspace", shared.workspace).returncode == 0
    copy_library(shared, tmp_path / "back")
    with MiniRAG(tmp_path / "team", backend=shared) as team:
        restore_library(team.upkeep.backup(tmp_path / "team.minirag"), tmp_path / "restored")
    for folder, backend in (("team", shared), ("back", None), ("restored", None)):
        with MiniRAG(tmp_path / folder, backend=backend) as rag:
            work()
            assert rag.resume().passages_embedded == 0
            assert contents(rag) == expected
            assert rag.insert("New here.").indexed[0].id > removed.id
    with pytest.raises(InvalidInput, match="not empty"):
        copy_library(tmp_path / "first", shared)


def test_a_saved_connection_holds_no_password(tmp_path, shared, postgres, monkeypatch):
    monkeypatch.setattr("minirag_core.libraries.default_library", lambda: tmp_path / "library")
    with pytest.raises(BackendDown, match="password authentication failed") as refused:
        connect_library("Team", shared.with_password("guessed"))
    assert "guessed" not in str(refused.value)
    connected, is_in_keyring = connect_library("Team", shared)
    with MiniRAG(connected.path) as rag:
        rag.insert(BEES, "bees")
    assert not is_in_keyring
    assert not any(b"s3cret" in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())
    assert "bees" in minirag("list", "--library", connected.path, PGPASSWORD=postgres.PASSWORD).stdout


def test_the_command_line_takes_both_variables_and_never_one_alone(tmp_path, shared, write):
    file, variables = write("bees.txt", BEES), {"DATABASE_URL": shared.database_url, "WORKSPACE": shared.workspace}
    with MiniRAG(tmp_path / "team", backend=shared) as team:
        for more, expected in (({}, {}), ({"CHROMA_URL": shared.chroma_url}, {"bees.txt": "indexed"})):
            assert minirag("add", file, "--library", tmp_path / "own", **variables, **more).returncode == 0
            assert listed(team) == expected


@pytest.mark.parametrize(
    "given",
    [
        {"database_url": "mysql://host/db"},
        {"database_url": "postgresql://me:hid/den@host/db"},
        {"database_url": "postgresql://me:p@hidden@host/db"},
        {"chroma_url": "http://localhost:8000"},
        {"workspace": 'x"; DROP'},
    ],
)
def test_a_wrong_address_is_refused(given):
    with pytest.raises(InvalidInput) as refused:
        Backend(**given)
    assert "hid" not in str(refused.value)
