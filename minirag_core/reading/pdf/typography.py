"""Turns the tricks of typesetting back into the characters that they stand for."""

import re
import unicodedata

import numpy as np

from minirag_core.reading.pdf.characters import Codes

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWER = str.maketrans(RAISED_DIGITS, "0123456789")
_FRACTION = re.compile(f"([{RAISED_DIGITS}]+) ?[/⁄] ?([0-9]+)")
_ONE_CHARACTER_FRACTIONS = {unicodedata.normalize("NFKC", each): each for each in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_LEADER = re.compile(r"[.…](?:(?:\s{0,2}\.){4,}|(?: ?…){2,})")
# TeX's older fonts name no characters, and keep their ligatures among the control codes.
_TEX_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ", strict=True))
_TEX_LIGATURE = re.compile(f"[{''.join(_TEX_LIGATURES)}](?:(?=[a-z])|(?<=[a-z].))")
_COMBINING = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile("[´¨ˆ][aeiouıAEIOU]|˜[anoANO]|ˇ[cenrszCENRSZ]")
_GARBLED_SHARE = 0.1
_FEWEST_GARBLED = 20


def mend_codes(codes: Codes, text: str) -> None:
    """Blank the dots that lead the eye along a row, and name ligatures. No index moves."""
    for leader in _LEADER.finditer(text):
        codes[leader.start() : leader.end()] = ord(" ")
    for ligature in _TEX_LIGATURE.finditer(text):
        codes[ligature.start()] = ord(_TEX_LIGATURES[ligature[0]])


def is_garbled(codes: Codes) -> bool:
    """Whether the fonts give numbers of shapes in place of characters, so that only OCR can read the page."""
    is_control = (codes < 32) & (codes != 2) & (codes != 9) & (codes != 10) & (codes != 13)
    is_private = ((codes >= 0xE000) & (codes < 0xF900)) | (codes == 0xFFFD)
    return bool(np.count_nonzero(is_control | is_private) > max(_FEWEST_GARBLED, len(codes) * _GARBLED_SHARE))


def mend_text(text: str) -> str:
    """Join what was set as several characters: fractions, and letters with their accents."""
    if text.isascii():
        return text
    return _LOOSE_ACCENT.sub(_accented, _FRACTION.sub(_fraction, text))


def _fraction(match: re.Match[str]) -> str:
    above, below = match[1].translate(_LOWER), match[2]
    follows_number = match.string[match.start() - 1 : match.start()].isdigit()
    return _ONE_CHARACTER_FRACTIONS.get(f"{above}⁄{below}", f"{' ' * follows_number}{above}/{below}")


def _accented(match: re.Match[str]) -> str:
    accent, letter = match[0][0], match[0][1].replace("ı", "i")
    return unicodedata.normalize("NFC", letter + _COMBINING[accent])
