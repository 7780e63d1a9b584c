"""Commands that search and ask."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.common import JsonOption, LibraryOption, ModelOption, show, show_json, warn
from app.cli.opening import open_library

if TYPE_CHECKING:
    from minirag_core import MiniRAG, Passage, QueryParam, Retrieval

ModeOption = Annotated[str, typer.Option(help="mini, naive, local, global, light, hybrid, mix or bypass.")]
ScopeOption = Annotated[
    list[str] | None, typer.Option("--in", metavar="PATH", help="Use only this document or folder. Can be repeated.")
]

commands = typer.Typer()


@commands.command()
def search(
    question: Annotated[str, typer.Argument(help="The question, or - to read one a line from stdin.")],
    library: LibraryOption = None,
    mode: ModeOption = "mini",
    context_tokens: Annotated[int | None, typer.Option(help="How much text to return.")] = None,
    rerank: Annotated[bool | None, typer.Option(help="Have a cross-encoder read the best candidates.")] = None,
    scope: ScopeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the best passages for a question. No language model is called."""
    with open_library(library, uses=("keyword", "embedding", "rerank")) as rag:
        param = _param(rag, scope, mode=mode, context_tokens=context_tokens, enable_rerank=rerank)
        for retrieval in _search_lines(rag, param) if question == "-" else [rag.search(question, param)]:
            if as_json:
                show_json(asdict(retrieval))
            else:
                _show_passages(retrieval)


@commands.command()
def ask(
    question: str,
    library: LibraryOption = None,
    mode: ModeOption = "mini",
    model: ModelOption = None,
    scope: ScopeOption = None,
    user_prompt: Annotated[str, typer.Option(help="How to answer, such as 'as a list'.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Answer a question, with citations."""
    with open_library(library, llm_model=model) as rag:
        stream = rag.ask(question, _param(rag, scope, mode=mode, user_prompt=user_prompt))
        if as_json:
            show_json(asdict(stream.answer))
            return
        search_notices = stream.retrieval.notices
        for notice in search_notices:
            warn(notice)
        for piece in stream:
            show(piece, end="")
        show("\n" if stream.sources else "")
        for number, source in enumerate(stream.sources, 1):
            show(_heading(number, source))
        for notice in stream.answer.retrieval.notices[len(search_notices) :]:
            warn(notice)


def _search_lines(rag: MiniRAG, param: QueryParam) -> Iterator[Retrieval]:
    """One result for every line of stdin, even an unusable one, so that a script can pair them up."""
    from minirag_core import InvalidInput, Retrieval

    rag.warm_up(answers=False)
    refused = False
    for line in map(str.strip, sys.stdin):
        try:
            yield rag.search(line, param)
        except InvalidInput as error:
            refused = refused or bool(line)
            yield Retrieval(line, param.mode, [], [], 0.0, notices=(str(error),))
    if refused:
        raise typer.Exit(1)


def _param(rag: MiniRAG, scope: list[str] | None, **options: Any) -> QueryParam:
    from minirag_core import QueryParam

    ids = [document.id for document in rag.documents(scope)] if scope else None
    param = QueryParam(documents=ids, **options)
    param.check()
    return param


def _show_passages(retrieval: Retrieval) -> None:
    for notice in retrieval.notices or (() if retrieval.passages else ("Nothing was found.",)):
        warn(notice)
    routes = {path.passage_ids[-1]: " > ".join(path.entities) for path in retrieval.paths}
    for number, passage in enumerate(retrieval.passages, 1):
        route = f"  (via {routes[passage.id]})" if passage.id in routes else ""
        show(f"{_heading(number, passage)}{route}\n{indent(passage.text, '    ')}\n")


def _heading(number: int, passage: Passage) -> str:
    from minirag_core import is_slide

    unit = "slide" if is_slide(passage) else "page"
    return f"[{number}] {passage.document}" + (f", {unit} {passage.page}" if passage.page else "")
