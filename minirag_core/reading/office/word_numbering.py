"""Automatic list and clause numbers. Word stores only the rules, and counts as it draws."""

import re
from xml.etree.ElementTree import Element

from minirag_core.reading.office.parts import Part, value
from minirag_core.reading.office.word_styles import Styles

_PLACEHOLDER = re.compile(r"%([1-9])")
_LONGEST_PATTERN = 100
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Numbering:
    def __init__(self, document: Part, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str | None, tuple[Element, dict[int, Element]]] = {}  # a list's scheme, and its levels
        self._restarts: dict[tuple[str | None, int], int] = {}
        self._counts: dict[Element, dict[int, int]] = {}  # lists of one scheme count on from each other
        for part in document.related("numbering"):
            self._load(part.root)

    def next_label(self, paragraph: Element) -> str:
        """Count the paragraph, and return its number or bullet, if it has one."""
        list_id = self._styles.setting(paragraph, "numPr/numId")
        if list_id is None or list_id not in self._lists:
            return ""
        scheme, levels = self._lists[list_id]
        depth = self._depth(paragraph, levels)
        if depth not in levels:
            return ""
        counts = {level: count for level, count in self._counts.get(scheme, {}).items() if level <= depth}
        for level in levels.keys() - counts.keys():
            if level <= depth:
                counts[level] = _integer(value(levels[level], "start")) - (level == depth)
        counts[depth] = self._restarts.pop((list_id, depth), counts[depth] + 1)
        self._counts[scheme] = counts
        return _label(levels, counts, depth)

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        style = value(paragraph, "pPr/pStyle")
        if style and value(paragraph, "pPr/numPr/ilvl") is None:
            for depth, level in levels.items():
                if value(level, "pStyle") == style:
                    return depth
        return _integer(self._styles.setting(paragraph, "numPr/ilvl"))

    def _load(self, root: Element) -> None:
        schemes = {scheme.get("abstractNumId"): scheme for scheme in root.iter("abstractNum")}
        by_style = {style: scheme for scheme in schemes.values() if (style := value(scheme, "styleLink"))}
        for entry in root.iter("num"):
            scheme = schemes.get(value(entry, "abstractNumId"))
            if scheme is None:
                continue
            scheme = by_style.get(value(scheme, "numStyleLink") or "", scheme)
            levels = {_integer(level.get("ilvl")): level for level in [*scheme.iter("lvl"), *entry.iter("lvl")]}
            self._lists[entry.get("numId")] = scheme, levels
            for override in entry.iter("lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[entry.get("numId"), _integer(override.get("ilvl"))] = _integer(start)


def _label(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    if value(levels[depth], "numFmt") == "bullet":
        return "-"
    is_all_decimal = value(levels[depth], "isLgl") in ("", "1", "true")

    def number(placeholder: re.Match[str]) -> str:
        level = int(placeholder[1]) - 1
        if level not in counts or level not in levels:
            return ""
        return _spell(counts[level], "decimal" if is_all_decimal else value(levels[level], "numFmt") or "decimal")

    return _PLACEHOLDER.sub(number, (value(levels[depth], "lvlText") or "")[:_LONGEST_PATTERN])


def _spell(number: int, style: str) -> str:
    if style == "none":
        return ""
    if style.endswith(("Letter", "Roman")) and 0 < number < 4000:
        laps, letter = divmod(number - 1, 26)
        text = _roman(number) if style.endswith("Roman") else chr(ord("a") + letter) * (laps + 1)
        return text.upper() if style.startswith("upper") else text
    return f"{number:02}" if style == "decimalZero" else str(number)


def _roman(number: int) -> str:
    text = ""
    for letters, worth in _ROMAN.items():
        times, number = divmod(number, worth)
        text += letters * times
    return text


def _integer(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else 0
