"""Empty and cut-off replies, in the engine and in each interface."""

import asyncio
import json
from contextlib import nullcontext
from threading import Event, Thread

import mcp
import pytest
from processes import Served
from recording_server import RecordingServer
from typer.testing import CliRunner

from app.cli.main import cli
from app.server.tools import create_tools
from minirag_core import MiniRAG, ModelError, QueryParam
from minirag_core.conversations import stored
from minirag_core.models.token_budget import MAX_THINKING_TOKENS

QUESTION = "How much is the monthly rent?"
DOUBTFUL_QUESTION = "Where is the monthly rent paid?"
REPLY = "The rent is 1,450 euros. The landlord is Marta Keller."
TRUNCATED_TEXT = "The rent is 1,450 euros. [1] The landlord is Marta [incomplete]"
ANSWER_TOKENS = 9
NOTICE = "The answer is incomplete: it was cut off by its limit of 9 tokens. Raise answer_tokens."


@pytest.fixture
def server():
    with RecordingServer() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.says = lambda _: [f" {word}" for word in REPLY.split()]
        yield server
        server.shutdown()


@pytest.fixture
def settings(server):
    return {"llm_binding": "ollama", "llm_model": "m", "llm_binding_host": server.host, "answer_tokens": ANSWER_TOKENS}


@pytest.fixture
def served_rag(library_folder, settings):
    with MiniRAG(library_folder, **settings) as rag:
        yield rag


def test_truncated_answer_is_marked_and_its_last_sentence_is_not_cited(served_rag):
    stream = served_rag.ask(QUESTION)
    assert "".join(stream) == stream.answer.text == TRUNCATED_TEXT
    assert [sentence.text for sentence in stream.answer.sentences] == ["The rent is 1,450 euros."]
    assert (stream.answer.truncated, stream.answer.retrieval.notices) == (True, (NOTICE,))
    assert served_rag.query(QUESTION, QueryParam(mode="bypass")).endswith("is Marta [incomplete]")


def test_answer_that_ends_at_its_limit_is_complete(served_rag, server):
    server.says = lambda _: [f" {word}" for word in REPLY.split()[:ANSWER_TOKENS]]
    answer = served_rag.ask(QUESTION).answer
    assert (answer.truncated, answer.retrieval.notices) == (False, ())


@pytest.mark.parametrize("name", ["llm_context_tokens", "max_total_tokens"])
def test_notice_names_the_setting_that_limited_the_answer(library_folder, settings, server, name):
    server.says = lambda _: [" word"] * 1000
    with MiniRAG(library_folder, **settings | {"answer_tokens": 900, name: 512}) as rag:
        assert rag.ask(QUESTION, QueryParam(mode="bypass")).answer.retrieval.notices[0].endswith(f"Raise {name}.")


def test_notice_names_thinking_that_left_too_few_tokens(served_rag, server):
    server.says = lambda _: ["<think>", *[" again"] * (MAX_THINKING_TOKENS + 5), "</think>", *[" word"] * 5]
    answer = served_rag.ask(QUESTION).answer
    assert answer.text == "word word [incomplete]"
    assert "thinking left too few tokens. Raise llm_context_tokens" in answer.retrieval.notices[0]


def test_cut_off_first_sentence_from_doubtful_evidence_raises(served_rag, server):
    server.says = lambda _: [" word"] * 20
    with pytest.raises(ModelError, match="cut off"):
        next(iter(served_rag.ask(DOUBTFUL_QUESTION, QueryParam(enable_rerank=False))))


def test_incomplete_mark_is_removed_from_the_history(served_rag, server):
    history = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": TRUNCATED_TEXT}]
    served_rag.query(QUESTION, QueryParam(conversation_history=history))
    assert server.calls[0].body["messages"][-2]["content"] == "The rent is 1,450 euros. The landlord is Marta"


def test_cut_off_keyword_reply_gives_a_notice(library_folder, settings, server):
    server.says = lambda _: ["{", *[" "] * 200]
    with MiniRAG(library_folder, **settings, keyword_llm_model="m") as rag:
        assert "without its keyword model. The model's reply was cut off" in rag.search(QUESTION).notices[0]


def test_answer_whose_model_is_closed_is_incomplete(rag, scripted_model, monkeypatch):
    def stream_until_stopped(messages, max_tokens, cancel):
        yield "The rent is"
        cancel.wait()

    monkeypatch.setattr(scripted_model, "stream", stream_until_stopped)
    stream = rag.ask(QUESTION)
    next(iter(stream))
    rag.close()
    assert (stream.answer.text, stream.answer.truncated) == ("The rent is [incomplete]", True)


@pytest.mark.parametrize(
    ("question", "param"),
    [
        (QUESTION, QueryParam()),
        (QUESTION, QueryParam(mode="bypass")),
        (DOUBTFUL_QUESTION, QueryParam(enable_rerank=False)),
    ],
)
def test_empty_reply_raises(rag, scripted_model, question, param):
    for scripted_model.reply in ("", " \n"):
        with pytest.raises(ModelError, match="was empty"):
            rag.query(question, param)


def test_cancel_before_the_first_token_is_not_an_error(rag):
    cancel = Event()
    stream = rag.ask(QUESTION, QueryParam(), cancel)
    cancel.set()
    assert (stream.answer.text, stream.answer.truncated) == ("", False)


def test_saved_answer_keeps_the_flag_and_an_older_one_lacks_it(served_rag):
    saved, _ = stored.to_json(served_rag.ask(QUESTION).answer)
    assert stored.from_json(saved, [], QUESTION, "").truncated
    older_fields = {name: value for name, value in json.loads(saved).items() if name != "truncated"}
    older = stored.from_json(json.dumps(older_fields), [], QUESTION, "")
    assert (older.text, older.truncated) == (TRUNCATED_TEXT, False)


def test_command_reports_truncation(tmp_path, settings):
    with MiniRAG(tmp_path) as rag:
        rag.change_settings(**settings)
        rag.insert(REPLY)
    result = CliRunner().invoke(cli, ["--library", str(tmp_path), "ask", QUESTION], catch_exceptions=False)
    assert result.stdout.startswith(TRUNCATED_TEXT)
    assert result.stderr == f"{NOTICE}\n"


def test_mcp_tool_reports_truncation(served_rag):
    async def call_tool():
        async with mcp.Client(create_tools(lambda: nullcontext(served_rag))) as client:
            return (await client.call_tool("ask", {"question": QUESTION})).structured_content

    reply = asyncio.run(call_tool())
    assert (reply["answer"], reply["truncated"], reply["notices"]) == (TRUNCATED_TEXT, True, [NOTICE])


def test_http_api_and_ollama_emulation_report_truncated_and_empty_replies(tmp_path, server):
    server.says = lambda _: [" The rent is 1,450 euros.", *[" Word"] * 400]
    chat = {"messages": [{"role": "user", "content": QUESTION}]}
    options = ("--llm-binding", "ollama", "--llm-binding-host", server.host, "--llm-model", "m")
    with Served(tmp_path, *options) as served:
        served.add(lease=REPLY)

        def get_last_event(path, body):
            return json.loads(
                served.client.post(path, json=body, headers={"Accept": "application/x-ndjson"}).text.splitlines()[-1]
            )

        for stream in (False, True):
            reply = get_last_event("/query", {"query": QUESTION, "stream": stream})
            assert reply["truncated"]
            assert "cut off" in reply["notices"][-1]
            assert get_last_event("/api/chat", chat | {"stream": stream})["done_reason"] == "length"
        server.says = lambda _: ""
        assert served.client.post("/query", json={"query": QUESTION}).status_code == 502
        assert "was empty" in get_last_event("/api/chat", chat)["error"]
