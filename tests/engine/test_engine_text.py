"""Sentences, passages, dates and names."""

import subprocess
import sys
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minirag_core import Citation, Sentence, cited_sources, read_file
from minirag_core.graph.instant import extract_mentions
from minirag_core.indexing.chunking import chunk
from minirag_core.indexing.dateline import find_dateline
from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.reading import read_text
from minirag_core.text import literal, words
from minirag_core.text.dates import find_dates
from minirag_core.text.sentences import sentence_spans
from minirag_core.text.words import estimate_tokens, name_key, terms

PIECES = ["Ann Lee", "Bob: ", "word ", "Dr. ", ". ", "? ", "\n", "\n\n", "# ", " ", '"', "(", ")", "東京。", "é", "🐝",
          "3.5", "1 May 2020", " of ", "x" * 90, "\u00a0", "\u0301"]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), min_size=10, max_size=80).map("".join)


def unspaced(text):
    return "".join(text.split())


@given(TEXTS)
def test_sentences_cover_the_text_once(text):
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    assert unspaced("".join(sentences)) == unspaced(text)
    assert all(each and each == each.strip() for each in sentences)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee paid $3.50 on Jan. 5.", "Was it enough?", '"Yes."', "J. K. Rowling agreed."],
        ["1. Boil the water.", "Pour it."],
        ["東京は晴れです。", "大阪は雨です。"],
        ["This line is wrapped by the\neditor.", "This is not."],
    ],
)
def test_sentence_boundaries(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@given(TEXTS, st.integers(20, 60), st.integers(0, 10))
def test_passages_cover_the_text_within_their_size_and_overlap(text, size, overlap):
    reading = read_text(text)
    chunks = chunk(reading, size, overlap)
    covered = {at for each in chunks for at in range(each.start, each.end)}
    assert all(at in covered or character.isspace() for at, character in enumerate(reading.text))
    assert all(0 < estimate_tokens(reading.text[each.start : each.end]) <= size for each in chunks)
    for one, following in pairwise(chunks):
        assert one.start < following.start
        assert estimate_tokens(reading.text[following.start : one.end]) <= overlap


@given(TEXTS, TEXTS)
def test_any_text_gives_mentions_that_lie_in_it(text, title):
    text = f"Ann Lee met {text}".strip()
    (mentions,) = extract_mentions([(text, "")], title[:40])
    assert all(each.key and 0 <= each.start < each.end <= len(text) for each in mentions)
    assert all(term and " " not in term for term in text_terms(text))


def test_overlap_repeats_whole_sentences():
    reading = read_text(" ".join(f"Sentence number {n} ends here." for n in range(30)))
    shared = [reading.text[b.start : a.end] for a, b in pairwise(chunk(reading, 40, 10))]
    assert len(shared) > 3
    assert all(each.startswith("Sentence") and each.endswith("here.") for each in shared)


def test_chat_messages_stay_whole(tmp_path):
    messages = [f"{('Ann', 'Bob Ray')[n % 2]}: " + "This is so. " * (n % 5) + "Bye!" for n in range(30)]
    (tmp_path / "chat.txt").write_text("\n".join(messages))
    reading = read_file(tmp_path / "chat.txt")
    chunks = chunk(reading, 30, 0)
    assert len(chunks) > 5
    assert [line for each in chunks for line in reading.text[each.start : each.end].split("\n")] == messages


PATHOLOGICAL = r"""
from minirag_core import Document, Status
from minirag_core.indexing.recipes import Chunking
from minirag_core.indexing.keyword_entries import text_terms
from minirag_core.indexing.preparation import prepare
from minirag_core.reading import Block, BlockKind, Reading
document = Document(1, "a", False, Status.WAITING, None, "", None, 0, 0)
for unit in (".", "A. ", "a", "1", " ", "\n", '"A', "Of ", "Aa-", "1.", "\u6771", "a\u0301", "?)"):
    text = "x" + unit * (100_000 // len(unit)) + "x"
    reading = Reading(text, [Block(BlockKind.TEXT, 0, len(text), None, "")], None)
    for passage in prepare(document, reading, None, Chunking(140, 0)).passages:
        text_terms(passage.text)
print("finished")
"""


def test_pathological_text_does_not_hang_indexing():
    # Seconds if linear, hours if quadratic. A regular expression can be stopped only with its process.
    run = subprocess.run([sys.executable, "-c", PATHOLOGICAL], capture_output=True, text=True, timeout=600)
    assert run.stdout.strip() == "finished", run.stderr


@pytest.mark.parametrize(
    "spelling",
    ["2026-04-23", "2026/4/23", "20260423", "20260423_11:00", "2026-04-23T11:00:05Z", "23.04.2026", "4/23/2026",
     "23 April 2026", "23rd of April, 2026", "April 23, 2026", "Apr. 23rd 2026", "23-Apr-2026", "APRIL 23 2026",
     "2026年4月23日", "23. April 2026", "23\u00a0April\u00a02026", "April\u202f23,\u00a02026"],
)  # fmt: skip
def test_a_date_in_any_spelling(spelling):
    assert [date.day for date in find_dates(f"It was due {spelling}, they said.")] == ["2026-04-23"]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("01/02/2024", [("2024-02-01", "2024-01-02")]),
        ("in March 2020", [("2020-03",)]),
        ("on 29 February", [("--02-29",)]),
        ("2023-02-29", []),
        ("these 3 may differ", []),
        ("version 1.2.3 costs 1,20260423", []),
    ],
)
def test_partial_ambiguous_and_false_dates(text, readings):
    assert [date.readings for date in find_dates(text)] == readings


@pytest.mark.parametrize(
    ("text", "file_name", "date"),
    [
        ("Time: 20260423_11:00\nAnn: Hello.", "chat", "2026-04-23T11:00"),
        ("Big news\nBy Ann Lee, published 23 April 2026\nIt rained.", "news", "2026-04-23"),
        ("[23/04/2026, 11:00] Ann: Hello.", "chat", "2026-04-23"),
        ("It rained.", "minutes-2026-04-23", "2026-04-23"),
        ("Ann Lee was born on 23 April 1926 in Leeds.", "ann", None),
        ("Ann: See you 23 April 2026", "chat", None),
    ],
)
def test_a_documents_own_date(text, file_name, date):
    assert find_dateline(text, "", file_name).date == date


def entities(text):
    return {mention.name: mention.type for mention in extract_mentions([(text, "")], "")[0]}


def test_names_get_their_types():
    text = 'Yesterday Dr. Okafor left the Bank of England read "Silent Spring" in Lisbon on 2 May 2020. Walking helps.'
    assert entities(text) == {
        "Okafor": "person",
        "Bank of England": "organisation",
        "Silent Spring": "work",
        "Lisbon": "place",
        "2020-05-02": "date",
    }


def test_speakers_are_people_and_field_labels_are_not():
    assert entities("Subject: lunch\nLiHua: hello there\nbob: hi") == {"Li Hua": "person", "bob": "person"}


def test_a_surname_joins_its_full_name_only_when_one_person_has_it():
    assert set(entities("Marta Quill keeps bees. We thanked Quill.")) == {"Marta Quill"}
    assert "Quill" in entities("Marta Quill married Ivan Quill. We thanked Quill.")


def test_a_no_break_space_does_not_split_a_name():
    assert list(map(name_key, entities("We thanked Marta\u00a0Quill."))) == ["martaquill"]


def test_terminal_colour_codes_are_not_text():
    assert read_text("\x1b[1;32mBuild passed\x1b[0m\x1b[K [32m]").text == "Build passed [32m]"


def test_spellings_of_a_name_meet():
    assert {name_key(each) for each in ("Li Hua", "LiHua", "LI-HUA", "Lǐ Huá", "Ｌｉ Ｈｕａ")} == {"lihua"}
    assert set(terms("Li Hua")) < set(terms("LiHua"))


@given(st.text(st.sampled_from("aZ9 _-'’é\u0301\u00a0½東か\u3099ש\u05b0\n")))
def test_the_quick_ways_to_words_agree_with_the_patterns(text):
    assert words.terms(text) == [term for word in words.WORD.findall(text) for term in words.word_terms(word)]
    assert literal.literal_text(text).split() == [each.text for each in literal.literal_words(text)]


@pytest.mark.parametrize(("name", "label", "said"), [("a.pptx", None, "slide 3"), ("a.pdf", "iv", "page iv")])
def test_a_plain_chat_names_a_place_as_the_window_does(name, label, said):
    cited = Sentence("So.", (Citation(1, 1, name, 1, 3, 0, 3, "So.", label),))
    assert cited_sources(SimpleNamespace(sentences=[cited])).endswith(f"`{name}`, {said}")
