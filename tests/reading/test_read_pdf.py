import pickle
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfgen.canvas import Canvas

from minirag_core import MiniRAG
from minirag_core.errors import UnreadableFile
from minirag_core.indexing import sharing
from minirag_core.reading import read_file
from minirag_core.reading.paged import count_pages, extract_pages, read_pages
from minirag_core.viewing.pages import Pages

STORIES = [
    " ".join([f"the {animal} walked along the river and then went home for supper"] * 4)
    for animal in ("badger", "otter", "heron")
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.pdf"


def draw(canvas, lines, top=700, left=72, size=10):
    canvas.setFont("Helvetica", size)
    for number, line in enumerate(lines):
        canvas.drawString(left, top - number * size * 1.2, line)


def texts(path):
    reading = read_file(path)
    return [reading.text[block.start : block.end] for block in reading.blocks]


def test_lines_become_paragraphs_with_broken_words_mended(path):
    canvas = Canvas(str(path))
    draw(canvas, ["A self-employed tenant signs the agree-", "ment, and shows that she is still self-", "employed."])
    draw(canvas, ["1. The rent is due monthly.", "2. Pets are welcome."], top=640)
    canvas.save()
    assert texts(path) == [
        "A self-employed tenant signs the agreement, and shows that she is still self-employed.",
        "1. The rent is due monthly.",
        "2. Pets are welcome.",
    ]


def test_pages_and_headings_from_size_and_outline(path):
    canvas = Canvas(str(path))
    draw(canvas, ["Rent"], top=730, size=16)
    draw(canvas, ["The rent is due on the first day of"])
    canvas.showPage()
    canvas.showPage()
    draw(canvas, ["every month.", "2.1 Pets", "Cats are welcome."], top=600)
    canvas.bookmarkPage("pets")
    canvas.addOutlineEntry("Pets", "pets")
    canvas.save()
    assert [(block.kind, block.page, block.heading) for block in read_file(path).blocks] == [
        ("heading", 1, "Rent"),
        ("text", 1, "Rent"),
        ("text", 3, "Rent"),
        ("heading", 3, "2.1 Pets"),
        ("text", 3, "2.1 Pets"),
    ]


@pytest.mark.parametrize("drawn_across", [False, True])
def test_columns_are_read_one_after_another(path, drawn_across):
    canvas = Canvas(str(path))
    banner = "A banner that is long enough to reach across all of the three columns on this page."
    draw(canvas, [banner], top=740)
    places = [
        (column, row, line) for column, text in enumerate(STORIES) for row, line in enumerate(textwrap.wrap(text, 32))
    ]
    for column, row, line in sorted(places, key=lambda place: place[1] if drawn_across else 0):
        draw(canvas, [line], top=700 - 12 * row, left=50 + 170 * column)
    canvas.save()
    assert " ".join(texts(path)) == " ".join([banner, *STORIES])


def test_a_table_is_read_by_rows(path):
    canvas = Canvas(str(path))
    rows = [(f"Replacement of boiler part {number}", f"Paid by the landlord in week {number}") for number in range(5)]
    for number, (work, payer) in enumerate(rows):
        draw(canvas, [work], top=700 - 12 * number)
        draw(canvas, [payer], top=700 - 12 * number, left=300)
    canvas.save()
    assert read_file(path).text.splitlines() == [" ".join(row) for row in rows]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_turned_text(path, angle):
    canvas = Canvas(str(path))
    canvas.translate(300, 400)
    canvas.rotate(angle)
    draw(canvas, textwrap.wrap(STORIES[0], 40), top=0, left=0)
    canvas.save()
    assert texts(path) == [STORIES[0]]


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_page_that_is_shown_on_its_side(path, rotation):
    lines = [" ".join(f"({word} ) Tj" for word in line.split()) for line in textwrap.wrap(STORIES[0], 40)]
    save_by_hand(path, "12 TL 72 700 Td " + " T* ".join(lines), page=f"/Rotate {rotation}")
    assert texts(path) == [STORIES[0]]


def test_running_lines_are_kept_once_and_numbered_content_always(path):
    canvas = Canvas(str(path))
    for page in range(1, 5):
        draw(canvas, [f"Acme handbook, page {page} of 4"], top=810)
        draw(canvas, [f"Invoice {1000 + page}"], top=780)
        draw(canvas, ["Thank you."], top=500)
        draw(canvas, [f"- {page} -"], top=30)
        canvas.showPage()
    canvas.save()
    invoices = [text for number in range(1001, 1005) for text in (f"Invoice {number}", "Thank you.")]
    assert texts(path) == ["Acme handbook, page 1 of 4", *invoices]


def test_form_values(path):
    canvas = Canvas(str(path))
    canvas.acroForm.textfield(name="f1", tooltip="Tenant", value="Ada", x=72, y=700)
    canvas.acroForm.checkbox(name="Cat", checked=True, x=72, y=600)
    canvas.acroForm.checkbox(name="Dog", checked=False, x=72, y=500)
    canvas.showPage()
    canvas.save()
    assert texts(path) == ["Tenant: Ada\nCat: Yes"]


@pytest.mark.parametrize(
    ("stored", "title"),
    [("Lease 2024", "Lease 2024"), ("Microsoft Word - x.doc", None), ("untitled", None), ("a.indd", None)],
)
def test_only_a_real_title_is_kept(path, stored, title):
    canvas = Canvas(str(path))
    canvas.setTitle(stored)
    draw(canvas, ["Words."])
    canvas.save()
    assert read_file(path).title == title


def save_encrypted(path, user_password):
    canvas = Canvas(str(path), encrypt=StandardEncryption(user_password, "owner", canCopy=0))
    draw(canvas, ["Secret."])
    canvas.save()


def test_only_a_user_password_keeps_a_file_shut(path):
    save_encrypted(path, "")
    assert texts(path) == ["Secret."]
    save_encrypted(path, "user")
    with pytest.raises(UnreadableFile, match="password-protected"):
        read_file(path)
    with pytest.raises(UnreadableFile, match="password is wrong"):
        read_pages(path, password="guess")
    assert read_pages(path, password="user").text == "Secret."
    save_encrypted(path, "")
    assert read_pages(path, password="no longer needed").text == "Secret."


def test_a_pdf_without_text_is_refused(path):
    canvas = Canvas(str(path))
    canvas.showPage()
    canvas.save()
    with pytest.raises(UnreadableFile, match="no text"):
        read_file(path)


def test_threads_can_read_at_once(path):
    canvas = Canvas(str(path))
    draw(canvas, textwrap.wrap(STORIES[0], 60))
    canvas.save()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, [path] * 40)) == [[STORIES[0]]] * 40


def save_by_hand(path, content, font="", page="", objects=""):
    """A one-page PDF in Helvetica. PDFium does without the table of offsets."""
    path.write_bytes(
        f"""%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{page}
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>>>>>>> endobj
{stream(4, f"BT /F 10 Tf {content} ET")}{objects}
trailer <</Root 1 0 R>>""".encode("latin-1")
    )


def test_a_page_that_cannot_be_loaded_is_named_and_the_others_are_read(path, tmp_path):
    save_by_hand(path, "72 700 Td (Rent is 950.) Tj")
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"[3 0 R]/Count 1", b"[9 0 R 3 0 R]/Count 2"))
    assert texts(path) == ["(Page 1 is damaged, and was not read.)", "Rent is 950."]
    assert Pages(path, read_file(path)).render(2, 100).width == 100
    with pytest.MonkeyPatch.context() as long:
        long.setattr(sharing, "count_pages", lambda *_: 181)
        long.setattr(sharing, "shared_pages", lambda *_: sharing.extract_pages(path))
        assert sharing.read_on_all_cores(path).text == read_file(path).text
    with MiniRAG(tmp_path / "library") as rag:
        (document,) = rag.add([path]).indexed
        assert document.error.startswith("page 1: the PDF is damaged")
        assert rag.document_text(document.id) == "Rent is 950."

    path.write_bytes(whole.replace(b"[3 0 R]", b"[9 0 R]"))
    with pytest.raises(UnreadableFile, match="damaged"):
        read_file(path)


def stream(number, content):
    return f"{number} 0 obj <</Length {len(content)}>> stream\n{content}\nendstream endobj\n"


def save_with_letters_as(path, content, first_code):
    """The font says that its letters a to z stand for the characters from this code on."""
    table = f"begincmap 1 beginbfrange <61> <7a> <{first_code:04x}> endbfrange endcmap"
    save_by_hand(path, content, font="/ToUnicode 5 0 R", objects=stream(5, table))


def test_right_to_left_columns_are_read_from_the_right(path):
    columns = [textwrap.wrap(story, 32) for story in STORIES[:2]]
    content = [
        f"1 0 0 1 {right - stringWidth(line, 'Helvetica', 10)} {700 - 12 * row} Tm ({line[::-1]}) Tj"
        for row in range(9)
        for right, lines in ((250, columns[1]), (450, columns[0]))
        for line in lines[row : row + 1]
    ]
    save_with_letters_as(path, " ".join(content), ord("א"))
    in_hebrew = {ord("a") + at: ord("א") + at for at in range(26)}
    assert " ".join(texts(path)) == " ".join(STORIES[:2]).translate(in_hebrew)


def test_a_latin_name_keeps_its_order_in_a_right_to_left_line(path):
    save_with_letters_as(path, "72 700 Td (ihg fed ACME HOMES cba cb) Tj", ord("א"))
    assert texts(path) == ["בג אבג ACME HOMES דהו זחט"]


def test_a_page_whose_font_names_no_characters_waits_for_ocr(path):
    save_with_letters_as(path, f"72 700 Td ({STORIES[0][:80]}) Tj", 0xE000)
    (page,) = extract_pages(path)
    assert page.unscanned
    assert read_pages(path, pages=[page]).text == ""


def test_japanese_lines_join_without_spaces(path):
    registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    canvas = Canvas(str(path))
    canvas.setFont("HeiseiMin-W3", 10)
    lines = ["家賃は毎月一日までに銀行の口座へ振り", "込むものとします。契約の期間は二年間", "です。"]
    for number, line in enumerate(lines):
        canvas.drawString(72, 700 - 13 * number, line)
    canvas.save()
    assert texts(path) == ["".join(lines)]


@pytest.mark.parametrize(
    ("before", "raised", "after", "text"),
    [
        ("48", "1", "/2 cents", "48½ cents"),
        ("a bolt of 1", "13", "/16 inch", "a bolt of 1 13/16 inch"),
        ("only ", "3", "/4 of it", "only ¾ of it"),
        ("a fee of 1,200", "3", " a year", "a fee of 1,200³ a year"),
        ("due on 11", "", "/2 or 481/2", "due on 11/2 or 481/2"),
    ],
)
def test_raised_digits_do_not_change_the_number_before_them(path, before, raised, after, text):
    save_by_hand(path, f"72 700 Td ({before}) Tj /F 6 Tf 4 Ts ({raised}) Tj /F 10 Tf 0 Ts ({after}) Tj")
    assert texts(path) == [text]


def test_ligatures_and_accents_of_old_tex_fonts(path):
    save_by_hand(path, r"72 700 Td (The \014rst o\013er of G\310odel) Tj")
    assert texts(path) == ["The first offer of Gödel"]


def test_text_outside_the_crop_box_is_left_out(path):
    save_by_hand(path, "72 780 Td (Proof 3) Tj 0 -200 Td (Shown.) Tj", page="/CropBox[0 0 600 700]")
    assert texts(path) == ["Shown."]


def test_comments_with_their_authors_and_what_they_mark(path):
    marker = "/Subtype/Highlight/Rect[72 697 92 709]/QuadPoints[72 709 92 709 72 697 92 697]/T(Ada)/Contents(Too high)"
    note = "/Subtype/Text/Rect[0 0 9 9]/Contents(Ask Bob)"
    link = "/Subtype/Link/Rect[0 0 9 9]/Contents(A link)"
    save_by_hand(path, "72 700 Td (Rent is 950.) Tj", page=f"/Annots[<<{marker}>><<{note}>><<{link}>>]")
    assert texts(path) == ["Rent is 950.", "Comment by Ada on “Rent”: Too high", "Comment: Ask Bob"]


def test_a_field_with_a_made_up_name_takes_the_label_printed_beside_it(path):
    canvas = Canvas(str(path))
    draw(canvas, ["Tenant:"], top=705)
    canvas.acroForm.textfield(name="Text1", value="Ada", x=120, y=700, height=16)
    canvas.acroForm.textfield(name="PIN", value="1234", x=120, y=600, fieldFlags="password")
    canvas.showPage()
    canvas.save()
    assert texts(path) == ["Tenant:", "Tenant: Ada"]


def test_a_bold_line_over_plain_text_is_a_heading(path):
    canvas = Canvas(str(path))
    canvas.setFont("Helvetica-Bold", 10)
    canvas.drawString(72, 712, "Ending the lease")
    draw(canvas, textwrap.wrap(STORIES[0].capitalize(), 80))
    canvas.save()
    assert [block.heading for block in read_file(path).blocks] == ["Ending the lease"] * 2


def save_book(path, footers, labelled=False):
    canvas = Canvas(str(path))
    if labelled:
        canvas.addPageLabel(0, "ROMAN_LOWER")
        canvas.addPageLabel(2, "ARABIC", start=3)
    for number, footer in enumerate(footers):
        draw(canvas, [f"Chapter text {'abcdefg'[number % 7]}."], top=500)
        draw(canvas, [footer], top=30)
        canvas.showPage()
    canvas.save()


def test_page_labels_come_from_the_file_or_else_from_the_printed_numbers(path):
    save_book(path, ["Guide i", "Guide ii", "3", "4"], labelled=True)
    assert read_file(path).page_labels == {1: "i", 2: "ii"}
    assert "Guide ii" not in read_file(path).text
    save_book(path, ["", "211", "212", "213"])
    assert read_file(path).page_labels == {2: "211", 3: "212", 4: "213"}


def test_pages_read_apart_give_the_same_reading(path):
    save_book(path, [f"Page {number}" for number in range(1, 131)])
    assert count_pages(path) == 130
    shares = [pickle.dumps(extract_pages(path, numbers)) for numbers in (range(1, 8), range(8, 131))]
    pages = [page for share in shares for page in pickle.loads(share)]
    assert read_pages(path, pages=pages) == read_pages(path, pages=pages) == read_file(path)


def test_vertical_text_is_read_whatever_fonts_the_computer_has(tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiKakuGo-W5", isVertical=True))
    canvas = Canvas(str(tmp_path / "poem.pdf"))
    canvas.setFont("HeiseiKakuGo-W5", 12)
    for column, line in enumerate(["灯台の扉は緑色です", "船は十時に出ます"]):
        canvas.drawString(400 - 18 * column, 700, line)
    canvas.save()
    assert "".join(read_file(tmp_path / "poem.pdf").text.split()) == "灯台の扉は緑色です船は十時に出ます"
