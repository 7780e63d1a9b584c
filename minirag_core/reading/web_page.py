"""HTML: what a reader of the page sees, without its scripts and navigation."""

import re
from pathlib import Path

from lxml import etree

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.decoding import decode_file
from minirag_core.reading.markup import Element, add_markup

_MENUS = "//header//ul[not(.//text()[normalize-space()][not(ancestor::a)])]"  # nothing but links
_END = re.compile(r"</html\s*>", re.IGNORECASE)
_DATE_NAMES = ("article:published_time", "date", "dc.date", "dcterms.date", "dcterms.created")


def read(path: Path) -> Reading:
    page = parse_html(decode_file(path))
    for menu in page.xpath(_MENUS):
        menu.tag = "nav"
    builder = ReadingBuilder()
    add_markup(builder, page)
    metadata = {(tag.get("property") or tag.get("name") or "").lower(): tag.get("content") for tag in page.iter("meta")}
    date = next(filter(None, map(metadata.get, _DATE_NAMES)), None)
    return builder.build(page.findtext("head/title") or builder.opening_heading(), date)


def parse_html(text: str) -> Element:
    # As bytes with their encoding given, so that the one which the page declares is not applied a second time.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    # The parser drops what follows the closing tag, where mail programs put their signatures and footers.
    root = etree.fromstring(_END.sub("", text).encode(errors="replace") or b" ", parser)
    return etree.Element("html") if root is None else root
