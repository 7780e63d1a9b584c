"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from minirag_core.reading.blocks import Reading
from minirag_core.reading.builder import ReadingBuilder
from minirag_core.reading.limits import MAX_TEXT_BYTES, refuse_past


def read(path: Path) -> Reading:
    refuse_past(path.stat().st_size, MAX_TEXT_BYTES, "the export")
    export = json.loads(path.read_bytes())
    chats = [chat for group in ("chats", "left_chats") for chat in export.get(group, {}).get("list", [])]
    builder = ReadingBuilder()
    for chat in chats or [export]:
        builder.end_section()
        builder.date = None
        if chats:
            builder.add_heading(chat.get("name") or "")
        for message in chat.get("messages", []):
            if message.get("type") == "message" and (text := _text(message)):
                sent = datetime.fromisoformat(message["date"]).isoformat(timespec="minutes")[:16]
                builder.add_message(sent, f"{message.get('from') or 'Deleted account'}: {text}")
    return builder.build(export.get("name"))


def _text(message: dict[str, Any]) -> str:
    """Formatted text is a list of strings and of spans."""
    text = "".join(part if isinstance(part, str) else part.get("text", "") for part in message.get("text", ""))
    forwarded = f"(forwarded from {source})" if text and (source := message.get("forwarded_from")) else ""
    extras = [message.get("poll", {}).get("question"), message.get("file_name")]
    return " ".join(filter(None, [forwarded, text, *extras]))
