"""Environment variables and `.env`, and the stores that they select."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from minirag_core import Backend

_PREFIX = "MINIRAG_"


class BackendSelection(NamedTuple):
    backend: Backend
    variable_names: dict[str, str]  # by `Backend` field, for the fields that a variable set
    notice: str  # why DATABASE_URL was ignored, or empty


def read_with_dotenv() -> dict[str, str]:
    """Return the non-empty variables of `./.env`, overridden by those of the environment."""
    from dotenv import dotenv_values

    from minirag_core import InvalidInput

    try:
        # Without interpolation, since a bcrypt hash is full of dollar signs.
        saved = dotenv_values(".env", interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InvalidInput(f".env cannot be read as UTF-8 text: {error}") from None
    return {name: value for source in (saved, os.environ) for name, value in source.items() if value}


def describe_variable(name: str) -> str:
    return f"{name} in {'the environment' if os.environ.get(name) else '.env'}"


def select_backend(variables: Mapping[str, str], flags: Mapping[str, str | None] | None = None) -> BackendSelection:
    """Combine `flags`, keyed by `Backend` field, with `variables`.

    Many other programs use DATABASE_URL and CHROMA_URL, so neither selects a store unless the other store is set too.
    """
    from minirag_core import Backend

    values = {field: value for field, value in (flags or {}).items() if value is not None}
    names = {
        field: name
        for field in ("database_url", "chroma_url", "workspace")
        for name in (field.upper(), _PREFIX + field.upper())
        if field not in values and variables.get(name)
    }
    values |= {field: variables[name] for field, name in names.items()}
    notice = ""
    if names.get("database_url") == "DATABASE_URL" and not values.get("chroma_url"):
        del names["database_url"], values["database_url"]
        notice = (
            "DATABASE_URL alone is ignored, since other programs use that name. "
            f"To keep the library in that database, rename it to {_PREFIX}DATABASE_URL."
        )
    if names.get("chroma_url") == "CHROMA_URL" and not values.get("database_url"):
        del names["chroma_url"], values["chroma_url"]
    return BackendSelection(Backend(**values), names, notice)


def select_command_backend() -> Backend:
    """Return the backend for a command other than `serve`, which unprefixed variables cannot point at another host."""
    from app.cli.common import warn
    from minirag_core import Backend, InvalidInput, get_remote_hosts

    # WORKSPACE is also a path on build servers, so it only counts beside a database.
    variables = {name: value for name, value in os.environ.items() if name != "WORKSPACE"}
    if not select_backend(variables).backend.database_url:
        return Backend()
    backend, names, _ = select_backend(os.environ)
    for name in sorted({"DATABASE_URL", "CHROMA_URL"}.intersection(names.values()), reverse=True):
        if remote_hosts := get_remote_hosts(os.environ[name]):
            raise InvalidInput(
                f"{name} would send data from your documents to {', '.join(remote_hosts)}, and may be meant for "
                f"another program. To allow it, use the name {_PREFIX}{name}. Otherwise run: unset {name}"
            )
    warn(f"Using the shared library on {', '.join(backend.hosts)}, as {' and '.join(names.values())} say.")
    return backend
