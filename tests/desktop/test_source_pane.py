"""The source pane on a real library, worked by clicks and keys."""

import shutil
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QDesktopServices, QFont, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

from app.desktop.open_library import OpenLibrary
from app.desktop.source.marks import Marks
from app.desktop.source.page_painting import bounds, onto
from app.desktop.source.pane import SourcePane
from app.desktop.source.span import Span
from app.desktop.source.text_view import TextView
from app.desktop.theme import LIGHT
from minirag_core import MiniRAG
from minirag_core.reading.boxes import PagedReading
from minirag_core.viewing.outline import Outline

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
RENT = "The rent is 950 euros."
NOTES = f"# Flat <b>4</b>\n\nMarta Keller: I signed it. <img src=x>\n\n{RENT}\n\n| Item | Price |\n|-|-|\n| Tea | 3 |"


class Reader:
    def __init__(self, engine, qtbot):
        self.engine, self.qtbot = engine, qtbot
        self.library = OpenLibrary(engine.working_dir, lambda _: engine, None)
        self.start = self.library.tasks.start = Mock(wraps=self.library.tasks.start)
        self.library.open()
        self.pane = SourcePane(self.library)
        self.pane.resize(420, 600)
        with qtbot.waitExposed(self.pane):
            self.pane.show()

    def rest(self):
        def resting():
            was_busy, started = self.library.tasks.busy, self.start.call_count
            QApplication.processEvents()  # a report may start more work, which may end at once
            return not was_busy and started == self.start.call_count

        self.qtbot.waitUntil(resting, timeout=300_000)

    def cite(self, path, quote):
        self.engine.add(path)
        (document,) = self.engine.documents(path)
        span = Span(document.id, document.path, None, self.engine.document_text(document.id).index(quote), quote)
        self.open(span)
        return span

    def open(self, span):
        self.pane.open(span)
        self.rest()

    def click(self, widget, point=None):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, pos=point or widget.rect().center())
        self.rest()

    def enter(self, field, text):
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.rest()

    def highlighted_text(self):
        assert self.pane.text.isVisible()
        (selection,) = self.pane.text.extraSelections()
        return selection.cursor.selectedText()

    def highlighted_pixels(self):
        assert self.pane.pages.isVisible()
        image = self.pane.pages.viewport().grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        return int((np.frombuffer(image.constBits(), np.uint32) == QColor(LIGHT.highlight).rgb()).sum())


@pytest.fixture
def reader(themed, qtbot, tmp_path):
    reader = Reader(MiniRAG(tmp_path / "library"), qtbot)
    yield reader
    reader.library.stop()
    reader.library.release()
    reader.pane.close()


def save_lease(path, **options):
    canvas = Canvas(str(path), **options)
    canvas.addPageLabel(0, "ROMAN_LOWER")
    canvas.addPageLabel(2, "ARABIC", start=1)
    for number, animal in enumerate(["Cats", "Dogs", "Birds", "Fish", "Mice", "Goats"], start=1):
        canvas.drawString(72, 600, f"{animal} are welcome.")
        if number == 4:
            canvas.drawString(72, 220, "It was signed by Marta Keller in spring.")
            canvas.drawString(72, 180, RENT)
        canvas.showPage()
    canvas.save()
    return path


def test_a_pdf_opens_at_the_passage_and_can_be_paged_zoomed_and_searched(reader, tmp_path):
    reader.cite(save_lease(tmp_path / "lease.pdf"), RENT)
    pane, bar = reader.pane, reader.pane.toolbar
    at_first = reader.highlighted_pixels()
    assert at_first > 500
    assert pane.pages.page == 4

    reader.click(bar.zoom_in)
    assert reader.highlighted_pixels() > 1.2 * at_first
    reader.click(bar.next)
    assert (pane.pages.page, reader.highlighted_pixels()) == (5, 0)
    reader.click(pane.header.passage_button)
    assert reader.highlighted_pixels() > at_first

    QTest.keyClick(pane.pages, Qt.Key.Key_F, CONTROL)
    QTest.keyClicks(pane.find_bar.field, "ARE  welcome")
    reader.rest()
    assert pane.find_bar.count.text() == "4 of 6"
    for _ in range(3):
        reader.click(pane.find_bar.next)
    assert (pane.find_bar.count.text(), pane.pages.page) == ("1 of 6", 1)
    QTest.keyClick(pane.find_bar.field, Qt.Key.Key_Escape)
    assert not pane.find_bar.isVisible()

    reader.click(pane.header.passage_button)
    reader.click(pane.header.switch_button)
    assert reader.highlighted_text() == RENT


@pytest.mark.qt_log_ignore(
    "This plugin does not support (raise|grab|propagate)", extend=True
)  # said of any menu offscreen
def test_a_name_on_a_page_leads_to_its_entity_by_click_or_menu(reader, tmp_path, qtbot):
    reader.cite(save_lease(tmp_path / "lease.pdf"), "It was signed")
    pages, bar = reader.pane.pages, reader.pane.toolbar
    marta = next(name for name in pages.names if name.name == "Marta Keller")
    place = onto(pages.area_of(4)).mapRect(bounds(pages.supply.sheets[4].shapes[marta.start, marta.end]))
    with qtbot.waitSignal(reader.pane.entity_chosen) as chosen:
        reader.click(pages.viewport(), place.center().toPoint())
    assert reader.engine.graph.entity(chosen.args[0]).name == "Marta Keller"

    reader.click(bar.names)
    action = next(action for action in bar.names_menu.actions() if action.text() == "Marta Keller")
    with qtbot.waitSignal(reader.pane.entity_chosen, check_params_cb=lambda key: key == marta.key):
        reader.click(bar.names_menu, bar.names_menu.actionGeometry(action).center())


def test_hard_wrapped_prose_flows_but_messages_and_code_keep_their_lines(reader, tmp_path):
    prose = "The surveyor walked all round the lantern room and found that\nthe roof leaks above the window."
    lines = "anna: we shall meet at the harbour when the ferry has come in\nben ole: good, see you there"
    code = "total = monthly_rent * months_in_the_lease + deposit + cleaning\nif total > limit:"
    (path := tmp_path / "survey.txt").write_text(text := "\n\n".join([prose, lines, code, RENT]))
    reader.cite(path, RENT)
    assert reader.pane.text.toPlainText() == text.replace("that\n", "that ")
    assert reader.highlighted_text() == RENT


def test_text_is_formatted_but_never_taken_for_markup(reader, tmp_path, qtbot, monkeypatch):
    path = tmp_path / "notes.md"
    path.write_text(NOTES)
    span = reader.cite(path, RENT)
    text = reader.pane.text
    assert reader.highlighted_text() == RENT
    assert text.toPlainText() == reader.engine.document_text(span.document_id)
    assert "<img src=x>" in text.toPlainText()

    def letters(words):
        return text.document().find(words).charFormat()

    assert letters("Flat").fontWeight() == letters("Marta").fontWeight() == QFont.Weight.DemiBold
    assert letters("signed").fontWeight() == QFont.Weight.Normal
    assert letters("Price").foreground() != letters("Tea").foreground()
    with qtbot.waitSignal(reader.pane.entity_chosen):
        reader.click(text.viewport(), text.cursorRect(text.document().find("Mar")).center())

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile()))
    reader.click(reader.pane.open_button)
    assert opened == [str(path)]


def test_a_citation_outlives_its_file_and_its_version(reader, tmp_path):
    path, pane = save_lease(tmp_path / "lease.pdf"), reader.pane
    span = reader.cite(path, RENT)

    def after_refresh():
        pane.refresh()
        reader.rest()
        return pane.notice.text()

    reader.click(pane.toolbar.next)
    assert (after_refresh(), pane.pages.page) == ("", 5)
    shutil.move(path, tmp_path / "elsewhere.pdf")
    assert "moved or deleted" in after_refresh()
    assert reader.highlighted_text() == RENT

    def rewrite(*lines):
        canvas = Canvas(str(path))
        for number, line in enumerate(lines):
            canvas.drawString(72, 700 - 40 * number, line)
        canvas.save()

    rewrite("A new opening.", RENT)
    assert "changed since it was read" in after_refresh()
    assert "Goats" in pane.text.toPlainText()
    reader.engine.add(path)
    assert "still in it" in after_refresh()
    assert reader.highlighted_pixels() > 500

    rewrite("The lease has ended.")
    reader.engine.add(path)
    assert "no longer holds" in after_refresh()
    assert pane.text.toPlainText() == RENT
    reader.click(pane.header.document_button)
    assert pane.pages.isVisible()

    reader.engine.remove(path)
    reader.open(span)
    assert "no longer in the library" in pane.notice.text()
    assert pane.text.toPlainText() == RENT


def test_a_file_that_goes_while_it_is_open_gives_way_to_its_text(reader, tmp_path):
    path = save_lease(tmp_path / "lease.pdf")
    reader.cite(path, RENT)
    path.unlink()
    reader.click(reader.pane.toolbar.zoom_in)
    assert "missing" in reader.pane.notice.text()
    assert reader.highlighted_text() == RENT


def test_pages_go_by_their_printed_labels(reader, tmp_path):
    reader.cite(save_lease(tmp_path / "lease.pdf"), RENT)
    bar = reader.pane.toolbar
    assert (reader.pane.header.place.text(), bar.page.text(), bar.total.text()) == ("Page 2", "2", "4 of 6")
    for typed, page in (("ii", 2), ("3", 5), ("nonsense", 5), ("999", 6)):
        reader.enter(bar.page, typed)
        assert reader.pane.pages.page == page


def test_a_locked_pdf_shows_its_text_until_the_password_is_given(reader, tmp_path):
    path = save_lease(tmp_path / "lease.pdf", encrypt=StandardEncryption("sesame"))
    reader.engine.add(path)
    reader.engine.retry(path, password="sesame")
    reader.cite(path, RENT)
    assert reader.highlighted_text() == RENT
    reader.enter(reader.pane.header.password, "guess")
    assert "wrong" in reader.pane.notice.text()
    reader.enter(reader.pane.header.password, "sesame")
    assert reader.highlighted_pixels() > 500


@pytest.mark.slow
def test_a_scan_is_highlighted_where_ocr_found_the_words(reader, tmp_path):
    picture = Image.new("RGB", (330, 100), "white")
    ImageDraw.Draw(picture).text((15, 15), f"No pets.\n{RENT}", "black", font_size=20, spacing=20)
    picture.save(tmp_path / "scan.pdf")
    reader.cite(tmp_path / "scan.pdf", "950 euros")
    assert reader.highlighted_pixels() > 200


def test_a_huge_text_is_laid_out_only_around_the_view_and_scrolls_on_without_a_jump(themed, qtbot):
    view = TextView()
    qtbot.addWidget(view)
    view.whole_bar.setParent(view)
    view.resize(600, 500)
    view.show()
    before = "".join(f"Line {number} has an emoji 🙂 and a Windows ending.\r\n" for number in range(50_000))
    needle = len(before), len(before) + len("The needle.")
    view.show_text(Outline(PagedReading(f"{before}The needle.\n{before}", [], None)))
    view.set_marks(Marks(needle))
    view.reveal(needle)

    (highlight,) = view.extraSelections()
    assert highlight.cursor.selectedText() == "The needle."
    assert view.viewport().rect().contains(view.cursorRect(highlight.cursor))
    assert len(view.toPlainText()) < 30_000

    def top_line():
        return int(view.cursorForPosition(QPoint(0, 0)).block().text().split()[1])

    tops = []
    for _ in range(40):
        view.verticalScrollBar().triggerAction(view.verticalScrollBar().SliderAction.SliderPageStepAdd)
        qtbot.wait(1)
        tops.append(top_line())
    assert np.ptp(np.diff(tops)) <= 1
    assert tops[-1] > 400
    QTest.keyClick(view, Qt.Key.Key_End)
    assert "Line 49999 " in view.toPlainText()
