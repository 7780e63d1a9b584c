"""Where keys and text go."""

from threading import Event

import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keyring.backends import fail, null

from minirag_core import InvalidInput, MiniRAG, ModelError, Settings
from minirag_core.environment import read_environment
from minirag_core.models.endpoints import destinations, endpoint_for, parse_host
from minirag_core.models.keys import forget_key, has_key, has_keyring, key_for, store_key


def key_sent(models, role, server):
    list(models.chat(role).stream([{"role": "user", "content": "?"}], 5, Event()))
    return server.calls[-1].headers.get("Authorization", "").removeprefix("Bearer ")


def test_a_role_or_setting_with_another_host_inherits_no_key(models, server, serve):
    other = serve()
    store_key(f"{server.host}/v1/", " first\n")
    suite = models(llm_binding="openai", llm_model="m", llm_binding_host=server.host, query_llm_binding_host=other.host)
    assert (key_sent(suite, "extract", server), key_sent(suite, "query", other)) == ("first", "")
    suite.apply(suite.settings.changed(llm_binding_host=other.host))
    assert key_sent(suite, "extract", other) == ""


def test_a_role_may_have_its_own_key_and_a_change_applies_at_once(models, server):
    suite = models(llm_binding="openai", llm_model="m", llm_binding_host=server.host)
    store_key(server.host, "shared")
    store_key(server.host, "own", "query")
    assert [key_sent(suite, role, server) for role in ("extract", "query")] == ["shared", "own"]
    forget_key(server.host, "query")
    assert key_sent(suite, "query", server) == "shared"


def test_an_ollama_on_this_computer_opens_the_keyring_only_by_asking_for_a_key(models, server):
    store_key(server.host, "made-up")
    suite = models(llm_binding="ollama", llm_model="m")
    assert key_sent(suite, "query", server) == ""
    server.reply_with(401, "")
    assert key_sent(suite, "query", server) == "made-up"


def test_a_redirect_is_not_followed(models, server, serve):
    other = serve()
    server.reply_with(307, "", Location=f"{other.host}/v1/chat/completions")
    with pytest.raises(ModelError, match="307"):
        key_sent(models(llm_binding="openai", llm_model="m", llm_binding_host=server.host), "query", server)
    assert other.calls == []


@pytest.mark.parametrize("status", [401, 501])
def test_an_error_never_quotes_the_key(models, server, status):
    store_key(server.host, "made-up-key")
    server.reply_with(status, {"error": "made-up-key is wrong"})
    with pytest.raises(ModelError) as raised:
        key_sent(models(llm_binding="openai", llm_model="m", llm_binding_host=server.host), "query", server)
    assert "made-up-key" not in str(raised.value)


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_without_a_keyring_the_key_is_kept_in_memory(backend, models, server):
    keyring.set_keyring(backend())
    assert (has_keyring(), store_key(server.host, "made-up")) == (False, False)
    assert key_sent(models(llm_binding="ollama", llm_model="m"), "query", server) == "made-up"
    forget_key(server.host)
    assert not has_key(server.host)


@pytest.mark.parametrize("key", ["", "two\nlines", "clé"])
def test_a_key_that_is_no_header_is_refused(key):
    with pytest.raises(InvalidInput, match="one line"):
        store_key("models.example", key)


@pytest.mark.parametrize(
    "change", [{"llm_binding_api_key": "secret"}, {"llm_binding_host": "https://a:secret@b.example"}]
)
def test_a_secret_is_never_saved_as_a_setting(tmp_path, change):
    with MiniRAG(tmp_path) as rag, pytest.raises(InvalidInput) as raised:
        rag.change_settings(**change)
    assert "secret" not in str(raised.value)
    assert not (tmp_path / "settings.json").exists()


def test_one_host_has_one_key_however_it_is_spelled():
    store_key("Models.Example", "made-up")
    assert has_key("https://models.example:443/v1")
    assert not any(map(has_key, ["http://models.example", "https://models.example:8443", "a.models.example"]))


@given(st.text() | st.from_regex(r"(https?://)?[a-c.:@\[\]/1]{0,12}", fullmatch=True))
def test_any_text_is_an_address_or_refused(text):
    try:
        address = parse_host(text)
    except InvalidInput:
        return
    assert parse_host(address.origin)[:3] == address[:3]


def test_the_environment_is_read_with_or_without_its_prefix_and_empty_is_unset():
    variables = {
        "LLM_MODEL": "plain",
        "LIGHTRAG_LLM_MODEL": "prefixed",
        "EXTRACT_LLM_MODEL": "kept",
        "LIGHTRAG_EXTRACT_LLM_MODEL": "",
        "QUERY_LLM_MODEL": " ",
        "LIGHTRAG_EXTRACT_MAX_ASYNC_LLM": "2",
        "EXTRACT_LLM_TIMEOUT": "900",
        "LIGHTRAG_QUERY_ENABLE_RERANK": "false",
        "LIGHTRAG_QUERY_TOP_K": "10",
        "LIGHTRAG_QUERY_CHUNK_TOP_K": "5",
        "LIGHTRAG_QUERY_MAX_TOTAL_TOKENS": "12000",
        "PATH": "/bin",
    }
    assert Settings().changed(**read_environment(variables).settings).model_dump(exclude_unset=True) == {
        "llm_model": "prefixed",
        "extract_llm_model": "kept",
        "extract_max_async_llm": 2,
        "extract_llm_timeout": 900,
        "enable_rerank": False,
        "top_k": 10,
        "chunk_top_k": 5,
        "max_total_tokens": 12000,
    }


def test_a_key_from_the_environment_stays_with_the_host_named_there(own_keyring):
    variables = {
        "LLM_BINDING": "openai",
        "LLM_BINDING_HOST": "https://one.example/v1",
        "LLM_BINDING_API_KEY": "base",
        "KEYWORD_LLM_BINDING_API_KEY": "own",
        "QUERY_LLM_BINDING_HOST": "https://two.example/v1",
        "OPENAI_API_KEY": "not for these hosts",
    }
    settings = Settings().changed(**read_environment(variables).settings)
    assert [key_for(endpoint_for(settings, role)) for role in ("extract", "keyword", "query")] == ["base", "own", None]
    assert own_keyring.passwords == {}


def test_a_key_without_a_host_goes_to_none_that_a_library_names():
    environment = read_environment({"LLM_BINDING_API_KEY": "base"})
    assert "set LLM_BINDING_HOST too" in environment.notices[0]
    assert key_for(endpoint_for(Settings(llm_binding="openai", llm_binding_host="saved.example"), "query")) is None


def test_azure_s_own_variables():
    variables = {
        "AZURE_OPENAI_ENDPOINT": "https://a.example/",
        "AZURE_OPENAI_API_KEY": "k",
        "LLM_BINDING": "azure_openai",
    }
    environment = read_environment(variables | {"AZURE_OPENAI_API_VERSION": "2025-01-01"})
    endpoint = endpoint_for(Settings().changed(**environment.settings), "query")
    assert (endpoint.host, endpoint.api_version, key_for(endpoint)) == ("https://a.example/", "2025-01-01", "k")


def test_the_python_api_does_not_read_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("LLM_MODEL", "from the environment")
    with MiniRAG(tmp_path) as rag:
        assert rag.models.chat("query") is None


OLLAMA = {"llm_binding": "ollama", "llm_model": "m"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {}),
        (OLLAMA, {}),
        (OLLAMA | {"llm_binding_host": "[::1]:5"}, {}),
        ({"llm_model": "m.gguf", "llm_binding_host": "left.example"}, {}),
        (OLLAMA | {"llm_binding_host": "localhost.example"}, {"localhost.example": ["extract", "query"]}),
        (OLLAMA | {"keyword_llm_model": "big:120b-cloud"}, {"ollama.com": ["keyword"]}),
        (OLLAMA | {"llm_binding_host": "far.example", "extract_llm_binding": "lollms"}, {"far.example": ["query"]}),
        (
            {"embedding_binding": "openai", "embedding_model": "e", "embedding_binding_host": "e.example"},
            {"e.example": ["embedding"]},
        ),
        ({"rerank_binding": "tei", "rerank_binding_host": "r.example"}, {"r.example": ["rerank"]}),
    ],
)
def test_where_text_goes(settings, expected):
    assert destinations(Settings(**settings)) == expected
