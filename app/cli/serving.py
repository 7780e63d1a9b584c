"""Commands that serve the library to other programs."""

import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.common import LibraryOption, ask_password, show, warn
from app.cli.opening import Opening
from app.cli.variables import describe_variable, read_with_dotenv, select_backend

if TYPE_CHECKING:
    from app.server.config import ServerConfig

Text = Annotated[str | None, typer.Option(show_default=False)]
Number = Annotated[int | None, typer.Option(show_default=False)]
File = Annotated[Path | None, typer.Option(show_default=False)]

commands = typer.Typer()

_SETTINGS = (
    *("llm_binding", "llm_model", "llm_binding_host", "llm_timeout", "llm_context_tokens", "max_async_llm"),
    *("embedding_binding", "embedding_model", "embedding_binding_host", "embedding_dim", "embedding_context_tokens"),
    *("chunk_size", "chunk_overlap_size", "top_k", "cosine_threshold"),
)
_BACKEND = ("database_url", "chroma_url", "workspace")


@commands.command()
def serve(
    context: typer.Context,
    library: Annotated[Path | None, typer.Option("--library", "--working-dir", help="The library's folder.")] = None,
    host: Annotated[str | None, typer.Option(help="Any but this computer needs a key. [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="[default: 9621]")] = None,
    key: Annotated[str | None, typer.Option(help="The API key. MINIRAG_API_KEY keeps it from other users.")] = None,
    workspace: Annotated[str | None, typer.Option(help="A library of its own in the same place.")] = None,
    input_dir: Annotated[Path | None, typer.Option(help="What /documents/scan reads. [default: inputs]")] = None,
    workers: Annotated[int | None, typer.Option(help="More than one needs --database-url.")] = None,
    database_url: Text = None,
    chroma_url: Text = None,
    max_upload_size: Annotated[str | None, typer.Option(help="[default: 100MiB]")] = None,
    ssl: Annotated[bool | None, typer.Option("--ssl", help="Refuse to start without TLS.")] = None,
    ssl_certfile: File = None,
    ssl_keyfile: File = None,
    log_level: Text = None,
    llm_binding: Text = None,
    llm_model: Annotated[str | None, typer.Option("--llm-model", "--model")] = None,
    llm_binding_host: Text = None,
    llm_timeout: Annotated[float | None, typer.Option("--timeout", help="Seconds that a model may be silent.")] = None,
    llm_context_tokens: Annotated[int | None, typer.Option("--max-tokens")] = None,
    max_async_llm: Annotated[int | None, typer.Option("--max-async")] = None,
    embedding_binding: Text = None,
    embedding_model: Text = None,
    embedding_binding_host: Text = None,
    embedding_dim: Number = None,
    embedding_context_tokens: Annotated[int | None, typer.Option("--max-embed-tokens")] = None,
    chunk_size: Annotated[int | None, typer.Option("--chunk-size", "--chunk_size")] = None,
    chunk_overlap_size: Annotated[int | None, typer.Option("--chunk-overlap-size", "--chunk_overlap_size")] = None,
    top_k: Number = None,
    cosine_threshold: Annotated[float | None, typer.Option(show_default=False)] = None,
    max_parallel_insert: Annotated[int | None, typer.Option(help="The most files that are read at once.")] = None,
) -> None:
    """Serve the library over HTTP, and as an Ollama model. Flags beat the environment, which beats ./.env."""
    from app.server.config import read_config

    flags: dict[str, Any] = context.params
    variables = read_with_dotenv()
    config = read_config(flags | {"working_dir": library}, variables)
    if "TIMEOUT" in variables:
        variables.setdefault("LLM_TIMEOUT", variables["TIMEOUT"])
    backend, variable_names, notice = select_backend(variables, {name: flags[name] for name in _BACKEND})
    if notice:
        warn(notice)
    opening = Opening(config.working_dir, {name: flags[name] for name in _SETTINGS}, backend, variables)
    variable_names |= opening.variable_names | ({"working_dir": "WORKING_DIR"} if config.working_dir else {})
    sources = {name: describe_variable(variable) for name, variable in variable_names.items()}
    for option in context.command.params:
        if flags[option.name] is not None:
            sources["working_dir" if option.name == "library" else option.name] = option.opts[0]
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
    for name in ("uvicorn", "app", "minirag_core"):  # the libraries' own debugging would log keys and text
        logging.getLogger(name).setLevel(config.log_level.upper())
    (_serve_alone if config.workers == 1 else _serve_with_workers)(opening, config, sources)


@commands.command()
def mcp(library: LibraryOption = None) -> None:
    """Give an MCP client search, ask and entity look-up, on stdin and stdout."""
    from app.server.tools import create_tools

    create_tools(Opening(library).visit).run()


@commands.command()
def hash_password(name: str, library: LibraryOption = None) -> None:
    """Ask for a password, and print the account to put in AUTH_ACCOUNTS."""
    from app.server import accounts

    if not name or set(name) & set(":, "):
        raise typer.BadParameter("A name has no colon, comma or space.")
    show(f"{name}:{accounts.hash_password(ask_password(twice=True))}")


def _serve_alone(opening: Opening, config: ServerConfig, sources: dict[str, str]) -> None:
    import signal

    from app.cli.banner import format_banner
    from app.server.serving import Server, set_to_work

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn passes it on, and the library is then closed
    with opening.own() as rag, suppress(KeyboardInterrupt):
        server = Server(rag, config)
        set_to_work(rag)
        warn(format_banner(rag.working_dir, rag.backend, rag.settings, config, sources))
        warn(f"Serving at {server.url}")
        server.run()


def _serve_with_workers(opening: Opening, config: ServerConfig, sources: dict[str, str]) -> None:
    from app.cli.banner import format_banner
    from app.server.serving import listen
    from minirag_core import InvalidInput, locate, resolve_settings

    directory, backend = locate(opening.folder, opening.backend)
    if not backend.database_url:
        raise InvalidInput(
            "An embedded library has one worker, since its Chroma files are not safe in two processes. "
            "For more, keep the library on PostgreSQL: set MINIRAG_DATABASE_URL."
        )
    try:
        from app.server.workers import Workers
    except ImportError:
        raise InvalidInput(
            'Several workers need Gunicorn, from the extra "shared". It does not run on Windows.'
        ) from None
    settings = resolve_settings(directory, backend, opening.settings)
    listening = listen(config)
    warn(format_banner(directory, backend, settings, config, sources))
    warn(f"Serving with {config.workers} workers at {config.url(listening.getsockname()[1])}")
    Workers(opening.own, config, listening.detach()).run()
