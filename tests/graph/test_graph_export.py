import csv
import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.cli.main import cli
from minirag_core import InvalidInput, ModelError
from minirag_core.text.cells import safe_cell

AWKWARD = ['=HYPERLINK("x")', "<b>&amp;]]> \"q\" 'r'", "@北京;=1+1", "-a,b\\", "+\x01\ud800 line\nbreak 🙂"]


@pytest.fixture
def awkward(rag, graph):
    rag.insert("We told Ivo Brandt so.", "=file\x02\r\nname")
    for name in AWKWARD:
        graph.relate(graph.create_entity(name, description=name).key, "Mara Quill", label=name)
    return graph


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def test_graphml_loads_in_networkx_whatever_the_names(awkward, tmp_path):
    loaded = nx.read_graphml(awkward.export(tmp_path / "out.graphml", "graphml")[0])
    entities, relations = awkward.entities().items, awkward.relations().items
    assert dict(loaded.nodes(data="name")) == {each.key: each.name for each in entities}
    assert loaded.number_of_edges() == len(relations)
    for each in relations:
        edge = loaded.edges[each.source, each.target]
        assert (edge["label"], edge["description"], edge["weight"]) == (each.label, each.description, each.weight)


def test_json_holds_the_graph_and_on_request_its_embeddings(awkward, tmp_path):
    text = awkward.export(tmp_path / "out.json", "json")[0].read_text(encoding="utf-8")
    assert text == "".join(awkward.export_pieces("json"))
    plain = json.loads(text)
    assert (len(plain["entities"]), len(plain["relations"])) == awkward.counts()
    assert "embedding" not in plain["entities"][0]
    embedded = json.loads("".join(awkward.export_pieces("json", embeddings=True)))
    vectors = {each["name"]: np.array(each["embedding"]) for each in embedded["entities"]}
    assert vectors["Port Ellery"] @ vectors["Mara Quill"] > vectors["Port Ellery"] @ vectors["Halcyon Records"]


@pytest.mark.parametrize(
    ("format_", "id_", "ends"), [("csv", "id", ("source", "target")), ("neo4j", "id:ID", (":START_ID", ":END_ID"))]
)
def test_tables_join_up_and_hold_no_formula(awkward, tmp_path, format_, id_, ends):
    entities, relations = map(rows, awkward.export(tmp_path / "out.csv", format_))
    assert (len(entities), len(relations)) == awkward.counts()
    assert {row[end] for row in relations for end in ends} <= {row[id_] for row in entities}
    cells = [cell for row in entities + relations for cell in row.values()]
    assert "'" + AWKWARD[0] in cells
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert format_ == "csv" or not any("\n" in cell for cell in cells)


@given(st.text(" \t\r\n=+-@a1"))
def test_a_safe_cell_keeps_its_text_and_starts_no_formula(text):
    assert safe_cell(text) in (text, f"'{text}")
    assert not safe_cell(text).lstrip().startswith(tuple("=+-@"))


def test_a_failed_export_leaves_the_old_file(rag, graph, tmp_path, monkeypatch):
    def fail(_):
        raise ModelError("no embedder")

    file = tmp_path / "exports" / "out.json"
    file.parent.mkdir()
    file.write_text("old")
    monkeypatch.setattr(rag.models.embedder, "embed_passages", fail)
    with pytest.raises(ModelError):
        graph.export(file, "json", embeddings=True)
    assert [each.read_text() for each in file.parent.iterdir()] == ["old"]
    for target, format_, cause in [
        (file, "xlsx", "not a format"),
        (file.parent, "json", "is a folder"),
        (file.parent / "missing" / "out.json", "json", "cannot be written"),
        (rag.working_dir / "library.sqlite3", "json", "library's own"),
        (rag.working_dir / "connection.json", "json", "library's own"),
        (rag.working_dir / "owner.json", "json", "library's own"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            graph.export(target, format_)


def test_the_command_names_the_files_that_it_wrote(rag, tmp_path):
    entities, _ = rag.graph.counts()
    rag.close()
    options = ["--format", "csv", "--output", str(tmp_path / "g.csv"), "--library", str(rag.working_dir)]
    result = CliRunner().invoke(cli, ["export", *options])
    assert f"Wrote {entities} entities" in result.output
    assert "g-relations.csv" in result.output
    assert len(rows(tmp_path / "g-entities.csv")) == entities
