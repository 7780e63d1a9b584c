from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minirag_core.models.thinking import THINKING_PLACEHOLDER, THINKING_TAGS, ThinkingFilter, without_thinking

CASES = [
    ("<think>Let me see.</think>\n\nIn March.", "In March."),
    ("Yes, <think>or <b>no</b>?</think>twice<think>again</think>.", "Yes, twice."),
    ("<think>The reply ran out of tokens </thi", ""),
    ("Use the [THINK] tag. Then stop.", "Use the [THINK] tag. Then stop."),
    ("</think>In March.", "In March."),
    ("a < b, <thing> and List<T> end in <th", "a < b, <thing> and List<T> end in <th"),
    ("<<think>x</think>3", "<3"),
    ("[THINK]Lyon? [1][/THINK]Paris [2] [TH", "Paris [2] [TH"),
    ("<think>[/THINK] is Mistral's tag</think>Yes.", "Yes."),
    ("<|channel>thought\nHmm<channel|>Yes.", "Yes."),
    ("<|channel|>analysis<|message|>Hmm<|end|><|start|>assistant<|channel|>final<|message|>Yes.", "Yes."),
    ("<|channel|>final <|constrain|>json<|message|>{}<|end|>", "{}"),
]


@pytest.mark.parametrize(("reply", "shown"), CASES)
@given(cuts=st.sets(st.integers(0, 90)))
def test_thinking_is_removed_wherever_the_pieces_are_cut(reply: str, shown: str, cuts: set[int]) -> None:
    pieces = [reply[start:end] for start, end in pairwise([0, *sorted(cuts), 1000])]
    assert "".join(without_thinking(pieces)) == shown


def test_plain_text_is_not_held_back() -> None:
    pieces = iter(["In", " March."])
    assert next(without_thinking(pieces)) == "In"
    assert list(pieces) == [" March."]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("Let me see.\n</think>\n\nIn March.", "In March."), ("Hmm[/THINK]Yes.", "Yes."), ("No tag.<|end|>", "No tag.")],
)
def test_prefilled_reply_drops_text_before_the_end_tag(reply: str, expected: str) -> None:
    assert "".join(ThinkingFilter(is_prefilled=True).filter_deltas(reply)) == expected


@pytest.mark.parametrize("thinking", ["Hmm</think>", THINKING_PLACEHOLDER])
def test_prefilled_reply_streams_once_thinking_has_ended(thinking: str) -> None:
    deltas = iter([thinking, "In", " March."])
    assert next(ThinkingFilter(is_prefilled=True).filter_deltas(deltas)) == "In"
    assert list(deltas) == [" March."]


FRAGMENTS = [*THINKING_TAGS, *THINKING_TAGS.values(), "<|channel|>", "final", "analysis", "<|message|>", "<|end|>"]
FRAGMENTS += ["<|start|>", "assistant", "<", "[", "</", "think>", " ", "\n", "text"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.sets(st.integers(0, 200)), st.booleans())
def test_filtered_text_is_independent_of_chunking(reply: str, offsets: set[int], is_prefilled: bool) -> None:
    chunks = [reply[start:end] for start, end in pairwise([0, *sorted(offsets), None])]
    results = {"".join(ThinkingFilter(is_prefilled).filter_deltas(deltas)) for deltas in ([reply], chunks, reply)}
    assert len(results) == 1
