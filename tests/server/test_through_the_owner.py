"""The command line and MCP, while another process has the library open and while none has."""

import asyncio
import json
import stat
from concurrent.futures import ThreadPoolExecutor, wait
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client

import mcp
import pytest
from library_state import BEES
from processes import MINIRAG, environment, minirag

from app.sharing.owner import OwnedLibrary
from app.sharing.visiting import visit
from minirag_core import Backend


def test_the_command_line_goes_through_the_server(server, model, tmp_path):
    def run(*arguments):
        return minirag(*arguments, "--library", server.library, cwd=tmp_path)

    (tmp_path / "owls.txt").write_text("Owls hunt at dusk.")
    assert run("add", "owls.txt").stdout == "1 indexed, 0 unchanged, 0 failed.\n"
    assert server.found("owls")[0] == str(tmp_path / "owls.txt")
    assert (
        json.loads(run("search", "owls", "--json", "--in", ".").stdout)["passages"][0]["text"] == "Owls hunt at dusk."
    )
    assert run("ask", "Where does Marta Quill keep bees?").stdout.startswith("Marta Quill keeps bees in Lisbon. [1]")
    run("export", "--format", "json", "--output", "graph.json")
    assert "Marta Quill" in (tmp_path / "graph.json").read_text()
    assert "no document or folder" in run("remove", "nothing.txt").stderr
    assert "--model" in run("ask", "Who?", "--model", "other").stderr


def test_a_command_tells_why_the_owners_model_refused(server, model):
    model.reply_with(401, {"error": "no"})
    told = minirag("ask", "Where does Marta Quill keep bees?", "--library", server.library).stderr
    assert told.startswith("minirag: ")
    assert "needs an API key" in told


def test_only_this_user_can_reach_the_owner(server):
    file = server.library / "owner.json"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(AuthenticationError):
        Client(json.loads(file.read_text())["address"], authkey=b"a guess")
    assert "bees" in minirag("list", "--library", server.library).stdout


def test_an_owner_that_comes_during_a_visit_waits_and_takes_over(tmp_path):
    with ThreadPoolExecutor() as threads:
        with visit(tmp_path, Backend(), {}) as visited:
            opening = threads.submit(OwnedLibrary, tmp_path)
            assert not wait([opening], 0.3).done
            visited.insert(BEES, "bees")
        with opening.result() as owner, visit(tmp_path, Backend(), {}) as guest:
            assert guest.documents() == owner.documents() != []


def test_the_mcp_client_works_with_and_without_an_owner(tmp_path, scripted_model):
    arguments = [*MINIRAG[1:], "mcp", "--library", str(tmp_path)]
    scripted_model.reply = "Marta Quill keeps bees in Lisbon."

    async def use():
        async with mcp.Client(
            mcp.StdioServerParameters(command=MINIRAG[0], args=arguments, env=environment())
        ) as client:
            tools = (await client.list_tools()).tools
            assert {each.name: each.annotations.read_only_hint for each in tools} == dict.fromkeys(
                ("search", "ask", "entity"), True
            )
            assert (await client.call_tool("search", {"query": "bees"})).structured_content == {"passages": []}
            with OwnedLibrary(tmp_path, scripted_model) as owner:  # MCP has let go of the library
                owner.insert(BEES, "bees")
                asked = await client.call_tool("ask", {"question": "Where does Marta Quill keep bees?"})
                assert asked.structured_content["answer"] == "Marta Quill keeps bees in Lisbon. [1]"
            found = (await client.call_tool("entity", {"name": "marta"})).structured_content
            assert found["entity"]["name"] == "Marta Quill"
            unknown = await client.call_tool("entity", {"name": "Nobody"})
            assert unknown.is_error
            assert "no entity" in unknown.content[0].text

    asyncio.run(use())
