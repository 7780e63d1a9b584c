"""The frozen program's smoke test: its window, command line, server and MCP, with nothing to download from.

uv run packaging/smoke.py dist/minirag/minirag

With --folder it works there, and leaves a picture of the window. After `--` can stand any command that starts it.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import mcp
import psutil
from samples import ANSWER, QUESTION, write_samples

sys.path.append(str(Path(__file__).resolve().parent.parent))
from scripts.make_gguf import make_gguf


def check_window(program: list[str], folder: Path, model: Path, variables: dict[str, str]) -> None:
    names = write_samples(folder / "documents")
    command = [*program, "--self-test", folder / "documents", model, QUESTION, folder / "window.png"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as window:
        assert window.stdout.readline() == "up\n"
        print(f"The window was up in {time.perf_counter() - started:.2f} s.")
        try:
            report = json.loads(window.communicate(timeout=900)[0])
        finally:
            window.kill()
    print(report)
    assert report["documents"] == dict.fromkeys(names, "indexed")
    assert (report["kind"], report["notices"], report["has_graph"], window.returncode) == ("written", [], True, 0)
    assert ANSWER in report["answer"]


def check_others(program: list[str], library: Path, variables: dict[str, str]) -> None:
    def output(*arguments: str) -> str:
        return subprocess.check_output([*program, *arguments, "--library", library], env=variables, encoding="utf-8")

    async def search_by_mcp() -> str:
        arguments = [*program[1:], "mcp", "--library", str(library)]
        async with mcp.Client(mcp.StdioServerParameters(command=program[0], args=arguments, env=variables)) as client:
            return str((await client.call_tool("search", {"query": QUESTION})).structured_content)

    assert "sound" in output("check")
    command = [*program, "serve", "--port", "0", "--library", library]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=variables) as server:
        try:
            url = re.search(r"http://\S+", next(line for line in server.stderr if line.startswith("Serving")))[0]
            headers = {"X-API-Key": (library / "owner.key").read_text(encoding="utf-8")}  # it may run as another user
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
                assert ANSWER in client.post("/query", json={"query": QUESTION}).json()["answer"]
                assert client.get("/docs-files/swagger-ui.css").is_success
            assert ANSWER in output("search", QUESTION)
            assert ANSWER in asyncio.run(search_by_mcp())
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                process.terminate()


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="+")
    parser.add_argument("--folder", type=Path, default=scratch)
    parser.add_argument("--may-download", action="store_true", help="for a wheel, which holds no models")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    model = Path(shutil.copy(make_gguf(), folder))
    variables = os.environ | ({} if options.may_download else {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "none")})
    check_window(options.program, folder, model, variables)
    check_others(options.program, folder / "self-test library", variables)
    print("The program works.")


if __name__ == "__main__":
    with TemporaryDirectory(suffix=" é", ignore_cleanup_errors=True) as temporary:
        main(Path(temporary))
