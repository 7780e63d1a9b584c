"""OCR of images and of scanned pages, with the real models, and finding a quote on what is shown."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont
from pydantic import TypeAdapter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from minirag_core.errors import UnreadableFile
from minirag_core.reading.boxes import unpack_boxes
from minirag_core.reading.image import load_picture, page_sizes
from minirag_core.reading.paged import Page, count_pages, extract_pages, read_pages, scan_page
from minirag_core.viewing.pages import Pages

LINES = ["The tenant signs the agree-", "ment and pays 950 euros."]
TEXT = "The tenant signs the agreement and pays 950 euros."


def picture(lines=LINES, size=(330, 100), places=None):
    made = Image.new("RGB", size, "white")
    for number, line in enumerate(lines):
        place = places[number] if places else (15, 15 + 26 * number)
        ImageDraw.Draw(made).text(place, line, "black", ImageFont.load_default(20))
    return made


@pytest.mark.parametrize("angle", [0, 90, 180, 4])
def test_a_picture_is_read_whichever_way_it_lies_and_its_words_are_found_on_it(tmp_path, angle):
    path = tmp_path / "scan.PNG"
    picture().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(path)
    reading = read_pages(path)
    assert reading.text == TEXT

    spot = Image.new("L", (330, 100))
    ImageDraw.Draw(spot).text(
        (15 + ImageFont.load_default(20).getlength("ment and pays "), 41), "950", 255, font_size=20
    )
    spot = spot.rotate(angle, expand=True)
    ((quad,),) = Pages(path, reading).locate(1, [(TEXT.index("950"), TEXT.index("950") + 3)])
    middle = np.reshape(spot.getbbox(), (2, 2)).mean(axis=0)
    assert np.mean(quad, axis=0) * spot.size == pytest.approx(middle, abs=10)


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".png", ".tiff"])
def test_a_photograph_is_turned_as_its_camera_says(tmp_path, suffix):
    path, exif = tmp_path / f"photo{suffix}", Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture().rotate(90, expand=True).save(path, exif=exif)
    shown = load_picture(path, 1, 10**6)
    assert np.abs(np.asarray(shown, int) - np.asarray(picture())).mean() < 4
    ((width, height),) = page_sizes(path)
    assert width / height == pytest.approx(3.3)


def test_deep_greys_transparency_bitmaps_and_faxes_look_as_they_should(tmp_path):
    grey = np.asarray(picture().convert("L"))
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.merge("LA", [Image.new("L", (330, 100)), Image.fromarray(255 - grey)]).save(tmp_path / "clear.png")
    picture().save(tmp_path / "plain.bmp")
    picture().resize((330, 50)).save(tmp_path / "fax.tif", dpi=(200, 100))
    for path in tmp_path.iterdir():
        assert np.abs(np.asarray(load_picture(path, 1, 10**6).convert("L"), int) - grey).mean() < 8, path.name


def test_each_page_of_a_tiff(tmp_path):
    path = tmp_path / "fax.tif"
    picture(["First sheet"]).save(path, save_all=True, append_images=[picture([]), picture(["Last sheet"])])
    assert count_pages(path) == 3
    assert read_pages(path, pages=extract_pages(path)).unscanned == (1, 2, 3)
    reading = read_pages(path)
    assert [(block.page, reading.text[block.start : block.end]) for block in reading.blocks] == [
        (1, "First sheet"),
        (3, "Last sheet"),
    ]


def test_a_scanned_page_among_typed_ones_waits_and_then_keeps_its_stamp_once(tmp_path):
    path = tmp_path / "mixed.pdf"
    canvas = Canvas(str(path), pagesize=(330, 130))
    canvas.drawString(20, 60, "A typed page.")
    canvas.showPage()
    canvas.drawImage(ImageReader(picture()), 0, 30, 330, 100)
    canvas.drawString(20, 8, "Scanned by Acme")
    canvas.save()

    pages = extract_pages(path)
    early = read_pages(path, pages=pages)
    assert (early.text, early.unscanned) == ("A typed page.\n\nScanned by Acme", (2,))
    kept = TypeAdapter(Page).dump_json(scan_page(path, 2), warnings="error")  # as a library keeps it meanwhile
    late = read_pages(path, pages=[pages[0], TypeAdapter(Page).validate_json(kept)])
    assert (late.text, late.unscanned) == (f"A typed page.\n\n{TEXT}\n\nScanned by Acme", ())
    (shapes,) = Pages(path, late).locate(2, [(0, len(late.text))])
    assert [round(np.mean(quad, axis=0)[1], 1) for quad in shapes] == [0.2, 0.4, 0.9]


def test_a_scan_that_another_program_has_read_is_not_read_again(tmp_path):
    canvas = Canvas(str(tmp_path / "read.pdf"), pagesize=(330, 100))
    canvas.drawImage(ImageReader(picture()), 0, 0, 330, 100)
    canvas.drawString(15, 70, "The tenant", mode=3)
    canvas.save()
    assert not extract_pages(tmp_path / "read.pdf")[0].unscanned


@pytest.mark.slow
def test_columns_and_a_table_in_a_scan(tmp_path):
    left = ["the badger walked along the river", "and then went home for a supper", "of worms and beetles, as he did"]
    right = ["on every evening of the long and", "rainy summer that followed upon", "the building of the railway line."]
    table = ["Item", "Count", "Price", "Tea", "12", "3.50", "Cake", "7", "14.00"]
    places = [(20 + 370 * (at // 3), 20 + 26 * (at % 3)) for at in range(6)]
    places += [(20 + 150 * (at % 3), 220 + 30 * (at // 3)) for at in range(9)]
    picture([*left, *right, *table], (760, 340), places).save(tmp_path / "page.png")
    prose, rows = read_pages(tmp_path / "page.png").text.split("\n\n")
    assert prose == " ".join(left + right)
    assert rows == "Item: Tea; Count: 12; Price: 3.50\nItem: Cake; Count: 7; Price: 14.00"


def test_lines_are_not_joined_across_a_narrow_gutter(tmp_path):
    words = ["badgers", "walked", "along", "the", "river", "at", "dusk", "today"]
    lines = [" ".join(words[at:] + words[:at]) for at in range(8)]
    width = round(ImageFont.load_default(20).getlength(lines[0]))
    places = [(20 + (width + 11) * column, 20 + 22 * row) for column in range(2) for row in range(8)]
    picture(lines * 2, (2 * width + 50, 220), places).save(tmp_path / "page.png")
    (boxes,) = unpack_boxes(read_pages(tmp_path / "page.png").boxes).values()
    assert [len(line.text.split()) for line in boxes] == [len(words)] * 16


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_whole_page_is_read_in_little_memory_and_no_line_is_cut(tmp_path):
    lines = [f"Sheet {number}" for number in range(101, 113)]
    picture(lines, (1200, 1700), [(40, 20 + 141 * at) for at in range(12)]).save(tmp_path / "page.png")
    code = (
        "import pathlib, sys; from minirag_core.reading import read_file\n"
        "print(read_file(pathlib.Path(sys.argv[1])).text, pathlib.Path('/proc/self/status').read_text())"
    )
    words = subprocess.check_output([sys.executable, "-c", code, tmp_path / "page.png"], text=True).split()
    assert words[: words.index("Name:")] == " ".join(lines).split()
    assert int(words[words.index("VmHWM:") + 1]) < 500 * 1024  # the page seen whole takes over 600 MB


def test_pictures_that_give_no_text_say_why(tmp_path):
    picture([]).save(tmp_path / "blank.png")
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff not a picture")
    Image.new("1", (14_000, 14_000)).save(tmp_path / "huge.png")
    for name, cause in (("blank.png", "no text"), ("broken.jpg", "damaged"), ("huge.png", "175 megapixels")):
        with pytest.raises(UnreadableFile, match=cause):
            read_pages(tmp_path / name)
