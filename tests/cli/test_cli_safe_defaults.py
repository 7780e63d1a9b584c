"""Variables meant for other programs, and commands that must not create or overwrite a library."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_cli_commands import BEES, run

from app.cli.variables import select_backend
from minirag_core import (
    USES,
    Backend,
    InvalidInput,
    LibraryError,
    MiniRAG,
    NotFound,
    Settings,
    destinations,
    read_environment,
    restrict_environment,
)

OLLAMA = {"LLM_BINDING": "ollama", "LLM_MODEL": "m"}
EMBEDDER = {"EMBEDDING_BINDING": "ollama", "EMBEDDING_MODEL": "e"}
SAVED_REMOTE = {"llm_binding": "ollama", "llm_model": "m", "llm_binding_host": "far.invalid"}
DATABASE_URL, CHROMA_URL = "postgresql://localhost/other", "http://localhost:8000"


def resolve_destinations(directory, variables, saved=None, uses=USES):
    (directory / "settings.json").write_text(json.dumps(saved or {}))
    allowed = restrict_environment(read_environment(variables), directory, {}, uses)
    return destinations(Settings(**saved or {}).changed(**allowed))


@pytest.mark.parametrize(
    ("variables", "saved", "culprit"),
    [
        (OLLAMA | {"LLM_BINDING_HOST": "far.invalid"}, {}, "LLM_BINDING_HOST"),
        ({"LLM_BINDING_HOST": "other.invalid"}, SAVED_REMOTE, "LLM_BINDING_HOST"),
        (OLLAMA | {"QUERY_LLM_BINDING_HOST": "far.invalid"}, {}, "QUERY_LLM_BINDING_HOST"),
        (EMBEDDER | {"EMBEDDING_BINDING_HOST": "far.invalid"}, SAVED_REMOTE, "EMBEDDING_BINDING_HOST"),
        ({"RERANK_BINDING": "tei", "RERANK_BINDING_HOST": "far.invalid"}, {}, "RERANK_BINDING_HOST"),
        (OLLAMA | {"LLM_BINDING": "azure_openai", "AZURE_OPENAI_ENDPOINT": "far.invalid"}, {}, "AZURE_OPENAI_ENDPOINT"),
        ({"LLM_MODEL": "big:120b-cloud"}, {"llm_binding": "ollama"}, "LLM_MODEL"),
        ({"LLM_BINDING": "ollama"}, {"llm_model": "m", "llm_binding_host": "unused.invalid"}, "LLM_BINDING"),
    ],
)
def test_an_unprefixed_variable_is_refused_and_its_remedy_works(tmp_path, variables, saved, culprit):
    with pytest.raises(InvalidInput, match=f"^{culprit} would send .* MINIRAG_{culprit},"):
        resolve_destinations(tmp_path, variables, saved)
    assert resolve_destinations(tmp_path, variables, saved, uses=()) == destinations(Settings(**saved))
    for prefix in ("MINIRAG_", "LIGHTRAG_"):
        renamed = {prefix + name if name == culprit else name: value for name, value in variables.items()}
        assert resolve_destinations(tmp_path, renamed, saved) != destinations(Settings(**saved))


def test_local_hosts_and_saved_hosts_need_no_prefix(tmp_path):
    local = OLLAMA | {"LLM_BINDING_HOST": "127.0.0.1:5"}
    assert restrict_environment(read_environment(local), tmp_path, {}, USES) == read_environment(local).settings
    variables = {"LLM_MODEL": "other", "LLM_BINDING_HOST": "far.invalid"}
    assert list(resolve_destinations(tmp_path, variables, SAVED_REMOTE)) == ["far.invalid"]


def test_unprefixed_variables_never_add_a_destination(tmp_path):
    choices = {"binding": ["ollama", "openai"], "binding_host": ["a.invalid", "b.invalid", "localhost"]}
    choices["model"] = ["m", "m:cloud"]
    stems = ("llm", "query_llm", "keyword_llm")
    settings = st.fixed_dictionaries(
        {}, optional={f"{stem}_{field}": st.sampled_from(values) for stem in stems for field, values in choices.items()}
    )

    @given(settings, settings, st.sampled_from([(), ("query",), USES]))
    def check_destinations(saved, exported, uses):
        try:
            actual = resolve_destinations(tmp_path, {name.upper(): exported[name] for name in exported}, saved, uses)
        except InvalidInput:
            assert uses
            return
        expected = destinations(Settings(**saved))
        assert all(set(host_uses) <= set(expected.get(host, ())) for host, host_uses in actual.items())

    check_destinations()


def test_commands_refuse_only_a_variable_that_they_would_use(tmp_path, write, monkeypatch):
    library = ("--library", tmp_path / "library")
    for name, value in (OLLAMA | {"LLM_BINDING_HOST": "far.invalid"}).items():
        monkeypatch.setenv(name, value)
    assert run("watch", write("bees.txt", BEES).parent, *library).exit_code == 0
    assert BEES in run("search", "bees", *library).stdout
    with pytest.raises(InvalidInput, match=r"^LLM_BINDING_HOST would send .* far\.invalid"):
        run("ask", "Who keeps bees?", *library)
    for name, value in (EMBEDDER | {"EMBEDDING_BINDING_HOST": "far.invalid"}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInput, match=r"^EMBEDDING_BINDING_HOST"):
        run("sync", *library)
    assert "far.invalid" not in run("settings", *library).stdout


def test_a_remote_host_is_dropped_even_while_no_binding_uses_it(tmp_path):
    environment = read_environment({"EMBEDDING_BINDING_HOST": "far.invalid", "TOP_K": "5"})
    assert restrict_environment(environment, tmp_path, {}, USES) == {"top_k": "5"}


@pytest.mark.parametrize(
    ("variables", "flags", "expected"),
    [
        ({"DATABASE_URL": "mysql://localhost/other"}, {}, Backend()),
        ({"CHROMA_URL": CHROMA_URL}, {}, Backend()),
        ({"DATABASE_URL": DATABASE_URL, "CHROMA_URL": CHROMA_URL}, {}, Backend(DATABASE_URL, CHROMA_URL)),
        ({"DATABASE_URL": "mysql://localhost/other", "MINIRAG_DATABASE_URL": DATABASE_URL}, {}, Backend(DATABASE_URL)),
        ({"DATABASE_URL": DATABASE_URL}, {"chroma_url": CHROMA_URL}, Backend(DATABASE_URL, CHROMA_URL)),
        ({"CHROMA_URL": CHROMA_URL}, {"database_url": DATABASE_URL}, Backend(DATABASE_URL, CHROMA_URL)),
    ],
)
def test_which_variables_select_a_store(variables, flags, expected):
    assert select_backend(variables, flags).backend == expected


@pytest.mark.parametrize("url", ["postgresql://far.invalid/other", "postgresql:///other?host=far.invalid"])
def test_unprefixed_variables_select_no_remote_database(tmp_path, monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    monkeypatch.setenv("CHROMA_URL", CHROMA_URL)
    with pytest.raises(InvalidInput, match=r"far\.invalid.*MINIRAG_DATABASE_URL"):
        run("list", "--library", tmp_path)


def test_an_unprefixed_variable_selects_no_remote_chroma_server(tmp_path, monkeypatch):
    monkeypatch.setenv("MINIRAG_DATABASE_URL", "postgresql://database.invalid/team")
    monkeypatch.setenv("CHROMA_URL", "http://far.invalid:8000")
    with pytest.raises(InvalidInput, match=r"^CHROMA_URL .*far\.invalid.*MINIRAG_CHROMA_URL"):
        run("list", "--library", tmp_path)


def test_connect_ignores_database_url_alone(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://far.invalid/other")
    result = run("connect", "Team")
    assert (result.exit_code, "MINIRAG_DATABASE_URL" in result.stderr) == (2, True)


@pytest.mark.parametrize("command", [["check"], ["backup", "backup.minirag"], ["export", "--output", "graph.graphml"]])
def test_a_command_that_reads_a_library_creates_none(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NotFound, match="no library"):
        run(*command, "--library", "mistyped")
    assert list(tmp_path.iterdir()) == []


def test_a_truncated_library_fails_check_and_leaves_the_last_backup(tmp_path):
    with MiniRAG(tmp_path / "library") as rag:
        rag.insert(BEES)
        backup = rag.upkeep.backup(tmp_path / "backup.minirag")
    before = backup.read_bytes()
    (rag.working_dir / "library.sqlite3").write_bytes(b"")
    for command in (["check"], ["backup", backup]):
        with pytest.raises(LibraryError, match="damaged"):
            run(*command, "--library", rag.working_dir)
    assert backup.read_bytes() == before


def test_version_prints_the_projects_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert run("--version").stdout == f"minirag {project['version']}\n"
