"""Keeps unprefixed variables, which may be meant for another program, from sending text to another computer."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from minirag_core.environment import OWN_PREFIX, PREFIXES, Environment
from minirag_core.errors import InvalidInput
from minirag_core.models.endpoints import (
    ROLES,
    THIS_COMPUTER,
    Endpoint,
    destinations,
    endpoint_for,
    get_setting_name,
    is_cloud_model,
)
from minirag_core.ownership import SETTINGS
from minirag_core.settings import load_settings

_ROUTING_FIELDS = ("binding", "binding_host", "model")


def restrict_environment(
    environment: Environment, directory: Path, options: Mapping[str, Any], uses: Collection[str]
) -> dict[str, str]:
    """Return the settings of `environment` without those that route text to a host that the user did not choose.

    Raise `InvalidInput` if such a setting affects one of `uses`, since falling back could re-index the library in
    `directory` with another embedder, or answer with another model.
    """
    saved = load_settings(directory / SETTINGS)
    effective = saved.changed(**{**environment.settings, **options})
    explicit = {
        *options,
        *(name for name, variable in environment.variable_names.items() if variable.startswith(PREFIXES)),
    }
    untrusted = {
        name
        for name in environment.settings.keys() - explicit
        if name.endswith(_ROUTING_FIELDS) and getattr(effective, name) != getattr(saved, name)
    }
    approved = destinations(saved)
    dropped: set[str] = set()
    for host, host_uses in destinations(effective).items():
        for use in host_uses:
            names = {field: get_setting_name(effective, use, field) for field in _ROUTING_FIELDS}
            decisive = names["model" if endpoint_for(effective, use).is_cloud else "binding_host"]
            related = _select_group(untrusted, use)
            if decisive in explicit or use in approved.get(host, ()) or not related:
                continue
            if use in uses:
                causes = related & {decisive} or related & set(names.values()) or related
                raise _build_error(environment, sorted(causes), host)
            dropped |= related
    # A host that has no effect yet gets one if the command, or a shared library's settings, change the binding.
    dropped |= {name for name in untrusted if _is_remote_setting(name, environment.settings[name])}
    remaining = {name: value for name, value in environment.settings.items() if name not in dropped}
    if not dropped:
        return remaining
    # Dropping a host can uncover a saved one, so the result is checked again.
    return restrict_environment(environment._replace(settings=remaining), directory, options, uses)


def _select_group(setting_names: set[str], use: str) -> set[str]:
    """Return the settings that can affect `use`. The roles share the `llm_` ones."""
    return {name for name in setting_names if ("llm" if use in ROLES else use) in name}


def _is_remote_setting(name: str, value: str) -> bool:
    if name.endswith("_host"):
        return Endpoint("llm", "ollama", host=value).place != THIS_COMPUTER
    return is_cloud_model(value)


def _build_error(environment: Environment, setting_names: list[str], host: str) -> InvalidInput:
    variables = [environment.variable_names[name] for name in setting_names]
    return InvalidInput(
        f"{' and '.join(variables)} would send text from your documents to {host}, and may be meant for another "
        f"program. To allow it, use the name {' and '.join(OWN_PREFIX + variable for variable in variables)}, or save "
        f"the setting with: minirag settings {' '.join(f'{name}=VALUE' for name in setting_names)}. "
        f"Otherwise run: unset {' '.join(variables)}"
    )
