"""The command that has a language model add to the graph."""

from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import JsonOption, LibraryOption, counted, progress_bars, show, show_json, warn
from app.cli.opening import open_library

if TYPE_CHECKING:
    from minirag_core import EnrichmentEstimate, EnrichmentReport

commands = typer.Typer()


@commands.command()
def enrich(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH...]", help="[default: all documents]")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many passages.")] = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say how long it would take.")] = False,
    model: Annotated[str | None, typer.Option(help="The EXTRACT model for this run.")] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have the EXTRACT model add entities and described relations to the graph. Run it again to go on."""
    with open_library(library, extract_llm_model=model) as rag:
        if estimate:
            expected = rag.enrichment.estimate(paths or None, limit, measure=True)
            show_json(asdict(expected)) if as_json else show(_expected(expected))
            return
        try:
            with progress_bars() as advance:
                report = rag.enrichment.run(
                    paths or None, limit, lambda step: advance("Enriching passages", step.done, step.total)
                )
        except KeyboardInterrupt:
            rag.enrichment.abandon()  # or the window would take it up when it next opens
            raise
    show_json(asdict(report)) if as_json else show(_done(report))
    for failure in report.failures:
        warn(f"Passage {failure.passage_id} of {failure.document} was not enriched. {failure.error}")


def _expected(estimate: EnrichmentEstimate) -> str:
    time = f", in about {timedelta(seconds=round(estimate.seconds))}" if estimate.seconds else ""
    return f"{counted(estimate.passages, 'passage')} to enrich{time}. {estimate.enriched:,} done already."


def _done(report: EnrichmentReport) -> str:
    return (
        f"Enriched {counted(report.passages, 'passage')} in {report.seconds:.0f} s "
        f"({report.cached:,} from the cache, {report.unusable:,} with no usable reply). "
        f"New entities: {report.entities:,}. Relations: {report.relations:,}. Passages left: {report.left:,}"
        + (f", of which {len(report.failures):,} failed." if report.failures else ".")
    )
