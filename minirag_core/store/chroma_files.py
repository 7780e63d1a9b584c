"""Takes out of embedded Chroma's files what it should not have kept there. Its API has no way to."""

import os
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import numpy as np

_MOST_DELETED_SHARE = 0.1  # beyond it, an index that is built afresh is smaller and finds more
_DELETED = 1 << 16  # hnswlib's mark, beside the number of a node's links


def compact(folder: Path) -> None:
    """Vectors pass through a queue in its database, which would keep its greatest size and traces of them.

    Chroma must be closed. In an empty folder, this makes the database that Chroma will fill.
    """
    with closing(sqlite3.connect(folder / "chroma.sqlite3")) as database:
        database.executescript("PRAGMA auto_vacuum=FULL; VACUUM")


def drop_stray_memory(folder: Path) -> None:
    """Until its first save, Chroma fills two files with uninitialised memory, which can hold any text or key."""
    for file in (*folder.glob("*/data_level0.bin"), *folder.glob("*/length.bin")):
        if not file.with_name("index_metadata.pickle").exists():
            os.truncate(file, 0)


def overwrite_deleted(folder: Path, live_count: int) -> bool:
    """False if too much is deleted, or if the files do not hold just that many other vectors. Chroma must be closed.

    Searches still pass through a deleted node, so it gets the direction of its live neighbours rather than none.
    """
    (header,) = folder.glob("*/header.bin")
    count, size, label_at, vector_at = struct.unpack_from("<4Q", header.read_bytes(), 20)
    nodes = np.memmap(header.with_name("data_level0.bin"), np.uint32, "r+", shape=(count, size // 4))
    vectors = nodes[:, vector_at // 4 : label_at // 4].view(np.float32)
    is_deleted = nodes[:, 0] & _DELETED > 0
    if count - is_deleted.sum() != live_count or is_deleted.mean() > _MOST_DELETED_SHARE:
        return False
    for node in np.flatnonzero(is_deleted):
        neighbours = nodes[node, 1 : 1 + nodes[node, 0] % _DELETED]
        direction = vectors[neighbours[~is_deleted[neighbours]]].sum(axis=0)
        vectors[node] = direction / (np.linalg.norm(direction) or 1)
    nodes.flush()
    return True
