"""How long the source pane's text view holds the window's thread on a 5 MB text."""

import random
import time

from PySide6.QtWidgets import QApplication

from app.desktop.source.marks import Marks
from app.desktop.source.text_view import TextView
from minirag_core.reading.blocks import Block, BlockKind
from minirag_core.reading.boxes import PagedReading
from minirag_core.viewing.matching import find_all
from minirag_core.viewing.outline import Outline

ROW = "Item: Green tea; Store: Oslo; Count: 12; Price: 3.50\n"


def main() -> None:
    application = QApplication(["source_view", "-platform", "offscreen"])
    text = ROW * (5_000_000 // len(ROW))
    blocks = [Block(BlockKind.ROW, at, at + len(ROW) - 1, None, "") for at in range(0, len(text), len(ROW))]
    outline, matches = Outline(PagedReading(text, blocks, None)), find_all(text, "tea")
    view = TextView()
    view.resize(420, 600)
    view.show()
    view.show_text(outline)
    times = []
    for block in random.Random(1).sample(blocks[: len(matches)], 20):
        started = time.process_time()
        view.show_text(outline, block.start)
        view.set_marks(Marks((block.start, block.end), matches))
        view.reveal((block.start, block.end))
        application.processEvents()
        times.append(time.process_time() - started)
    print(f"opening a passage in 5 MB of table rows: {1000 * max(times):.0f} ms of CPU at most (target 100)")


if __name__ == "__main__":
    main()
