"""The catalogue's downloads. They belong to the window, so they go on whichever library or dialog is open."""

import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QLocale, QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from app.desktop.language import translate
from app.desktop.remembered import recall, remember
from app.desktop.tasks import Task, Tasks

if TYPE_CHECKING:
    from minirag_core import CatalogueModel

_SECONDS_BETWEEN_REPORTS = 0.2
_SECONDS_TO_JUDGE_SPEED = 2
_RUNNING = "downloads/running"


def size_name(size: int, decimals: int = 1) -> str:
    return QLocale().formattedDataSize(size, decimals if size >= 10**9 else 0, QLocale.DataSizeFormat.DataSizeSIFormat)


def choose_gguf(parent: QWidget, folder: str = "") -> str:
    title, kind = translate("Downloads", "Choose a model"), translate("Downloads", "GGUF models (*.gguf)")
    return QFileDialog.getOpenFileName(parent, title, folder, kind)[0]


@dataclass(eq=False)
class Offer:
    model: CatalogueModel
    is_recommended: bool
    fits: bool
    is_here: bool
    done: int
    total: int
    seconds_left: float | None = None
    problem: str = ""
    is_running: bool = False
    task: Task | None = None  # the last one, which may still be letting go of the file

    @property
    def thousandths(self) -> int:
        """A progress bar cannot count gigabytes."""
        return 1000 * self.done // max(self.total, 1)

    @property
    def fetched(self) -> str:
        if self.is_running and self.done >= self.total:
            return translate("Downloads", "Checking the file…")
        text = translate("Downloads", "{done} of {total}")
        return text.format(done=size_name(self.done, 2), total=size_name(self.total))


class Downloads(QObject):
    changed = Signal()
    settled = Signal()  # which models are here may have changed
    finished = Signal(object)  # CatalogueModel
    failed = Signal(object)  # Problem

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self.offers: list[Offer] = []
        self._has_looked = False
        self.settled.connect(self.changed)

    @property
    def running(self) -> list[Offer]:
        return [offer for offer in self.offers if offer.is_running]

    def look(self) -> None:
        """Finds what is on the disk, and goes on with downloads that the last closing of the window cut short."""
        if not self._has_looked:
            self._has_looked = True
            self._tasks.start(lambda _: _offers(), self._resume, self.failed.emit)

    def start(self, offer: Offer) -> None:
        if not offer.is_running:
            work, failed = partial(self._download, offer), partial(self._fail, offer)
            offer.task = self._tasks.start(work, lambda _: self._finish(offer), failed, after=offer.task)
            self._set_running(offer, True)

    def pause(self, offer: Offer) -> None:
        if offer.task and offer.is_running:
            offer.task.abandon()
            self._halt(offer)

    def delete(self, offer: Offer) -> None:
        """The model, or the part of it that was fetched."""
        self.pause(offer)
        offer.task = self._tasks.start(
            lambda _: offer.model.delete(), lambda _: self._forget(offer), partial(self._fail, offer), offer.task, True
        )

    def _resume(self, offers: list[Offer]) -> None:
        self.offers, cut_short = offers, recall(_RUNNING, list[str]())
        for offer in offers:
            if offer.model.name in cut_short:
                self.start(offer)
        self.settled.emit()

    def _download(self, offer: Offer, task: Task) -> None:
        first: tuple[float, int] | None = None
        reported, mark = 0.0, -1

        def progress(done: int, total: int) -> None:
            nonlocal first, reported, mark
            now = time.monotonic()
            first = first or (now, done)
            if now - reported >= _SECONDS_BETWEEN_REPORTS or 1000 * done // max(total, 1) != mark:
                mark = 1000 * done // max(total, 1)
                reported, seconds, fetched = now, now - first[0], done - first[1]
                is_known = seconds > _SECONDS_TO_JUDGE_SPEED and fetched > 0
                left = (total - done) * seconds / fetched if is_known else None
                task.report(lambda step: self._advance(offer, *step), (done, total, left))

        offer.model.download(progress, task.cancel)

    def _advance(self, offer: Offer, done: int, total: int, seconds_left: float | None) -> None:
        offer.done, offer.total, offer.seconds_left = done, total, seconds_left
        self.changed.emit()

    def _finish(self, offer: Offer) -> None:
        offer.is_here = True
        self._set_running(offer, False)
        self.settled.emit()
        self.finished.emit(offer.model)

    def _forget(self, offer: Offer) -> None:
        offer.is_here, offer.done, offer.problem = False, 0, ""
        self.settled.emit()

    def _fail(self, offer: Offer, cause: str) -> None:
        self._halt(offer, cause)
        self.failed.emit(cause)

    def _halt(self, offer: Offer, problem: str = "") -> None:
        """Only the disk knows what was kept: reports are thinned out, and a damaged file is deleted."""
        self._set_running(offer, False, problem)
        offer.task = self._tasks.start(
            lambda _: offer.model.partial_size,
            lambda done: self._advance(offer, done, offer.total, None),
            self.failed.emit,
            offer.task,
        )

    def _set_running(self, offer: Offer, is_running: bool, problem: str = "") -> None:
        offer.is_running, offer.problem, offer.seconds_left = is_running, problem, None
        remember(_RUNNING, [each.model.name for each in self.running])
        self.changed.emit()


def _offers() -> list[Offer]:
    from minirag_core import CATALOGUE, fits, recommended

    best = recommended()
    offers = [
        Offer(each, each == best, fits(each), each.downloaded, each.partial_size, each.size) for each in CATALOGUE
    ]
    return sorted(offers, key=lambda offer: not offer.is_recommended)
