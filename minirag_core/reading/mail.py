"""Mail: one message (.eml) or a mailbox (.mbox), each with its sender, its time and the text of its attachments."""

import mimetypes
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from minirag_core.errors import UnreadableFile
from minirag_core.reading import IMAGE_SUFFIXES, SUFFIXES, read_file
from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.characters import one_line
from minirag_core.reading.decoding import decode
from minirag_core.reading.markup import add_markup
from minirag_core.reading.web_page import parse_html

_MESSAGE_START = re.compile(rb"From \S+ .*\d{4}")
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )")
_HEADERS = ("From", "To", "Cc")
_MOST_FORWARDS = 10
# Browsers' and mailers' "Latin-1" is Windows-1252, and their "ASCII" is anything.
_CHARSETS = {"iso-8859-1": "cp1252", "us-ascii": None, "gb2312": "gb18030"}


def read(path: Path) -> Reading:
    builder = ReadingBuilder()
    is_mailbox = path.suffix.lower() == ".mbox"
    for data in _messages(path) if is_mailbox else [path.read_bytes()]:
        message = _parse(data)
        if not (is_mailbox or any(name in message for name in (*_HEADERS, "Subject", "Date", "Content-Type"))):
            raise UnreadableFile("the file is damaged, or is not what its extension says")
        _add_message(builder, message, 0)
    return builder.build(None if is_mailbox else builder.opening_heading())


def _messages(path: Path) -> Iterator[bytes]:
    """Not by the mailbox module, which opens the user's file for writing."""
    lines: list[bytes] = []
    with path.open("rb") as file:
        for line in file:
            if _MESSAGE_START.match(line):
                yield b"".join(lines)
                lines = []
            else:
                lines.append(_ESCAPED_FROM.sub(b"", line))
    yield b"".join(lines)


def _parse(data: bytes) -> Message:
    # The modern policy raises on malformed addresses, so headers are decoded one by one, as plain text.
    return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.compat32)


def _header(message: Message, name: str) -> str:
    return _decoded(_raw_header(message, name))


def _raw_header(message: Message, name: str) -> str:
    return next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")


def _decoded(header: str) -> str:
    return one_line(str(policy.default.header_factory("subject", " ".join(header.split()))))


def _add_message(builder: ReadingBuilder, message: Message, depth: int) -> None:
    builder.end_section()
    builder.date = _sent(message)
    # Unfolded, but not yet decoded, since a name may then hold a comma.
    name, address = parseaddr(" ".join(_raw_header(message, "From").split()))
    builder.sender = _decoded(name or address) or None
    builder.add_heading(_header(message, "Subject"))
    headers = {name: _header(message, name) for name in _HEADERS} | {"Date": (builder.date or "").replace("T", " ")}
    builder.add_text("\n".join(f"{name}: {value}" for name, value in headers.items() if value))
    for part in _parts(message):
        try:
            _add_part(builder, part, depth)
        except UnreadableFile as error:  # one part must not cost the whole mailbox
            builder.add_text(f"(Not read: {error}.)")


def _sent(message: Message) -> str | None:
    """By the sender's clock, which is the one that the text speaks of."""
    try:
        return parsedate_to_datetime(_header(message, "Date")).replace(tzinfo=None).isoformat(timespec="minutes")
    except ValueError, OverflowError:
        return None


def _parts(part: Message) -> Iterator[Message]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if part.get_content_subtype() == "alternative":  # the last is the richest; the plain one is often a stub
        children = [child for child in children if child.get_content_type() != "text/calendar"][-1:]
    for child in children:
        yield from _parts(child)


def _add_part(builder: ReadingBuilder, part: Message, depth: int) -> None:
    kind, name = part.get_content_type(), _decoded(part.get_filename() or "")
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes):
        if kind == "message/rfc822" and isinstance(forwarded := part.get_payload(0), Message):
            _add_forwarded(builder, forwarded, depth)
    elif name.lower().endswith(".eml"):
        _add_forwarded(builder, _parse(data), depth)
    elif kind == "text/html" and not name:
        add_markup(builder, parse_html(_text(part, data)))
    elif kind == "text/plain" and not name:
        builder.add_paragraphs(_text(part, data))
    elif not (kind.startswith("image/") and part["Content-ID"] and part.get_content_disposition() != "attachment"):
        _add_attachment(builder, name or f"unnamed{mimetypes.guess_extension(kind) or ''}", data)


def _add_forwarded(builder: ReadingBuilder, message: Message, depth: int) -> None:
    if depth < _MOST_FORWARDS:
        outer = builder.date, builder.sender
        _add_message(builder, message, depth + 1)
        builder.date, builder.sender = outer


def _text(part: Message, data: bytes) -> str:
    declared = part.get_content_charset() or "us-ascii"
    try:
        return data.decode(_CHARSETS.get(declared, declared) or "utf-8")
    except LookupError, ValueError:  # the sender's claim was wrong
        return decode(data)


def _add_attachment(builder: ReadingBuilder, name: str, data: bytes) -> None:
    builder.add_heading(f"Attachment: {name}")
    suffix = PurePath(name).suffix.lower()
    # Mailboxes within mailboxes could nest without end, and OCR of every photo in one would take days.
    if SUFFIXES.get(suffix, "mail") == "mail" or suffix in IMAGE_SUFFIXES:
        return
    with TemporaryDirectory() as folder:
        file = Path(folder, "attachment").with_suffix(suffix)
        file.write_bytes(data)
        builder.add_reading(read_file(file))
