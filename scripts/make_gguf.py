"""Converts a SmolLM2 Instruct model to GGUF, for tests and benchmarks, and prints the file's path.

python scripts/make_gguf.py HuggingFaceTB/SmolLM2-1.7B-Instruct Q4_0
"""

import argparse
import ctypes
import json
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from minirag_core.models.hub import fetch

TEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def make_gguf(repository: str = TEST_MODEL, quantisation: str = "Q8_0") -> Path:
    """Return the converted model, from the user's cache if it was made before."""
    target = user_cache_path("minirag") / "gguf" / f"{Path(repository).name}-{quantisation}.gguf"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as drafts:
            exact, quantised = Path(drafts, "exact.gguf"), Path(drafts, "quantised.gguf")
            _convert(repository, exact)
            _quantise(exact, quantised, quantisation)
            quantised.replace(target)
    return target


def _convert(repository: str, target: Path) -> None:
    config = _json(repository, "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(Path(repository).name)
    _add_architecture(writer, config)
    _add_tokenizer(writer, repository, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, bits in _bfloat16_tensors(fetch(repository, "model.safetensors")):
        gguf_name = names.get_name(name, try_suffixes=[".weight"])
        assert gguf_name, f"{name} is no part of a Llama model"
        if name.endswith("q_proj.weight"):
            bits = _interleave_for_rope(bits, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            bits = _interleave_for_rope(bits, config["num_key_value_heads"])
        if bits.ndim == 1:  # llama.cpp wants norms in float32, whose upper half is a bfloat16
            writer.add_tensor(gguf_name, (bits.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(gguf_name, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, repository: str, config: dict[str, Any]) -> None:
    tokenizer = _json(repository, "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_json(repository, "tokenizer_config.json")["chat_template"])


def _bfloat16_tensors(file: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Each tensor's raw bits. The safetensors package cannot give bfloat16 to numpy."""
    with file.open("rb") as source:
        header = json.loads(source.read(int.from_bytes(source.read(8), "little")))
        data = np.memmap(file, np.uint8, "r", offset=source.tell())
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        if tensor["dtype"] != "BF16":
            raise ValueError(f"{name} is {tensor['dtype']}; only bfloat16 weights can be converted")
        start, end = tensor["data_offsets"]
        yield name, data[start:end].view(np.uint16).reshape(tensor["shape"])


def _interleave_for_rope(rows: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Transformers rotates a head's two halves against each other; llama.cpp rotates neighbours."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _quantise(source: Path, target: Path, quantisation: str) -> None:
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantisation}")
    if llama_cpp.llama_model_quantize(bytes(source), bytes(target), ctypes.pointer(options)):
        raise RuntimeError(f"llama.cpp could not quantise the model to {quantisation}")


def _json(repository: str, filename: str) -> Any:
    return json.loads(fetch(repository, filename).read_bytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", nargs="?", default=TEST_MODEL)
    parser.add_argument("quantisation", nargs="?", default="Q8_0", choices=["Q4_0", "Q4_K_M", "Q8_0"])
    print(make_gguf(**vars(parser.parse_args())))
