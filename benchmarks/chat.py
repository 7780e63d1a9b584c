"""A chat of 500 messages in the real pane: opening it, scrolling it, and streaming a long answer into it.

python benchmarks/chat.py    (under xvfb-run where there is no display)
"""

import gc
import re
from itertools import count, pairwise
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from app.desktop.remembered import keep_in
from app.desktop.theme import start_theme
from app.desktop.window import MainWindow
from minirag_core import MiniRAG

MESSAGES = 500
QUESTION = "What is the monthly rent for each flat?"
NOTES = [
    f"The monthly rent for flat {number} is {900 + number} euros. Marta Keller signed for it." for number in range(9)
]
REPLY = (
    "The **monthly rent** for flat 1 is 901 euros. Penguins juggle.\n\n- Flat 2 is 902 euros.\n- Flat 3 is `903`.\n\n"
)


class FastModel:
    """200 words a second, as a hosted model writes."""

    reply, pause = REPLY, 0.0

    def room_left(self, messages):
        return 100_000

    def stream(self, messages, max_tokens, cancel):
        for word in re.findall(r"\s*\S+", self.reply):
            cancel.wait(self.pause)
            yield word

    def warm_up(self, prefix): ...

    def close(self): ...


def watch(step, until):
    """Runs the event loop, and gives the wall and CPU time of the window's thread between its ticks, in ms."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=1), [(perf_counter(), thread_time())]

    def tick():
        ticks.append((perf_counter(), thread_time()))
        step() if len(ticks) < 3 or not until() else loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return [[1000 * (b[clock] - a[clock]) for a, b in pairwise(ticks)] for clock in (0, 1)]


def report(name, walls, cpus):
    print(
        f"{name}: {sum(walls) / 1000:.2f} s; median pass {median(walls):.1f} ms, "
        f"longest stall {max(walls):.0f} ms (longest in CPU time {max(cpus):.0f} ms)"
    )


def main(folder):
    application, model = QApplication([]), FastModel()
    keep_in(folder)
    start_theme(application)
    rag = MiniRAG(f"{folder}/library", model, enable_rerank=False)
    rag.insert(NOTES)
    answer, conversation = rag.ask(QUESTION).answer, None
    for number in range(MESSAGES // 2):
        conversation = rag.conversations.save(
            f"{number}. {QUESTION}", answer, conversation_id=conversation
        ).conversation_id
    window = MainWindow(rag.working_dir, lambda _: rag)
    window.show()
    window.resize(1280, 720)
    pane, bar = window.panes.chat, window.panes.chat.transcript.verticalScrollBar()
    watch(lambda: None, lambda: window.library.settings and not window.library.tasks.busy)

    gc.freeze()  # as app/desktop/main.py does

    def scroll(pixels):
        bar.setValue(bar.value() + pixels)
        pane.transcript.viewport().repaint()

    notches = count()
    pane.chat.open(conversation)
    report(f"open a chat of {MESSAGES} messages", *watch(lambda: None, lambda: pane.chat.entries))
    report("scroll 500 wheel notches up", *watch(lambda: scroll(-72), lambda: next(notches) == 500))
    bar.setValue(0)
    report(
        "drag from top to end in 50 jumps",
        *watch(lambda: scroll(bar.maximum() // 50), lambda: bar.value() == bar.maximum()),
    )
    model.reply, model.pause = REPLY * 50, 0.005
    pane.ask(QUESTION)
    report(f"stream {len(model.reply.split()):,} words", *watch(lambda: None, lambda: not pane.chat.answering))
    assert pane.last_turn.text.toPlainText().count("Penguins") == 50
    window.close()
    window.tasks.wait(5)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(temporary)
