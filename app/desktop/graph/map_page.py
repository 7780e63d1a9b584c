"""The map: the canvas, with its heading, its legend and a line on how much is hidden."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from app.desktop.graph.browser import Browser
from app.desktop.graph.canvas import GraphCanvas
from app.desktop.graph.heading import Heading
from app.desktop.graph.legend import Legend, chip
from app.desktop.graph.scene import PASSAGE
from app.desktop.graph.steering import ZOOM_STEP, Steering
from app.desktop.graph.views import Around, Between, Reasoning
from app.desktop.theme import GRID, scaled
from app.desktop.widgets import ElidedLabel, EmptyState, column, icon_button, row
from app.desktop.wording import number_name

_COUNT_MS = 120


class MapPage(QWidget):
    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self.heading, self.canvas, self.legend = Heading(browser), GraphCanvas(), Legend(browser)
        self.steering = Steering(self.canvas)
        self.empty = EmptyState(self.tr("Drawing the graph…"), "")
        self.passages_chip = chip(PASSAGE)
        self.counts = ElidedLabel(role="muted")
        self.counts.setFont(scaled(self.font(), 0.85))
        self.canvas.setAccessibleName(self.tr("Map of the graph"))
        self.canvas.setAccessibleDescription(
            self.tr("The arrow keys choose an entity, and Enter shows its neighbours.")
        )
        self.setFocusProxy(self.canvas)
        self._pages = QStackedWidget()
        self._counting = QTimer(self, singleShot=True, interval=_COUNT_MS)
        self._lay_out()
        self._connect()

    def showEvent(self, event: QShowEvent) -> None:
        self._browser.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._browser.watch(False)

    def _lay_out(self) -> None:
        canvas, zooms = self.canvas, QFrame()
        zooms.setProperty("role", "card")
        self.fit_button = icon_button("scan", self.tr("Fit to the pane"), lambda: canvas.look(None))
        buttons = column(zooms, margin=1, spacing=0)
        buttons.addWidget(icon_button("plus", self.tr("Zoom in"), lambda: canvas.zoom(ZOOM_STEP)))
        buttons.addWidget(icon_button("minus", self.tr("Zoom out"), lambda: canvas.zoom(1 / ZOOM_STEP)))
        buttons.addWidget(self.fit_button)
        zooms.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        column(canvas, margin=GRID).addWidget(zooms, 0, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(canvas)
        footer = QFrame()
        footer.setObjectName("legend")
        lines = column(footer, spacing=0)
        lines.setContentsMargins(GRID + 2, GRID // 4, GRID, GRID // 2)
        lines.addWidget(self.legend)
        lines.addLayout(last := row(self.passages_chip, self.counts))
        last.setStretch(1, 1)
        layout = column(self, spacing=0)
        layout.addWidget(self.heading)
        layout.addWidget(self._pages, 1)
        layout.addWidget(footer)

    def _connect(self) -> None:
        browser = self._browser
        browser.leaving.connect(self._keep_camera)
        browser.staged.connect(self._show_scene)
        browser.selected.connect(lambda: self.canvas.select(browser.selection))
        browser.pinned.connect(self.canvas.redraw)
        self.steering.picked.connect(browser.select)
        self.steering.entered.connect(browser.focus_on)
        self.steering.moved.connect(lambda moved: browser.pin([moved], True))
        self.passages_chip.clicked.connect(browser.show_passages)
        self.canvas.drawn.connect(lambda: self._counting.isActive() or self._counting.start())
        self._counting.timeout.connect(self._count)

    def _keep_camera(self) -> None:
        if self._browser.shown:
            self._browser.shown.camera = self.canvas.chosen_camera

    def _show_scene(self) -> None:
        scene, visit = self._browser.scene, self._browser.visit
        self.steering.forget()
        self.heading.show_view(visit.view, scene)
        self.passages_chip.setChecked(self._browser.filters.passages)
        self._pages.setCurrentWidget(self.canvas if scene.keys else self.empty)
        self.canvas.show_scene(scene, visit.camera)
        self.canvas.select(visit.selection)
        if not scene.keys:
            self.empty.say(*self._why_empty())
        self._count()

    def _why_empty(self) -> tuple[str, str]:
        view = self._browser.visit.view
        if not self._browser.scene.totals[0]:
            return self.tr("See how things connect"), self.tr("The people and things in your documents appear here.")
        if isinstance(view, Reasoning):
            return self.tr("Nothing to draw"), self.tr("The sources of this answer name no people, places or things.")
        if not isinstance(view, Around | Between):
            return self.tr("Everything is hidden"), self.tr("Switch on more types below, or tick other documents.")
        if self._browser.documents:
            return self.tr("Not in these documents"), self.tr("The ticked documents do not name this entity.")
        return self.tr("No longer in the graph"), self.tr("This entity was deleted, or its documents were removed.")

    def _count(self) -> None:
        (entities, relations), totals = self.canvas.frame.shown(), self._browser.scene.totals
        wording = self.tr("{0} of {1} entities · {2} of {3} relations")
        numbers = (entities, totals[0], relations, totals[1])
        self.counts.setText(wording.format(*map(number_name, numbers)) if totals[0] else "")
