"""Which files a list of files and folders stands for."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from minirag_core.errors import InvalidInput
from minirag_core.paths import PathLike, absolute
from minirag_core.reading import is_supported

_HIDDEN = (".", "~$")  # "~$" starts the lock file that Office keeps beside an open document

Seen = tuple[int, int] | None  # a file's size and time of modification; None if it cannot be reached


@dataclass
class Discovery:
    files: dict[str, Seen] = field(default_factory=dict)  # by their storable paths
    skipped: list[str] = field(default_factory=list)
    mounts: set[str] = field(default_factory=set)  # folders that are on another drive than their parent


def storable(path: PathLike) -> str:
    """A name that is not valid Unicode cannot go into SQL as it is."""
    return os.fsencode(path).decode(errors="backslashreplace")


def file_of(stored: str) -> Path:
    """The reverse of `storable`."""
    name = re.sub(rb"\\x([89a-f][0-9a-f])", lambda escape: bytes([int(escape[1], 16)]), stored.encode())
    # A name may really hold such a backslash, as any path on Windows could.
    return Path(stored if os.name == "nt" or os.path.lexists(stored) else os.fsdecode(name))


def look_at(file: PathLike) -> Seen:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def is_within(path: str, places: Collection[str]) -> bool:
    """Whether it is one of them, or lies in one."""
    while places and path not in places:
        path, child = os.path.dirname(path), path  # noqa: PTH120
        if path == child:
            return False
    return bool(places)


def is_visible_in(path: str, folder: str) -> bool:
    return is_within(path, [folder]) and not any(name.startswith(_HIDDEN) for name in path[len(folder) :].split(os.sep))  # noqa: PTH206


def discover(paths: PathLike | Iterable[PathLike], library_folder: Path) -> Discovery:
    """A file that is named is always tried, so that the user learns why it cannot be read."""
    found = Discovery()
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = absolute(given)
        try:
            exists = bool(os.fspath(given)) and bool(path.stat())  # `Path.exists` would hide a permission error
        except FileNotFoundError, NotADirectoryError:
            exists = False
        except OSError as error:
            raise InvalidInput(f"{os.fspath(given)!r} cannot be opened: {error.strerror}.") from None
        if not exists:
            raise InvalidInput(f"There is no file or folder {os.fspath(given)!r}.")
        if path.is_dir():
            _walk(path, library_folder, found)
        else:
            found.files[storable(path)] = look_at(path)
    return found


def survey(places: Iterable[str], roots: Collection[str], library_folder: Path) -> Discovery:
    """What a walk of the watched folders would find at these places in them. They need not exist."""
    found = Discovery()
    for path in map(file_of, places):
        below_root = takewhile(lambda each: storable(each) not in roots, [path, *path.parents])
        # Events also come from behind links to folders, which the walk does not follow.
        if any(parent.is_symlink() and parent.is_dir() for parent in below_root):
            continue
        if path.is_dir():
            _walk(path, library_folder, found)
        elif os.path.lexists(path):
            _note(path, found)
    return found


def _walk(root: Path, library_folder: Path, found: Discovery) -> None:
    # A folder that cannot be listed is tried as a file, and so is reported with its cause.
    def unlisted(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            found.files[storable(error.filename)] = None

    for name, folders, names in os.walk(root, onerror=unlisted):
        folder = Path(name)
        if os.path.ismount(folder):
            found.mounts.add(storable(folder))
        folders[:] = sorted(n for n in folders if not n.startswith(_HIDDEN) and folder / n != library_folder)
        for file in sorted(names):
            if not file.startswith(_HIDDEN):
                _note(folder / file, found)


def _note(file: Path, found: Discovery) -> None:
    if is_supported(file):
        found.files[storable(file)] = look_at(file)
    else:
        found.skipped.append(str(file))
