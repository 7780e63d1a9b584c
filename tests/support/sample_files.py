"""Small files for tests to upload."""

import io

from reportlab.pdfgen.canvas import Canvas


def pdf_of(text, **options):
    canvas = Canvas(file := io.BytesIO(), **options)
    canvas.drawString(72, 700, text)
    canvas.save()
    return file.getvalue()
