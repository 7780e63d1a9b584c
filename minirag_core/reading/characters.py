"""Gives text from any source one spelling, so that it can be stored, searched and printed."""

import re
import unicodedata

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
# Saved terminal output. Without its escape character, the rest of a code would stick to the next word.
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;:?]*[A-Za-z]")
# Controls but tab and newline, soft hyphens, zero-width spaces, surrogates, byte order marks and non-characters.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
# Latin and Armenian ligatures, and the joined shapes of Arabic letters.
_LIGATURE = re.compile("[\ufb00-\ufb17\ufb50-\ufdff\ufe70-\ufefc]")
# Normalising is quadratic in a run of combining marks, so it is done in pieces that end with a word.
_PIECE = re.compile(r".{1,1000}\S{0,1000}", re.DOTALL)


def clean(text: str) -> str:
    # Most text needs nothing, and these two tests are far quicker than the patterns.
    if not text.replace("\n", "").isprintable():
        text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", _TERMINAL_CODE.sub("", text)))
    if text.isascii() or unicodedata.is_normalized("NFKC", text):
        return text
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return _PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
