"""Runs a small BERT-family model. The embedder and the reranker are each one of these."""

import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from tokenizers import CompiledTokenizer, Encoding, Tokenizer, Truncation

from minirag_core.errors import ModelError
from minirag_core.models.hub import fetch

if TYPE_CHECKING:
    from minirag_core.models.bert_graph import Head

_GRAPH_VERSION = 1  # raise it with any change to bert_graph, so that cached graphs are built again
_MOST_THREADS = 8
_BUNDLED = Path(__file__).with_name("built_in")  # where an installer puts them, so that nothing is fetched
_RETRY_SECONDS = 60  # without a network, not every search should wait for the download to fail


class Encoder:
    """Loads on first use, and is safe to share between threads."""

    def __init__(self, repository: str, head: Head) -> None:
        self._repository = repository
        self._head: Head = head
        self._loading = Lock()
        self._failure: tuple[float, ModelError] | None = None
        self._loaded: tuple[CompiledTokenizer, Any] | None = None

    @property
    def tokenizer(self) -> CompiledTokenizer:
        return self.load()[0]

    def load(self) -> tuple[CompiledTokenizer, Any]:
        with self._loading:
            if self._loaded is None:
                if self._failure and monotonic() < self._failure[0]:
                    raise self._failure[1]
                try:
                    self._loaded = self._open()
                except ModelError as error:
                    self._failure = monotonic() + _RETRY_SECONDS, error
                    raise
            return self._loaded

    def encode(self, inputs: Sequence[str | tuple[str, str]], window: int | None = None) -> list[Encoding]:
        truncation = Truncation(window) if window else None
        return self.tokenizer.encode_batch(inputs, encode_special_tokens=True, padding=None, truncation=truncation)

    def run(self, sequences: Sequence[tuple[list[int], list[int]]]) -> list[NDArray[np.float32]]:
        """The model's output for each pair of token ids and token types."""
        session = self.load()[1]

        def run_one(sequence: tuple[list[int], list[int]]) -> NDArray[np.float32]:
            ids, types = np.array(sequence, dtype=np.int64)[:, None]
            positions = np.arange(ids.size, dtype=np.int64)[None]
            return np.asarray(session.run(None, {"ids": ids, "types": types, "positions": positions})[0][0])

        if len(sequences) < 2:
            return list(map(run_one, sequences))
        # A sequence to a core: no padding, and no threads that wait for each other inside an operator.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(run_one, sequences))

    def save(self, folder: Path) -> None:
        """For an installer to bundle."""
        (folder / self._repository).mkdir(parents=True)
        shutil.copyfile(fetch(self._repository, "tokenizer.json"), folder / self._repository / "tokenizer.json")
        shutil.copyfile(self._graph_file(), folder / self._repository / "model.onnx")

    def _open(self) -> tuple[CompiledTokenizer, Any]:
        try:
            if (graph := _BUNDLED / self._repository / "model.onnx").exists():
                return Tokenizer.from_file(str(graph.with_name("tokenizer.json"))).compile(), _open_session(graph)
            tokenizer = Tokenizer.from_file(str(fetch(self._repository, "tokenizer.json"))).compile()
            graph = self._graph_file()
            try:
                return tokenizer, _open_session(graph)
            except Exception:  # a damaged file in the cache would otherwise fail every run from now on
                graph.unlink(missing_ok=True)
                return tokenizer, _open_session(self._graph_file())
        except ModelError:
            raise
        except Exception as error:  # these libraries share no base class for their errors
            raise ModelError(f"The model {self._repository} cannot be loaded: {error}") from error

    def _graph_file(self) -> Path:
        weights = fetch(self._repository, "model.safetensors")
        identity = sha256(f"{weights} {weights.stat().st_size} {self._head} {_GRAPH_VERSION}".encode()).hexdigest()
        file = user_cache_path("minirag", appauthor=False) / "encoders" / f"{identity[:24]}.onnx"
        if not file.exists():
            from safetensors.numpy import load_file

            from minirag_core.models.bert_graph import build_graph

            config = json.loads(fetch(self._repository, "config.json").read_bytes())
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_suffix(f".{os.getpid()}-{id(self)}")
            draft.write_bytes(build_graph(config, load_file(weights), self._head).SerializeToString())
            draft.replace(file)
        return file


def _open_session(file: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
