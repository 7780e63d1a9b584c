"""Shares the jobs out: small texts in batches, other small files in bundles, and a long PDF by its pages."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import batched, islice

from minirag_core.errors import UnreadableFile
from minirag_core.indexing import jobs, sharing
from minirag_core.indexing.jobs import Job
from minirag_core.indexing.recipes import is_well_read
from minirag_core.indexing.workers import Cancelled, Workers, seconds_for
from minirag_core.reading.blocks import Reading
from minirag_core.reading.paged import Page, count_pages, is_paged
from minirag_core.store.database import Database
from minirag_core.store.readings import reading_of
from minirag_core.store.rows import Failure, Fingerprint, Kept, Outcome

_PLAIN = (".txt", ".md", ".markdown")
_BATCH_BYTES = 100_000
_BYTES_A_FILE = 1500  # what opening and storing a file costs, as bytes of parsing
_BYTES_WORTH_A_PROCESS = 300_000
_BATCHES_AHEAD = 8  # for each worker, so that none runs out while others' results are being stored
_FILES_A_BUNDLE, _LEAST_BUNDLES = 8, 16


class Reader:
    def __init__(self, database: Database, cancelled: Callable[[], bool], count: int) -> None:
        self.workers = Workers(cancelled, count)
        self._database = database
        self._cancelled = cancelled
        self._threads = ThreadPoolExecutor(count, "reader")

    def close(self) -> None:
        self.workers.close()
        self._threads.shutdown(cancel_futures=True)

    def outcomes(self, wanted: Sequence[Job]) -> Iterator[tuple[list[Outcome], list[int]]]:
        """Several times a second, what has been finished and the ids of the documents being read."""
        light = [job for job in wanted if _is_light(job)]
        heavy = _bundles([job for job in wanted if not _is_light(job)])
        is_much = sum(job.size + _BYTES_A_FILE for job in light) > _BYTES_WORTH_A_PROCESS
        here = 1 if is_much else len(light)  # a first result need not wait for a worker to start
        for job in light[:here]:
            if self._cancelled():
                raise Cancelled
            yield jobs.do_all(self._with_readings([job])), []
        yield from self._in_workers(iter([*_batches(light[here:]), *heavy]))

    def outcome(self, job: Job) -> Outcome:
        return next(outcome for outcomes, _ in self.outcomes([job]) for outcome in outcomes)

    def pages(self, job: Job, count: int | None = None) -> list[Page]:
        seconds = seconds_for(job.size)
        count = count or self.workers.run(seconds, count_pages, job.file, job.password)
        return sharing.shared_pages(self.workers, seconds, job.file, count, job.password)

    def _in_workers(self, waiting: Iterator[list[Job]]) -> Iterator[tuple[list[Outcome], list[int]]]:
        running: dict[Future[list[Outcome]], list[Job]] = {}
        while True:
            running |= {
                self._threads.submit(self._do, batch): batch
                for batch in islice(waiting, _BATCHES_AHEAD * self.workers.count - len(running))
            }
            if not running:
                return
            # Small texts are published in their order, so that the same folder always gives the same library.
            first = next(iter(running))
            due = [future for future, batch in running.items() if future is first or not _is_light(batch[0])]
            finished = wait(due, 0.25, FIRST_COMPLETED).done
            running = {future: batch for future, batch in running.items() if future not in finished}
            busy = [job.document.id for future, batch in running.items() if future.running() for job in batch]
            yield [outcome for future in finished for outcome in future.result()], busy

    def _do(self, batch: list[Job]) -> list[Outcome]:
        job = batch[0]
        fingerprint = job.stored or jobs.glance(job)
        try:
            if not job.stored and is_paged(job.file):
                return self._do_paged(job, replace(fingerprint, digest=jobs.digest_of(job.file)))
            return self.workers.run(seconds_for(job.size), jobs.do_all, self._with_readings(batch))
        except UnreadableFile as error:
            if len(batch) > 1:  # one of them brought the worker down
                return [outcome for each in batch for outcome in self._do([each])]
            return [Failure(job.document.id, fingerprint, error)]

    def _do_paged(self, job: Job, fingerprint: Fingerprint) -> list[Outcome]:
        if jobs.is_only_touched(job, fingerprint):
            return [Kept(job.document.id, fingerprint)]
        if job.document.digest == fingerprint.digest and is_well_read(job.document.recipe):
            return self._do([replace(job, stored=fingerprint)])  # spares the OCR and the password
        result = self.workers.run(seconds_for(job.size), jobs.do_if_short, job, fingerprint, sharing.PAGES_A_SHARE)
        if isinstance(result, int):
            return [self.workers.run(seconds_for(job.size), jobs.assemble, job, fingerprint, self.pages(job, result))]
        return [result]

    def _with_readings(self, batch: list[Job]) -> list[tuple[Job, Reading | None]]:
        if not any(job.stored for job in batch):
            return [(job, None) for job in batch]
        with self._database.read() as connection:
            return [(job, reading_of(connection, job.document.id) if job.stored else None) for job in batch]


def _is_light(job: Job) -> bool:
    return job.size <= _BATCH_BYTES and (job.stored is not None or job.file.suffix.lower() in _PLAIN)


def _bundles(heavy: list[Job]) -> list[list[Job]]:
    """Handing over a small file takes as long as reading it. A few go singly: one that hangs holds up its bundle."""
    small = [job for job in heavy if job.size <= _BATCH_BYTES and not is_paged(job.file)]
    bundled = {job.document.id for job in small}
    size = min(_FILES_A_BUNDLE, 1 + len(small) // _LEAST_BUNDLES)
    return [*map(list, batched(small, size)), *([job] for job in heavy if job.document.id not in bundled)]


def _batches(light: list[Job]) -> Iterator[list[Job]]:
    batch, size = [], 0
    for job in light:
        batch.append(job)
        size += job.size + _BYTES_A_FILE
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
