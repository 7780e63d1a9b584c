"""Starting llama.cpp, loading weights, and stopping it at once."""

import ctypes
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from minirag_core.errors import ModelError


@cache
def llama_cpp() -> Any:
    """The llama_cpp package, imported on first use because that is slow."""
    try:
        import llama_cpp as package
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelError(f"llama.cpp cannot be started. Reinstall it, or use Ollama. ({error})") from error
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)  # at any lower level it prints
    package.llama_backend_init()
    return package


class Brake:
    """Stops llama.cpp in the middle of a batch, which can take many seconds.

    llama.cpp asks whether to stop hundreds of times a token, and a Python callback would wait for the GIL
    each time. So the callback is C's strlen, on a string that is empty until the brake is pulled.
    """

    def __init__(self) -> None:
        self._flag = ctypes.create_string_buffer(2)

    def pull(self) -> None:
        self._flag.value = b"!"

    @contextmanager
    def fitted_to(self, context: Any) -> Iterator[None]:
        llama = llama_cpp()
        strlen = ctypes.CDLL("msvcrt" if sys.platform == "win32" else None).strlen
        llama.llama_set_abort_callback(context, ctypes.cast(strlen, llama.ggml_abort_callback), self._flag)
        try:
            yield
        finally:
            llama.llama_set_abort_callback(context, llama.ggml_abort_callback(), None)


def on_best_device[Loaded](load: Callable[[bool], Loaded]) -> Loaded:
    """`load` is told whether to use the graphics card."""
    if llama_cpp().llama_supports_gpu_offload():
        with suppress(ModelError):  # the model may be too large for the card, and still fit in main memory
            return load(True)
    return load(False)


def load_weights(file: Path, on_gpu: bool) -> Any:
    options = llama_cpp().llama_model_default_params()
    options.n_gpu_layers = -1 if on_gpu else 0
    if weights := llama_cpp().llama_model_load_from_file(os.fsencode(file), options):
        return weights
    raise ModelError(f"{file} cannot be loaded. Check that it is a complete GGUF file, and fits in memory.")


def context_options(window: int, batch_tokens: int, on_gpu: bool) -> Any:
    options = llama_cpp().llama_context_default_params()
    options.n_ctx = window
    options.n_batch = options.n_ubatch = batch_tokens
    processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options.n_threads_batch = processors
    # Writing is bound by memory: beyond the physical cores, which are about half, threads only contend.
    options.n_threads = min(processors, max(4, processors // 2))
    options.op_offload = on_gpu
    return options


def batch_of(tokens: list[int]) -> tuple[Any, object]:
    """A batch, and the array that it points into, which must be kept for as long as it is used."""
    array = (ctypes.c_int32 * len(tokens))(*tokens)
    return llama_cpp().llama_batch_get_one(array, len(tokens)), array
