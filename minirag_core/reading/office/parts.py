"""An Office file: XML parts that refer to each other."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.package import Package

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PROPERTIES = "docProps/core.xml"
# Every file made from the blank templates of Excel, PowerPoint, python-pptx or python-docx claims these.
_TEMPLATE_DATES = ("2006-08-16", "2006-09-16", "2015-06-05", "2013-01-27", "2013-12-23")
_OLE_SECTOR = 512
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name

    @cached_property
    def root(self) -> Element:
        return self.package.xml(self.name)

    def linked(self, link_id: str | None) -> Part | None:
        return Part(self.package, self._links[link_id][1]) if link_id in self._links else None

    def related(self, kind: str) -> list[Part]:
        return [Part(self.package, name) for link_kind, name in self._links.values() if link_kind == kind]

    @cached_property
    def _links(self) -> dict[str | None, tuple[str, str]]:
        folder, file = posixpath.split(self.name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = {}
        for link in self.package.xml(listing) if listing in self.package else ():
            name = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/")
            if name in self.package:
                links[link.get("Id")] = (posixpath.basename(link.get("Type", "")), name)
        return links


@contextmanager
def open_main_part(path: Path, root_tag: str) -> Iterator[Part]:
    if is_encrypted(path):
        raise UnreadableFile("the file is password-protected", Cause.PASSWORD)
    if _is_ole(path):
        raise UnreadableFile("unsupported format (Office 97-2003): save it in the current format", Cause.UNSUPPORTED)
    with ZipFile(path) as archive:
        parts = Part(Package(archive), "").related("officeDocument")
        if not parts or parts[0].root.tag != root_tag:
            raise UnreadableFile("the file is damaged, or is not what its extension says")
        yield parts[0]


def value(element: Element, path: str) -> str | None:
    """The `val` attribute, where Office keeps nearly every setting."""
    for tag in path.split("/"):  # finding by one tag is many times faster than by a path
        found = element.find(tag)
        if found is None:
            return None
        element = found
    return element.get("val", "")


def creation_date(package: Package) -> str | None:
    properties = package.xml(_PROPERTIES) if _PROPERTIES in package else Element("")
    dates = (properties.findtext(name, "") for name in ("created", "modified"))
    return next((date for date in dates if date and not date.startswith(_TEMPLATE_DATES)), None)


def is_encrypted(path: Path) -> bool:
    """Office wraps an encrypted file in the container of its old formats."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(2048 * _OLE_SECTOR), b"")
        return _is_ole(path) and any(_ENCRYPTED_STREAM in sectors for sectors in blocks)


def _is_ole(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OLE_SIGNATURE)) == _OLE_SIGNATURE
