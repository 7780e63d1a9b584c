"""Times the graph on a made-up library of 100,000 entities, built without embedding.

python benchmarks/graph.py [LIBRARY]. A library that exists is used again; its edits are undone afterwards.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import batched
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from minirag_core import EntityType, MiniRAG
from minirag_core.backend import Backend
from minirag_core.indexing.indexes import Indexes
from minirag_core.store import documents
from minirag_core.store.rows import Fingerprint, Mention, NewPassage, NewVersion, Role
from minirag_core.text.words import name_key

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
TYPES = [each for each in EntityType if each is not EntityType.DATE]
TOPICS = 40
SENTENCES_A_PASSAGE, PASSAGES_A_DOCUMENT = 4, 25


def build(folder: Path, entities: int = 100_000) -> None:
    """About four mentions an entity, as in news: each is introduced once, and a few are named again and again."""
    random = np.random.default_rng(0)
    names = [_name(number) for number in random.choice(len(SYLLABLES) ** 5, entities, replace=False).tolist()]
    passages = map(_passage, batched(_sentences(names, random), SENTENCES_A_PASSAGE))
    indexes = Indexes(folder, Backend())
    for batch in batched(enumerate(batched(passages, PASSAGES_A_DOCUMENT)), 100):
        with indexes.database.write() as (connection, revision):
            given = documents.register(connection, [f"report {number}" for number, _ in batch], is_file=False)
            versions = [_version(each.id, own) for each, (_, own) in zip(given, batch, strict=True)]
            documents.publish(connection, revision, versions)
    indexes.keywords.catch_up()
    indexes.close()


def _name(number: int) -> str:
    parts = [SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(5)]
    return f"{''.join(parts[:2])} {''.join(parts[2:])}".title()


def _sentences(names: list[str], random: np.random.Generator) -> Iterator[list[str]]:
    bounds = (len(names) * np.linspace(0, 1, TOPICS + 1) ** 1.6).astype(int)
    topics = np.searchsorted(bounds, np.arange(len(names)), "right") - 1
    topics = np.where(random.random((3, len(names))) < 0.9, topics, random.choice(topics, (3, len(names))))
    others = bounds[topics] + (np.diff(bounds)[topics] ** random.random(topics.shape)).astype(int) - 1
    for name, own in zip(names, others.T.tolist(), strict=True):
        yield list(dict.fromkeys([name, *(names[number] for number in own)]))


def _passage(sentences: list[list[str]]) -> tuple[str, list[Mention]]:
    text, mentions = "", []
    for named in sentences:
        sentence = f"{named[0]} is a partner of {' and '.join(named[1:]) or 'nobody'}."
        span = len(text), len(text) + len(sentence)
        mentions += [
            Mention(name_key(name), name, TYPES[ord(name[2]) % len(TYPES)], Role.NAMED, *span) for name in named
        ]
        text += f"{sentence} "
    return text.rstrip(), mentions


def _version(document_id: int, passages: list[tuple[str, list[Mention]]]) -> NewVersion:
    new, start = [], 0
    for text, mentions in passages:
        digest = blake2b(text.encode(), digest_size=12).digest()
        new.append(NewPassage(start, start + len(text), None, "", text, digest, mentions))
        start += len(text) + 1
    text, date = (
        "\n".join(text for text, _ in passages),
        str(np.datetime64("2020-01-01") + np.timedelta64(document_id, "D")),
    )
    return NewVersion(document_id, Fingerprint(0, 0, "made up", "made up"), "", date, "", text, new)


def report(label: str, target: str, *calls: Callable[[], object], between: Callable[[], None] = lambda: None) -> None:
    taken = []
    for call in calls:
        between()
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        taken.append((1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)))
    walls, cpus = zip(*taken, strict=True)
    used = f"CPU {median(cpus):.0f} and {max(cpus):.0f}"
    print(f"{label}: median {median(walls):.0f} ms, worst {max(walls):.0f} ({used}); {target}")


def measure(folder: Path) -> None:
    (folder / "graph-layout.npz").unlink(missing_ok=True)
    with MiniRAG(folder) as rag:
        report("first picture ever", "target 2,000", rag.graph.overview)
    with MiniRAG(folder) as rag:
        graph = rag.graph
        report("first picture of a later visit", "target 2,000", graph.overview)
        print("{:,} entities, {:,} relations".format(*graph.counts()))
        ranked = graph.overview().names
        names = [ranked[place] for place in np.geomspace(1, len(ranked), 12).astype(int) - 1]  # hubs to leaves
        report("search", "target 100", *(partial(graph.search, name[:n]) for name in names for n in (1, 3, 8)))
        report(
            "neighbourhood", "target 100", *(partial(graph.neighbourhood, name, n) for name in names for n in (1, 2))
        )
        report("path", "no target", *(partial(graph.path, name, ranked[-2]) for name in names))
        report("merge", "target 200", *(partial(graph.merge, names[n], names[n + 1]) for n in range(0, 12, 2)))
        report("undo", "no target", *[graph.undo] * 6)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        library = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        if not (library / "library.sqlite3").exists():
            build(library)
        measure(library)
