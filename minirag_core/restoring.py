"""Restores a backup. The library is built in a staging directory, so a killed restore can simply be run again."""

import shutil
from contextlib import closing, suppress
from pathlib import Path

from minirag_core.backend import Backend
from minirag_core.errors import InvalidInput
from minirag_core.indexing.indexes import Indexes
from minirag_core.ownership import DATABASE, INDEX_DIRECTORIES, RESTORE_STAGING, SETTINGS, claim, make_private
from minirag_core.paths import PathLike, absolute
from minirag_core.store.backups import extract_backup, require_backup
from minirag_core.store.database import write_error

_COMMIT_ORDER = (SETTINGS, *INDEX_DIRECTORIES, DATABASE)  # the directory is a library once it has the database
_LOCK_FILES = ("library.lock", "owner.lock")


def restore_library(file: PathLike, folder: PathLike) -> Path:
    """Make a library from the backup `file`, in a `folder` that is new or empty."""
    backup, directory = absolute(file), absolute(folder)
    require_backup(backup)
    _require_empty(directory)  # before `claim`, which would leave a lock file among the user's files
    lock = claim(directory, holds_database=False)
    try:
        _require_empty(directory)
        _stage_and_commit(backup, directory)
    except OSError as error:
        raise write_error(directory, error) from error
    finally:
        lock.release()
        if not (directory / DATABASE).exists():
            with suppress(OSError):
                Path(lock.lock_file).unlink()
    return directory


def _stage_and_commit(backup: Path, directory: Path) -> None:
    staging = directory / RESTORE_STAGING
    for name in (*_COMMIT_ORDER, RESTORE_STAGING):
        _delete_path(directory / name)
    make_private(directory)
    staging.mkdir(mode=0o700)
    try:
        extract_backup(backup, staging)
        with closing(Indexes(staging, Backend())) as indexes:  # so that the first search is quick
            indexes.keywords.catch_up()
            indexes.vectors.catch_up()
    except BaseException:
        shutil.rmtree(staging)
        raise
    for name in _COMMIT_ORDER:
        if (staging / name).exists():
            (staging / name).rename(directory / name)
    shutil.rmtree(staging)


def _require_empty(directory: Path) -> None:
    """Accept lock files, and whatever an interrupted restore left."""
    try:
        names = {path.name for path in directory.iterdir()}
    except FileNotFoundError:
        return
    except OSError as error:
        raise InvalidInput(f"{directory} cannot be used: {error.strerror}.") from None
    leftovers = {RESTORE_STAGING, SETTINGS, *INDEX_DIRECTORIES} if RESTORE_STAGING in names else set()
    if names - leftovers - set(_LOCK_FILES):
        state = "not empty: it holds a library" if DATABASE in names else "not empty"
        raise InvalidInput(f"{directory} is {state}. A backup is restored into a new folder, and replaces nothing.")


def _delete_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
