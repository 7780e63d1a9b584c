"""Enrichment when a server rejects a passage, or a reply is empty or cut off."""

import json
from threading import Event, Thread

import pytest
from recording_server import RecordingServer, delta, events, get_token_limit
from typer.testing import CliRunner

from app.cli.main import cli
from minirag_core import MiniRAG, ModelError
from minirag_core.enrichment.work import cache_name
from minirag_core.models import client
from minirag_core.store import enrichments

REPLY = json.dumps({"things": ["crane", "kayak", "beehive"]})
TEXTS = {  # in the order of enrichment
    "crane": "Last spring Mara Quill repaired the crane that Tobias Fenn had brought from Lisbon to Port Ellery.",
    "kayak": "For the whole summer Edda Lorne kept her kayak behind the shed.",
    "beehive": "It is only a beehive.",
}
FILTERED = (400, {"error": {"message": "The prompt triggered the content policy.", "code": "content_filter"}})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "RETRY_SECONDS", (0, 0))
    with RecordingServer() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.says = lambda _: REPLY
        yield server
        server.shutdown()


@pytest.fixture
def rag(tmp_path, server, backend):
    with MiniRAG(tmp_path / "library", backend=backend) as rag:
        rag.change_settings(llm_binding="openai", llm_model="m", llm_binding_host=server.host, max_async_llm=1)
        rag.insert(list(TEXTS.values()), list(TEXTS))
        yield rag


def script_crane_reply(server, reply):
    server.says = lambda body: reply if body["messages"][-1]["content"] == TEXTS["crane"] else REPLY


def get_concepts(rag):
    return {entity.name for entity in rag.graph.entities(types=["concept"]).items}


@pytest.mark.parametrize(
    ("reply", "expected_error"),
    [
        (FILTERED, "content policy"),
        ((400, {"error": "maximum context length is 8 tokens"}), "does not fit"),
        ((500, {"error": "runner crashed"}), "runner crashed"),
        ((200, events(delta("{", "content_filter"))), "content filter"),
        ("", "was empty"),
        (['{"things": ["crane"', *[" "] * 2000], "cut off"),
    ],
    ids=["filtered prompt", "too long", "crash", "filtered reply", "empty", "cut off"],
)
def test_failed_passage_is_reported_and_stays_pending(rag, server, reply, expected_error):
    script_crane_reply(server, reply)
    report = rag.enrichment.run()
    (failure,) = report.failures
    assert failure.document == "crane"
    assert expected_error in failure.error
    assert (report.passages, report.cached, report.left) == (2, 0, 1)
    assert (get_concepts(rag), rag.enrichment.unfinished()) == ({"kayak", "beehive"}, False)

    script_crane_reply(server, REPLY)
    report = rag.enrichment.run()
    assert (report.passages, report.cached, report.left, report.failures) == (1, 0, 0, ())
    assert get_concepts(rag) == set(TEXTS)


@pytest.mark.both_stores
def test_failed_passage_does_not_use_up_the_limit_of_every_run(rag, server):
    script_crane_reply(server, FILTERED)
    assert [rag.enrichment.run(limit=1).passages for _ in range(4)] == [0, 1, 1, 0]
    estimate = rag.enrichment.estimate()
    assert (estimate.passages, estimate.enriched) == (1, 2)


def test_failure_counts_towards_the_limit_of_a_resumed_run(rag, server):
    script_crane_reply(server, FILTERED)
    cancel = Event()
    rag.enrichment.run(limit=2, progress=lambda step: step.done and cancel.set(), cancel=cancel)
    assert rag.enrichment.resume().passages == 1


def test_failure_keeps_another_models_findings(rag, server):
    rag.enrichment.run()
    rag.change_settings(llm_model="other")
    script_crane_reply(server, FILTERED)
    rag.enrichment.run()
    rag.insert(TEXTS["crane"], "copy")
    assert rag.graph.entity("crane").mentions == 2


def test_cut_off_reply_is_requested_again_with_a_higher_limit(rag, server):
    script_crane_reply(server, [*[" "] * 100, "{", *[" "] * 200, REPLY[1:]])
    assert rag.enrichment.run(limit=1).entities == 1
    assert [get_token_limit(call.body) for call in server.calls] == [192, 1024]


def test_error_that_affects_every_passage_stops_the_run(rag, server):
    for reply, expected_error in [
        ((401, {"error": "no"}), "API key"),
        ((404, {"error": "No such model."}), "No such model"),
        ((400, {"error": "API key not valid."}), "API key not valid"),
        ((503, {"error": "Overloaded."}), "Overloaded"),
        ("", "was empty"),
    ]:
        server.says = lambda _, reply=reply: reply
        with pytest.raises(ModelError, match=expected_error):
            rag.enrichment.run()
        assert rag.enrichment.unfinished()
    assert {call.body["messages"][-1]["content"] for call in server.calls} & set(TEXTS.values()) == {TEXTS["crane"]}


def test_empty_reply_cached_by_an_earlier_version_is_requested_again(rag):
    model_name = cache_name(rag.models.chat("extract"))
    with rag.enrichment._indexes.database.write() as (connection, revision):
        for passage in enrichments.pending(connection, model_name, None):
            enrichments.cache(connection, revision, passage.digest, model_name, "", 1.0)
            enrichments.add(connection, enrichments.Reply(passage.id, "", model_name, ""), [], [])
    assert rag.enrichment.run().entities == 3
    assert rag.enrichment.estimate().passages == 0


def test_command_lists_failed_passages(rag, server):
    script_crane_reply(server, FILTERED)
    rag.close()
    result = CliRunner().invoke(cli, ["--library", str(rag.working_dir), "enrich"], catch_exceptions=False)
    assert "Passages left: 1, of which 1 failed." in result.stdout
    assert "of crane was not enriched" in result.stderr
