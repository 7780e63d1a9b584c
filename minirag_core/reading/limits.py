"""How much is read. The limits are far above real use, and keep one bad file from taking all the memory."""

from minirag_core.errors import Cause, UnreadableFile

MEGABYTE = 2**20
MAX_FILE_BYTES = 2048 * MEGABYTE
MAX_UNPACKED_BYTES = 4096 * MEGABYTE  # an Office file with its pictures and films
MAX_TEXT_BYTES = 256 * MEGABYTE  # a text file, or all the XML that is unpacked from an Office file


def refuse_past(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UnreadableFile(f"{what} is too large: the limit is {limit // MEGABYTE:,} MB", Cause.TOO_LARGE)
