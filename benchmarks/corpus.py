"""Makes a folder of mixed files of any size from a folder of real text, with questions about it.

Each file is a run of real sentences in which many names are replaced, so that no two passages are alike and the graph
grows with the text. It is for timing only: the questions have no answers to check.
"""

import csv
import html
import json
import random
import re
import textwrap
from pathlib import Path

import docx
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from minirag_core.text.sentences import sentence_spans

WORDS_A_PASSAGE = 76
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_SYLLABLES = [a + b for a in "b d f g k l m n p r s t v z".split() for b in "a e i o u an el or".split()]  # noqa: SIM905
_PAGES_A_PDF, _SENTENCES_A_PAGE = 50, 12


class Writer:
    def __init__(self, text_folder: Path, seed: int) -> None:
        texts = (each.read_text(encoding="utf-8") for each in sorted(text_folder.rglob("*")) if each.is_file())
        self._real = [" ".join(text[start:end].split()) for text in texts for start, end in sentence_spans(text)]
        self._chance = random.Random(seed)
        self.words = 0
        self.questions: list[str] = []

    def sentences(self, count: int) -> list[str]:
        chance, names = self._chance, {}
        first = chance.randrange(len(self._real))

        def renamed(name: re.Match) -> str:
            invented = "".join(chance.choices(_SYLLABLES, k=chance.choice((2, 3)))).title()
            return names.setdefault(name[0], invented if chance.random() < 0.3 else name[0])

        run = [self._real[(first + at) % len(self._real)] for at in range(count) if chance.random() < 0.9 or not at]
        run = [_NAME.sub(renamed, each) for each in run]
        self.words += sum(len(each.split()) for each in run)
        self.questions.append(f"What is said about {' '.join(chance.choice(run).split()[:14])}?")
        return run

    def paragraphs(self) -> list[str]:
        run = self.sentences(self._chance.randint(15, 150))
        return [" ".join(run[at : at + 4]) for at in range(0, len(run), 4)]

    def write(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        match file.suffix:
            case ".txt" | ".md":
                file.write_text("\n\n".join(self.paragraphs()), encoding="utf-8")
            case ".html":
                file.write_text("".join(f"<p>{html.escape(each)}</p>" for each in self.paragraphs()), encoding="utf-8")
            case ".csv":
                with file.open("w", encoding="utf-8", newline="") as table:
                    csv.writer(table).writerows([("number", "remark"), *enumerate(self.sentences(40))])
            case ".docx":
                document = docx.Document()
                for each in self.paragraphs():
                    document.add_paragraph(re.sub(r"[\x00-\x1f]", "", each))
                document.save(file)
            case ".pdf":
                canvas = Canvas(str(file))
                for _ in range(_PAGES_A_PDF):
                    page = canvas.beginText(60, 780)
                    page.textLines(textwrap.wrap(" ".join(self.sentences(_SENTENCES_A_PAGE)), 85)[:50])
                    canvas.drawText(page)
                    canvas.showPage()
                canvas.save()
            case ".png":
                picture, text = Image.new("L", (1240, 600), 255), textwrap.fill(" ".join(self.sentences(3))[:500], 70)
                ImageDraw.Draw(picture).text((60, 60), text, 0, ImageFont.load_default(30), spacing=14)
                picture.save(file)


def make_corpus(text_folder: Path, folder: Path, passages: int) -> list[str]:
    """For 100,000 passages: 10,000 PDF pages, 10 scans and some 3,000 other files. Returns 100 questions."""
    questions = folder.with_suffix(".json")
    if not questions.exists():
        writer, number = Writer(text_folder, passages), 0
        for number in range(passages // 10 // _PAGES_A_PDF):
            writer.write(folder / "reports" / f"report {number}.pdf")
        for number in range(passages // 10_000):
            writer.write(folder / "scans" / f"scan {number}.png")
        while writer.words < passages * WORDS_A_PASSAGE:
            suffix = (".txt", ".md", ".html", ".txt", ".docx", ".md", ".csv", ".txt")[(number := number + 1) % 8]
            writer.write(folder / f"shelf {number // 200}" / f"paper {number}{suffix}")
        questions.write_text(json.dumps(random.Random(0).choices(writer.questions, k=100)), encoding="utf-8")
    return json.loads(questions.read_bytes())
