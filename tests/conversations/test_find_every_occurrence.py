"""`rag.find` against a real index."""

import csv
import string
from datetime import date
from itertools import product
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minirag_core import InvalidInput, MiniRAG
from minirag_core.retrieval import finding
from minirag_core.retrieval.finding_records import FindParam
from minirag_core.text.literal import literal_text, literal_words

FILES = {
    "lease.txt": "Date: 2026-03-01\n\nMarta Keller pays the monthly rent. The rent is 950 euros.",
    "advert.md": "Date: 2025-12-31\n\nA rental flat, rent monthly, no deposit. To be or not to be there.",
    "deposit.TXT": "Date: 2026-03-02\n\nThe deposit went to Tomas Berg by e-mail.",
    "cafe.txt": "Zoë met Jose\u0301 at the CAFÉ in the Straße.",
    "beijing.txt": "我们明天去北京大学开会。京北不是北京。",
    "sums.txt": "=SUM(A1:A9) is the formula;=1+1 too.",
    "endings.txt": "\n\n".join(f"Section code k{a}{b}" for a, b in product("abcdefghij", repeat=2)),
}


@pytest.fixture(scope="module")
def rag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("find")
    (folder / "files").mkdir()
    for name, text in FILES.items():
        (folder / "files" / name).write_text(text, encoding="utf-8")
    with MiniRAG(folder / "library", chunk_size=32) as rag:
        rag.add(folder / "files")
        rag.insert("A pasted rent note.", "pasted")
        yield rag


def names(rag, query, **options):
    found = rag.find(query, FindParam(**options))
    listed = [each.passage.document.rsplit("/")[-1].split(".")[0] for each in found.occurrences]
    assert (found.total, found.documents) == (len(listed), len(set(listed)))
    return listed if "order" in options else set(listed)


def highlighted(found):
    return [each.snippet[start:end] for each in found.occurrences for start, end in each.highlights]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rent", "lease advert pasted"),
        ("monthly rent", "lease advert"),
        ('"monthly rent"', "lease"),
        ("“monthly rent”", "lease"),
        ("rent AND deposit", "advert"),
        ("euros OR deposit", "lease advert deposit"),
        ("rent NOT deposit", "lease pasted"),
        ("rent -deposit", "lease pasted"),
        ('rent -"monthly rent"', "advert pasted"),
        ("euros OR rent deposit", "lease advert"),
        ("(euros OR rent) deposit", "advert"),
        ("rent NOT (euros OR deposit)", "pasted"),
        ("NOT rent NOT code NOT the", "beijing"),
        ('"to be or not to be"', "advert"),
        ("e-mail", "deposit"),
        ("renta*", "advert"),
        ("renta", ""),
        ("zoe josé cafe strasse", "cafe"),
        ("北京大学", "beijing"),
        ("大学北京", ""),
        ("euros OR", "lease"),
        ("(euros AND NOT", "lease"),
        (') "monthly rent', "lease"),
        ("  * - () ", ""),
    ],
)
def test_syntax(rag, query, expected):
    assert names(rag, query) == set(expected.split())


def test_only_the_word_being_typed_is_unfinished(rag):
    assert names(rag, "depo", typing=True) == {"advert", "deposit"}
    assert names(rag, '"monthly re', typing=True) == {"lease"}
    assert names(rag, "depo ", typing=True) == names(rag, '"depo"', typing=True) == set()
    assert names(rag, "rent -d", typing=True) == names(rag, "rent")


@pytest.mark.parametrize("most", [10_000, 20])
def test_a_phrase_with_a_hundred_endings_misses_none(rag, monkeypatch, most):
    monkeypatch.setattr(finding, "_MOST_ENDINGS", most)
    assert len(set(highlighted(rag.find('"code k*"', limit=1000)))) == 100


def test_every_match_is_highlighted_as_it_was_written(rag):
    assert highlighted(rag.find("rent euros NOT deposit")) == ["rent", "rent", "euros"]
    assert highlighted(rag.find("cafe jose strasse"))[1:] == ["CAFÉ", "Straße"]
    assert highlighted(rag.find("北京")) == ["北京", "北京"]
    (found,) = rag.find('"monthly rent"').occurrences
    ((start, end),) = found.matches
    assert rag.document_text(found.passage.document_id)[found.passage.start :][start:end] == "monthly rent"


def test_filters(rag):
    both = "rent OR deposit"
    assert names(rag, both, since=date(2026, 3, 1)) == {"lease", "deposit"}
    assert names(rag, both, until=date(2026, 3, 1)) == {"lease", "advert"}
    assert names(rag, both, types=["txt"]) == {"lease", "deposit"}
    assert names(rag, both, types=[".md", ""]) == {"advert", "pasted"}
    assert names(rag, both, entity="marta keller") == names(rag, "", entity="Marta Keller") == {"lease"}
    assert names(rag, both, documents=[rag.documents("pasted")[0].id]) == {"pasted"}
    assert names(rag, both, documents=[]) == set()
    assert rag.find.types() == ["", ".md", ".txt"]


def test_what_has_no_date_comes_last_in_both_orders(rag):
    assert names(rag, "rent OR deposit", order="newest") == ["deposit", "lease", "advert", "pasted"]
    assert names(rag, "rent OR deposit", order="oldest") == ["advert", "lease", "deposit", "pasted"]


@pytest.mark.parametrize("order", ["relevance", "newest", "oldest", "document"])
def test_pages_add_up_to_the_whole(rag, order):
    param = FindParam(order=order)
    whole = rag.find("code OR rent", param, limit=1000)
    pages = [rag.find("code OR rent", param, offset, 4) for offset in range(0, whole.total + 4, 4)]
    assert [each for page in pages for each in page.occurrences] == whole.occurrences
    assert whole.total == len(whole.occurrences) > 10


PARTS = ["rent", "the", "北京", "AND", "OR", "NOT", " ", " ", *string.punctuation, "“", "\ud800", "\0", "½", "é"]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join) | st.text(), st.booleans())
def test_nothing_that_is_typed_is_an_error(rag, query, typing):
    found = rag.find(query, FindParam(typing=typing), limit=1000)
    assert found.total == len(found.occurrences)
    for each in found.occurrences:
        shown = [each.snippet[start:end].split() for start, end in each.highlights]
        assert shown == [each.passage.text[start:end].split() for start, end in each.matches]


def test_the_longest_queries(rag):
    assert names(rag, "(" * 990 + "euros") == names(rag, "NOT " * 240 + "euros") == {"lease"}
    with pytest.raises(InvalidInput, match="1,000 characters"):
        rag.find("a" * 1001)


@given(st.text())
def test_the_index_and_the_highlights_see_the_same_words(text):
    assert literal_text(text).split() == [word.text for word in literal_words(text)]


def test_export(rag, tmp_path):
    file = tmp_path / "found.csv"
    assert rag.find.export("formula OR 北京", file, FindParam(order="document")) == 2
    with file.open(encoding="utf-8-sig", newline="") as stream:
        rows = {row["Matches"]: row["Text"] for row in csv.DictReader(stream)}
    assert rows == {"北京, 北京": FILES["beijing.txt"], "formula": "'" + FILES["sums.txt"]}

    before, cancel = file.read_bytes(), Event()
    cancel.set()
    with pytest.raises(InvalidInput, match="cancelled"):
        rag.find.export("rent", file, cancel=cancel)
    assert file.read_bytes() == before
    assert list(tmp_path.iterdir()) == [file]
    with pytest.raises(InvalidInput, match="cannot be written"):
        rag.find.export("rent", tmp_path / "missing" / "found.csv")


def test_a_removed_document_is_not_found(rag):
    rag.insert("A passing walrus.", "walrus")
    assert names(rag, "walrus", types=[""]) == {"walrus"}
    rag.remove("walrus")
    assert names(rag, "walrus") == set()
