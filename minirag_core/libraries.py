"""Named libraries, in the user's data folder beside the default one. Quick to import."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from minirag_core.errors import InvalidInput, LibraryError
from minirag_core.ownership import CONNECTION, DATABASE, claim
from minirag_core.records import NamedLibrary

DEFAULT_NAME = "Default"
_LONGEST_NAME = 60
# A name is also its folder's, on any system.
_UNFIT = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def default_library() -> Path:
    return user_data_path("minirag", appauthor=False) / "library"


def list_libraries() -> list[NamedLibrary]:
    """The default one first, even before it is first opened."""
    found = {file.parent for name in (DATABASE, CONNECTION) for file in _home().glob(f"*/{name}")}
    folders = sorted(found, key=lambda each: each.name.casefold())
    named = [NamedLibrary(folder.name, folder, False) for folder in folders if not folder.name.startswith(".")]
    return [NamedLibrary(DEFAULT_NAME, default_library(), True), *named]


def library_path(name: str) -> Path:
    """Where a new library of this name goes. A name that is unfit or taken is refused."""
    name = _checked(name)
    if any(each.name.casefold() == name.casefold() for each in list_libraries()):
        raise InvalidInput(f"There already is a library named {name!r}.")
    return _home() / name


def create_library(name: str) -> NamedLibrary:
    folder = library_path(name)
    claim(folder).release()
    return NamedLibrary(folder.name, folder, False)


def rename_library(name: str, new_name: str) -> NamedLibrary:
    only_case = _checked(new_name).casefold() == name.casefold()
    renamed = _home() / _checked(new_name) if only_case else library_path(new_name)
    with _closed_library(name, "renamed") as folder:
        folder.rename(renamed)
    return NamedLibrary(renamed.name, renamed, False)


def delete_library(name: str) -> None:
    """With its edits and chats. The files that were added to it are left alone, and so is a shared one's server."""
    with _closed_library(name, "deleted") as folder:
        shutil.rmtree(folder)


def _home() -> Path:
    return default_library().with_name("libraries")


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InvalidInput(f"A library's name needs 1 to {_LONGEST_NAME} characters.")
    if _UNFIT.search(name):
        raise InvalidInput(f'{name!r} cannot name a folder. Leave out < > : " / \\ | ? * and dots at the ends.')
    return name


@contextmanager
def _closed_library(name: str, verb: str) -> Iterator[Path]:
    found = next((each for each in list_libraries() if each.name == name), None)
    if found is None:
        raise InvalidInput(f"There is no library named {name!r}.")
    if found.is_default:
        raise InvalidInput(f"The default library cannot be {verb}.")
    claim(found.path, holds_database=False).release()  # Windows moves no folder that holds a lock
    try:
        yield found.path
    except OSError as error:
        raise LibraryError(f"The library {name!r} cannot be {verb}: {error.strerror}.") from error
