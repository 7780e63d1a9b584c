"""What the window remembers between runs, such as its layout. A library's own settings stay with the library."""

import json

from PySide6.QtCore import QByteArray, QSettings


def remember(key: str, value: object) -> None:
    """`value` is a QByteArray, or anything that JSON holds: QSettings alone gives False back as "false"."""
    _store().setValue(key, value if isinstance(value, QByteArray) else json.dumps(value))


def recall[T](key: str, default: T) -> T:
    """The remembered value, or `default` if there is none of its type."""
    value = _store().value(key)
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            return default
    return value if isinstance(value, type(default)) else default


def keep_in(folder: str) -> None:
    """Remember in this folder, not in the user's own: for tests and scripts."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "minirag", "window")
