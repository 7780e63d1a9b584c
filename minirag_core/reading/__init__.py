"""Turns a file into text and blocks. One module reads one format."""

import errno
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.blocks import Block, BlockKind, Reading
from minirag_core.reading.chats import is_export
from minirag_core.reading.limits import MAX_FILE_BYTES, refuse_past
from minirag_core.reading.markdown import parse_markdown

__all__ = ["SUFFIXES", "Block", "BlockKind", "Reading", "is_supported", "read_file", "read_text"]

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")

# Each module has `read(path) -> Reading`, and is imported on first use because its library is slow to load.
SUFFIXES = {
    ".txt": "plain",
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".pdf": "pdf",
    ".docx": "office.docx",
    ".pptx": "office.pptx",
    ".odt": "office.odt",
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "office.workbook"),
    ".rtf": "rtf",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "web_page"),
    ".epub": "epub",
    ".eml": "mail",
    ".mbox": "mail",
    ".zip": "chats.whatsapp",
    ".json": "chats.telegram",
    **dict.fromkeys(IMAGE_SUFFIXES, "image"),
}


def is_supported(path: Path) -> bool:
    reader = SUFFIXES.get(path.suffix.lower())
    return reader is not None and (not reader.startswith("chats.") or is_export(path))


def read_text(text: str) -> Reading:
    """Read inserted text as Markdown. Blank text gives a reading with no blocks."""
    return parse_markdown(text)


def read_file(path: Path, password: str | None = None) -> Reading:
    """Read a file, or raise UnreadableFile with the cause. Only a PDF can be opened with a password."""
    with reading_errors():
        check_file(path)
        reader = SUFFIXES[path.suffix.lower()]
        read = import_module(f"{__name__}.{reader}").read
        reading: Reading = read(path, password) if reader == "pdf" else read(path)
    if not reading.blocks:
        raise UnreadableFile("the file is empty: it holds no text", Cause.EMPTY)
    return reading


def check_file(path: Path) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise UnreadableFile("it is not a regular file", Cause.UNSUPPORTED)
    if not is_supported(path):
        other = " that is not a WhatsApp or Telegram export" if path.suffix.lower() in SUFFIXES else ""
        raise UnreadableFile(f"unsupported format ({path.suffix or 'no extension'}{other})", Cause.UNSUPPORTED)
    if status.st_size == 0:
        raise UnreadableFile("the file is empty", Cause.EMPTY)
    refuse_past(status.st_size, MAX_FILE_BYTES, "the file")
    path.open("rb").close()  # some libraries report a lack of permission as damage


@contextmanager
def reading_errors() -> Iterator[None]:
    try:
        yield
    except UnreadableFile:
        raise
    except Exception as error:  # parsers meet damage with every kind of exception
        raise _refusal_for(error) from error


def _refusal_for(error: Exception) -> UnreadableFile:
    """What to tell the user of an error that a reader met."""
    match error:
        case FileNotFoundError() | NotADirectoryError():
            return UnreadableFile("the file is missing", Cause.MISSING)
        case PermissionError():
            return UnreadableFile("no permission to read the file", Cause.INACCESSIBLE)
        case MemoryError():
            return UnreadableFile("the file is too large for the memory that is free", Cause.TOO_LARGE)
        case ImportError():
            return UnreadableFile(f"the reader of this format is not installed ({error.name})", Cause.INACCESSIBLE)
        case OSError(filename=str(), strerror=str(reason)) | OSError(errno=errno.EIO, strerror=str(reason)):
            return UnreadableFile(f"the file cannot be opened ({reason})", Cause.INACCESSIBLE)
        case _:
            return UnreadableFile("the file is damaged, or is not what its extension says", Cause.DAMAGED)
