"""Chooses the next token: the likeliest, or the likeliest that a JSON schema allows."""

import ctypes
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minirag_core.errors import ModelError
from minirag_core.models.chat import Schema
from minirag_core.models.llama.runtime import llama_cpp

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])  # llama_token_data
_LIKELY = 64


@contextmanager
def sampling(weights: Any, context: Any, schema: Schema | None) -> Iterator[Callable[[], int]]:
    llama = llama_cpp()
    vocab = llama.llama_model_get_vocab(weights)
    if schema:
        sampler = llama.llama_sampler_init_grammar(vocab, _grammar(schema).encode(), b"root")
        if not sampler:
            raise ModelError("llama.cpp cannot follow this JSON schema.")
        sample = partial(_likeliest_allowed, sampler, context, llama.llama_vocab_n_tokens(vocab))
    else:
        sampler = llama.llama_sampler_init_greedy()
        sample = partial(llama.llama_sampler_sample, sampler, context, -1)
    try:
        yield sample
    finally:
        llama.llama_sampler_free(sampler)


def _grammar(schema: Schema) -> str:
    try:
        grammar: str = llama_cpp().llama_grammar.json_schema_to_gbnf(json.dumps(schema))
    except (AssertionError, ValueError, KeyError, RecursionError) as error:
        raise ModelError(f"llama.cpp cannot follow this JSON schema: {error}") from error
    return grammar.replace(r'[^"\\]', r'[^"\\\x00-\x1f]')  # its strings may hold line breaks, and JSON's may not


def _likeliest_allowed(grammar: Any, context: Any, size: int) -> int:
    """Checking the whole vocabulary takes longer than the model does, and its first choice nearly always passes."""
    logits = np.ctypeslib.as_array(llama_cpp().llama_get_logits_ith(context, -1), (size,))
    for tokens in _widening(logits):
        allowed = _allowed(grammar, tokens)
        if len(allowed):
            token = int(allowed[logits[allowed].argmax()])
            llama_cpp().llama_sampler_accept(grammar, token)
            return token
    raise ModelError("The model has no token that fits the JSON schema. Choose another model.")


def _widening(logits: NDArray[np.float32]) -> Iterator[NDArray[np.intp]]:
    yield np.array([logits.argmax()])
    yield np.argpartition(logits, -_LIKELY)[-_LIKELY:]
    yield np.arange(len(logits))


def _allowed(grammar: Any, tokens: NDArray[np.intp]) -> NDArray[np.intp]:
    llama = llama_cpp()
    candidates = np.zeros(len(tokens), _CANDIDATE)
    candidates["id"] = tokens
    array = llama.llama_token_data_array(candidates.ctypes.data_as(llama.llama_token_data_p), len(tokens), -1, False)
    llama.llama_sampler_apply(grammar, ctypes.byref(array))
    return np.extract(candidates["logit"] == 0, tokens)
