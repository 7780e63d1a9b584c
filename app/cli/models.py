"""Commands that find, download, choose and test models, and keep their keys."""

import sys
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import JsonOption, LibraryOption, progress_bars, show, show_json, warn
from app.cli.opening import open_library

if TYPE_CHECKING:
    from minirag_core import CatalogueModel, ServedModel

commands = typer.Typer()
models = typer.Typer(rich_markup_mode=None)
commands.add_typer(models, name="models")


class Role(StrEnum):
    EXTRACT = "extract"
    KEYWORD = "keyword"
    QUERY = "query"


@models.callback(invoke_without_command=True)
def overview(context: typer.Context, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """List, download, choose and test models."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"library": library}}
    else:
        list_models(library, as_json)


@models.command("list")
def list_models(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Show the catalogue, the models of a running Ollama, and those in use."""
    from minirag_core import CATALOGUE, USES, endpoint_for, fits, in_use, recommended

    with open_library(library, uses=()) as rag:
        settings = rag.settings
    base = endpoint_for(settings, "llm")
    served = _ollama_models(base.host if base.binding == "ollama" else "")
    if as_json:
        for model in CATALOGUE:
            facts = {name: getattr(model, name) for name in ("name", "size", "memory", "licence", "downloaded")}
            show_json({"source": "catalogue", **facts, "recommended": model == recommended(), "fits": fits(model)})
        for each in served:
            show_json({"source": "ollama", **each._asdict()})
        return
    show(f"{'Catalogue':<16}{'Size':>7}{'Memory':>9}  Licence")
    for model in CATALOGUE:
        sizes = f"{_gb(model.size):>7}{_gb(model.memory):>9}"
        show(f"  {model.name:<14}{sizes}  {model.licence:<12}{_remarks(model)}".rstrip())
    if served:
        show("\nIn Ollama")
    for each in served:
        show(f"  {each.name:<28}  {'in the cloud: text leaves this computer' if each.cloud else _gb(each.size or 0)}")
    show("\nIn use")
    for endpoint in (endpoint_for(settings, use) for use in USES[1:]):
        what = f"{endpoint.binding} {endpoint.label}".strip()
        show(f"  {endpoint.use:<14}{f'{what}, on {endpoint.place}' if in_use(settings, endpoint.use) else 'none'}")


@models.command()
def download(name: Annotated[str | None, typer.Argument(help="[default: the recommended one]")] = None) -> None:
    """Download a model of the catalogue. After Ctrl+C or a broken connection, run it again to go on."""
    show(str(_downloaded(_from_catalogue(name)).path))


@models.command()
def use(
    name: Annotated[
        str | None,
        typer.Argument(help="In the catalogue, a GGUF file, or in Ollama. [default: the recommended one]"),
    ] = None,
    role: Annotated[Role | None, typer.Option(help="For this role only, and not as the base model.")] = None,
    library: LibraryOption = None,
) -> None:
    """Choose the library's language model. One of the catalogue is downloaded if it has to be."""
    from minirag_core import destinations, endpoint_for

    with open_library(library, uses=()) as rag:
        before = endpoint_for(rag.settings, role or "llm")
    choice = _choice(name, before.host if before.binding == "ollama" else "")  # the library is free meanwhile
    with open_library(library, uses=()) as rag:
        rag.change_settings(**{f"{role}_{setting}" if role else setting: value for setting, value in choice.items()})
        show(f"The {role or 'base'} model is now {endpoint_for(rag.settings, role or 'llm').label}.")
        for host, uses in destinations(rag.settings).items():
            warn(f"Text is sent to {host} for: {', '.join(uses)}.")


@models.command()
def delete(name: str) -> None:
    """Delete a downloaded model of the catalogue, or the part of it that was fetched."""
    model = _from_catalogue(name)
    present = model.downloaded or model.partial_size
    model.delete()
    show(f"Deleted {model.title}." if present else f"{model.title} has not been downloaded.")


@models.command()
def check(library: LibraryOption = None) -> None:
    """Run each model in use on a few words, and say what is wrong."""
    from minirag_core import USES, ModelError, check_connection, endpoint_for, in_use

    with open_library(library) as rag:
        settings = rag.settings
    failed = False
    for each in (each for each in USES[1:] if in_use(settings, each)):
        try:
            show(f"{each:<11}{check_connection(endpoint_for(settings, each))}")
        except ModelError as error:
            show(f"{each:<11}FAILED: {error}")
            failed = True
    raise typer.Exit(int(failed))


@models.command()
def key(
    host: Annotated[str, typer.Argument(help="The server's address, such as https://api.openai.com")],
    only: Annotated[str | None, typer.Option(help="extract, keyword, query, embedding or rerank")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Remove the key.")] = False,
) -> None:
    """Keep a server's API key in the system keyring. It is asked for, or read from standard input."""
    from minirag_core import InvalidInput, forget_key, has_key, store_key

    if forget:
        present = has_key(host, only)
        forget_key(host, only)
        show(f"The key for {host} is forgotten." if present else f"There is no such key for {host}.")
        return
    entered = typer.prompt("API key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not store_key(host, entered, only):
        raise InvalidInput(
            "The key was not saved: this computer has no keyring, or it is locked. "
            "Give it in MINIRAG_LLM_BINDING_API_KEY instead, with its host in MINIRAG_LLM_BINDING_HOST."
        )
    show(f"The key is in the system keyring, and is sent to {host} only.")


def _choice(name: str | None, ollama_host: str) -> dict[str, str]:
    from minirag_core import BINDINGS, CATALOGUE, InvalidInput, checked_gguf, own_file

    if name is None or name in (model.name for model in CATALOGUE):
        return _downloaded(_from_catalogue(name)).settings
    if own_file(name):
        return {"llm_binding": "llama_cpp", "llm_model": str(checked_gguf(name)), "llm_binding_host": ""}
    host = ollama_host or BINDINGS["ollama"].usual_host
    if {name, f"{name}:latest"} & {each.name for each in _ollama_models(host)}:
        return {"llm_binding": "ollama", "llm_model": name, "llm_binding_host": host}
    raise InvalidInput(f"{name} is not in the catalogue, not a file, and not in an Ollama running at {host}.")


def _ollama_models(host: str) -> list[ServedModel]:
    from minirag_core import BINDINGS, Endpoint, ModelError, list_models

    with suppress(ModelError):  # most computers have none
        return list_models(Endpoint("llm", "ollama", host=host or BINDINGS["ollama"].usual_host, timeout=3))
    return []


def _from_catalogue(name: str | None) -> CatalogueModel:
    from minirag_core import CATALOGUE, InvalidInput, recommended

    named = {None: recommended()} | {model.name: model for model in CATALOGUE}
    if name not in named:
        raise InvalidInput(f"The catalogue has no {name}. It has: {', '.join(model.name for model in CATALOGUE)}.")
    return named[name]


def _downloaded(model: CatalogueModel) -> CatalogueModel:
    if not model.downloaded:
        with progress_bars() as advance:
            model.download(lambda done, total: advance(f"{model.title}, in MB", done // 10**6, total // 10**6))
    return model


def _remarks(model: CatalogueModel) -> str:
    from minirag_core import fits, recommended

    remarks = {
        "recommended": model == recommended(),
        "downloaded": model.downloaded,
        f"{_gb(model.partial_size)} fetched": model.partial_size,
        "too large for this computer": not fits(model),
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _gb(size: int) -> str:
    return f"{size / 1e9:.1f} GB"
