"""A document that is a zip of parts. Only the parts that are asked for are unpacked, and only up to a limit."""

from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.limits import MAX_TEXT_BYTES, MAX_UNPACKED_BYTES, refuse_past

_ENCRYPTED = 0x1


class Package:
    def __init__(self, archive: ZipFile) -> None:
        refuse_past(sum(entry.file_size for entry in archive.infolist()), MAX_UNPACKED_BYTES, "the unpacked file")
        self._archive = archive
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in archive.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def data(self, name: str) -> bytes:
        entry = self._entries[name.lower()]
        if entry.flag_bits & _ENCRYPTED:
            raise UnreadableFile("the file is password-protected", Cause.PASSWORD)
        self._unpacked += entry.file_size
        refuse_past(self._unpacked, MAX_TEXT_BYTES, "the unpacked text")
        return self._archive.read(entry)

    def xml(self, name: str) -> Element:
        return parse_xml(self.data(name))


def parse_xml(data: bytes) -> Element:
    """The tree without namespaces, which are all that differs in Strict Open XML."""
    root = fromstring(data)
    for element in root.iter():
        element.tag = _short_name(element.tag)
        if element.tag == "AlternateContent":  # the same content again, for older programs
            del element[1:]
        if attributes := element.items():
            element.attrib = {_short_name(key): value for key, value in attributes}
    return root


@lru_cache(maxsize=4096)
def _short_name(name: str) -> str:
    namespace, _, local = name.rpartition("}")
    is_link = namespace.endswith("/relationships") and local.islower()
    return f"r:{local}" if is_link else local
