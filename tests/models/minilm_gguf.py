"""The built-in English embedder as a GGUF file, so that llama.cpp and Ollama can be compared with it."""

import json

import gguf
import numpy as np
from safetensors.numpy import load_file

from minirag_core.models.embedder import EMBEDDERS, Embedder
from minirag_core.models.hub import fetch

REPOSITORY = EMBEDDERS["english"][0]
TEXTS = ["Bees make honey in summer.", "The lease ends on 31 March 2027."]


def write_minilm(file):
    config = json.loads(fetch(REPOSITORY, "config.json").read_bytes())
    writer = gguf.GGUFWriter(file, "bert")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    _add_vocabulary(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, tensor in load_file(fetch(REPOSITORY, "model.safetensors")).items():
        if not name.startswith(("pooler", "embeddings.position_ids")):
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return file


def _add_vocabulary(writer):
    ids = json.loads(fetch(REPOSITORY, "tokenizer.json").read_bytes())["model"]["vocab"]
    words = sorted(ids, key=ids.get)
    special = {word for word in words if word[0] == "[" and word[-1] == "]"}
    writer.add_tokenizer_model("bert")
    writer.add_token_list([w if w in special else w[2:] if w.startswith("##") else f"▁{w}" for w in words])
    writer.add_token_types([gguf.TokenType.CONTROL if word in special else gguf.TokenType.NORMAL for word in words])
    writer.add_token_type_count(2)
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_eos_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])


def assert_is_minilm(embedder):
    cosines = embedder.embed_questions(TEXTS) @ Embedder("english").embed_questions(TEXTS).T
    assert np.diag(cosines).min() > 0.97
    assert cosines[0, 1] < 0.3
    # Far more tokens than the window holds: the end must still be in some part.
    [parts] = embedder.embed_passages(["1 + 2, " * 200 + TEXTS[0] * 40])
    assert len(parts) > 1
    assert parts[-1] @ embedder.embed_questions(TEXTS)[0] > parts[0] @ embedder.embed_questions(TEXTS)[0] + 0.2
