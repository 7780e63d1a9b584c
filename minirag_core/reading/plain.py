"""Plain text: paragraphs between blank lines, with their lines as written, unless it is a chat export."""

from pathlib import Path

from minirag_core.reading.blocks import Reading
from minirag_core.reading.chats.whatsapp import read_chat_or_text
from minirag_core.reading.decoding import decode_file


def read(path: Path) -> Reading:
    return read_chat_or_text(decode_file(path))
