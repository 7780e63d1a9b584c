"""Times each feature through each interface, on a small library and on a large one. Run nothing else meanwhile.

xvfb-run -a python benchmarks/scale.py TEXT_FOLDER WORK_FOLDER [--passages 10000 100000] [--only python http]

The corpora and libraries are kept in WORK_FOLDER. "indexing" builds the libraries anew; the other parts use them.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Event, Thread

import httpx
import psutil
from corpus import make_corpus

from minirag_core import MiniRAG, QueryParam
from minirag_core.indexing.preparation import text_to_embed
from minirag_core.store import passages

MINIRAG = str(Path(sys.executable).with_name("minirag"))
Figures = Iterator[tuple[str, float]]


@dataclass
class Subject:
    documents: Path
    library: Path
    questions: list[str]


def seconds(work: Callable, *arguments, **named) -> float:
    started = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - started


def median_ms(work: Callable, inputs) -> float:
    return 1000 * median(seconds(work, each) for each in inputs)


def command(*arguments) -> None:
    subprocess.run([MINIRAG, *map(str, arguments)], check=True, capture_output=True)


@contextmanager
def peak_megabytes(process_id: int) -> Iterator[list[float]]:
    """Of the process and its workers together."""
    peak, done = [0.0], Event()

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(psutil.Error):
                family = [process := psutil.Process(process_id), *process.children(recursive=True)]
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in family) / 1e6)

    Thread(target=watch, daemon=True).start()
    yield peak
    done.set()


def indexing(subject: Subject) -> Figures:
    shutil.rmtree(subject.library, ignore_errors=True)
    arguments = [MINIRAG, "add", subject.documents, "--library", subject.library]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as adding:  # noqa: SIM117
        with peak_megabytes(adding.pid) as peak:
            whole = seconds(adding.wait)
    assert adding.returncode == 0
    with MiniRAG(subject.library) as rag, rag._reading() as connection:
        held, sample = rag.statistics(), passages.by_ids(connection, passages.spread_ids(connection, 2000))
        texts = [text_to_embed(row.title, row.heading, row.text) for row in sample]
        rag.models.embedder.load()
        floor = seconds(rag.models.embedder.embed_passages, texts) * held.passages / len(texts)
    yield from vars(held).items()
    yield "minirag add, s", whole
    yield "  times the embedder alone (on 2,000 passages, scaled)", whole / floor
    yield "  peak memory, MB", peak[0]
    yield "on disk, MB", sum(each.stat().st_size for each in subject.library.rglob("*")) / 1e6


def dropping(subject: Subject) -> Figures:
    """How soon a folder answers by keyword and graph."""
    shutil.rmtree(library := subject.library.with_suffix(".dropped"), ignore_errors=True)
    moments, read = {}, Event()

    def note(step) -> None:
        if any(each.passages for each in step.documents):
            moments.setdefault("first", time.perf_counter())
        if step.stage == "embedding":
            moments.setdefault("all", time.perf_counter())
            read.set()

    with MiniRAG(library) as rag:
        started = time.perf_counter()
        rag.add(subject.documents, note, read)
        yield (
            "words, thousands",
            sum(len(rag.document_text(each.id).split()) for each in rag.documents() if each.passages) / 1000,
        )
    yield "first files searchable, s", moments["first"] - started
    yield "all searchable, s", moments["all"] - started
    shutil.rmtree(library)


def python(subject: Subject) -> Figures:
    with MiniRAG(subject.library) as rag:
        rag.warm_up()
        yield "search, ms", median_ms(rag.search, subject.questions)
        yield (
            "  embedding the question alone, ms",
            median_ms(lambda each: rag.models.embedder.embed_questions([each]), subject.questions),
        )
        yield (
            "  with reranking, ms",
            median_ms(lambda each: rag.search(each, QueryParam(enable_rerank=True)), subject.questions[:30]),
        )
        yield "quoted answer, ms", median_ms(lambda each: rag.ask(each).answer, subject.questions[:20])
        yield "finding a word, ms", median_ms(rag.find, ("people", "company", "film"))
        yield "graph's first use, s", seconds(rag.graph.counts)
        keys = [each.key for each in rag.graph.entities(offset=100, limit=10).items]
        yield "neighbourhood, ms", median_ms(rag.graph.neighbourhood, keys)
        yield "merge, ms", median_ms(lambda at: rag.graph.merge(keys[at], keys[at + 1]), range(0, 10, 2))
        while rag.graph.undo():
            pass
        yield "adding the unchanged folder, s", seconds(rag.add, subject.documents)
        files = sorted(subject.documents.glob("shelf */*.txt"))[:5]
        yield "removing a document, ms", median_ms(rag.remove, files)
        yield "adding a document, ms", median_ms(rag.add, files)
        yield "purging what was removed, s", seconds(rag.upkeep.purge)
        rag.folders.watch(subject.documents)
        rag.background.start()
        time.sleep(3)
        rag.background.wait()
        used = time.process_time()
        time.sleep(10)
        yield "idle with a watched folder, % of a core", 10 * (time.process_time() - used)
        rag.folders.unwatch(subject.documents)


def command_line(subject: Subject) -> Figures:
    def timed(*arguments) -> float:
        return seconds(command, *arguments, "--library", subject.library)

    file = min(subject.documents.glob("shelf */*.txt"))
    yield "--help, s", median(seconds(command, "--help") for _ in range(5))
    yield "search, from start to result, s", median(timed("search", each) for each in subject.questions[:3])
    yield "ask, quoted, s", median(timed("ask", each) for each in subject.questions[:3])
    yield "list, s", timed("list")
    yield "remove, with its purge, s", timed("remove", file)
    yield "  the next search, s", timed("search", subject.questions[0])
    yield "add, s", timed("add", file)


def http(subject: Subject) -> Figures:
    arguments = [MINIRAG, "serve", "--port", "0", "--library", subject.library]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server, peak_megabytes(server.pid) as peak:
        url = next(line for line in server.stderr if line.startswith("Serving")).split()[-1]
        with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:

            def get(path: str, **query: str) -> httpx.Response:
                return client.get(path, params=query).raise_for_status()

            def ask(request: dict) -> httpx.Response:
                return client.post("/query", json=request).raise_for_status()

            def beyond_python(question: str) -> float:
                started = time.perf_counter()
                reply = ask({"query": question, "only_context": True})
                return 1000 * (time.perf_counter() - started - reply.json()["duration_seconds"])

            ask({"query": subject.questions[0]})
            yield "context-only query, ms", median_ms(beyond_python, subject.questions)
            yield "  more than its search in Python, ms", median(map(beyond_python, subject.questions))
            get("/entities")
            yield "quoted answer, ms", median_ms(lambda each: ask({"query": each}), subject.questions[:20])
            keys = [each["id"] for each in get("/graph").json()["nodes"][100:110]]
            yield "neighbourhood, ms", median_ms(lambda key: get("/graph", entity=key), keys)
            yield (
                "entity search, ms",
                median_ms(lambda text: get("/entities", search=text), ("ban", "kor", "tel")),
            )
            texts = [{"content": each, "id": f"timed {at}"} for at, each in enumerate(subject.questions[:5])]
            yield "accepting a text, ms", median_ms(lambda text: client.post("/documents/text", json=text), texts)
            yield (
                "removing a document, ms",
                median_ms(lambda text: client.delete(f"/documents/{text['id']}").raise_for_status(), texts),
            )
            yield (
                "minirag search through the server, s",
                seconds(command, "search", subject.questions[0], "--library", subject.library),
            )
        yield "peak memory, MB", peak[0]
        server.terminate()


def window(subject: Subject) -> Figures:
    script = Path(__file__).with_name("window.py")
    output = subprocess.check_output(
        [sys.executable, script, "use", subject.library, "--question", subject.questions[0]]
    )
    yield from json.loads(output.splitlines()[-1]).items()


PARTS = {each.__name__: each for each in (indexing, dropping, command_line, window, python, http)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--passages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for size in options.passages:
        documents = options.work.resolve() / f"documents-{size}"
        subject = Subject(documents, documents.with_name(f"library-{size}"), make_corpus(options.text, documents, size))
        for part in options.only:
            if part not in ("indexing", "dropping"):  # what the last part removed must not be paid for by this one
                with MiniRAG(subject.library) as rag:
                    rag.upkeep.purge()
                    rag.warm_up(answers=False)
            for name, value in PARTS[part](subject):
                print(f"{size:>7,}  {part:<13} {name:<56} {value:>10,.2f}", flush=True)


if __name__ == "__main__":
    main()
