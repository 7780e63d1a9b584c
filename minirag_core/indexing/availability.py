"""Tells a watched directory that the user emptied from one that is unmounted, or replaced by another drive."""

import os
from collections.abc import Collection
from contextlib import suppress
from stat import S_ISDIR

from sqlalchemy import Connection

from minirag_core.indexing.discovery import file_of
from minirag_core.store import folders, tracking


def get_directory_identity(path: str) -> str | None:
    """Return "inode:volume id", or the inode alone if the volume has no id. None if `path` is no directory.

    The inode alone is not enough: the root of every ext4 volume has the same one.
    """
    with suppress(OSError):
        status = file_of(path).stat()
        if S_ISDIR(status.st_mode):
            if os.name == "nt":
                return f"{status.st_ino}:{status.st_dev}"  # the volume's serial number
            # FAT, XFS and macOS report the device number, which the next drive inherits. NFS and FUSE report 0.
            volume_id = os.statvfs(file_of(path)).f_fsid
            return str(status.st_ino) if volume_id in (0, status.st_dev) else f"{status.st_ino}:{volume_id}"
    return None


def find_absent_directories(connection: Connection, new_mount_points: Collection[str] = ()) -> set[str]:
    """Return the watched directories and the mount points in them whose missing files must not count as deleted."""
    watched = folders.inodes(connection)
    absent = set()
    for path, stored_identity in watched.items():
        identity = get_directory_identity(path)
        if identity is None:
            absent.add(path)
        elif identity != stored_identity:
            # A copy or a remount has most of the files. Another drive can share a few names by chance.
            is_same_inode = identity.partition(":")[0] == stored_identity  # stored without a volume id
            if not _has_documents(connection, path, min_share=0 if is_same_inode else 0.5):
                absent.add(path)
        elif ":" not in identity and os.path.ismount(file_of(path)) and not _has_documents(connection, path):
            absent.add(path)
    # No identity is stored for a mount point inside a watched directory, so only its files identify it.
    for path in {*folders.mounts(connection), *new_mount_points} - watched.keys():
        if get_directory_identity(path) is None or not _has_documents(connection, path):
            absent.add(path)
    return absent


def _has_documents(connection: Connection, directory: str, min_share: float = 0) -> bool:
    """Return whether at least one of the documents under `directory`, and `min_share` of them, has its file."""
    documents = tracking.at(connection, directory)
    present_count = 0
    for document in documents:
        present_count += os.path.lexists(file_of(document.path))
        if present_count >= max(1, min_share * len(documents)):
            return True
    return not documents
