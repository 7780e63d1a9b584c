"""Fixtures and settings that every test shares."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings
from processes import Chroma, Postgres, postgres_programs

from minirag_core import Backend, save_connection
from minirag_core.indexing import jobs, preparation
from minirag_core.models.chat import Message
from minirag_core.models.embedder import Embedder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# No test may see a developer's own models or keys.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
for name in list(os.environ):
    if re.search(
        r"^(?:LIGHTRAG|MINIRAG|LITEGRAF|EMBEDDING|RERANK|AZURE_OPENAI|OPENAI)_|(?:^|_)LLM(?:_|$)|^CHROMA_URL", name
    ):
        del os.environ[name]

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@dataclass
class ScriptedModel:
    """A ChatModel that says what the test tells it to. A word counts as one token."""

    reply: str = "This is the scripted reply."
    delay: float = 0.0  # seconds before each word
    context_tokens: int = 4096
    prompts: list[list[Message]] = field(default_factory=list)
    warmed_up: list[list[Message]] = field(default_factory=list)
    closed: bool = False

    def warm_up(self, prefix: Sequence[Message]) -> None:
        self.warmed_up.append(list(prefix))

    def room_left(self, messages: Sequence[Message]) -> int:
        return self.context_tokens - sum(len(message["content"].split()) for message in messages)

    def stream(self, messages: Sequence[Message], max_tokens: int, cancel: Event) -> Iterator[str]:
        self.prompts.append([dict(message) for message in messages])
        for word in re.findall(r"\s*\S+|\s+", self.reply)[:max_tokens]:
            if cancel.wait(self.delay):
                return
            yield word

    def close(self) -> None:
        self.closed = True


@pytest.fixture
def scripted_model() -> ScriptedModel:
    return ScriptedModel()


@pytest.fixture(scope="session")
def gguf_model() -> Path:
    """SmolLM2-135M-Instruct, downloaded and converted on the first run."""
    from scripts.make_gguf import make_gguf

    return make_gguf()


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="session")
def chroma(tmp_path_factory):
    server = Chroma(tmp_path_factory.mktemp("chroma"))
    yield server
    server.stop()


@pytest.fixture
def shared(postgres, chroma, tmp_path, monkeypatch) -> Backend:
    """A new workspace."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home" / "data"))  # where the computer's id is kept
    return Backend(postgres.url, chroma.url, uuid4().hex)


@pytest.fixture
def backend(request, tmp_path) -> Backend:
    """Embedded. A test that is marked `both_stores` runs on PostgreSQL and a Chroma server too."""
    if getattr(request, "param", "") != "shared":
        return Backend()
    shared = request.getfixturevalue("shared")
    save_connection(shared, shared.folder_in(tmp_path / "library"))  # so that the test can reopen it by its folder
    return shared


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_stores") and "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["embedded", "shared"], indirect=True)


@pytest.fixture
def write(tmp_path: Path) -> Callable[[str, str], Path]:
    """Writes a file into the folder "papers"."""

    def write_file(name: str, text: str) -> Path:
        file = tmp_path / "papers" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    return write_file


@pytest.fixture
def work(monkeypatch):
    """What was read, extracted and embedded. Worker processes are not seen. The real functions still run."""
    done = {"read": [], "extracted": [], "embedded": []}

    def watch(owner, name, kind, items):
        real = getattr(owner, name)

        def watched(*arguments, **named):
            done[kind] += items(*arguments)
            return real(*arguments, **named)

        monkeypatch.setattr(owner, name, watched)

    watch(jobs, "read_file", "read", lambda file, *_: [file.name])
    watch(preparation, "extract_mentions", "extracted", lambda passages, *_: [text for text, _ in passages])
    watch(Embedder, "embed_passages", "embedded", lambda _, texts, *more: texts)

    def take():
        taken = dict(done)
        done.update({kind: [] for kind in done})
        return taken

    return take
