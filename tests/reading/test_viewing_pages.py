"""Finding stored text on the page as it is shown."""

import textwrap

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from minirag_core.reading import read_file
from minirag_core.viewing.matching import Alignment, find_again, find_all
from minirag_core.viewing.pages import Pages


def draw(canvas, x, y, text, is_red=False):
    canvas.setFillColorRGB(is_red, 0, 0)
    canvas.drawString(x, y, text)


def assert_only_the_red_is_covered(path, start, end, lines):
    pages = Pages(path, read_file(path))
    picture = pages.render(1, 600)
    pixels = np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3).astype(int)
    is_red, is_black = pixels[..., 0] - pixels[..., 1] > 100, pixels.max(axis=2) < 100
    is_covered = np.zeros_like(is_red)
    (quads,) = pages.locate(1, [(start, end)])
    for quad in np.array(quads) * (picture.width, picture.height):
        (left, top), (right, bottom) = quad.min(axis=0).astype(int), quad.max(axis=0).astype(int)
        is_covered[top : bottom + 1, left : right + 1] = True
    assert len(quads) == lines
    assert is_covered[is_red].mean() > 0.97
    assert is_covered[is_black].sum() < is_red.sum() / 20


@pytest.mark.parametrize(("rotation", "angle"), [(0, 0), (90, 0), (180, 0), (270, 0), (90, 90), (0, 270)])
def test_the_very_repeat_of_a_sentence_is_found_on_a_turned_and_cropped_page(tmp_path, rotation, angle):
    path = tmp_path / "file.pdf"
    canvas = Canvas(str(tmp_path / "plain.pdf"), pagesize=(600, 700))
    canvas.translate(300, 350)
    canvas.rotate(angle)
    for number in range(3):
        draw(canvas, -100, -40 * number, "The tenant signs the agree-", is_red=number == 1)
        draw(canvas, -100, -40 * number - 14, "ment in May.", is_red=number == 1)
    canvas.save()
    with pdfium.PdfDocument(tmp_path / "plain.pdf") as document:
        document[0].set_rotation(rotation)
        document[0].set_cropbox(50, 100, 550, 650)
        document.save(path)
    start, end = find_all(read_file(path).text, "the tenant signs the agreement in May.")[1]
    assert_only_the_red_is_covered(path, start, end, lines=2)


def test_a_column_that_was_drawn_across_the_page(tmp_path):
    path = tmp_path / "file.pdf"
    stories = [" ".join(f"the {animal} walked {far} miles" for far in range(6)) for animal in ("badger", "otter")]
    columns = [textwrap.wrap(story, 34) for story in stories]
    canvas = Canvas(str(path))
    for row, lines in enumerate(zip(*columns, strict=True)):
        for column, line in enumerate(lines):
            draw(canvas, 50 + 250 * column, 700 - 14 * row, line, is_red=column == 1)
    canvas.save()
    ((start, end),) = find_all(read_file(path).text, stories[1])
    assert_only_the_red_is_covered(path, start, end, lines=len(columns[1]))


def test_a_row_is_found_without_its_column_names(tmp_path):
    path = tmp_path / "file.pdf"
    canvas = Canvas(str(path))
    for down, row in enumerate([("Item", "Count", "Price"), ("Tea", "12", "3.50"), ("Cake", "12", "3.50")]):
        for across, cell in enumerate(row):
            draw(canvas, 72 + 120 * across, 700 - 20 * down, cell, is_red=down == 2)
    canvas.save()
    ((start, end),) = find_all(read_file(path).text, "Item: Cake; Count: 12; Price: 3.50")
    assert_only_the_red_is_covered(path, start, end, lines=3)


def test_a_quote_is_found_again_nearest_to_where_it_stood():
    text = "Pets: no. Rent is due. More words here. Rent is due."
    assert find_again(text, "Rent is due.", 35) == (40, 52)
    assert find_again(text, "Rent is due.", 12) == (10, 22)
    assert find_again(text, "more  words\nhere", 0) == (23, 38)
    assert find_again(text, "Rent is waived.", 10) is None


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text("abé½ﬁ語", min_size=1, max_size=5), min_size=1, max_size=30), st.data())
def test_each_word_is_found_at_its_own_place_however_the_page_spaces_it(words, data):
    text, page = " ".join(words), "\r\n".join(words)
    at = data.draw(st.integers(0, len(words) - 1))
    start = sum(len(word) + 1 for word in words[:at])
    found = Alignment(page, text, [[(0, len(text))]]).on_page(start, start + len(words[at]))
    assert found == [(start + at, start + at + len(words[at]))]
