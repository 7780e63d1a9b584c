"""Pages a second that two processes read from text PDFs, and the memory that a 500 MB manual takes.

Give it PDFs, or it makes a report of 1,000 pages, each with 450 words and every fifth with a table.
"""

import argparse
import random
import resource
import textwrap
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from minirag_core.reading import read_file
from minirag_core.reading.paged import count_pages, extract_pages, read_pages

SENTENCE = "the pump of a valve is checked and replaced when pressure in maintenance falls to below its limit"
WORDS = SENTENCE.split()


def page_content(number: int, chance: random.Random) -> bytes:
    lines = []
    for _ in range(5):
        lines += [*textwrap.wrap(" ".join(chance.choices(WORDS, k=90)).capitalize() + ".", 105), ""]
    content = "BT /F 10 Tf 12 TL 60 760 Td " + " ".join(f"({line}) '" for line in lines)
    table = [("Part", "Count", "Price")] + [(word, chance.randrange(99), chance.randrange(999)) for word in WORDS[:10]]
    for down, row in enumerate(table if number % 5 == 0 else []):
        for across, cell in enumerate(row):
            content += f" 1 0 0 1 {60 + 120 * across} {280 - 14 * down} Tm ({cell}) Tj"
    return f"{content} 1 0 0 1 60 30 Tm (Service manual, page {number}) Tj ET 60 0 0 60 470 60 cm /I Do".encode()


def objects(pages: int, picture_side: int) -> Iterator[bytes]:
    chance = random.Random(1)
    yield b"<</Type/Catalog/Pages 2 0 R>>"
    yield b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, b" ".join(b"%d 0 R" % (4 + 3 * at) for at in range(pages)))
    yield b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    picture = b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8" % ((picture_side,) * 2)
    for at in range(pages):
        uses = b"/Contents %d 0 R/Resources<</Font<</F 3 0 R>>/XObject<</I %d 0 R>>>>" % (5 + 3 * at, 6 + 3 * at)
        yield b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]%s>>" % uses
        for keys, data in ((b"", page_content(at + 1, chance)), (picture, chance.randbytes(picture_side**2))):
            yield b"<<%s/Length %d>>stream\n%s\nendstream" % (keys, len(data), data)


def make_report(path: Path, pages: int, picture_side: int) -> Path:
    with path.open("wb") as file:
        file.write(b"%PDF-1.7\n")
        offsets = []
        for number, body in enumerate(objects(pages, picture_side), start=1):
            offsets.append(file.tell())
            file.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))
        table, size = file.tell(), len(offsets) + 1
        file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size + b"".join(b"%010d 00000 n \n" % at for at in offsets))
        file.write(b"trailer <</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (size, table))
    return path


def measure_speed(path: Path, pool: ProcessPoolExecutor) -> None:
    started = time.perf_counter()
    numbers = range(1, count_pages(path) + 1)
    size = min(100, len(numbers) // 4 + 1)
    shares = pool.map(extract_pages, repeat(path), [numbers[at : at + size] for at in range(0, len(numbers), size)])
    reading = read_pages(path, pages=[page for share in shares for page in share])
    speed = len(numbers) / (time.perf_counter() - started)
    print(f"{path.name}: {speed:.0f} pages/s, {len(reading.text) // len(numbers):,} characters a page (target 300)")


def measure_memory(path: Path) -> None:
    started = time.process_time()
    last_page = read_file(path).blocks[-1].page
    seconds, megabytes = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{path.stat().st_size // 10**6} MB, {last_page:,} pages: {seconds:.0f} CPU s, {megabytes} MB of memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--manual", action="store_true", help="measure the memory for 5,000 pages in one process")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.manual:
            measure_memory(make_report(folder / "manual.pdf", 5000, 315))
            return
        with ProcessPoolExecutor(2) as pool:
            small = make_report(folder / "small.pdf", 10, 8)
            read_file(small)  # imports are not timed
            list(pool.map(extract_pages, [small] * 8))
            for path in arguments.files or [make_report(folder / "report.pdf", 1000, 8)]:
                measure_speed(path, pool)


if __name__ == "__main__":
    main()
