"""Light or dark. It is the window's setting and not the library's, so it takes effect at once."""

from functools import partial

from PySide6.QtWidgets import QRadioButton

from app.desktop.settings.fields import Form
from app.desktop.theme import appearance, set_appearance


class AppearanceForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self._before = appearance()
        texts = {"system": self.tr("As the system"), "light": self.tr("Light"), "dark": self.tr("Dark")}
        self.choices = {look: QRadioButton(text) for look, text in texts.items()}
        self.add(*self.choices.values())
        self.choices[self._before].setChecked(True)
        for look, choice in self.choices.items():
            choice.toggled.connect(partial(_choose, look))

    def undo(self) -> None:
        self.choices[self._before].setChecked(True)


def _choose(look: str, is_chosen: bool) -> None:
    if is_chosen:
        set_appearance(look)
