"""Writes a tiny GGUF model whose next token depends only on the previous one, so that its reply is scripted."""

from itertools import chain, pairwise

import gguf
import numpy as np

END_OF_TURN = "<|im_end|>"
CONTROL_TOKENS = [END_OF_TURN, "<|im_start|>", "[THINK]", "[/THINK]"]
CONTROL_TOKENS += ["<|channel|>", "<|message|>", "<|start|>", "<|end|>", "<|return|>", "<|call|>"]
USER_DEFINED_TOKENS = ["<think>", "</think>"]  # as in Qwen3
CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant"
THINKING_TOKENS = [f" step{index}" for index in range(30)]
ANSWER_TOKENS = ["Paris", " it", " is."]
_EMBEDDING_WIDTH = 384  # at least the vocabulary size, since embeddings are one-hot
_FEED_FORWARD_WIDTH = 32


def write_scripted_gguf(path, template, *scripts):
    """Each script is a list of tokens: the last token of the prompt, then the reply. A token has one successor."""
    byte_characters = gguf.vocab.bytes_to_unicode()

    def encode(text):
        return "".join(byte_characters[byte] for byte in text.encode())

    token_types = dict.fromkeys([*byte_characters.values(), "\u0100\u0100"], gguf.TokenType.NORMAL)
    token_types |= dict.fromkeys(map(encode, chain(*scripts)), gguf.TokenType.NORMAL)
    token_types |= dict.fromkeys(CONTROL_TOKENS, gguf.TokenType.CONTROL)
    token_types |= dict.fromkeys(USER_DEFINED_TOKENS, gguf.TokenType.USER_DEFINED)
    token_ids = {token: index for index, token in enumerate(token_types)}
    output = np.zeros((len(token_ids), _EMBEDDING_WIDTH), np.float32)
    output[token_ids[END_OF_TURN]] = 0.5  # the successor of any token that has no other
    for previous, following in chain(*map(pairwise, scripts)):
        output[token_ids[encode(following)], token_ids[encode(previous)]] = 1

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(_EMBEDDING_WIDTH)
    writer.add_feed_forward_length(_FEED_FORWARD_WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(6)
    writer.add_head_count_kv(6)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(list(token_types))
    writer.add_token_types(list(token_types.values()))
    writer.add_token_merges(["\u0100 \u0100"])  # the format requires one; this joins two NUL bytes
    writer.add_bos_token_id(token_ids["<|im_start|>"])
    writer.add_eos_token_id(token_ids[END_OF_TURN])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)
    writer.add_tensor("token_embd.weight", np.eye(*output.shape, dtype=np.float32))
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(_EMBEDDING_WIDTH, np.float32))
    shapes = dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), (_EMBEDDING_WIDTH, _EMBEDDING_WIDTH))
    shapes |= dict.fromkeys(("ffn_gate", "ffn_up"), (_FEED_FORWARD_WIDTH, _EMBEDDING_WIDTH))
    shapes["ffn_down"] = (_EMBEDDING_WIDTH, _FEED_FORWARD_WIDTH)
    for name, shape in shapes.items():
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros(shape, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
