"""With the models present, a whole run touches no network."""

import os
import subprocess
import sys

from huggingface_hub.constants import HF_HUB_CACHE
from platformdirs import user_cache_path

from minirag_core.models.embedder import Embedder
from minirag_core.models.reranker import Reranker

PROGRAM = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments, flush=True)
        os._exit(1)

sys.addaudithook(refuse)
os.sched_getaffinity = lambda _: {0}  # one thread is quicker on a busy machine
from minirag_core import MiniRAG
with MiniRAG(sys.argv[1], llm_model=sys.argv[2], answer_tokens=8) as rag:
    rag.insert("The lease ends in March.")
    assert rag.query("When does the lease end?")
"""


def test_no_connection_is_made_and_no_telemetry_is_started(tmp_path, gguf_model):
    Embedder("english").load()
    Reranker().load()
    cache = tmp_path / "home/.cache"
    cache.mkdir(parents=True)
    (cache / "minirag").symlink_to(user_cache_path("minirag", appauthor=False))
    # Nothing is inherited: ONNX Runtime keeps quiet by itself where it sees a CI system's variables.
    environment = {"PATH": os.environ["PATH"], "HOME": str(cache.parent), "HF_HUB_CACHE": HF_HUB_CACHE}
    command = [sys.executable, "-c", PROGRAM, tmp_path / "library", gguf_model]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (0, ""), ended.stderr
    # Its telemetry is native code, which the hook cannot see, but it begins by saving a device id.
    assert [each.name for each in cache.iterdir()] == ["minirag"]
