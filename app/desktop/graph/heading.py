"""The line above the map: what it shows, the depth of a neighbourhood, and the way back to the overview."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QWidget

from app.desktop.graph.browser import Browser
from app.desktop.graph.scene import Scene
from app.desktop.graph.staging import MOST_DOUBLINGS
from app.desktop.graph.views import Around, Between, Overview, Reasoning, View
from app.desktop.language import plural
from app.desktop.theme import GRID, scaled
from app.desktop.widgets import ElidedLabel, Label, button, column, icon_button, plain_tooltip, row

_DEPTHS = (1, 2, 3)


class Heading(QWidget):
    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self.title, self.note = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.more_button = button(self.tr("More"), self._show_more, "link")
        self.more_button.setAccessibleName(self.tr("Show more neighbours"))
        self.depth_buttons = {
            depth: button(str(depth), partial(self._set_depth, depth), "segment") for depth in _DEPTHS
        }
        self.overview_button = icon_button("x", self.tr("Back to the overview"), lambda: browser.go(Overview()))
        self._depth_label, group = Label(self.tr("Depth"), "muted"), QButtonGroup(self)
        for depth, each in self.depth_buttons.items():
            each.setCheckable(True)
            each.setAccessibleName(self.tr("Depth {number}").format(number=depth))
            each.setToolTip(plain_tooltip(plural(self.tr("Up to %Ln step(s) away", "", depth), depth)))
            group.addButton(each)
        for small in (self.note, self._depth_label, self.more_button, *self.depth_buttons.values()):
            small.setFont(scaled(self.font(), 0.85))
        texts = QWidget()
        lines = column(texts, spacing=0)
        lines.addWidget(self.title)
        lines.addWidget(self.note)
        layout = row(texts, self.more_button, self._depth_label, *self.depth_buttons.values(), self.overview_button)
        layout.setSpacing(GRID // 4)
        layout.insertSpacing(2, GRID)
        layout.setStretch(0, 1)
        layout.setContentsMargins(2 * GRID, 0, GRID, GRID // 2)
        self.setLayout(layout)
        self.show_view(Overview(), Scene())

    def show_view(self, view: View, scene: Scene) -> None:
        title, note = self._words(view, scene)
        self.title.setText(title)
        self.note.setText(note)
        shown, within_reach = scene.neighbours
        self.more_button.setVisible(
            isinstance(view, Around) and shown < within_reach and view.doublings < MOST_DOUBLINGS
        )
        for each in (self._depth_label, *self.depth_buttons.values()):
            each.setVisible(isinstance(view, Around))
        if isinstance(view, Around):
            self.depth_buttons[view.depth].setChecked(True)
        self.overview_button.setVisible(not isinstance(view, Overview))

    def _words(self, view: View, scene: Scene) -> tuple[str, str]:
        match view:
            case Around():
                shown, total = scene.neighbours
                note = plural(self.tr("{shown} of %Ln neighbour(s)", "", total), total).format(shown=shown)
                return ", ".join(scene.subjects), note if scene.keys else ""
            case Between():
                steps = plural(self.tr("A path of %Ln step(s)", "", len(scene.steps)), len(scene.steps))
                return " → ".join(scene.subjects), steps if scene.steps else self.tr("No path joins these two")
            case Reasoning():
                lit = self.tr("The lit paths led from the question to its sources")
                return self.tr("Behind this answer"), lit if scene.marked else self.tr("What its sources name")
        count = sum(bool(community.name) for community in scene.communities)
        return self.tr("Overview"), plural(self.tr("%Ln communit(y|ies)", "", count), count) if count else ""

    def _set_depth(self, depth: int) -> None:
        if isinstance(view := self._browser.visit.view, Around) and depth != view.depth:
            self._browser.widen(Around(view.keys, depth))

    def _show_more(self) -> None:
        if isinstance(view := self._browser.visit.view, Around):
            self._browser.widen(replace(view, doublings=min(view.doublings + 1, MOST_DOUBLINGS)))
