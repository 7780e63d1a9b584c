"""The one spelling of a path."""

import os
from contextvars import ContextVar
from pathlib import Path

from minirag_core.errors import InvalidInput

# What relative paths start from, where that is not this process's folder: the call may be another's.
CURRENT_FOLDER = ContextVar("current folder", default="")

PathLike = str | os.PathLike[str]


def absolute(path: PathLike) -> Path:
    """The one spelling under which a file is stored."""
    if "\0" in os.fspath(path):
        raise InvalidInput(f"{os.fspath(path)!r} cannot be the name of a file or folder.")
    return Path(os.path.realpath(Path(CURRENT_FOLDER.get(), os.path.expanduser(path))))  # noqa: PTH111 (Path's fails on "~$a")
