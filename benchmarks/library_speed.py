"""A rescan of 10,000 unchanged files, adding one file to them, and a long PDF through the workers.

The large library is filled with random vectors, to save time. All that is timed uses the real embedder.

python benchmarks/library_speed.py [FILES]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event
from unittest.mock import patch

import numpy as np
from pdf_speed import make_report

from minirag_core import MiniRAG
from minirag_core.indexing.sharing import read_on_all_cores
from minirag_core.models.embedder import unit


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of this process's CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu


def write(file: Path, number: int) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"Marta Quill sold {number} jars of honey to Orbit Bakery in Lisbon.")
    return file


def fill(rag: MiniRAG, folder: Path, files: int) -> None:
    for number in range(files):
        write(folder / str(number // 100) / f"{number}.txt", number)
    chance = np.random.default_rng(1)
    rag.folders.watch(folder)
    with patch.object(
        rag.models.embedder, "embed_passages", lambda texts: [unit(chance.normal(size=(1, 384))) for _ in texts]
    ):
        rag.folders.sync()


def add_one(libraries: list[MiniRAG], folder: Path) -> list[tuple[float, float]]:
    rounds = [[timed(rag.add, write(folder / f"{at}.txt", -at)) for rag in libraries] for at in range(1, 16)]
    return [(median(wall for wall, _ in each), median(cpu for _, cpu in each)) for each in zip(*rounds, strict=True)]


def index(rag: MiniRAG, file: Path) -> None:
    searchable = Event()
    rag.add(file, lambda step: searchable.set() if step.stage == "embedding" else None, searchable)


def main(files: int) -> None:
    with TemporaryDirectory() as name, MiniRAG(f"{name}/large") as large, MiniRAG(f"{name}/empty") as empty:
        folder = Path(name)
        fill(large, folder / "files", files)
        wall, cpu = timed(large.folders.sync)
        print(f"rescan of {files:,} unchanged files: {wall:.2f} s, {cpu:.2f} CPU s (target 2 s)")
        (wall, cpu), (least_wall, least_cpu) = add_one([large, empty], folder / "new")
        ratios = f"{wall / least_wall:.2f} times as long, {cpu / least_cpu:.2f} in CPU"
        print(f"adding one file: {1000 * wall:.0f} ms, {1000 * least_wall:.0f} ms when empty: {ratios} (target 1.5)")
        report = make_report(folder / "report.pdf", 1000, 8)
        read, searchable = (1000 / wall for wall, _ in (timed(read_on_all_cores, report), timed(index, empty, report)))
        print(f"a PDF of 1,000 pages: read at {read:.0f} pages/s (target 300), searchable at {searchable:.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
