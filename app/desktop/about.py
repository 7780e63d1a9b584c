"""The About box, with the licences of what the program is built from."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from app.desktop.problems import app_version
from app.desktop.tasks import Tasks
from app.desktop.theme import GRID
from app.desktop.widgets import Label, app_picture, column, resize_within_screen


class About(QDialog):
    def __init__(self, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("About MiniRAG Desktop"))
        self.licences = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.licences.setProperty("role", "field")
        self.licences.setAccessibleName(self.tr("Licences"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = column(self, margin=3 * GRID)
        layout.addWidget(app_picture())
        for label in (
            Label(f"MiniRAG Desktop {app_version()}", "title"),
            Label(self.tr("Ask questions about your own documents, privately.")),
            Label(self.tr("MIT licence. Made with Qt for Python, under the LGPL 3, and the parts below."), "muted"),
        ):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addSpacing(GRID)
        layout.addWidget(self.licences, 1)
        layout.addWidget(buttons)
        resize_within_screen(self, 76 * GRID, 64 * GRID)
        reading = tasks.start(lambda _: _licences(), self.licences.setPlainText, self.licences.setPlainText)
        self.finished.connect(lambda: reading.abandon())


def _licences() -> str:
    """Read from the installed packages, so that the list cannot fall out of date."""
    from importlib.metadata import Distribution, PackageNotFoundError, distribution

    from packaging.requirements import Requirement

    found: dict[str, Distribution] = {}
    wanted = ["minirag-desktop"]
    while wanted:
        try:
            package = distribution(wanted.pop())
        except PackageNotFoundError:
            continue
        if package.name not in found:
            found[package.name] = package
            needs = map(Requirement, package.requires or ())
            wanted += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    lines = []
    for name in sorted(found, key=str.casefold):
        facts = found[name].metadata.json
        classes = [each.split(" :: ")[-1] for each in facts.get("classifier", ()) if each.startswith("License")]
        licence = facts.get("license_expression") or ", ".join(classes) or str(facts.get("license", "")).split("\n")[0]
        lines.append(f"{name} {facts['version']}" + (f": {licence}" if licence else ""))
    icons = files("resources").joinpath("icons", "LICENSE").read_text(encoding="utf-8")
    return "\n".join([*lines, "", "Lucide icons", "", icons])
