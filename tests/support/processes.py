"""Real servers on loopback: MiniRAG's own, PostgreSQL and Chroma."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
from library_state import eventually

MINIRAG = [sys.executable, "-c", "from app.cli.main import main; main()"]
ROOT = Path(__file__).parents[2]
_OWN = re.compile(r"HOST|PORT|WORKERS|WORKSPACE|WORKING_DIR|TIMEOUT|DATABASE_URL|CHROMA_URL")


def environment(**more):
    return (
        {name: value for name, value in os.environ.items() if not _OWN.fullmatch(name)}
        | {"PYTHONPATH": str(ROOT)}
        | more
    )


def minirag(*arguments, cwd=None, stdin=None, **variables):
    command = [*MINIRAG, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, input=stdin, env=environment(**variables), capture_output=True, text=True, timeout=300
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Served:
    """`minirag serve` in a folder of its own, with a client."""

    def __init__(self, folder, *flags, headers=None, verify=True, **variables):
        folder.mkdir(exist_ok=True)
        self.folder, self.library, self._log = folder, folder / "library", folder / "log.txt"
        command = [*MINIRAG, "serve", "--library", self.library, "--port", "0", *map(str, flags)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=environment(**variables), stdout=log, stderr=log)
        eventually(lambda: self.process.poll() is not None or "Serving" in self.log, 120)
        assert self.process.poll() is None, self.log
        self.url = re.search(r"Serving.* at (\S+)", self.log)[1].replace("0.0.0.0", "127.0.0.1")
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=120, verify=verify, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        self.process.wait(60)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path, **params):
        return self.client.get(path, params=params).raise_for_status().json()

    def post(self, path, **body):
        return self.client.post(path, json=body).raise_for_status().json()

    def finished(self, track_id):
        eventually(lambda: self.get(f"/track_status/{track_id}")["progress"] == 100, 180)
        return self.get(f"/track_status/{track_id}")

    def add(self, **texts):
        return self.finished(self.post("/documents/texts", contents=list(texts.values()), ids=list(texts))["track_id"])

    def found(self, query):
        return [each["file_path"] for each in self.post("/query", query=query, only_context=True)["references"]]


def postgres_programs():
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debians[-1] if debians else shutil.which("initdb")
    return Path(found).parent if found else None


class Postgres:
    PASSWORD = "s3cret/p@ss"

    def __init__(self):
        # It refuses to run as root, and its own user cannot enter pytest's folders.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder, self.port = Path(tempfile.mkdtemp()), free_port()
        (self._folder / "password").write_text(self.PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        # A language's collation, as most servers have, and unlike SQLite's.
        collation = ("--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en")
        self._run("initdb", "-U", "rag", "--pwfile=password", "-A", "scram-sha-256", "--no-sync", *collation)
        self.url = f"postgresql://rag:s3cret%2Fp%40ss@127.0.0.1:{self.port}/postgres"
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", "log.txt", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "fast")

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


class Chroma:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.start()

    def start(self):
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", self._folder]
        self._process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(self._port)], stdout=subprocess.DEVNULL
        )
        eventually(self._answers)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        try:
            return httpx.get(f"{self.url}/api/v2/heartbeat", trust_env=False).is_success
        except httpx.TransportError:
            return False
