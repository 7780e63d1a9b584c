"""`minirag enrich` with a real GGUF, too small to write JSON unless the schema holds it."""

import json

from typer.testing import CliRunner

from app.cli.main import cli
from minirag_core.enrichment import work
from minirag_core.enrichment.prompt import MOST_NAMES, SCHEMA

TEXT = "Last spring Mara Quill repaired the crane in Port Ellery."


def test_the_command_gets_a_reply_in_the_schema(gguf_model, tmp_path, monkeypatch):
    replies, apply = [], work.apply
    monkeypatch.setattr(work, "apply", lambda *given: replies.extend(given[-1]) or apply(*given))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)  # threads stall on a busy machine

    def minirag(*arguments):
        result = CliRunner().invoke(cli, ["--library", str(tmp_path / "library"), *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    (tmp_path / "crane.txt").write_text(TEXT)
    minirag("add", str(tmp_path / "crane.txt"))
    report = json.loads(minirag("enrich", "--model", str(gguf_model), "--json"))
    assert (report["passages"], report["unusable"], report["left"]) == (1, 0, 0)
    reply = json.loads(replies[0].reply)
    assert list(reply) == SCHEMA["required"]
    assert all(len(items) <= MOST_NAMES for items in reply.values())
    assert "0 passages to enrich. 1 done already." in minirag("enrich", "--model", str(gguf_model), "--estimate")
