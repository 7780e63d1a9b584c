import time
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minirag_core.reading import BlockKind, Reading, read_file, read_text


def blocks(reading: Reading) -> list[tuple[str, str, str]]:
    return [(block.kind, reading.text[block.start : block.end], block.heading) for block in reading.blocks]


def test_plain_text_keeps_its_lines_and_has_no_markup(tmp_path: Path) -> None:
    path = tmp_path / "CHAT.TXT"
    path.write_bytes(b"# Time: 08:38\r\nAda: hello\rBo: hi\r\n \r\n\r\nAda: bye\r\n")
    reading = read_file(path)
    assert blocks(reading) == [("text", "# Time: 08:38\nAda: hello\nBo: hi", ""), ("text", "Ada: bye", "")]
    assert reading.title is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_are_detected(tmp_path: Path, encoding: str) -> None:
    text = "Der Käse kostet 15,50 € und schmeckt sehr gut. Wir müssen später noch Brötchen für das Frühstück kaufen."
    path = tmp_path / "note.txt"
    path.write_bytes(text.encode(encoding))
    assert read_file(path).text == text


def test_an_accent_far_into_a_file_is_decoded(tmp_path: Path) -> None:
    path = tmp_path / "long.txt"
    path.write_text("plain words\n" * 30_000 + "café", encoding="utf-8")
    assert read_file(path).text.endswith("café")


def test_characters_get_one_spelling() -> None:
    assert read_text("\ufeffo\ufb03ce cafe\u0301\x00\x07 \ud800x²").text == "office café x²"


def test_markdown_headings_fences_and_tables() -> None:
    reading = read_text(
        "## Menu in C# ##\nOpen daily.\n#hashtag\n```sh\n# comment\n\nls\n```\n"
        "Drinks\n------\n| Item | Price |\n|:--|--:|\n| Tea \\| milk | 3 |\n| Water | |\n"
    )
    assert reading.title == "Menu in C#"
    assert blocks(reading) == [
        ("heading", "Menu in C#", "Menu in C#"),
        ("text", "Open daily.\n#hashtag", "Menu in C#"),
        ("text", "```sh\n# comment\n\nls\n```", "Menu in C#"),
        ("heading", "Drinks", "Drinks"),
        ("row", "Item: Tea | milk; Price: 3", "Drinks"),
        ("row", "Item: Water", "Drinks"),
    ]


def test_the_name_of_an_empty_column_is_kept() -> None:
    assert read_text("Name | Signature\n--|--\nAda | ").text == "Name; Signature\nName: Ada"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('---\ntitle: "Tea: a history"\n---\n# Chapter', "Tea: a history"),
        ("---\ndate: 2024-01-02\n---\n\n# Chapter", "Chapter"),
        ("First words.\n\n# Later", None),
        ("", None),
    ],
)
def test_markdown_title(text: str, title: str | None) -> None:
    assert read_text(text).title == title


@pytest.mark.parametrize("unit", [" ", "#", "# ", "`", "|", "-", "a|\n", "```\n", "\n", "\u0301\u0316", "1"])
def test_repetitive_text_is_read_quickly(unit: str) -> None:
    started = time.process_time()
    read_text(f"a|b\n{unit * 60_000}x`")
    assert time.process_time() - started < 3


MARKUP = st.sampled_from(["\n", "\n\n", "\r\n", "# ", "```", "|", "a|b\n-|-\n1|2\n", "---\n", "\0", "e\u0301", " "])


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(MARKUP | st.text(max_size=5), max_size=25).map("".join))
def test_blocks_tile_the_text(source: str) -> None:
    reading = read_text(source)
    texts = [text for _, text, _ in blocks(reading)]
    gaps = ["\n" if a.kind is b.kind is BlockKind.ROW else "\n\n" for a, b in pairwise(reading.blocks)]
    assert "".join(gap + text for gap, text in zip(["", *gaps], texts, strict=False)) == reading.text
    assert all(text and text == text.strip() for text in texts)
    assert unicodedata.is_normalized("NFC", reading.text)
    assert not [c for c in reading.text if unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\t"]
