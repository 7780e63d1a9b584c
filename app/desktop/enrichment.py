"""Offers enrichment of the graph with its cost in time, then shows its progress until it ends or is stopped."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from app.desktop.language import plural
from app.desktop.open_library import OpenLibrary
from app.desktop.status_bar import Activity
from app.desktop.tasks import Task
from app.desktop.widgets import confirm
from app.desktop.wording import duration, number_name
from app.desktop.workspace import Workspace
from minirag_core import EnrichmentEstimate, EnrichmentReport, Progress

if TYPE_CHECKING:
    from minirag_core import MiniRAG

SECONDS_BETWEEN_REDRAWS = 20
OnProgress = Callable[[Progress], None]


class Enriching(QObject):
    def __init__(self, library: OpenLibrary, panes: Workspace, activity: Activity) -> None:
        super().__init__(panes)
        self._library, self._panes, self._activity = library, panes, activity
        self._task: Task | None = None
        self._redrawn = 0.0
        library.enrichment_wanted.connect(self._estimate)
        library.models_loaded.connect(self._look_for_unfinished)
        activity.halt.clicked.connect(self._stop)

    def _estimate(self) -> None:
        if self._task:
            return
        scope = sorted(self._panes.documents.model.ticked) or None
        self._activity.show_step(self.tr("Timing the model…"), 0, 0)
        self._task = self._library.run(
            lambda engine, task: engine.enrichment.estimate(scope, measure=True, cancel=task.cancel),
            lambda estimate: self._offer(estimate, scope),
            self._fail,
        )

    def _offer(self, estimate: EnrichmentEstimate, scope: list[int] | None) -> None:
        self._end()
        if not (left := estimate.passages):
            done = (
                self.tr("Every passage is enriched.") if estimate.enriched else self.tr("There is nothing to enrich.")
            )
            self._library.noted.emit(done)
            return
        question = self.tr("Enrich the ticked documents?") if scope else self.tr("Enrich the graph?")
        lines = (
            plural(self.tr("The model reads %Ln passage(s), to add things and how they relate.", "", left), left),
            self.tr("That takes about {time}.").format(time=duration(estimate.seconds)) if estimate.seconds else "",
            self.tr("Your questions go first meanwhile. You can stop at any time, and keep what is done."),
        )

        def run(engine: MiniRAG, progress: OnProgress, task: Task) -> EnrichmentReport:
            return engine.enrichment.run(scope, progress=progress, cancel=task.cancel)

        detail = " ".join(filter(None, lines))
        confirm(self._panes, question, detail, self.tr("Enrich"), lambda: self._start(run))

    def _look_for_unfinished(self) -> None:
        def resume(engine: MiniRAG, progress: OnProgress, task: Task) -> EnrichmentReport:
            return engine.enrichment.resume(progress, task.cancel)

        self._library.run(
            lambda engine, _: engine.enrichment.unfinished() and engine.models.chat("extract") is not None,
            lambda is_due: self._start(resume) if is_due else None,
            self._library.failed.emit,
        )

    def _start(self, work: Callable[[MiniRAG, OnProgress, Task], EnrichmentReport]) -> None:
        if not self._task:
            self._activity.show_step(self.tr("Enriching…"), 0, 0)
            self._task = self._library.run(
                lambda engine, task: work(engine, lambda step: task.report(self._show, step), task),
                self._report,
                self._fail,
            )

    def _show(self, step: Progress) -> None:
        text = plural(self.tr("Enriching {done} of %Ln passage(s)", "", step.total), step.total)
        self._activity.show_step(text.format(done=number_name(step.done)), step.done, step.total, step.seconds_left)
        if time.monotonic() - self._redrawn > SECONDS_BETWEEN_REDRAWS:
            self._redrawn = time.monotonic()
            self._library.graph_changed.emit()

    def _stop(self) -> None:
        if stopped := self._task:
            stopped.abandon()
            self._activity.hide()
            self._library.change(partial(_give_up, stopped), self._end)

    def _report(self, report: EnrichmentReport) -> None:
        self._end()
        entities = plural(self.tr("%Ln entit(y|ies)", "", report.entities), report.entities)
        relations = plural(self.tr("%Ln relation(s)", "", report.relations), report.relations)
        said = self.tr("Enrichment added {entities} and {relations}.")
        summary = said.format(entities=entities, relations=relations)
        if failure_count := len(report.failures):
            first = report.failures[0]
            template = self.tr("%Ln passage(s) failed, the first in {name}: {error}", "", failure_count)
            summary += " " + plural(template, failure_count).format(
                name=PurePath(first.document).name, error=first.error
            )
        self._library.noted.emit(summary)

    def _fail(self, cause: str) -> None:
        self._end()
        self._library.failed.emit(cause)

    def _end(self, _: object = None) -> None:
        self._task = None
        self._activity.hide()
        self._library.graph_changed.emit()


def _give_up(run: Task, engine: MiniRAG) -> None:
    run.ended.wait()
    engine.enrichment.abandon()
