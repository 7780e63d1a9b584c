"""What a Word paragraph takes from its style."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from minirag_core.reading.office.parts import Part, value
from minirag_core.reading.package import parse_xml

_HEADING_NAME = re.compile(r"heading ?[1-9]|title")
_BODY_LEVEL = "9"
_DEEPEST_INHERITANCE = 20  # styles can be based on each other in a circle


class Styles:
    def __init__(self, document: Part) -> None:
        parts = document.related("styles")
        self._styles = _by_id(document.package.data(parts[0].name)) if parts else {}

    def is_title(self, paragraph: Element) -> bool:
        return self._name(paragraph) == "title"

    def is_heading(self, paragraph: Element) -> bool:
        level = self.setting(paragraph, "outlineLvl")
        return bool(_HEADING_NAME.fullmatch(self._name(paragraph))) or level not in (None, _BODY_LEVEL)

    def setting(self, paragraph: Element, path: str) -> str | None:
        """The paragraph's own setting, or else that of its nearest style."""
        settings = (value(source, f"pPr/{path}") for source in self._lineage(paragraph))
        return next((setting for setting in settings if setting is not None), None)

    def _name(self, paragraph: Element) -> str:
        # The names of built-in styles are English in every language, unlike their ids.
        style_id = value(paragraph, "pPr/pStyle") or ""
        name = value(self._styles[style_id], "name") if style_id in self._styles else None
        return (name or style_id).lower()

    def _lineage(self, paragraph: Element) -> Iterator[Element]:
        yield paragraph
        style_id = value(paragraph, "pPr/pStyle")
        for _ in range(_DEEPEST_INHERITANCE):
            if style_id is None or style_id not in self._styles:
                return
            yield self._styles[style_id]
            style_id = value(self._styles[style_id], "basedOn")


@lru_cache(maxsize=4)
def _by_id(xml: bytes) -> dict[str, Element]:
    """Documents from one template have the same styles, which can take ten times as long to parse as their text."""
    return {style.get("styleId", ""): style for style in parse_xml(xml).iter("style")}
