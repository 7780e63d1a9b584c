"""Keeps a reasoning model's thinking out of its reply. Some models think even when told not to."""

import re
from collections.abc import Iterable, Iterator

# Start tag: end tag. A chat template may put the start tag in the prompt, so that the reply has only the end tag.
THINKING_TAGS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",  # Mistral
    "<seed:think>": "</seed:think>",
    "<mm:think>": "</mm:think>",  # MiniMax
    "<|START_THINKING|>": "<|END_THINKING|>",  # Cohere
    "<|channel>thought": "<channel|>",  # Gemma
}
# In gpt-oss's harmony format, only the body of the `final` channel is the answer.
_HARMONY_TAGS = {
    "<|channel|>analysis": "<|end|>",
    "<|channel|>commentary": "<|end|>",
    "<|channel|>final": "<|message|>",
}
HARMONY_TURN_START = "<|start|>assistant"
HARMONY_FINAL_HEADER = "<|channel|>final<|message|>"
# A binding yields this in place of thinking that the server sends in a separate field.
THINKING_PLACEHOLDER = "<think>...</think>"

_END_TAGS = THINKING_TAGS | _HARMONY_TAGS
_TAGS = {*_END_TAGS, *_END_TAGS.values(), HARMONY_TURN_START}
_TAG_PATTERN = re.compile(f"({'|'.join(map(re.escape, sorted(_TAGS)))})")
_TAG_PREFIXES = sorted({tag[:length] for tag in _TAGS for length in range(1, len(tag))}, key=len, reverse=True)


class ThinkingFilter:
    """Removes the thinking from one streamed reply. The text that remains does not depend on the chunking.

    With `is_prefilled`, the reply may begin inside a thinking block, so text is withheld until a block or the reply
    ends. Otherwise it is yielded as soon as it cannot be part of a tag.
    """

    def __init__(self, is_prefilled: bool = False) -> None:
        self.has_thinking = False
        self.has_answer = False
        self.has_leaked = False  # text was yielded before an end tag that had no start tag
        self._is_prefilled = is_prefilled

    def filter_deltas(self, deltas: Iterable[str]) -> Iterator[str]:
        """Yield the non-empty deltas of the answer, without its leading whitespace."""
        for delta in self._remove_blocks(deltas):
            if text := delta if self.has_answer else delta.lstrip():
                self.has_answer = True
                yield text

    def _remove_blocks(self, deltas: Iterable[str]) -> Iterator[str]:
        end_tag = None  # of the open block
        is_withholding = self._is_prefilled
        withheld: list[str] = []
        block: list[str] = []  # the open block's segments
        for segment in _split_at_tags(deltas):
            if segment == end_tag:
                end_tag, is_withholding, withheld, block = None, False, [], []
            elif end_tag:
                block.append(segment)
                self.has_thinking |= bool(segment.strip())
            elif segment in _END_TAGS:
                end_tag, block = _END_TAGS[segment], [segment]
            elif segment in THINKING_TAGS.values():
                self.has_leaked |= self.has_answer
                is_withholding, withheld = False, []
            elif segment in _TAGS:
                continue
            elif is_withholding:
                withheld.append(segment)
            else:
                yield segment
        yield from withheld
        if self.has_answer and end_tag in THINKING_TAGS.values():  # the answer only mentioned the start tag
            yield from block


def without_thinking(pieces: Iterable[str]) -> Iterator[str]:
    """Yield the text outside think tags as soon as it is known to be so, less the reply's leading space."""
    return ThinkingFilter().filter_deltas(pieces)


def find_pending_end_tag(prompt: str) -> str | None:
    """Return the end tag of the thinking block that `prompt` opens at its very end, if it does."""
    return next((end for start, end in THINKING_TAGS.items() if prompt.rstrip().endswith(start)), None)


def is_tag_token(token_text: str) -> bool:
    """Whether `ThinkingFilter` needs the text of this control token to recognise a tag."""
    return any(token_text in tag for tag in _TAGS)


def _split_at_tags(deltas: Iterable[str]) -> Iterator[str]:
    """Yield the same text, with every tag as a segment of its own."""
    partial_tag = ""
    for delta in deltas:
        *segments, tail = _TAG_PATTERN.split(partial_tag + delta)
        partial_tag = next(filter(tail.endswith, _TAG_PREFIXES), "")
        yield from segments
        yield tail.removesuffix(partial_tag)
    yield partial_tag
