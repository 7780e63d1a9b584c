"""Openly licensed language models that suit a laptop."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import psutil

from minirag_core.libraries import default_library

_GB = 10**9
_LEFT_FOR_THE_REST = 2 * _GB  # the system, the window and the library
_CORES_FOR_LARGE = 8


def models_folder() -> Path:
    return default_library().with_name("models")


@dataclass(frozen=True)
class CatalogueModel:
    name: str
    title: str
    summary: str
    licence: str
    repository: str
    file: str
    size: int  # bytes; the hub has the last word
    memory: int  # bytes, estimated: the file, a context of 4,096 tokens, and working space

    @property
    def path(self) -> Path:
        return models_folder() / self.file

    @property
    def downloaded(self) -> bool:
        return self.path.is_file()

    @property
    def partial_size(self) -> int:
        """What an interrupted download has fetched."""
        from minirag_core.models.download import fetched_size

        return fetched_size(self.path)

    @property
    def settings(self) -> dict[str, str]:
        """The changes that make it the base model."""
        return {"llm_binding": "llama_cpp", "llm_model": str(self.path), "llm_binding_host": ""}

    def download(self, progress: Callable[[int, int], None] | None = None, cancel: Event | None = None) -> Path | None:
        """`progress` is given the bytes done and their total. None if cancelled; the next call goes on from there."""
        from huggingface_hub import hf_hub_url

        from minirag_core.models.download import Download

        url = hf_hub_url(self.repository, self.file)
        return Download(url, self.path, progress or (lambda *_: None), cancel or Event()).run()

    def delete(self) -> None:
        from minirag_core.models.download import delete_download

        delete_download(self.path)


_STANDARD = CatalogueModel(
    "qwen3-1.7b",
    "Qwen3 1.7B",
    "Quick on any laptop, and knows many languages.",
    "Apache-2.0",
    "unsloth/Qwen3-1.7B-GGUF",
    "Qwen3-1.7B-Q4_K_M.gguf",
    1_107_409_472,
    2 * _GB,
)
_LARGE = CatalogueModel(
    "qwen3-4b",
    "Qwen3 4B Instruct",
    "Better answers, at less than half the speed. Knows many languages.",
    "Apache-2.0",
    "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
    2_497_281_120,
    36 * _GB // 10,
)
CATALOGUE = (
    _STANDARD,
    _LARGE,
    CatalogueModel(
        "smollm2-1.7b",
        "SmolLM2 1.7B Instruct",
        "English only. MiniRAG's benchmarks use this model.",
        "Apache-2.0",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF",
        "smollm2-1.7b-instruct-q4_k_m.gguf",
        1_055_000_000,
        22 * _GB // 10,
    ),
    CatalogueModel(
        "smollm3-3b",
        "SmolLM3 3B",
        "Between the two Qwen models in size. Six European languages.",
        "Apache-2.0",
        "ggml-org/SmolLM3-3B-GGUF",
        "SmolLM3-Q4_K_M.gguf",
        1_915_305_312,
        26 * _GB // 10,
    ),
    CatalogueModel(
        "phi-4-mini",
        "Phi-4 mini Instruct",
        "Microsoft's model of about the size of Qwen3 4B.",
        "MIT",
        "unsloth/Phi-4-mini-instruct-GGUF",
        "Phi-4-mini-instruct-Q4_K_M.gguf",
        2_491_874_272,
        36 * _GB // 10,
    ),
)


def fits(model: CatalogueModel) -> bool:
    return model.memory + _LEFT_FOR_THE_REST <= psutil.virtual_memory().total


def recommended() -> CatalogueModel:
    """The larger model only where it has memory to spare, and the cores to answer without a long wait."""
    roomy = psutil.virtual_memory().total >= 2 * (_LARGE.memory + _LEFT_FOR_THE_REST)
    return _LARGE if roomy and (psutil.cpu_count(logical=False) or 1) >= _CORES_FOR_LARGE else _STANDARD
