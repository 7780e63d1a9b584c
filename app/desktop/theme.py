"""Colours and type, in light and dark."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from app.desktop.remembered import recall, remember

GRID = 8
APPEARANCES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


@dataclass(frozen=True)
class Colours:
    scheme: str
    page: str
    panel: str
    line: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    danger: str
    caution: str
    caution_tint: str
    highlight: str


LIGHT = Colours(
    scheme="light",
    page="#ffffff",
    panel="#f6f7f8",
    line="#e3e6e9",
    border="#cfd4d9",
    text="#1d2329",
    muted="#606a74",
    faint="#98a0a8",
    accent="#0f766e",
    on_accent="#ffffff",
    tint="#e0f0ee",
    danger="#b42318",
    caution="#9a5b00",
    caution_tint="#fcf1d9",
    highlight="#fde9a0",
)
DARK = Colours(
    scheme="dark",
    page="#17191c",
    panel="#1f2226",
    line="#30353a",
    border="#434a51",
    text="#e5e8eb",
    muted="#9ba4ad",
    faint="#6c757e",
    accent="#4fc7b8",
    on_accent="#0b2522",
    tint="#1e3a39",
    danger="#f58b80",
    caution="#e6b35a",
    caution_tint="#3a3120",
    highlight="#5c4d16",
)


def colours() -> Colours:
    """The colours in use, for widgets that paint themselves."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def appearance() -> str:
    """The user's choice: a key of APPEARANCES."""
    chosen = recall("appearance", "system")
    return chosen if chosen in APPEARANCES else "system"


def set_appearance(chosen: str) -> None:
    remember("appearance", chosen)
    QApplication.styleHints().setColorScheme(APPEARANCES[chosen])  # for title bars and the system's dialogs
    _apply_appearance()


def start_theme(application: QApplication) -> None:
    application.setStyle("Fusion")  # the one style that takes a palette and a style sheet alike on every system
    application.styleHints().setColorScheme(APPEARANCES[appearance()])
    application.styleHints().colorSchemeChanged.connect(_apply_appearance)
    _apply_appearance()


def apply_theme(application: QApplication, scheme: Qt.ColorScheme) -> None:
    chosen = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    QDir.setSearchPaths("resources", [str(files("resources"))])
    application.setPalette(_palette(chosen))
    panes = sorted(files("app.desktop").iterdir(), key=lambda folder: folder.name)
    sheets = [folder / "style.qss" for folder in (files("resources"), *panes)]  # a pane may bring rules of its own
    style = "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets if sheet.is_file())
    application.setStyleSheet(Template(style).substitute(asdict(chosen)))


def scaled(font: QFont, factor: float, *, bold: bool = False) -> QFont:
    changed = QFont(font)
    changed.setPointSizeF(font.pointSizeF() * factor)
    changed.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return changed


def _apply_appearance() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    chosen = appearance()
    apply_theme(application, application.styleHints().colorScheme() if chosen == "system" else APPEARANCES[chosen])


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.panel), QColor(chosen.panel))
    for colour, roles in (
        (chosen.page, (role.Base, role.ToolTipBase)),
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.panel, (role.AlternateBase,)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Accent, role.Link)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette
