"""Makes what the frozen program holds besides code: the built-in models, ready to run, and its icon."""

import shutil
from importlib.resources import files
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from minirag_core.models.embedder import EMBEDDERS
from minirag_core.models.encoder import Encoder
from minirag_core.models.reranker import REPOSITORY

MADE = Path(__file__).resolve().parent.parent / "build" / "made"


def main() -> None:
    shutil.rmtree(MADE, ignore_errors=True)
    for encoder in (Encoder(EMBEDDERS["english"][0], "mean"), Encoder(REPOSITORY, "relevance")):
        encoder.save(MADE / "models")
    icon = QImage(512, 512, QImage.Format.Format_ARGB32)
    icon.fill(0)
    with QPainter(icon) as painter:
        QSvgRenderer(str(files("resources") / "icon.svg")).render(painter)
    icon.save(str(MADE / "icon.png"))
    Image.open(MADE / "icon.png").save(MADE / "icon.ico")


if __name__ == "__main__":
    main()
