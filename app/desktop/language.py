"""Translation, by Qt's own means: `pyside6-lupdate` finds the calls of `self.tr` and `translate`."""

import re
from importlib.resources import files

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

translate = QCoreApplication.translate
_ENDING = re.compile(r"\((?:(\w*)\|(\w*)|(e?s))\)")


def plural(text: str, number: int) -> str:
    """Settles the English of a counted text: "file(s)", "entit(y|ies)", "(is|are)". Qt does so for translations."""
    return _ENDING.sub(lambda ending: (ending[1] if number == 1 else ending[2] or ending[3]) or "", text)


def load_translations(application: QCoreApplication, locale: QLocale, folder: str | None = None) -> None:
    """Qt's own buttons and dialogs are translated only if the window is, so that one language shows throughout."""
    if locale.language() == QLocale.Language.C:  # no language is set, and Qt would not group the digits of numbers
        QLocale.setDefault(QLocale(QLocale.Language.English))
    ours, qts = QTranslator(application), QTranslator(application)
    if ours.load(locale, "minirag", "_", folder or str(files("resources") / "translations")):
        application.installTranslator(ours)
        if qts.load(locale, "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            application.installTranslator(qts)
