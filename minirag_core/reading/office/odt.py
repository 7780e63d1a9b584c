"""OpenDocument text. Its elements are given their HTML names, and are then read as HTML is."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement
from zipfile import ZipFile

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.markup import add_markup, text_of
from minirag_core.reading.package import Package

_HTML_TAGS = {
    "h": "h3",
    "list-item": "li",
    "table-row": "tr",
    "table-cell": "td",
    "line-break": "br",
    **dict.fromkeys(("tracked-changes", "note-citation", "creator", "creator-initials", "desc"), "template"),
}
_ASIDES = {"note": "Footnote: ", "annotation": "Comment: ", "text-box": ""}
_MANIFEST = "META-INF/manifest.xml"


def read(path: Path) -> Reading:
    with ZipFile(path) as archive:
        package = Package(archive)
        if _MANIFEST in package and package.xml(_MANIFEST).find(".//encryption-data") is not None:
            raise UnreadableFile("the file is password-protected", Cause.PASSWORD)
        content = package.xml("content.xml")
        styles, meta = (package.xml(name) if name in package else Element("") for name in ("styles.xml", "meta.xml"))
    numbered = {
        style.get("name")
        for tree in (content, styles)
        for style in tree.iter("list-style")
        if style.find("list-level-style-number[@level='1']") is not None
    }
    builder = ReadingBuilder()
    add_markup(builder, _as_html(next(content.iter("body")), numbered))
    title = meta.findtext("meta/title") or builder.opening_heading()
    builder.end_section()
    margins = (margin for page in styles.iter("master-page") for margin in page)
    for text in dict.fromkeys(text_of(_as_html(margin, numbered)) for margin in margins):
        builder.add_text(text)
    return builder.build(title, meta.findtext("meta/creation-date"))


def _as_html(root: Element, numbered: set[str | None]) -> Element:
    for annotation in root.iter("annotation"):
        annotation[:] = [child for child in annotation if child.tag != "date"]
    for element in root.iter():
        if element.tag in ("s", "tab"):
            element.text = " "
        elif element.tag == "list":
            element.tag = "ol" if element.get("style-name") in numbered else "ul"
        elif element.tag == "table-cell":
            element.set("colspan", element.get("number-columns-spanned", "1"))
            element.set("rowspan", element.get("number-rows-spanned", "1"))
        element.tag = _HTML_TAGS.get(element.tag, element.tag)
    for paragraph in reversed([each for each in root.iter() if each.tag in ("p", "h3")]):  # the innermost first
        _move_asides_to_end(paragraph)
    return root


def _move_asides_to_end(paragraph: Element) -> None:
    """A note stands in the middle of its sentence."""
    for aside in [each for each in paragraph.iter() if each.tag in _ASIDES]:
        SubElement(paragraph, "p").text = _ASIDES[aside.tag] + text_of(aside)
        aside.tag = "template"
