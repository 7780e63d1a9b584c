"""Work that is accepted at once and done in the background."""

import io

import pytest
from library_state import BEES, BOATS, everything, listed
from PIL import Image, ImageDraw, ImageFont
from sample_files import pdf_of

from minirag_core.indexing import jobs

pytestmark = pytest.mark.both_stores


def upload(rag, name, content):
    return rag.intake.wait(rag.intake.files([(name, content)], replace=True).id)


def texts(rag):
    return [each.text for each in everything(rag)]


def test_a_text_that_arrives_while_its_forerunner_is_read_wins(rag, monkeypatch):
    read_text = jobs.read_text

    def overtaken(text):
        if text == BEES:
            rag.intake.texts(BOATS, "note")
        return read_text(text)

    monkeypatch.setattr(jobs, "read_text", overtaken)
    assert rag.intake.wait(rag.intake.texts(BEES, "note").id).state == "completed"
    assert texts(rag) == [BOATS]


def test_an_unreadable_replacement_loses_nothing(rag):
    upload(rag, "lease.pdf", good := pdf_of(BEES))
    assert upload(rag, "lease.pdf", b"%PDF-1.4 cut off").state == "failed"
    Image.new("RGB", (200, 200), "white").save(blank_scan := io.BytesIO(), "pdf")
    assert upload(rag, "lease.pdf", blank_scan.getvalue()).state == "failed"
    assert texts(rag) == [BEES]
    assert upload(rag, "lease.pdf", good).state == "completed"


def test_a_locked_upload_is_retried_with_its_password(rag):
    assert upload(rag, "locked.pdf", pdf_of(BEES, encrypt="sesame")).state == "failed"
    rag.retry("locked.pdf", "sesame")
    assert upload(rag, "locked.pdf", pdf_of(BOATS, encrypt="other")).state == "failed"
    assert texts(rag) == [BEES]
    rag.retry("locked.pdf", "other")
    assert texts(rag) == [BOATS]


def test_an_uploaded_scan_is_read_and_dated_by_its_name(rag):
    picture = Image.new("RGB", (800, 200), "white")
    ImageDraw.Draw(picture).text((40, 60), "Mind the steep stairs", "black", ImageFont.load_default(48))
    picture.save(file := io.BytesIO(), "png")
    [document] = upload(rag, "sign 2026-03-14.png", file.getvalue()).documents
    assert (listed(rag), texts(rag), document.date) == (
        {document.name: "indexed"},
        ["Mind the steep stairs"],
        "2026-03-14",
    )
