"""Writes one small file of each format, and a scan."""

import json
from email.message import EmailMessage
from pathlib import Path
from zipfile import ZipFile

import docx
import pptx
import xlsxwriter
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

QUESTION, ANSWER = "What colour is the lighthouse door?", "green"


def write_samples(folder: Path) -> list[str]:
    folder.mkdir(parents=True)
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "office@example.org", "Ferry"
    mail.set_content("The last ferry leaves at ten.")
    message = {"type": "message", "date": "2026-03-02T21:15:00", "from": "Office", "text": "The boiler is fixed."}
    for name, text in {
        "café notes.txt": "The café opens at eight. 灯塔咖啡馆八点开门。",
        "recipe.md": "# Buns\n\nBake them for twenty minutes.",
        "stock.csv": "item,count\nflour,12\n",
        "prices.tsv": "item\tprice\ntea\t3\n",
        "page.html": "<h1>Visits</h1><p>Dogs are welcome on the terrace.</p>",
        "letter.rtf": r"{\rtf1\ansi The rent is due in March.}",
        "ferry.eml": mail.as_string(),
        "inbox.mbox": f"From office@example.org Mon Mar  2 10:00:00 2026\n{mail.as_string()}",
        "result.json": json.dumps({"name": "Team", "type": "private_group", "id": 1, "messages": [message]}),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    _write_archives(folder)
    _write_office(folder)
    _write_pages(folder)
    return sorted(each.name for each in folder.iterdir())


def _write_archives(folder: Path) -> None:
    book = "<package><manifest><item id='a' href='a.html' media-type='application/xhtml+xml'/></manifest>"
    for name, parts in {
        "chat.zip": {"_chat.txt": "14/03/2026, 21:15 - Office: The key is under the mat."},
        "minutes.odt": {"content.xml": "<document><body><text><p>The roof needs paint.</p></text></body></document>"},
        "book.epub": {
            "META-INF/container.xml": "<container><rootfiles><rootfile full-path='book.opf'/></rootfiles></container>",
            "book.opf": f"{book}<spine><itemref idref='a'/></spine></package>",
            "a.html": "<p>Gulls nest on the gallery.</p>",
        },
    }.items():
        with ZipFile(folder / name, "w") as archive:
            for part, text in parts.items():
                archive.writestr(part, text)


def _write_office(folder: Path) -> None:
    handbook = docx.Document()
    handbook.add_paragraph("Aprons are washed on Fridays.")
    handbook.save(folder / "handbook.docx")
    slides = pptx.Presentation()
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = "Plans for the summer"
    slides.save(folder / "plans.pptx")
    with xlsxwriter.Workbook(folder / "takings.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["month", "takings"])
        sheet.write_row(1, 0, ["May", 4200])


def _write_pages(folder: Path) -> None:
    lease = Canvas(str(folder / "lease.pdf"))
    lease.drawString(72, 760, "The lease runs for five years.")
    lease.save()
    for name, text in {"scan.pdf": f"The lighthouse door is {ANSWER}.", "sign.png": "Mind the steep stairs."}.items():
        picture = Image.new("RGB", (1000, 500), "white")
        ImageDraw.Draw(picture).text((60, 80), text, "black", ImageFont.load_default(48))
        picture.save(folder / name)
