"""Adding, editing and removing documents, and the work that each costs."""

import asyncio
import os
import sys
from threading import Event

import pytest
from reportlab.pdfgen.canvas import Canvas

from minirag_core import InvalidInput, MiniRAG, QueryParam, Status

pytestmark = pytest.mark.both_stores

BEES = "Marta Quill keeps bees in Lisbon. She sells honey to Orbit Bakery."
BOATS = "Ivan Petrov repairs sailing boats in Gdansk. He buys rope from Marta Quill."
STARS = "Noor Haddad photographs distant galaxies through a telescope."


def names(passages):
    return [os.path.basename(passage.document) for passage in passages]  # noqa: PTH119


def everything(rag, question="anything"):
    return rag.search(question, QueryParam(mode="naive", context_tokens=100_000, top_k=1000)).passages


def test_a_folder_is_added_with_its_subfolders_but_not_hidden_or_foreign_files(rag, write):
    folder = write("bees.txt", BEES).parent
    for name in ("deep/boats.MD", ".hidden/stars.txt", "~$lock.docx", "song.mp3"):
        write(name, BOATS)
    report = rag.add([folder, folder / "bees.txt"])
    assert [each.name for each in report.indexed] == ["bees.txt", "boats.MD"]
    assert (report.failed, report.skipped) == ([], [str(folder / "song.mp3")])
    assert names(rag.search("Who repairs boats?").passages)[0] == "boats.MD"


@pytest.mark.parametrize("path", ["", "missing.txt", "x" * 5000, "nul\0.txt"], ids=["empty", "missing", "long", "nul"])
def test_a_path_that_names_nothing_is_refused_and_nothing_is_added(rag, write, path):
    with pytest.raises(InvalidInput):
        rag.add([write("bees.txt", BEES), path])
    with pytest.raises(InvalidInput):
        rag.remove(path)
    assert rag.documents() == []


@pytest.mark.parametrize(
    ("texts", "ids"),
    [(" \n", None), (b"bytes", None), ([BEES, 3], None), ([BEES, BOATS], ["a", "a"]), ([BEES], ["a", "b"]),
     (BEES, ""), (BEES, 7), ([BEES], [["a"]]), (BEES, "half \ud83d")],
)  # fmt: skip
def test_wrong_texts_or_ids_are_refused(rag, texts, ids):
    with pytest.raises(InvalidInput):
        rag.insert(texts, ids)
    assert rag.documents() == []


def test_text_with_broken_characters_is_still_indexed(rag):
    rag.insert("Half an emoji \ud83d and a nul \0 precede the walrus.")
    assert "walrus" in rag.search("walrus").passages[0].text


def test_the_asynchronous_calls_insert_and_answer(tmp_path, scripted_model):
    scripted_model.reply = "Marta Quill keeps bees in Lisbon."

    async def use(rag):
        await rag.ainsert([BEES, STARS])
        question = "Who keeps bees in Lisbon?"
        pieces = [piece async for piece in await rag.aquery(question, QueryParam(stream=True))]
        return await rag.aquery(question), pieces, await rag.aquery(question, QueryParam(only_need_context=True))

    with MiniRAG(tmp_path, chat_model=scripted_model, enable_rerank=False) as rag:
        whole, pieces, context = asyncio.run(use(rag))
    assert "Marta Quill" in whole
    assert "".join(pieces) == whole
    assert BEES in context


def test_passages_keep_their_offsets_page_and_heading(rag, write):
    guide = write("guide.md", f"# Guide\n\n## Hives 🐝\n\n{BEES}\n\n## Harbour\n\n{BOATS}\n")
    pdf = Canvas(str(guide.with_name("sky.pdf")))
    for line in ("The first page is about soup.", STARS):
        pdf.drawString(72, 500, line)
        pdf.showPage()
    pdf.save()
    rag.add(guide.parent)
    passages = everything(rag)
    for passage in passages:
        assert rag.document_text(passage.document_id)[passage.start : passage.end] == passage.text
    places = {word: (p.page, p.heading) for p in passages for word in ("honey", "rope", "galaxies") if word in p.text}
    assert places == {"honey": (None, "Hives 🐝"), "rope": (None, "Harbour"), "galaxies": (2, "")}


def test_an_unreadable_file_fails_alone_and_is_indexed_once_mended(rag, write):
    write("broken.docx", "not a zip file")
    write("bees.txt", BEES)
    folder = write("empty.txt", "").parent
    report = rag.add(folder)
    assert [each.name for each in report.indexed] == ["bees.txt"]
    causes = {each.name: each.error for each in report.failed}
    assert "damaged" in causes["broken.docx"]
    assert "empty" in causes["empty.txt"]
    write("empty.txt", STARS)
    assert [(each.name, each.error) for each in rag.add(folder).indexed] == [("empty.txt", None)]


def test_adding_again_does_no_work_and_a_touched_file_is_not_parsed(rag, write, work):
    file = write("bees.txt", BEES)
    rag.add(file)
    assert work() == {"read": ["bees.txt"], "extracted": [BEES], "embedded": [BEES]}
    assert len(rag.add(file.parent).unchanged) == 1
    assert work() == {"read": [], "extracted": [], "embedded": []}
    os.utime(file, (1, 1))
    assert len(rag.add(file).unchanged) == 1
    assert work() == {"read": [], "extracted": [], "embedded": []}


def test_a_second_insert_works_only_on_the_new_text(rag, work):
    rag.insert(BEES)
    work()
    rag.insert([BEES, BOATS])
    assert work() == {"read": [], "extracted": [BOATS], "embedded": [BOATS]}


def test_an_edit_embeds_only_the_changed_passage(rag, write, work):
    rag.add(write("notes.md", f"## One\n\n{BEES}\n\n## Two\n\n{BOATS}"))
    work()
    report = rag.add(write("notes.md", f"## One\n\n{BEES}\n\n## Two\n\n{STARS}"))
    (embedded,) = work()["embedded"]
    assert STARS in embedded
    assert report.indexed[0].version == 2
    assert not any("rope" in passage.text for passage in rag.search("rope for sailing boats").passages)


def test_copies_are_embedded_once_and_outlive_each_other(rag, write, work):
    first = write("a.txt", BEES)
    rag.add([first, write("b.txt", BEES)])
    rag.add(write("c.txt", BEES))
    assert work()["embedded"] == [BEES]
    rag.remove([first, first.with_name("b.txt")])
    assert names(everything(rag)) == ["c.txt"]


def test_removal_takes_exactly_its_passages_and_facts(rag, write):
    rag.add(write("keep-too/bees.txt", BEES))
    before = rag.statistics(), rag.subgraph(everything(rag))
    boats = write("keep/boats.txt", BOATS)
    rag.add(boats)
    assert rag.statistics().entities > before[0].entities
    assert [each.name for each in rag.remove(boats.parent)] == ["boats.txt"]
    assert (rag.statistics(), rag.subgraph(everything(rag))) == before
    assert names(rag.search("Ivan Petrov and Marta Quill").passages) == ["bees.txt"]
    assert boats.exists()


@pytest.mark.parametrize("unknown", ["nothing", 99, -1, 10**30, None, 1.5, True])
def test_a_removal_with_an_unknown_target_removes_nothing(rag, unknown):
    rag.insert(BEES, "bees")
    with pytest.raises(InvalidInput):
        rag.remove(["bees", unknown])
    assert len(rag.documents()) == 1


def test_documents_are_searchable_before_their_vectors_are_made(rag, write):
    write("bees.txt", BEES)
    seen = []

    def search_meanwhile(step):
        if (step.stage, step.done) == ("embedding", 0):
            seen.append({each.status for each in rag.documents()})
            seen.extend(rag.search("Ivan Petrov", QueryParam(mode=mode)) for mode in ("mini", "local"))

    rag.add(write("boats.txt", BOATS).parent, search_meanwhile)
    statuses, by_keyword, by_graph = seen
    assert statuses == {Status.SEARCHABLE}
    assert names(by_keyword.passages)[0] == names(by_graph.passages)[0] == "boats.txt"
    assert by_graph.paths
    assert "not fully indexed" in by_keyword.notices[0]
    assert rag.search("Ivan Petrov").notices == ()


@pytest.mark.parametrize(("stage", "left_as"), [("reading", Status.WAITING), ("embedding", Status.SEARCHABLE)])
def test_cancelled_indexing_is_resumed_after_reopening(rag, write, stage, left_as):
    write("bees.txt", BEES)
    cancel = Event()
    rag.add(write("stars.txt", STARS).parent, lambda step: step.stage == stage and cancel.set(), cancel)
    assert {each.status for each in rag.documents()} == {left_as}
    rag.close()
    with MiniRAG(rag.working_dir) as reopened:
        assert reopened.resume().passages_embedded == 2
        assert {each.status for each in reopened.documents()} == {Status.INDEXED}
        assert names(everything(reopened, "astronomy")) == ["stars.txt", "bees.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode file names")
@pytest.mark.parametrize("name", [b"caf\xe9.txt", rb"caf\xe9.txt"])
def test_a_file_whose_name_is_not_unicode_is_resumed(rag, write, name):
    cancel = Event()
    cancel.set()
    rag.add(write(os.fsdecode(name), BEES), cancel=cancel)
    assert len(rag.resume().indexed) == len(rag.documents()) == 1


def test_a_passage_longer_than_the_embedders_window_is_found_by_its_ending(tmp_path):
    filler = "The committee reviewed the quarterly budget and approved the minutes. " * 42
    ending = "Penguins huddle on the Antarctic ice to keep their eggs warm. " * 16
    with MiniRAG(tmp_path, chunk_size=2000) as rag:
        report = rag.insert([filler + ending, "Sparrows build nests in spring.", filler], ["long", "birds", "filler"])
        assert report.indexed[0].passages == 1
        assert everything(rag, "How do penguins keep eggs warm?")[0].document == "long"
