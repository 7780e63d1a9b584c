"""Watched folders, the drives mounted in them, and the files in them that the user removed."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from minirag_core.store.database import computer, iter_batches
from minirag_core.store.schema import exclusions, mount_points, watched_folders


class Exclusion(NamedTuple):
    path: str
    size: int | None
    digest: str


def inodes(connection: Connection) -> dict[str, str]:
    """Of each folder that this computer watches, by its path."""
    own = select(watched_folders).filter_by(computer=computer(connection))
    return {row.path: row.inode for row in connection.execute(own.order_by(watched_folders.c.path))}


def watched_anywhere(connection: Connection) -> set[str]:
    return set(connection.scalars(select(watched_folders.c.path)))


def watch(connection: Connection, path: str, inode: str) -> None:
    unwatch(connection, [path])
    connection.execute(insert(watched_folders), {"path": path, "inode": inode, "computer": computer(connection)})


def unwatch(connection: Connection, paths: Iterable[str]) -> None:
    for path in paths:
        connection.execute(delete(watched_folders).filter_by(path=path, computer=computer(connection)))


def mounts(connection: Connection) -> set[str]:
    return set(connection.scalars(select(mount_points.c.path).filter_by(computer=computer(connection))))


def set_mounts(connection: Connection, paths: Iterable[str]) -> None:
    connection.execute(delete(mount_points).filter_by(computer=computer(connection)))
    for path in paths:
        connection.execute(insert(mount_points), {"path": path, "computer": computer(connection)})


def excluded(connection: Connection) -> list[Exclusion]:
    return list(map(Exclusion._make, connection.execute(select(exclusions).order_by(exclusions.c.path))))


def exclude(connection: Connection, files: list[Exclusion]) -> None:
    include(connection, [each.path for each in files])
    if files:
        connection.execute(insert(exclusions), [each._asdict() for each in files])


def include(connection: Connection, paths: Iterable[str]) -> None:
    for batch in iter_batches(paths):
        connection.execute(delete(exclusions).where(exclusions.c.path.in_(batch)))
