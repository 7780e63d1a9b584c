"""The command that measures retrieval and answers on a question set."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import JsonOption, LibraryOption, ModelOption, progress_bars, show, show_json, warn
from app.cli.documents import add_with_progress
from app.cli.opening import Opening

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    documents: Annotated[Path, typer.Argument(help="The folder that the questions are about.")],
    questions: Annotated[Path, typer.Argument(help="LiHua-World's query_set.csv, or JSON Lines.")],
    library: LibraryOption = None,
    mode: Annotated[list[str] | None, typer.Option(help="Can be repeated. [default: mini]")] = None,
    model: ModelOption = None,
    results: Annotated[Path, typer.Option(help="Each answer is saved here; a rerun resumes.")] = Path(
        "minirag-eval.jsonl"
    ),
    as_json: JsonOption = False,
) -> None:
    """Measure evidence recall, answers and timings. Without --library, one is made beside the results."""
    import minirag_core

    modes = mode or ["mini"]
    for name in modes:
        minirag_core.QueryParam(mode=name).check()
    gold = minirag_core.read_questions(questions)
    # Never the user's own library: a test corpus does not belong among their documents.
    with Opening(library or results.with_suffix(".library"), {"llm_model": model}, minirag_core.Backend()).own() as rag:
        add_with_progress(rag, [str(documents)])
        with progress_bars() as advance:
            figures = minirag_core.evaluate(rag, gold, modes, results, advance)
        has_model = rag.models.chat("query") is not None
    if as_json:
        show_json(figures)
    else:
        show(f"{'':<20}" + "".join(f"{name:>10}" for name in figures))
        for row in dict.fromkeys(row for each in figures.values() for row in each):
            show(f"{row:<20}" + "".join(f"{each.get(row, '-'):>10}" for each in figures.values()))
    graded = f"Answers are graded by their words, not by a model or a person. Read them in {results}."
    warn(graded if has_model else "No answer model is set up, so only retrieval was measured. Give one with --model.")
