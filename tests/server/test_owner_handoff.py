"""A command that goes through another process finishes, even if that process closes the library first."""

import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest
from library_state import BEES, eventually
from processes import MINIRAG, environment

from app.sharing.guest import is_proxy
from app.sharing.owner import CommandLibrary, OwnedLibrary
from app.sharing.visiting import reach
from minirag_core import Backend, LibraryError, MiniRAG

QUESTION = "Where does Marta Quill keep bees?"


def test_simultaneous_add_commands_all_finish(tmp_path, write):
    file_counts = {"small": 1, "medium": 30, "large": 90}
    for name, file_count in file_counts.items():
        for index in range(file_count):
            write(f"{name}/{index}.txt", f"The {name} crate {index} holds {index * 7} lemons.")
    processes = [
        subprocess.Popen(
            [*MINIRAG, "add", tmp_path / "papers" / name, "--library", tmp_path / "library"],
            env=environment(),
            stdout=subprocess.PIPE,
            text=True,
        )
        for name in file_counts
    ]
    outputs = [process.communicate(timeout=300)[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert [output.endswith(" 0 failed.\n") for output in outputs] == [True] * 3
    with MiniRAG(tmp_path / "library") as rag:
        assert [document.status for document in rag.documents()] == ["indexed"] * sum(file_counts.values())


def test_an_interrupted_add_continues_in_the_guest(tmp_path, write, monkeypatch):
    monkeypatch.setattr("minirag_core.indexing.embedding._PASSAGES_A_BATCH", 2)
    files = [write(f"{index}.txt", f"Crate {index} holds lemons.") for index in range(8)]
    owner, is_paused = OwnedLibrary(tmp_path / "library"), Event()
    add_files = owner.add

    def add_until_closed(paths, progress=None, cancel=None):
        def pause_after_first_batch(step):
            if step.stage == "embedding" and step.done:
                is_paused.set()
                owner._closing.wait(60)

        return add_files(paths, pause_after_first_batch, cancel)

    owner.add = add_until_closed
    with ThreadPoolExecutor() as pool, reach(tmp_path / "library", Backend(), {}) as guest:
        adding = pool.submit(guest.add, files)
        assert is_paused.wait(60)
        owner.close()
        report = adding.result()
        assert (len(report.indexed), report.unchanged, report.passages_embedded) == (8, [], 8)
        assert not is_proxy(guest)
    MiniRAG(tmp_path / "library").close()  # the guest has released it


def test_a_guest_takes_over_between_two_calls(tmp_path):
    owner = OwnedLibrary(tmp_path)
    with reach(tmp_path, Backend(), {}) as guest:
        guest.insert(BEES, "bees")
        owner.close()
        assert guest.working_dir == tmp_path
        assert [document.name for document in guest.remove("bees")] == ["bees"]


def test_a_finished_command_waits_for_a_guests_answer(tmp_path, scripted_model):
    model_may_reply, stream_reply = Event(), scripted_model.stream
    scripted_model.reply = "Marta Quill keeps bees in Lisbon."
    scripted_model.stream = lambda *arguments: model_may_reply.wait(60) and stream_reply(*arguments)
    owner = CommandLibrary(tmp_path, scripted_model, enable_rerank=False)
    owner.insert(BEES, "bees")
    with ThreadPoolExecutor() as pool, reach(tmp_path, Backend(), {}) as guest:
        stream = guest.ask(QUESTION)
        exiting = pool.submit(owner.__exit__, None, None, None)
        assert not wait([exiting], 0.3).done
        model_may_reply.set()
        assert stream.answer.text == "Marta Quill keeps bees in Lisbon. [1]"
        exiting.result()


def test_an_answer_that_the_owner_interrupts_is_an_error(tmp_path, scripted_model):
    scripted_model.delay = 600
    owner = OwnedLibrary(tmp_path, scripted_model, enable_rerank=False)
    owner.insert(BEES, "bees")
    with reach(tmp_path, Backend(), {}) as guest, ThreadPoolExecutor() as pool:
        answering = pool.submit(lambda: guest.ask(QUESTION).answer)
        eventually(lambda: scripted_model.prompts)
        owner.close()
        with pytest.raises(LibraryError, match="has closed it"):
            answering.result(60)


def test_follow_takes_over_from_another_command(tmp_path, write):
    directory = write("bees.txt", BEES).parent
    command = [*MINIRAG, "watch", directory, "--follow", "--library", tmp_path / "library"]
    with (
        CommandLibrary(tmp_path / "library") as owner,
        subprocess.Popen(
            command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        try:
            assert any("Another command" in line for line in process.stderr)
            owner.close()
            write("owls.txt", "Owls hunt at dusk.")
            assert any("owls.txt" in line for line in process.stdout)
        finally:
            process.kill()
