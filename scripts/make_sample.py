"""Writes the sample library's PDF, Word and PowerPoint files. Its other documents are plain files, edited in place."""

from datetime import datetime
from pathlib import Path

from docx import Document
from pptx import Presentation
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

SAMPLE = Path(__file__).parent.parent / "resources" / "sample"

LEASE = {
    "1. Parties": "The Marrowick Harbour Trust lets Gannet Point Lighthouse and its boathouse to Odile Farrow, who "
    "will run a café there called the Puffin and Kettle.",
    "2. Term": "The lease begins on 1 February 2031 and ends on 31 January 2036.",
    "3. Rent": "The rent for the lighthouse is 850 crowns a month. Odile Farrow pays it to the Marrowick Harbour "
    "Trust on the first day of each month. Edwina Marsh holds the deposit for Gannet Point Lighthouse.",
    "4. Repairs": "The Trust pays half the cost of any repair to the roof. The tenant paints the railings "
    "every spring.",
    "5. The lamp": "The great lamp must not be lit, except on the evening of Midsummer, since ships might steer by it.",
    "6. Notice": "Either party may end the lease with three months' notice in writing.",
    "Signed": "Edwina Marsh signed for the Marrowick Harbour Trust, and Odile Farrow signed as the tenant.",
}
HANDBOOK = {
    "Who we are": "Odile Farrow owns the Puffin and Kettle. Teodor Quill is the baker. Mina Okoro looks after "
    "the guests.",
    "Opening hours": "The café is open from 9:00 to 17:00, Wednesday to Sunday.",
    "Storms": "When the harbour flies a red flag, close the gallery and send all guests to the Silver Herring.",
    "Animals": "Dogs are welcome in the boathouse but not on the stair. The café's cat is called Admiral Biscuit.",
}
PLAN = {
    "The Puffin and Kettle": "A plan by Odile Farrow for the Marrowick Harbour Trust",
    "The idea": "Gannet Point Lighthouse has the best view on Marrowick.\nWalkers have nowhere to buy a cup of tea.",
    "The money": "The Island Fund lends 12,000 crowns over five years.\nThe café breaks even at 45 guests a day.",
    "Next year": "The boathouse becomes a bookshop.\nJonah Okoro offers puffin tours by rowing boat.",
}


def write_lease() -> None:
    styles = getSampleStyleSheet()
    title = "Lease of Gannet Point Lighthouse"
    story = [Paragraph(title, styles["Title"]), Paragraph("A fictional document, 20 January 2031", styles["Italic"])]
    for heading, text in LEASE.items():
        story += [PageBreak()] if heading.startswith("5.") else []
        story += [Paragraph(heading, styles["Heading2"]), Paragraph(text, styles["BodyText"])]
    file = str(SAMPLE / "Building" / "Lease.pdf")
    SimpleDocTemplate(file, pagesize=A5, title=title, leftMargin=48, rightMargin=48, invariant=True).build(story)


def write_handbook() -> None:
    document = Document()
    document.core_properties.created = document.core_properties.modified = datetime(2031, 4, 1)
    document.add_heading("Staff handbook", 0)
    for heading, text in HANDBOOK.items():
        document.add_heading(heading)
        document.add_paragraph(text)
    document.save(str(SAMPLE / "Kitchen" / "Staff handbook.docx"))


def write_plan() -> None:
    deck = Presentation()
    deck.core_properties.title = "Business plan"
    deck.core_properties.created = deck.core_properties.modified = datetime(2031, 1, 8)
    for number, (heading, text) in enumerate(PLAN.items()):
        slide = deck.slides.add_slide(deck.slide_layouts[min(number, 1)])
        slide.shapes.title.text, slide.placeholders[1].text = heading, text
    deck.save(str(SAMPLE / "Opening" / "Business plan.pptx"))


if __name__ == "__main__":
    write_lease()
    write_handbook()
    write_plan()
