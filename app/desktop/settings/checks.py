"""What is wrong with entered settings, in plain words, under the name of the field that can mend it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from app.desktop.language import translate
from app.desktop.settings.declared import numbers_taken
from minirag_core import (
    BINDINGS,
    BUILT_IN_EMBEDDERS,
    ROLES,
    USES,
    Endpoint,
    InvalidInput,
    Settings,
    checked_gguf,
    endpoint_for,
)


def setting_of(use: str, part: str) -> str:
    """`part` is "binding", "model", "binding_host" or "timeout"."""
    return f"{use}_llm_{part}" if use in ROLES else f"{use}_{part}"


def origin_of(endpoint: Endpoint) -> str:
    """Empty unless it is on a server whose address can be used."""
    with suppress(InvalidInput):
        return endpoint.address.origin if endpoint.is_served and "@" not in endpoint.host else ""
    return ""


def wrong_values(changes: dict[str, Any]) -> dict[str, str]:
    """Only numbers can be wrong on their own: choices come from lists, and any text is text."""
    try:
        Settings.model_validate({name: value for name, value in changes.items() if value not in ("", None)})
    except ValidationError as error:
        return {str(name): numbers_taken(str(name)) for each in error.errors() for name in each["loc"][:1]}
    return {}


def conflicts(settings: Settings, saved: Settings) -> dict[str, str]:
    found = {}
    if settings.chunk_overlap_size * 2 > settings.chunk_size:
        text = translate("Settings", "The overlap can be at most half of the passage size: {most}.")
        found["chunk_overlap_size"] = text.format(most=settings.chunk_size // 2)
    for endpoint in _changed(settings, saved):
        name = setting_of(endpoint.use, "binding_host")
        if endpoint.is_served and getattr(settings, name) and not origin_of(endpoint):
            text = (
                translate("Settings", "Leave the password out of the address, and enter it as the key.")
                if "@" in endpoint.host
                else translate("Settings", "This is not an address. One looks like {example}")
            )
            found[name] = text.format(example=BINDINGS[endpoint.binding].example_host)
    return found


def gaps(settings: Settings, saved: Settings) -> dict[str, str]:
    found = {}
    for endpoint in _changed(settings, saved):
        is_inherited = endpoint.use in ROLES and endpoint.binding == settings.llm_binding
        if endpoint.is_served and not endpoint.host and not is_inherited:
            text = translate("Settings", "Enter the server's address, such as {example}")
            found[setting_of(endpoint.use, "binding_host")] = text.format(
                example=BINDINGS[endpoint.binding].example_host
            )
        name = setting_of(endpoint.use, "model")
        may_be_empty = endpoint.binding in ("builtin", "tei") or (endpoint.use, endpoint.binding) == (
            "llm",
            "llama_cpp",
        )
        if getattr(settings, name) in ("", *BUILT_IN_EMBEDDERS) and not (may_be_empty or is_inherited):
            found[name] = translate("Settings", "Choose a model.")
    return found


def wrong_files(settings: Settings, saved: Settings) -> dict[str, str]:
    """It reads the disk. A name of the form owner/repo/file.gguf is the hub's to judge."""
    found = {}
    for endpoint in _changed(settings, saved):
        file = Path(getattr(settings, name := setting_of(endpoint.use, "model")))
        on_hub = not file.anchor and len(file.parts) > 2 and file.parts[0] != "~"
        if endpoint.binding == "llama_cpp" and file.parts and not on_hub:
            try:
                checked_gguf(file)
            except InvalidInput as error:
                found[name] = str(error)
    return found


def _changed(settings: Settings, saved: Settings) -> Iterator[Endpoint]:
    """A model that was wrong before must not keep other changes from being saved."""
    for use in USES:
        now, before = endpoint_for(settings, use), endpoint_for(saved, use)
        if (now.binding, now.model, now.host) != (before.binding, before.model, before.host):
            yield now
