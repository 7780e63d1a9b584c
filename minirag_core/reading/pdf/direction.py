"""PDFium turns a right-to-left line round word by word, and with it the words of a Latin name inside the line."""

from itertools import groupby

from minirag_core.reading.pdf.layout import RIGHT_TO_LEFT


def mend_latin_runs(text: str, lefts: list[float]) -> str:
    """`lefts` has the left edge of each word of the piece. Latin words are put in their order on the page."""
    words = text.split(" ")
    if len(words) != len(lefts) or not RIGHT_TO_LEFT.search(text):
        return text
    mended: list[str] = []
    for is_latin, run in groupby(zip(lefts, words, strict=True), key=lambda placed: _is_latin(placed[1])):
        mended += [word for _, word in (sorted(run) if is_latin else run)]
    return " ".join(mended)


def _is_latin(word: str) -> bool:
    return any(map(str.isalpha, word)) and not RIGHT_TO_LEFT.search(word)
