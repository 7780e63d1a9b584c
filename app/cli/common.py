"""Options and output that several commands share."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

LibraryOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The library's folder. [default: in your data folder]")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
ModelOption = Annotated[str | None, typer.Option(help="The answer model for this run, in place of the saved one.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def ask_password(twice: bool = False) -> str:
    """Never an argument, which the shell's history and other users' `ps` would show."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=twice, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def show(text: str, end: str = "\n") -> None:
    """A file's name or a model's reply could hold escape codes, which a terminal would obey."""
    print(_CONTROL.sub("\ufffd", text), end=end, flush=True)


def warn(text: str) -> None:
    print(_CONTROL.sub("\ufffd", text) + "\n", end="", file=sys.stderr)  # in one write, as other threads log there too


def show_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of a stage's name, its steps done and its total. Each stage gets a bar on stderr."""
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    bars: dict[str, progress.TaskID] = {}
    with progress.Progress(
        *columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False
    ) as display:

        def advance(stage: str, done: int, total: int) -> None:
            if total:
                if stage not in bars:
                    bars[stage] = display.add_task(stage)
                display.update(bars[stage], completed=done, total=total)

        yield advance
