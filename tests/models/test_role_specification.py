"""The six checks of LightRAG's role model specification, through the command line, against a recording server."""

import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from minirag_core.enrichment.prompt import SCHEMA

BASE, SMALL, ANSWERER = "qwen3.6:latest", "mistral-small3.2:24b", "answerer"
TEXT = "Ada Marsh rents the flat in Leeds from Tom Birch. The lease of Ada Marsh ends in March."
QUESTION = "When does the lease of Ada Marsh end?"


@pytest.fixture(params=["ollama", "openai"])
def run(request, tmp_path, server):
    """Starts with the variables of the first check, inserts the document, and gives the models that a command calls."""
    variables = {
        "LIGHTRAG_LLM_BINDING": request.param,
        "LIGHTRAG_LLM_BINDING_HOST": server.host,
        "LIGHTRAG_LLM_MODEL": BASE,
        "LIGHTRAG_EXTRACT_LLM_MODEL": SMALL,
        "LIGHTRAG_QUERY_ENABLE_RERANK": "false",
    }
    nothing_found = json.dumps({name: [] for name in SCHEMA["required"]})
    server.says = lambda body: nothing_found if {"format", "response_format"} & body.keys() else TEXT

    def models_called(*arguments, **more):
        server.calls.clear()
        arguments = ["--library", str(tmp_path / "library"), *arguments]
        assert CliRunner().invoke(cli, arguments, env=variables | more, catch_exceptions=False).exit_code == 0
        return [call.body["model"] for call in server.calls_to("chat")]

    (tmp_path / "lease.txt").write_text(TEXT)
    assert models_called("add", str(tmp_path / "lease.txt")) == []
    return models_called


def test_extraction_goes_to_the_extract_model(run, server):
    assert set(run("enrich")) == {SMALL}
    assert "Tom Birch" in server.calls[0].body["messages"][-1]["content"]


def test_a_question_goes_to_the_keyword_and_query_models(run):
    assert run("ask", QUESTION, QUERY_LLM_MODEL=ANSWERER) == [ANSWERER]
    assert run("ask", QUESTION, QUERY_LLM_MODEL=ANSWERER, KEYWORD_LLM_MODEL=SMALL) == [SMALL, ANSWERER]


def test_an_omitted_role_falls_back_to_the_base_model(run):
    assert run("ask", QUESTION) == [BASE]
    assert set(run("enrich", LIGHTRAG_EXTRACT_LLM_MODEL="")) == {BASE}


def test_reranking_is_off_or_in_the_server_s_own_payload(run, server):
    tei = {"RERANK_BINDING": "tei", "RERANK_BINDING_HOST": server.host}
    run("ask", QUESTION, **tei)
    assert server.calls_to("rerank") == []
    assert run("ask", QUESTION, LIGHTRAG_QUERY_ENABLE_RERANK="true", **tei) == [BASE]
    assert {frozenset(call.body) for call in server.calls_to("rerank")} == {frozenset({"query", "texts", "truncate"})}
