"""Text to tokens, and back."""

import ctypes
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from minirag_core.errors import ModelError
from minirag_core.models.chat import Message
from minirag_core.models.llama.runtime import llama_cpp
from minirag_core.models.thinking import HARMONY_FINAL_HEADER, HARMONY_TURN_START, find_pending_end_tag, is_tag_token

_TOKEN_BREAK = "\uffff"  # a Unicode noncharacter, so no real text is lost by splitting at it


class Vocabulary:
    """Turns messages into tokens by the model's own chat template, and tokens into text."""

    def __init__(self, weights: Any, file: Path) -> None:
        llama = llama_cpp()
        self._vocab = llama.llama_model_get_vocab(weights)
        template = llama.llama_model_chat_template(weights, None)
        if not template:
            raise ModelError(f"{file} has no chat template. Choose an instruct or chat model.")
        self._begin = llama.llama_vocab_bos(self._vocab)
        begin, end = (
            llama.llama_vocab_get_text(self._vocab, token).decode() if token >= 0 else ""
            for token in (self._begin, llama.llama_vocab_eos(self._vocab))
        )
        try:
            self._template = llama.llama_chat_format.Jinja2ChatFormatter(template.decode(), end, begin)
        except Exception as error:
            raise ModelError(f"The chat template of {file} cannot be read. Choose another model. ({error})") from error
        markers = self._markers()
        self._marker_start = re.compile(f"(?={'|'.join(map(re.escape, markers.values())) or '(?!)'}).", re.DOTALL)
        self._think_tags = {token for token, text in markers.items() if is_tag_token(text)}
        self._is_harmony = "<|channel|>" in markers.values()

    def encode(self, messages: Sequence[Message]) -> list[int]:
        # A marker that is tokenised in two halves stays text. All else is tokenised as the model was trained.
        broken = [
            {**message, "content": self._marker_start.sub(rf"\g<0>{_TOKEN_BREAK}", message["content"])}
            for message in messages
        ]
        prompt = self._render(broken)
        if end_tag := find_pending_end_tag(prompt):  # some templates start the thinking whatever they are told
            prompt += f"\n{end_tag}\n\n"
        elif self._is_harmony and prompt.endswith(HARMONY_TURN_START):  # skip the analysis channel
            prompt += HARMONY_FINAL_HEADER
        tokens = [
            token for part in prompt.split(_TOKEN_BREAK) for token in tokenise(self._vocab, part, obey_markers=True)
        ]
        if llama_cpp().llama_vocab_get_add_bos(self._vocab) and tokens[:1] != [self._begin]:
            tokens.insert(0, self._begin)
        return tokens

    def has_prefilled_thinking(self, messages: Sequence[Message]) -> bool:
        """Whether the chat template opens a thinking block despite `enable_thinking=False`."""
        return find_pending_end_tag(self._render(list(messages))) is not None

    def spell(self, token: int) -> bytes:
        """Control tokens spell nothing, but for think tags, which the thinking filter has to see."""
        buffer = ctypes.create_string_buffer(1024)
        size = llama_cpp().llama_token_to_piece(self._vocab, token, buffer, len(buffer), 0, token in self._think_tags)
        return buffer.raw[: max(size, 0)]

    def ends_reply(self, token: int) -> bool:
        return bool(llama_cpp().llama_vocab_is_eog(self._vocab, token))

    def _render(self, messages: list[Message]) -> str:
        try:
            return str(self._template(messages=messages, enable_thinking=False).prompt)
        except Exception as error:  # a template is a program, and can raise anything
            if [message["role"] for message in messages[:2]] != ["system", "user"]:
                raise ModelError(f"The model's chat template refuses this conversation: {error}") from error
        system, user, *rest = messages  # Gemma 2 and early Mistral models have no system role
        return self._render([{"role": "user", "content": f"{system['content']}\n\n{user['content']}"}, *rest])

    def _markers(self) -> dict[int, str]:
        """The tokens that mean more than their text, such as <|im_end|>."""
        llama = llama_cpp()
        kinds = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED | llama.LLAMA_TOKEN_ATTR_UNKNOWN
        kind_of, text_of = _keeping_gil(llama.llama_vocab_get_attr), _keeping_gil(llama.llama_vocab_get_text)
        texts = {
            token: text_of(self._vocab, token).decode(errors="replace")
            for token in range(llama.llama_vocab_n_tokens(self._vocab))
            if kind_of(self._vocab, token) & kinds
        }
        return {token: text for token, text in texts.items() if len(text.strip()) > 1}


def tokenise(vocab: Any, text: str, obey_markers: bool = False, framed: bool = False) -> list[int]:
    """`framed` adds the tokens that the model expects around a text."""
    data = text.encode(errors="replace")
    into = partial(llama_cpp().llama_tokenize, vocab, data, len(data))
    tokens = (ctypes.c_int32 * (len(data) + 8))()
    count = into(tokens, len(tokens), framed, obey_markers)
    if count < 0:  # it tells how much room it needs
        tokens = (ctypes.c_int32 * -count)()
        count = into(tokens, len(tokens), framed, obey_markers)
    return list(tokens[:count])


def _keeping_gil(function: Any) -> Any:
    """For tiny calls in a long loop: beside a busy thread, each release of the GIL costs 5 ms."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype, *function.argtypes))
