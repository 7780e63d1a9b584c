"""Several server processes on one backend."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from library_state import BEES, STARS, eventually
from processes import Served, free_port

from minirag_core import MiniRAG, NotFound, require_library


def serve(folder, backend, *flags):
    return Served(
        folder,
        *flags,
        "--workspace",
        backend.workspace,
        DATABASE_URL=backend.database_url,
        CHROMA_URL=backend.chroma_url,
    )


def parse_banner(server):
    return {label: value.strip() for label, _, value in (line.partition(":") for line in server.log.splitlines())}


def test_another_programs_dotenv_selects_no_database_and_the_banner_names_each_source(tmp_path, shared):
    dotenv = {"DATABASE_URL": shared.database_url, "WORKSPACE": shared.workspace}
    dotenv["QUERY_LLM_BINDING_HOST"] = f"http://me:s3cret@127.0.0.1:{(port := free_port())}"
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in dotenv.items()))
    with Served(tmp_path, "--llm-model", "tiny", LLM_BINDING="lollms") as server:
        assert server.get("/info")["backends"]["database"] == "sqlite"
    with pytest.raises(NotFound):
        require_library(tmp_path, shared)
    banner = parse_banner(server)
    assert banner["Library"] == f"{server.library / 'workspaces' / shared.workspace} (--library)"
    assert banner["Database"] == "SQLite, in the library (default)"
    assert banner["Workspace"] == f"{shared.workspace} (WORKSPACE in .env)"
    assert banner["Answer model"] == (
        f"lollms tiny at http://127.0.0.1:{port} "
        "(LLM_BINDING in the environment, --llm-model, QUERY_LLM_BINDING_HOST in .env)"
    )
    assert "MINIRAG_DATABASE_URL" in server.log
    assert "s3cret" not in server.log


def test_an_instance_killed_midway_loses_and_duplicates_nothing(tmp_path, shared):
    def crate(number):
        return " ".join(f"Crate {number} shelf {shelf} holds {number * shelf} lemons." for shelf in range(8))

    with serve(tmp_path / "a", shared) as doomed, serve(tmp_path / "b", shared) as survivor:
        survivor.add(bees=BEES)

        def upload_and_ask(number):
            server, file = (doomed, survivor)[number % 2], (f"crate{number}.txt", crate(number).encode())
            assert server.found("Who keeps bees?")[0] == "bees"
            return server.client.post("/documents/upload", files={"file": file}).json()["track_id"]

        with ThreadPoolExecutor(6) as clients:
            tracks = list(clients.map(upload_and_ask, range(24)))
        tracks.append(doomed.post("/documents/texts", contents=[crate(each) for each in range(24, 124)])["track_id"])
        eventually(lambda: doomed.get(f"/track_status/{tracks[-1]}")["progress"] > 0)
        doomed.process.kill()
        assert survivor.get(f"/track_status/{tracks[-1]}")["progress"] < 100
        assert {survivor.finished(each)["status"] for each in tracks} == {"completed"}
        info = survivor.get("/info")
        assert (info["documents"], info["passages"]) == (125, 125)
    with MiniRAG(tmp_path / "c", backend=shared) as rag:
        assert rag.upkeep.check() == []  # which compares every vector on the server with the database's


def test_gunicorn_workers_outlast_their_backends(tmp_path, shared, postgres, chroma):
    with serve(tmp_path, shared, "--workers", 2) as server:
        server.client.headers["Connection"] = "close"  # so that requests spread over the workers
        server.add(bees=BEES)
        banner = parse_banner(server)
        assert banner["Database"] == f"{shared.with_password(None).database_url} (DATABASE_URL in the environment)"
        assert banner["Vectors"] == f"{shared.chroma_url} (CHROMA_URL in the environment)"
        assert banner["Workspace"] == f"{shared.workspace} (--workspace)"
        assert len(psutil.Process(server.process.pid).children()) == 2
        assert {server.found("honey")[0] for _ in range(8)} == {"bees"}
        for backend in (postgres, chroma):
            backend.stop()
            try:
                asked = server.client.post("/query", json={"query": "honey", "only_context": True})
                assert (server.client.get("/health").status_code, asked.status_code) == (503, 503)
                assert "s3cret" not in asked.text + server.log
                accepted = server.client.post("/documents/text", json={"content": STARS, "id": "stars"})
            finally:
                backend.start()
            assert server.client.get("/health").status_code == httpx.codes.OK
        server.finished(accepted.json()["track_id"])
        naive = {"query": "astronomy", "mode": "naive", "only_context": True}
        eventually(lambda: server.post("/query", **naive)["references"][0]["file_path"] == "stars")
    assert "Traceback" not in server.log
