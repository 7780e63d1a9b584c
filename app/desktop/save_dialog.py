"""Asks where to save an export."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*.…]+')
_LONGEST_NAME = 60


def ask_where(parent: QWidget, title: str, name: str, formats: dict[str, str], chosen: Callable[[Path], None]) -> None:
    """`formats` gives the name of each suffix."""
    suffixes = {f"{label} (*.{suffix})": suffix for suffix, label in formats.items()}
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, folder)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.selectFile(" ".join(_NOT_IN_NAMES.sub(" ", name).split())[:_LONGEST_NAME].strip())
    dialog.filterSelected.connect(lambda selected: dialog.setDefaultSuffix(suffixes[selected]))
    dialog.fileSelected.connect(lambda file: chosen(Path(file)))
    dialog.open()
