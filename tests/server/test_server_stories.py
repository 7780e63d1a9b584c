"""The API's user stories, against a real server process. US-013, 014 and 017 are in test_server_safety."""

import csv
import io
import json
import socket

import docx
import httpx
import networkx as nx
import ollama
import pytest
from library_state import BEES, eventually
from processes import Served
from recording_server import PATIENCE, STALL
from sample_files import pdf_of

QUESTION = "Where does Marta Quill keep bees?"


def prompt_of(model):
    return json.dumps(model.calls_to("chat/completions")[-1].body["messages"])


def upload(server, name, content, route="upload", **params):
    return server.client.post(f"/documents/{route}", files={"file": (name, content)}, params=params)


@pytest.mark.parametrize("mode", ["mini", "naive", "local", "global", "hybrid", "light", "mix"])
def test_001_a_query_gives_an_answer_and_references(server, model, mode):
    reply = server.post("/query", query=QUESTION, mode=mode)
    assert reply["answer"] == reply["response"]
    assert reply["answer"].startswith("Marta Quill keeps bees in Lisbon. [")
    assert "bees" in [each["file_path"] for each in reply["references"]]
    assert "content" not in reply["references"][0]
    assert reply["duration_seconds"] > 0


@pytest.mark.parametrize("name", ["only_context", "only_need_context"])
def test_001_context_alone_calls_no_model(server, model, name):
    reply = server.post("/query", query=QUESTION, include_chunk_content=True, **{name: True})
    assert reply["references"][0]["content"] == BEES
    assert BEES in reply["response"]
    assert not model.calls_to("chat/completions")


def test_002_a_stream_ends_with_the_references(server, model):
    reply = server.client.post("/query/stream", json={"query": QUESTION})
    assert reply.headers["content-type"].startswith("text/event-stream")
    *pieces, last = [json.loads(each.removeprefix("data: ")) for each in reply.text.strip().split("\n\n")]
    assert len(pieces) > 1
    assert "".join(each["response"] for each in pieces) == "Marta Quill keeps bees in Lisbon. [1]"
    assert last["references"][0]["file_path"] == "bees"
    lines = server.client.post("/query/stream", json={"query": QUESTION}, headers={"Accept": "application/x-ndjson"})
    assert [json.loads(each) for each in lines.text.splitlines()][:-1] == pieces


def test_002_a_model_that_fails_ends_the_stream_with_the_cause(server, model):
    model.reply_with(404, {"error": {"message": "no such model"}})
    reply = server.client.post("/query/stream", json={"query": QUESTION})
    assert "no such model" in json.loads(reply.text.removeprefix("data: "))["error"]


@pytest.mark.parametrize("route", ["/query", "/query/stream"])
def test_002_a_client_that_leaves_stops_the_model(server, model, route):
    model.scripted.append(STALL)
    body, url = json.dumps({"query": QUESTION}), httpx.URL(server.url)
    with socket.create_connection((url.host, url.port)) as client:
        head = (
            f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        )
        client.sendall(f"{head}\r\n\r\n{body}".encode())
        call = model.stalled.get(timeout=PATIENCE)
    assert call.hung_up.wait(PATIENCE)


def test_003_the_official_ollama_client_works(server, model):
    client, asked = ollama.Client(server.url), [{"role": "user", "content": f"/naive {QUESTION}"}]
    assert (
        [each.model for each in client.list().models]
        == [each.model for each in client.ps().models]
        == ["minirag:latest"]
    )
    assert client.show("minirag").capabilities == ["completion"]
    expected = "Marta Quill keeps bees in Lisbon. [1]\n\nSources:\n- [1] `bees`"
    assert client.chat("litegraf:latest", asked).message.content == expected
    assert "/naive" not in prompt_of(model)
    parts = list(client.chat("minirag:latest", asked, stream=True))
    assert "".join(each.message.content for each in parts) == expected
    assert [each.done for each in parts] == [False] * (len(parts) - 1) + [True]
    assert client.generate("minirag", QUESTION).response == expected
    with pytest.raises(ollama.ResponseError, match="not found"):
        client.chat("llama3", asked)
    assert all(part.isdecimal() for part in server.get("/api/version")["version"].split("."))


def test_003_a_title_request_goes_straight_to_the_model(server, model):
    model.says = lambda body: "Bee talk"
    task = [{"role": "user", "content": f"### Task:\nGenerate a title.\n{QUESTION}"}]
    assert ollama.Client(server.url).chat("minirag", task).message.content == "Bee talk"
    assert "Lisbon" not in prompt_of(model)


def test_004_a_user_prompt_reaches_the_model_and_not_the_search(server, model):
    plain = server.post("/query", query=QUESTION, only_context=True)
    assert server.post("/query", query=QUESTION, only_context=True, user_prompt="galaxies")["answer"] == plain["answer"]
    server.post("/query", query=QUESTION, user_prompt="as a haiku")
    assert prompt_of(model).index("Lisbon") < prompt_of(model).index("as a haiku")
    ollama.Client(server.url).generate("minirag", f"/mix[use bullet points] {QUESTION}")
    assert "use bullet points" in prompt_of(model)
    assert "/mix" not in prompt_of(model)


def test_005_uploads_are_indexed_in_the_background(server):
    word = docx.Document()
    word.add_paragraph("The walrus likes oysters.")
    word.save(saved := io.BytesIO())
    files = {
        "heron.TXT": ("heron", b"The heron stands in the marsh."),
        "otter.pdf": ("otter", pdf_of("The otter cracks shells.")),
        "lynx.csv": ("lynx", b"animal,food\nlynx,hare\n"),
        "walrus.docx": ("walrus", saved.getvalue()),
    }
    tracks = [upload(server, name, content).json() for name, (_, content) in files.items()]
    assert [server.finished(each["track_id"])["status"] for each in tracks] == ["completed"] * 4
    assert [server.found(word)[0] for word, _ in files.values()] == list(files)
    eventually(lambda: not (server.library / "uploads.tmp").exists())


def test_005_a_namesake_is_kept_unless_it_is_to_be_replaced(server):
    def names(content, **params):
        return [
            each["name"] for each in upload(server, "bill.txt", content, "file", **params).json()["result"]["documents"]
        ]

    assert names(b"Gas: 40") == names(b"Gas: 40") == ["bill.txt"]
    assert names(b"Water: 12") == names(b"Water: 12") == ["bill (2).txt"]
    assert names(b"Coal: 7", replace=True) == ["bill.txt"]
    assert "Gas" not in server.post("/query", query="gas bill", only_context=True)["answer"]
    both = [("files", ("one.md", b"Kumquats are small.")), ("files", ("two.md", b"Pomelos are large."))]
    assert server.client.post("/documents/batch", files=both).json()["status"] == "completed"
    assert server.found("pomelos")[0] == "two.md"


def test_006_texts_are_deduplicated(server):
    first = server.post("/documents/text", content="Yaks graze on the plateau.")
    assert server.post("/documents/text", text="Yaks graze on the plateau.")["doc_ids"] == first["doc_ids"]
    for text in ("Ibises wade.", "Ibises nest in trees."):
        track = server.post("/documents/text", content=text, id="ibis")
    server.finished(track["track_id"])
    reply = server.post("/query", query="ibises", only_context=True, documents=track["doc_ids"])
    assert reply["answer"].endswith("Ibises nest in trees.")


def test_007_a_track_tells_of_failure(server):
    track = server.finished(upload(server, "locked.pdf", pdf_of("Secret", encrypt="pw")).json()["track_id"])
    assert (track["status"], "password" in track["error"]) == ("failed", True)
    assert server.client.get(f"/track_status/{'0' * 32}").status_code == 404


def test_007_accepted_work_survives_a_kill_and_tracks_expire(tmp_path):
    texts = {f"note {number}": f"Parcel {number} goes to dock {number * 7}." for number in range(60)}
    with Served(tmp_path) as first:
        track = first.post("/documents/texts", contents=list(texts.values()), ids=list(texts))
        first.process.kill()
    assert track["status"] == "pending"
    with Served(tmp_path, TRACK_TTL_HOURS="0.0000001") as second:
        eventually(lambda: {each["status"] for each in second.get("/documents")["documents"]} == {"indexed"})
        assert second.get("/info")["documents"] == 60
        assert second.client.get(f"/track_status/{track['track_id']}").status_code == 404
        assert second.client.post("/query", json={"query": "hello", "mode": "bypass"}).status_code == 409
        assert len(second.client.delete("/documents").json()["doc_ids"]) == 60
        assert second.found("parcel") == []


def test_008_a_scan_skips_what_is_indexed(server):
    inputs = server.folder / "inputs"
    for name, text in {"new.txt": "Tapirs swim well.", "twin.txt": "Tapirs swim well.", "known.txt": BEES}.items():
        (inputs / name).write_text(text)
    [found] = server.post("/documents/scan")["files"]
    assert server.finished(found["track_id"])["status"] == "completed"
    assert server.found("tapirs")[0] == found["file_path"] == str(inputs / "new.txt")
    assert server.post("/documents/scan")["files"] == []
    (inputs / "new.txt").write_text("Tapirs eat leaves and fruit.")
    assert found["file_path"] in [each["file_path"] for each in server.post("/documents/scan")["files"]]


def test_009_deleting_a_document_cleans_the_graph(server):
    server.add(visit="On Monday morning Marta Quill visited Zelda Pomfret.")
    before = server.get("/entities")["total"], server.get("/relationships")["total"]
    reply = server.client.delete("/documents/visit").json()
    after = server.get("/entities")["total"], server.get("/relationships")["total"]
    assert (reply["entities_removed"], reply["relationships_removed"]) == (before[0] - after[0], before[1] - after[1])
    assert reply["entities_removed"] >= 1
    assert server.client.get("/entities/Zelda Pomfret").status_code == 404
    assert server.get("/entities/Marta Quill")["mentions"] == 2
    assert server.client.delete(f"/documents/{reply['doc_ids'][0]}").status_code == 404
    server.add(**{"2": "Newts are shy.", "1": "Voles are quick."})
    assert [server.client.delete("/documents/1").json().get("doc_ids") for _ in range(2)] == [["1"], None]
    assert server.client.delete("/documents//").status_code == 404  # never all of a folder


def test_010_entities(server):
    made = server.post("/entities", name="TP53/p53", type="gene", description="It suppresses tumours.")
    assert (made["type"], server.get("/entities", search="tp5")["entities"]) == ("gene", [made])
    assert server.client.post("/entities", json={"name": "tp53/P53"}).status_code == 409
    changed = server.client.put("/entities/TP53/p53", json={"description": "It guards the genome."}).json()
    assert changed == made | {"description": "It guards the genome."}
    reply = server.post("/query", query="What protects our DNA and chromosomes?", mode="naive", only_context=True)
    assert "guards the genome" in reply["answer"].split("\n\n")[0]
    assert server.client.delete("/entities/TP53/p53").is_success
    assert server.get("/entities", search="tp5")["total"] == 0
    every = server.get("/entities")["entities"]
    assert server.get("/entities", offset=1, limit=2)["entities"] == every[1:3]


def test_011_relationships(server):
    made = server.post("/relationships", source="Noor Haddad", target="Ivan Petrov", type="mentors")
    assert made in server.get("/relationships", entity="Noor Haddad")["relationships"]
    route = f"/relationships/{made['id']}"
    assert server.client.put(route, json={"type": "employs"}).json() == server.get(route) == made | {"type": "employs"}
    drawn = server.get("/graph", entity="Noor Haddad")
    assert {"Noor Haddad", "Ivan Petrov"} <= {each["name"] for each in drawn["nodes"]}
    assert {made["source_id"], made["target_id"]} in [{each["source"], each["target"]} for each in drawn["links"]]
    assert server.client.delete(route).is_success
    assert server.client.get(route).status_code == 404


def test_012_export(server):
    reply = server.client.get("/export")
    assert reply.headers["transfer-encoding"] == "chunked"
    rows = list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))
    whole = server.get("/export", format="json", include_embeddings=True)
    assert [each["name"] for each in rows if each["record"] == "entity"] == [each["name"] for each in whole["entities"]]
    assert len(whole["entities"][0]["embedding"]) == 384
    graph = nx.parse_graphml(server.client.get("/export?format=graphml").text)
    assert graph.number_of_edges() == len(whole["relations"]) == sum(each["record"] == "relation" for each in rows) > 0
    assert "part=" in server.client.get("/export?format=neo4j").json()["detail"]


def test_015_bypass_sends_the_history_and_no_documents(server, model):
    history = [{"role": "user", "content": "I am Kim."}, {"role": "assistant", "content": "Hello."}]
    ollama.Client(server.url).chat("minirag", [*history, {"role": "user", "content": f"/bypass {QUESTION}"}])
    by_chat = prompt_of(model)
    assert server.post("/query", query=QUESTION, mode="bypass", conversation_history=history)["references"] == []
    assert json.loads(by_chat) == json.loads(prompt_of(model)) == [*history, {"role": "user", "content": QUESTION}]


def test_016_health_info_and_offline_docs(server):
    assert server.get("/health") == {"status": "ok"}
    info = server.get("/info")
    assert (info["workspace"], info["backends"]["database"], info["backends"]["query"]["model"]) == (
        "",
        "sqlite",
        "tiny",
    )
    page = server.client.get("/docs").text
    assert "https://" not in page
    assert server.client.get("/docs-files/swagger-ui-bundle.js").is_success
