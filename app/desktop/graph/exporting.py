"""Saving the graph as data, and the map as a picture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QSaveFile, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from app.desktop.graph.canvas import GraphCanvas
from app.desktop.graph.form import Form
from app.desktop.graph.outcome import Outcome
from app.desktop.language import translate
from app.desktop.open_library import Failed, OpenLibrary
from app.desktop.save_dialog import ask_where
from app.desktop.widgets import confirm
from minirag_core import InvalidInput

_SHARPNESS = 2  # pixels of a PNG to one of the screen
_SUFFIXES = {"graphml": "graphml", "json": "json", "csv": "csv", "neo4j": "csv"}


class ExportDialog(Form):
    def __init__(self, pane: QWidget, library: OpenLibrary, outcome: Outcome, failed: Failed) -> None:
        detail = translate("Exporting", "Every entity and relation of the library, with your edits.")
        super().__init__(pane, translate("Exporting", "Export the Graph"), translate("Exporting", "Export…"), detail)
        self._pane, self._library, self._outcome, self._failed = pane, library, outcome, failed
        self.format = QComboBox()
        self.format.addItem(self.tr("GraphML, for Gephi, yEd and networkx"), "graphml")
        self.format.addItem(self.tr("JSON"), "json")
        self.format.addItem(self.tr("CSV, two files for a spreadsheet"), "csv")
        self.format.addItem(self.tr("Neo4j, two files for its bulk import"), "neo4j")
        self.embeddings = QCheckBox(self.tr("Add a vector for each entity (slower)"))
        self.add(self.format, self.tr("Format"))
        self.add(self.embeddings)

    def submit(self) -> None:
        # These outlive the dialog.
        pane, library, outcome, failed = self._pane, self._library, self._outcome, self._failed
        chosen, embeddings = self.format.currentData(), self.embeddings.isChecked()

        def export(file: Path) -> None:
            outcome.say_while_working(translate("Exporting", "Exporting…"))
            library.write_file(
                file,
                lambda rag, task: rag.graph.export(file, chosen, embeddings, task.cancel),
                partial(_report, outcome),
                failed,
                is_cancellable=True,
            )

        def check(file: Path) -> None:
            """The file dialog asks only about the name that was typed, which a table's two files do not have."""
            parts = (file.with_name(f"{file.stem}-{part}.csv") for part in ("entities", "relations"))
            if _SUFFIXES[chosen] == "csv" and (taken := [each.name for each in parts if each.exists()]):
                question, verb = translate("Exporting", "Replace these files?"), translate("Exporting", "Replace")
                confirm(pane, question, "\n".join(taken), verb, partial(export, file))
            else:
                export(file)

        self.accept()
        ask_where(pane, self.windowTitle(), "graph", {_SUFFIXES[chosen]: chosen.upper()}, check)


def save_picture(canvas: GraphCanvas, library: OpenLibrary, name: str, outcome: Outcome, failed: Failed) -> None:
    paint, size, dpi = canvas.picture(), canvas.size(), canvas.logicalDpiY()

    def write(file: Path) -> list[Path]:
        saved = QSaveFile(str(file))  # an existing file is replaced only by a whole one
        if saved.open(QSaveFile.OpenModeFlag.WriteOnly):
            (_svg if file.suffix.lower() == ".svg" else _png)(saved, paint, size, dpi)
        if not (saved.isOpen() and saved.commit()):
            wording = translate("Exporting", "{file} cannot be written: {cause}.")
            raise InvalidInput(wording.format(file=file, cause=saved.errorString()))
        return [file]

    def save(file: Path) -> None:
        library.write_file(file, lambda *_: write(file), partial(_report, outcome), failed)

    ask_where(canvas, translate("Exporting", "Save the Map as a Picture"), name, {"png": "PNG", "svg": "SVG"}, save)


def _report(outcome: Outcome, files: list[Path]) -> None:
    outcome.say(translate("Exporting", "Saved {files}").format(files=", ".join(file.name for file in files)))


def _png(file: QSaveFile, paint: Callable[[QPainter], None], size: QSize, dpi: int) -> None:
    image = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    with QPainter(image) as painter:
        paint(painter)
    QImageWriter(file, b"png").write(image)


def _svg(file: QSaveFile, paint: Callable[[QPainter], None], size: QSize, dpi: int) -> None:
    drawing = QSvgGenerator()
    drawing.setOutputDevice(file)
    drawing.setResolution(dpi)
    drawing.setSize(size)
    drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
    drawing.setTitle("MiniRAG Desktop")
    drawing.setDescription("")
    with QPainter(drawing) as painter:
        paint(painter)
