"""A long PDF, shared among the workers by its pages."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from minirag_core.indexing.workers import Workers, seconds_for
from minirag_core.reading import check_file, read_file, reading_errors
from minirag_core.reading.blocks import Reading
from minirag_core.reading.paged import Page, count_pages, extract_pages, is_paged, read_pages, with_scans

PAGES_A_SHARE = 60


def shared_pages(workers: Workers, seconds: float, file: Path, count: int, password: str | None) -> list[Page]:
    """Those that need OCR are marked `unscanned`."""
    numbers = range(1, count + 1)
    shares = [numbers[at : at + PAGES_A_SHARE] for at in range(0, count, PAGES_A_SHARE)]
    with ThreadPoolExecutor(workers.count, "pages") as threads:
        read = threads.map(lambda share: workers.run(seconds, extract_pages, file, share, password), shares)
        return [page for share in read for page in share]


def read_on_all_cores(file: Path, password: str | None = None) -> Reading:
    """What `read_file` gives."""
    with reading_errors():
        check_file(file)
    if not is_paged(file) or (count := count_pages(file, password)) <= 3 * PAGES_A_SHARE:
        return read_file(file, password)
    with closing(Workers(lambda: False)) as workers:
        pages = shared_pages(workers, seconds_for(file.stat().st_size), file, count, password)
    return read_pages(file, with_scans(file, pages, password), password)
