"""Reading in worker processes: limits, long PDFs, passwords, and OCR last."""

import os
import subprocess
import sys
import time
from contextlib import closing
from threading import Event

import psutil
import pytest
from library_state import BEES, STARS, eventually, everything, listed, state
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from minirag_core import MiniRAG, UnreadableFile, read_file
from minirag_core.errors import Cause
from minirag_core.indexing import jobs, reader, sharing, workers
from minirag_core.indexing.jobs import do_all
from minirag_core.indexing.workers import Workers


def make_pdf(path, pages, password=None):
    pdf = Canvas(str(path), encrypt=password)
    for page in pages:
        if isinstance(page, str):
            pdf.drawString(72, 500, page)
        else:
            pdf.setPageSize(page.size)
            pdf.drawImage(ImageReader(page), 0, 0, *page.size)
        pdf.showPage()
    pdf.save()
    return path


def picture(words):
    made = Image.new("RGB", (330, 60), "white")
    ImageDraw.Draw(made).text((15, 15), words, "black", ImageFont.load_default(20))
    return made


def take_memory():
    return [b"x" * 2**20 for _ in range(300)], time.sleep(60)


def crash_on_poison(batch):
    if any(job.file.name == "poison.txt" for job, _ in batch):
        os._exit(70)
    return do_all(batch)


def test_a_call_that_hangs_or_eats_memory_is_stopped_and_the_next_one_runs(monkeypatch):
    with closing(Workers(lambda: False)) as pool:
        with pytest.raises(UnreadableFile, match="too long: the limit is 1 s") as slow:
            pool.run(0.6, time.sleep, 60)
        monkeypatch.setattr(workers, "MOST_MEGABYTES", 250)
        with pytest.raises(UnreadableFile, match="too much memory: the limit is 250 MB") as large:
            pool.run(60, take_memory)
        assert slow.value.cause == large.value.cause == Cause.TOO_LARGE
        assert pool.run(60, os.write, 1, b"noise") == 5
        worker = pool.run(60, os.getpid)
    assert not psutil.pid_exists(worker)


def test_a_file_that_crashes_its_worker_fails_alone_and_the_rest_equal_reading_in_place(
    rag, write, tmp_path, monkeypatch
):
    files = [write(f"{number}.txt", f"{BEES} Hive {number}.") for number in range(3)]
    with MiniRAG(tmp_path / "in place", enable_rerank=False) as plain:
        plain.add(files)
        expected = state(plain)
    monkeypatch.setattr(reader, "_BYTES_WORTH_A_PROCESS", 0)
    monkeypatch.setattr(jobs, "do_all", crash_on_poison)
    (failed,) = rag.add([files[0], write("poison.txt", STARS), *files[1:]]).failed
    assert (failed.name, failed.cause) == ("poison.txt", Cause.DAMAGED)
    rag.remove(failed.id)
    assert state(rag) == expected


def test_a_script_without_a_main_guard_runs_once_and_its_workers_die_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\nfrom minirag_core.indexing.workers import Workers\npool = Workers(lambda: False)\n"
        "print(pool.run(60, os.getpid), flush=True)\npool.run(600, time.sleep, 600)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        assert psutil.Process(parent.pid).children(recursive=True) == [worker]
        parent.kill()

    def is_dead():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(is_dead)


def test_a_pdf_shared_among_workers_reads_as_a_whole_one(rag, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "PAGES_A_SHARE", 1)
    file = make_pdf(tmp_path / "long.pdf", [f"Here is the {word}." for word in ("ant", "bee", "cat", "dog", "eel")])
    (document,) = rag.add(file).indexed
    assert rag.sources.get(document.id).reading == sharing.read_on_all_cores(file) == read_file(file)


def test_a_pdf_is_retried_with_its_password_which_is_never_stored(rag, tmp_path):
    file = make_pdf(tmp_path / "secret.pdf", [STARS], password="open-sesame")
    assert [each.cause for each in rag.add(file).failed] == [Cause.PASSWORD]
    (document,) = rag.retry(file, "open-sesame").indexed
    assert (document.cause, rag.document_text(document.id)) == (None, STARS)
    assert not any(b"open-sesame" in each.read_bytes() for each in rag.working_dir.rglob("*") if each.is_file())
    rag.close()
    with MiniRAG(rag.working_dir, enable_rerank=False) as reopened:
        (kept,) = reopened.retry(file).indexed
        assert (kept.cause, everything(reopened)[0].text) == (Cause.PASSWORD, STARS)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("empty.txt", "", Cause.EMPTY), ("blank.md", " \n", Cause.EMPTY), ("song.mp3", "la", Cause.UNSUPPORTED)],
)
def test_a_file_without_text_is_listed_with_its_cause_and_not_parsed_again(rag, write, work, name, text, cause):
    file = write(name, text)
    assert [(each.status, each.cause) for each in rag.add(file).failed] == [("failed", cause)]
    work()
    assert len(rag.add(file).failed) == 1
    assert work()["read"] == []


def test_ocr_comes_last_and_goes_on_where_it_stopped(rag, write, tmp_path):
    mixed = make_pdf(tmp_path / "mixed.pdf", [STARS, picture("The tenant pays rent."), picture("The owner has keys.")])
    cancel, seen = Event(), []

    def stop_after_a_page(step):
        if step.stage == "scanning":
            seen.append((listed(rag), {each.text for each in everything(rag)}))
            if step.done == 1:
                cancel.set()

    rag.add([mixed, write("bees.txt", BEES)], stop_after_a_page, cancel)
    assert seen[0] == ({"mixed.pdf": "searchable", "bees.txt": "indexed"}, {BEES, STARS})
    rag.close()
    with MiniRAG(rag.working_dir) as reopened:
        steps = []
        (document,) = reopened.resume(steps.append).indexed
        assert [(each.done, each.total) for each in steps if each.stage == "scanning"] == [(1, 2), (2, 2)]
        reading = reopened.sources.get(document.id).reading
        assert reading.text.startswith(f"{STARS}\n\nThe tenant pays rent.\n\nThe owner has keys")
        assert reading.boxes

        steps.clear()
        os.utime(mixed, (1, 1))
        assert len(reopened.add(mixed, steps.append).unchanged) == 1
        assert "scanning" not in {each.stage for each in steps}


@pytest.mark.slow
def test_a_scan_waits_until_ocr_has_read_it_and_a_blank_one_fails(rag, tmp_path):
    files = [make_pdf(tmp_path / f"{name}.pdf", [picture(name)]) for name in ("The tenant pays rent", " ")]
    seen = []
    report = rag.add(files, lambda step: step.stage == "scanning" and seen.append(set(listed(rag).values())))
    assert "indexed" not in seen[0]
    assert [rag.document_text(each.id) for each in report.indexed] == ["The tenant pays rent"]
    assert [each.cause for each in report.failed] == [Cause.EMPTY]
