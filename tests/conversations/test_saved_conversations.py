"""Saving, searching, erasing and exporting conversations."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from minirag_core import InvalidInput, MiniRAG, QueryParam
from minirag_core.conversations import stored
from minirag_core.conversations.export import with_sources
from minirag_core.conversations.marks import Mark
from minirag_core.conversations.markup import markdown_blocks
from minirag_core.conversations.prefixes import read_prefix

pytestmark = pytest.mark.both_stores

RENT = "The monthly rent for the flat is 950 euros."
QUESTION = "What is the monthly rent for the flat?"


@pytest.fixture
def rag(tmp_path, scripted_model, backend):
    scripted_model.reply = f"{RENT} Penguins juggle on Saturdays."
    with MiniRAG(tmp_path / "library", scripted_model, backend, enable_rerank=False) as rag:
        texts = [f"Marta Keller signed the lease in Lisbon. {RENT}", "Marta Keller planted tomatoes behind the flat."]
        rag.insert(texts, ["lease", "garden"])
        yield rag


def ask(rag, question=QUESTION, **where):
    return rag.conversations.save(question, rag.ask(question).answer, **where)


def test_an_answer_comes_back_whole_after_reopening(rag):
    first = ask(rag)
    second = ask(rag, "What did Marta Keller plant?", conversation_id=first.conversation_id, stopped=True)
    third = rag.conversations.save("And then?", conversation_id=first.conversation_id)
    assert second.answer.retrieval.paths and first.answer.sentences[0].citations
    rag.close()
    with MiniRAG(rag.working_dir) as again:
        assert again.conversations.exchanges(first.conversation_id) == [first, second, third]
        (listed,) = again.conversations.all()
        assert (listed.title, listed.exchanges, listed.updated) == (QUESTION, 3, third.asked)


def test_search_rename_and_delete(rag):
    saved = rag.conversations
    rent, cafe = ask(rag).conversation_id, saved.save("/local Où est le café, 北京, 100%?").conversation_id

    def found(search):
        return [each.id for each in saved.all(search)]

    assert found("") == [cafe, rent]
    assert saved.title(cafe) == "Où est le café, 北京, 100%?"
    assert found("CAFE ou") == found("北京") == found("%") == [cafe]
    assert found("_") == found("café penguins") == []
    saved.rename(rent, " Housing\ncosts ")
    assert saved.title(rent) == "Housing costs"
    assert found("housing juggle") == [rent]
    assert saved.all("juggle")[0].excerpt.startswith("…950 euros. [1] Penguins juggle")
    with pytest.raises(InvalidInput, match="name must have"):
        saved.rename(rent, " ")
    saved.delete(rent)
    assert found("") == [cafe]
    with pytest.raises(InvalidInput, match="deleted"):
        saved.save("More?", conversation_id=rent)


def test_replacing_and_branching(rag):
    saved = rag.conversations
    first = ask(rag)
    second = saved.save("Second", conversation_id=first.conversation_id)
    third = saved.save("Third", conversation_id=first.conversation_id)
    third = ask(rag, replacing=third.id)
    other = saved.branch(second.id, "Other")
    assert saved.exchanges(first.conversation_id) == [first, second, third]
    copied = [(each.question, each.answer) for each in saved.exchanges(other.conversation_id)]
    assert copied == [(QUESTION, first.answer), ("Other", None)]


def dump(rag):
    with closing(sqlite3.connect(rag.working_dir / "library.sqlite3")) as connection:
        return "\n".join(connection.iterdump())


def test_conversations_that_quote_a_document_are_erased_and_what_was_only_found_goes_with_its_document(rag):
    lease, garden = (rag.documents(name)[0].id for name in ("lease", "garden"))
    answer = rag.ask(QUESTION).answer
    answer = replace(answer, sources=[each for each in answer.sources if each.document_id == lease])
    exchange, unrelated = rag.conversations.save(QUESTION, answer), rag.conversations.save("Hello")
    assert {each.document_id for each in exchange.answer.retrieval.passages} == {lease, garden}
    assert rag.conversations.quoting([garden]) == []
    rag.remove(garden)
    assert "tomatoes" not in dump(rag)
    rag.conversations.save(QUESTION, exchange.answer, replacing=exchange.id)  # as if it was removed during the answer
    assert "tomatoes" not in dump(rag)

    rag.remove(lease)
    assert rag.conversations.exchanges(exchange.conversation_id)[0].answer.sources == exchange.answer.sources
    assert [each.id for each in rag.conversations.erase_quoting([lease])] == [exchange.conversation_id]
    assert [each.id for each in rag.conversations.all()] == [unrelated.conversation_id]
    assert "euros" not in dump(rag)


def test_answers_as_they_were_first_stored_still_open():
    """Never change this record: give any new field a default."""
    place = {"document_id": 1, "document": "a.pdf", "version": 1, "page": 2, "start": 0, "end": 3}
    passage = {**place, "id": 7, "title": "A", "date": None, "heading": "", "text": "Hi.", "score": 1.0}
    path = {"entities": ["Ann"], "passage_ids": [7], "score": 1.0}
    answer = {
        "text": "Hi. [1]",
        "kind": "written",
        "sentences": [{"text": "Hi.", "citations": [{**place, "number": 1, "quote": "Hi.", "since dropped": 1}]}],
        "sources": [passage],
        "retrieval": {"question": "?", "mode": "mini", "passages": [], "paths": [path], "seconds": 0.1},
        "first_text_seconds": 0.2,
        "seconds": 0.3,
    }
    opened = stored.from_json(json.dumps(answer), [json.dumps({"passage": passage, "paths": []})], "?", "Hi. [1]")
    assert opened.sentences[0].citations[0].quote == opened.retrieval.passages[0].text == "Hi."
    assert opened.retrieval.paths[0].entities == ("Ann",)
    damaged = stored.from_json('{"text": "H', [], "?", "Hi. [1]")
    assert damaged.text == "Hi. [1]" and "cannot be read" in damaged.retrieval.notices[0]


def test_any_text_can_be_saved_and_exported(rag, tmp_path):
    answer = replace(rag.ask(QUESTION).answer, text="a\0b \ud800 \x1b 😀")
    exchange = rag.conversations.save("a\0\udfff\x07?", answer)
    assert rag.conversations.exchanges(exchange.conversation_id) == [exchange]
    for name in ("odd.md", "odd.docx"):
        rag.conversations.export(exchange.conversation_id, tmp_path / name)
    assert "😀" in (tmp_path / "odd.md").read_text(encoding="utf-8")


def test_exports_keep_the_formatting_and_the_sources_and_load_nothing(rag, scripted_model, tmp_path):
    risky = "List<String> ![x](x.png) <img src=x.png> &lt; C:\\_a\\_b"
    scripted_model.reply = (
        f"The monthly rent is **950 euros**.\n\n1. {risky}\n\n| Item | Cost |\n|--|--|\n| rent | 950 |"
    )
    exchange = ask(rag, f"{QUESTION} <b>")
    for name in ("chat.md", "chat.docx"):
        rag.conversations.export(exchange.conversation_id, tmp_path / name)

    page = MarkdownIt("commonmark").enable("table").render((tmp_path / "chat.md").read_text(encoding="utf-8"))
    assert set(re.findall(r"<(\w+)", page)) <= set("h1 h2 p strong ol ul li br table thead tbody tr th td".split())  # noqa: SIM905
    assert "<strong>950 euros</strong>. [1]" in page and "<td>rent</td>" in page
    assert risky.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") in page
    assert "[1] lease" in page and RENT in page

    word = docx.Document(tmp_path / "chat.docx")
    text = "\n".join(paragraph.text for paragraph in word.paragraphs)
    assert f"{risky} [unsupported]" in text and "[1] lease" in text and RENT in text
    assert "950 euros" in [run.text for paragraph in word.paragraphs for run in paragraph.runs if run.bold]
    assert word.tables[0].cell(1, 0).text == "rent"

    assert with_sources(exchange.answer).startswith(f"{exchange.answer.text}\n\n[1] lease\n“")
    with pytest.raises(InvalidInput, match=r"\.docx"):
        rag.conversations.export(exchange.conversation_id, tmp_path / "chat.pdf")


def shown(*parts):
    texts = []
    for block in markdown_blocks(parts):
        cells = [cell for row in [[block.pieces], *block.rows] for cell in row]
        texts += [block.marker, block.language, *(piece.text for cell in cells for piece in cell)]
    return "".join(texts)


@pytest.mark.parametrize(
    "text",
    ["a<b and c>d", "<https://a.example>", "<!-- x -->", "[a]: b", "[a](b)", "2*3*4", "__init__", r"\\nas\*", "1999."],
)
def test_what_is_not_formatting_stays(text):
    assert shown(text) == text


MARKDOWN = [*"*`|->#_~<\n\n\n  ", "```", "**", "1. ", "- ", "|-|-|\n", "> " * 9, "ab", "cd"]


@given(st.lists(st.sampled_from(MARKDOWN) | st.just(Mark(1)), max_size=30))
def test_no_word_is_lost_in_markdown(parts):
    text = shown("x ", *parts)
    assert (text.count("ab"), text.count("cd")) == (parts.count("ab"), parts.count("cd"))
    assert "\ufdd0" not in text


def test_words_that_the_parser_sets_aside_are_not_lost():
    assert shown("```Answer") == "Answer"
    assert "extra" in shown("| a | b |\n|-|-|\n| 1 | 2 | extra |")


@pytest.mark.parametrize(
    ("typed", "question", "options"),
    [
        ("/local Who?", "Who?", {"mode": "local"}),
        (
            " /MIX[cite like [1], briefly]Who?\nWhy?",
            "Who?\nWhy?",
            {"mode": "mix", "user_prompt": "cite like [1], briefly"},
        ),
        ("/[in French] Who?", "Who?", {"user_prompt": "in French"}),
        ("/context Who?", "Who?", {"only_need_context": True}),
        ("/globalcontext\u3000谁？", "谁？", {"mode": "global", "only_need_context": True}),
        ("/mini", "", {"mode": "mini"}),
        *((text, text, {}) for text in ("/etc/hosts?", "/localhost is?", "/ 2?", "/", "/mix[half", "Who? /mix")),
    ],
)
def test_prefixes(typed, question, options):
    param = QueryParam(mode="naive", top_k=3)
    assert read_prefix(typed, param) == (question, replace(param, **options))
