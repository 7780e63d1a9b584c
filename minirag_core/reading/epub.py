"""EPUB: the chapters in reading order."""

import posixpath
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.decoding import decode
from minirag_core.reading.markup import add_markup
from minirag_core.reading.package import Package
from minirag_core.reading.web_page import parse_html

_ENCRYPTION = "META-INF/encryption.xml"


def read(path: Path) -> Reading:
    builder = ReadingBuilder()
    with ZipFile(path) as archive:
        package = Package(archive)
        listing = next(package.xml("META-INF/container.xml").iter("rootfile")).attrib["full-path"]
        book = package.xml(listing)
        files = {item.get("id"): _beside(listing, item.get("href", "")) for item in book.iter("item")}
        chapters = [files[each] for entry in book.iter("itemref") if (each := entry.get("idref")) in files]
        _refuse_locked(package, chapters)
        for name in chapters:
            if name in package:
                builder.end_section()
                add_markup(builder, parse_html(decode(package.data(name))))
    return builder.build(book.findtext("metadata//title"), book.findtext("metadata//date"))


def _beside(listing: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(listing), unquote(address)))


def _refuse_locked(package: Package, chapters: list[str]) -> None:
    """Books that anyone can read list their fonts there too."""
    entries = package.xml(_ENCRYPTION).iter("CipherReference") if _ENCRYPTION in package else ()
    if not {unquote(each.get("URI", "")) for each in entries}.isdisjoint(chapters):
        raise UnreadableFile("the book is locked by copy protection (DRM)", Cause.UNSUPPORTED)
