"""Bytes to text."""

from pathlib import Path

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading.limits import MAX_TEXT_BYTES, refuse_past


def decode_file(path: Path) -> str:
    refuse_past(path.stat().st_size, MAX_TEXT_BYTES, "the text file")
    return decode(path.read_bytes())


def decode(data: bytes) -> str:
    import chardet  # not needed for inserted text, and slow to load

    # All of it is examined: the first letter that is not ASCII may come late.
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True, compat_names=False)["encoding"]
    if encoding is None:
        raise UnreadableFile("the file is binary, not text", Cause.UNSUPPORTED)
    return data.decode(encoding, errors="replace")
