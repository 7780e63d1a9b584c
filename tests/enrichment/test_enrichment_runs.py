"""Enrichment through the engine, with a scripted model."""

import json
import subprocess
import sys
from threading import Event

import pytest

from minirag_core import InvalidInput, MiniRAG, ModelError, NoModel

REPLY = json.dumps(
    {"things": ["crane", "kayak", "beehive", "zeppelin"], "facts": [["Mara Quill", "repaired", "crane"]]}
)
TEXTS = {
    "thin": "It is only a beehive.",
    "full": "Last spring Mara Quill repaired the crane that Tobias Fenn had brought from Lisbon to Port Ellery.",
    "middling": "For the whole summer Edda Lorne kept her kayak behind the shed.",
}


@pytest.fixture
def model(scripted_model):
    scripted_model.reply = REPLY
    return scripted_model


@pytest.fixture
def rag(tmp_path, model):
    with MiniRAG(tmp_path / "library", model, enable_rerank=False) as library:
        library.insert(list(TEXTS.values()), list(TEXTS))
        yield library


def read(model):
    names = {text: name for name, text in TEXTS.items()}
    return [names.get(prompt[-1]["content"], prompt[-1]["content"]) for prompt in model.prompts]


def things(rag):
    return {each.name for each in rag.graph.entities(types=["concept"]).items}


def described(rag):
    return [each.description for each in rag.graph.relations().items if each.origin == "enriched"]


def stop_after_one(rag, **scope):
    cancel = Event()
    return rag.enrichment.run(progress=lambda step: step.done and cancel.set(), cancel=cancel, **scope)


def test_it_adds_what_the_passages_say_and_nothing_else(rag, model):
    assert (things(rag), model.prompts) == (set(), [])
    report = rag.enrichment.run()
    assert (report.passages, report.unusable, report.entities, report.relations, report.left) == (3, 0, 3, 1, 0)
    assert things(rag) == {"crane", "kayak", "beehive"}
    (relation,) = (each for each in rag.graph.relations("crane").items if each.origin == "enriched")
    assert (relation.label, relation.description) == ("repaired", "Mara Quill repaired crane")
    assert relation.evidence.text == TEXTS["full"]


def test_the_most_useful_passages_come_first_and_none_is_read_twice(rag, model):
    assert rag.enrichment.run(limit=1).left == 2
    assert read(model) == ["full"]
    rag.enrichment.run()
    assert rag.enrichment.run().passages == 0
    assert read(model) == ["full", "middling", "thin"]


def test_a_long_document_does_not_keep_the_others_waiting(rag, model):
    rag.change_settings(chunk_size=30, chunk_overlap_size=0)
    rag.insert("\n\n".join(TEXTS["full"].replace("spring", f"spring {n}") for n in range(9)), "long")
    rag.resume()
    rag.enrichment.run(limit=2)
    assert "full" in read(model)


def test_a_copy_costs_no_call(rag, model):
    rag.insert(TEXTS["full"], "copy")
    assert rag.enrichment.run().cached == 1
    rag.insert(TEXTS["full"], "later copy")
    assert rag.enrichment.estimate().passages == 0
    assert sorted(read(model)) == sorted(TEXTS)
    assert rag.graph.entity("crane").mentions == 3


def test_a_cancelled_run_goes_on_after_reopening_within_its_documents_and_limit(rag, model):
    assert stop_after_one(rag, documents=["middling", "thin"]).passages == 1
    rag.close()
    with MiniRAG(rag.working_dir, model) as reopened:
        assert reopened.enrichment.unfinished()
        reopened.enrichment.resume()
        assert not reopened.enrichment.unfinished()
    assert read(model) == ["middling", "thin"]


def test_resuming_keeps_to_the_limit(rag, model):
    stop_after_one(rag, limit=2)
    assert rag.enrichment.resume().left == 1


KILLED = """
import os, sys
from minirag_core import MiniRAG
class Model:
    calls = 0
    def room_left(self, messages): return 4096
    def close(self): pass
    def stream(self, messages, max_tokens, cancel):
        self.calls += 1
        if self.calls == int(sys.argv[3]):
            os._exit(9)
        yield sys.argv[2]
with MiniRAG(sys.argv[1], Model()) as rag:
    rag.enrichment.resume() if rag.enrichment.unfinished() else rag.enrichment.run()
"""


def test_a_kill_loses_only_the_call_under_way(rag):
    rag.close()
    command = [sys.executable, "-c", KILLED, rag.working_dir, REPLY]
    assert subprocess.run([*command, "3"]).returncode == 9
    assert subprocess.run([*command, "2"]).returncode == 0  # it would die in a second call
    with MiniRAG(rag.working_dir) as reopened:
        assert things(reopened) == {"crane", "kayak", "beehive"}


def test_a_failing_model_stops_the_run_and_what_was_done_stays(rag, model):
    def fail(*_):
        raise ModelError("The server is down.")

    rag.enrichment.run(limit=1)
    model.stream = fail
    with pytest.raises(ModelError, match="down"):
        rag.enrichment.run()
    assert (things(rag), rag.enrichment.unfinished()) == ({"crane"}, True)


def test_an_unusable_reply_is_counted_and_not_asked_for_again(rag, model):
    model.reply = "I would rather not."
    assert rag.enrichment.run().unusable == 3
    assert (things(rag), rag.enrichment.run().passages) == (set(), 0)


def test_removing_a_document_removes_what_the_model_found_in_it(rag):
    rag.enrichment.run()
    rag.remove("full")
    assert (things(rag), described(rag)) == ({"kayak", "beehive"}, [])
    rag.close()
    assert not any(b"Mara Quill repaired" in file.read_bytes() for file in rag.working_dir.rglob("*") if file.is_file())


def test_re_indexing_keeps_unchanged_passages_enriched(rag, model):
    rag.enrichment.run()
    rag.change_settings(chunk_size=100)
    rag.insert("Now the kayak is gone.", "middling")
    rag.resume()
    assert (things(rag), described(rag)) == ({"crane", "beehive"}, ["Mara Quill repaired crane"])
    rag.enrichment.run()
    assert read(model)[3:] == ["Now the kayak is gone."]


def test_another_model_replaces_what_the_first_added_and_going_back_is_free(rag, model):
    class Other(type(model)):
        pass

    rag.enrichment.run()
    rag.close()
    with MiniRAG(rag.working_dir, Other('{"things": ["shed"]}')) as reopened:
        reopened.enrichment.run()
        assert (things(reopened), described(reopened)) == ({"shed"}, [])
    with MiniRAG(rag.working_dir, model) as reopened:
        assert reopened.enrichment.run().cached == 3
        assert things(reopened) == {"crane", "kayak", "beehive"}


def test_the_estimate_times_the_model_on_one_passage(rag, model):
    assert rag.enrichment.estimate().seconds is None
    estimate = rag.enrichment.estimate(measure=True)
    assert (estimate.passages, estimate.enriched, len(model.prompts)) == (2, 1, 1)
    assert estimate.seconds > 0


def test_it_says_what_is_wrong(rag, tmp_path):
    with pytest.raises(InvalidInput, match="at least 1"):
        rag.enrichment.run(limit=0)
    with pytest.raises(InvalidInput, match="already"):
        rag.enrichment.run(progress=lambda _: rag.enrichment.run())
    with MiniRAG(tmp_path / "other") as bare, pytest.raises(NoModel, match="needs a language model"):
        bare.enrichment.run()
