from hypothesis import given
from hypothesis import strategies as st

from minirag_core.answering.stream import with_citations
from minirag_core.records import Sentence

WORDS = st.sampled_from(
    ["Dr.", "Keller", "pays", "3.5", "euros.", "Yes!", "Why?", "\n", "\n\n", "1.", "你好。", "a[0]"]
)


@given(st.lists(WORDS, max_size=20).map(" ".join), st.integers(1, 9))
def test_marks_aside_the_models_text_comes_through_however_it_is_split(text, size):
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    items = list(with_citations(pieces, lambda _: ()))
    shown = "".join(item for item in items if isinstance(item, str))
    assert shown.replace(" [unsupported]", "") == text.strip()
    assert shown.count(" [unsupported]") == sum(isinstance(item, Sentence) for item in items)


def test_headings_and_code_claim_nothing_and_get_no_mark():
    items = with_citations(["## Steps\nRun this:\n```sh\nmake all\n```\nIt builds."], lambda _: ())
    shown = "".join(item for item in items if isinstance(item, str))
    assert shown == "## Steps\nRun this:\n```sh\nmake all\n```\nIt builds. [unsupported]"
