"""Search as you type in 100,000 made-up passages, whose words are as unevenly common as a real language's.

python benchmarks/find.py [LIBRARY]    (a LIBRARY that was built before is used again)
"""

import sys
from datetime import date
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from sqlalchemy import insert

from minirag_core import MiniRAG
from minirag_core.retrieval.finding_records import FindParam
from minirag_core.store.schema import documents, passages

DOCUMENTS, PASSAGES_EACH, WORDS_EACH, VOCABULARY = 10_000, 10, 100, 100_000
random = np.random.default_rng(0)
LETTERS = np.array(list("abcdefghijklmnopqrstuvwxyz"))
WORDS = np.array(["".join(random.choice(LETTERS, random.integers(3, 10))) for _ in range(VOCABULARY)], dtype=object)


def fill(rag):
    """Straight into SQL, since finding needs no vectors and no graph."""
    shares = 1 / np.arange(1, VOCABULARY + 1)
    drawn = random.choice(WORDS, (DOCUMENTS * PASSAGES_EACH, WORDS_EACH), p=shares / shares.sum())
    with rag._indexes.database.write() as (connection, revision):
        known = {"is_file": True, "status": "indexed", "passage_count": PASSAGES_EACH}
        rows = [
            {
                "id": id_,
                "path": f"/made-up/{id_}.{('pdf', 'txt')[id_ % 2]}",
                "date": f"{2000 + id_ % 25}-06-01",
                **known,
            }
            for id_ in range(1, DOCUMENTS + 1)
        ]
        connection.execute(insert(documents), rows)
        known = {"revision": revision, "start": 0, "heading": "", "digest": b""}
        rows = [
            {"document_id": 1 + at // PASSAGES_EACH, "position": at, "end": len(text), "text": text, **known}
            for at, text in enumerate(map(" ".join, drawn))
        ]
        connection.execute(insert(passages), rows)


def main(library):
    commonest, second, common, rare = WORDS[[0, 1, 300, 20_000]]
    queries = [commonest, rare, f'"{commonest} {second}"', f"({common} OR {rare}) NOT {second}"]
    with MiniRAG(library) as rag:
        if not rag.statistics().documents:
            fill(rag)
        rag.find(rare)
        for name, options in (
            ("no filter", {}),
            ("by date and type, newest first", {"since": date(2010, 1, 1), "types": [".pdf"], "order": "newest"}),
        ):
            waits, started = [], process_time()
            for typed in (query[:end] for query in queries for end in range(1, len(query) + 1)):
                before = perf_counter()
                rag.find(typed, FindParam(typing=True, **options))
                waits.append(1000 * (perf_counter() - before))
            cpu = 1000 * (process_time() - started) / len(waits)
            print(
                f"find in {DOCUMENTS * PASSAGES_EACH:,} passages, {name}: {len(waits)} keystrokes, "
                f"median {median(waits):.0f} ms, slowest {max(waits):.0f} ms, mean CPU {cpu:.0f} ms"
            )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else folder)
