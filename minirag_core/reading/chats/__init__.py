"""Chat exports. Most .zip and .json files are something else, so they are told by their content."""

import re
from pathlib import Path
from zipfile import BadZipFile, ZipFile

_TELEGRAM_OPENING = re.compile(
    rb'"type":\s*"(?:personal_chat|bot_chat|saved_messages|(?:private|public)_\w+)"|"about":\s*"[^"]*Telegram'
    rb'|"messages":\s*\[\s*\{\s*"id":\s*-?\d+,\s*"type":'
)
_OPENING_BYTES = 4096


def is_export(path: Path) -> bool:
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return False
        if path.suffix.lower() == ".zip":
            with ZipFile(path) as archive:
                return chat_in(archive, path) is not None
        with path.open("rb") as file:
            return _TELEGRAM_OPENING.search(file.read(_OPENING_BYTES)) is not None
    except BadZipFile, NotImplementedError, ValueError:
        return "whatsapp" in path.name.lower()  # then the user is told that it is damaged
    except OSError:
        return True  # an export that cannot be opened just now must not be taken for one that is gone


def chat_in(archive: ZipFile, path: Path) -> str | None:
    """iOS calls the text "_chat.txt"; Android gives it the name of the export, which says WhatsApp in any language."""
    texts = [name for name in archive.namelist() if name.lower().endswith(".txt") and "__MACOSX" not in name]
    named = [name for name in texts if Path(name).name == "_chat.txt" or "whatsapp" in name.lower()]
    return next(iter(named or (texts if "whatsapp" in path.name.lower() else [])), None)
