"""Finds the GGUF file that a setting names."""

import os
import re
from pathlib import Path

from minirag_core.errors import InvalidInput, ModelError
from minirag_core.models import hub

_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.gguf)", re.IGNORECASE)


def own_file(name: str) -> Path | None:
    """The file of this name on this computer. A model's name need not be a possible path."""
    path = os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user, and for a name too long)
    return Path(path).absolute() if Path(path).is_file() else None


def model_file(name: str) -> Path:
    if file := own_file(name):
        return file
    if on_hub := _HUB_FILE.fullmatch(name):
        return hub.fetch(on_hub[1], on_hub[2])
    if Path(name).is_absolute():
        raise ModelError(f"There is no model file {name}. It may have been moved or deleted.")
    raise ModelError(
        f"There is no model file {name}. Choose a GGUF file, or owner/repo/file.gguf on the hub. "
        "For a model on a server, set its binding too, as in llm_binding=ollama."
    )


def checked_gguf(path: str | os.PathLike[str]) -> Path:
    """The absolute path of a file that the user chose as a model."""
    file = own_file(os.fspath(path))
    if not file:
        raise InvalidInput(f"There is no model file {path}.")
    try:
        with file.open("rb") as content:
            signature = content.read(4)
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from None
    if signature != b"GGUF":
        raise InvalidInput(f"{file} is not a GGUF model.")
    return file
