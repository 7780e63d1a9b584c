"""Reads the engine's declaration of a setting: its choices, or the numbers that it takes."""

from functools import cache
from typing import Any

from PySide6.QtCore import QLocale

from app.desktop.language import translate
from minirag_core import Settings


def default(name: str) -> Any:
    return Settings.model_fields[name].default


def choices(name: str) -> list[Any]:
    """The default comes first. Empty for a setting that is typed in."""
    values: list[Any] = []
    for kind in _kinds(name):
        if kind.get("type") == "boolean":
            values += [True, False]
        else:
            values += kind.get("enum", [kind["const"]] if "const" in kind else [])
    return list(dict.fromkeys([default(name), *values])) if values else []


def is_number(name: str) -> bool:
    return _kinds(name)[0].get("type") in ("integer", "number")


def numbers_taken(name: str) -> str:
    """What to say of any wrong entry."""
    kind, locale = _kinds(name)[0], QLocale()
    if "exclusiveMinimum" in kind:
        low, text = kind["exclusiveMinimum"], translate("Settings", "Enter a number above {low}, up to {high}.")
    elif "maximum" in kind:
        low, text = kind["minimum"], translate("Settings", "Enter a whole number from {low} to {high}.")
    else:
        low, text = kind["minimum"], translate("Settings", "Enter a whole number, {low} or more.")
    return text.format(low=locale.toString(int(low)), high=locale.toString(int(kind.get("maximum", 0))))


def _kinds(name: str) -> list[dict[str, Any]]:
    kinds: list[dict[str, Any]] = _schema()[name].get("anyOf", [_schema()[name]])
    return kinds


@cache
def _schema() -> dict[str, Any]:
    return dict(Settings.model_json_schema()["properties"])
