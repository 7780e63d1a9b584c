"""The pane's state: the visits behind Back and Forward, the filters and the selection. It loads the scene for them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.desktop.graph.scene import Scene
from app.desktop.graph.staging import stage
from app.desktop.graph.views import Around, Filters, Overview, Reasoning, Selection, View, Visit
from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.tasks import Task
from minirag_core import EntityType, MiniRAG

_MOST_VISITS = 100


class Browser(QObject):
    leaving = Signal()  # the scene is about to be replaced
    staged = Signal()
    navigated = Signal()  # to another visit
    selected = Signal()
    filtered = Signal()
    pinned = Signal()
    failed = Signal(object)  # Problem

    def __init__(self, library: OpenLibrary, parent: QObject) -> None:
        super().__init__(parent)
        self.scene = Scene()
        self.shown: Visit | None = None  # the one that `scene` is of; `visit` may still be loading
        self.types = frozenset(EntityType)
        self.documents: frozenset[int] | None = None
        self._library = library
        self._visits, self._place = [Visit(Overview())], 0
        self._shows_passages = {False: False, True: True}  # by whether the view is an answer's, whose paths end in them
        self._overview: tuple[Filters, Scene] | None = None
        self._loading: Task | None = None
        self._is_watched, self._is_stale = False, True

    @property
    def visit(self) -> Visit:
        return self._visits[self._place]

    @property
    def selection(self) -> Selection:
        return self.visit.selection

    @property
    def filters(self) -> Filters:
        return Filters(self.types, self.documents, self._shows_passages[isinstance(self.visit.view, Reasoning)])

    @property
    def is_loading(self) -> bool:
        return self._loading is not None

    def can_step(self, direction: int) -> bool:
        return 0 <= self._place + direction < len(self._visits)

    def step(self, direction: int) -> None:
        if self.can_step(direction):
            self._place += direction
            self._arrive()

    def go(self, view: View, selection: Selection | None = None) -> None:
        if view != self.visit.view:
            self._visits = [*self._visits[: self._place + 1], Visit(view)][-_MOST_VISITS:]
            self._place = len(self._visits) - 1
        self.visit.selection = selection or Selection()
        self._arrive()

    def focus_on(self, *keys: str) -> None:
        depth = self.visit.view.depth if isinstance(self.visit.view, Around) else 1
        self.go(Around(keys, depth), Selection(keys))

    def widen(self, view: Around) -> None:
        """Another depth or more neighbours: the same visit, laid out afresh."""
        self._visits[self._place] = Visit(view, self.visit.expanded, selection=self.selection)
        self._load()

    def expand(self) -> None:
        self.visit.expanded += self.selection.keys
        self.visit.collapsed -= set(self.selection.keys)
        self._load()

    def collapse(self) -> None:
        self.visit.collapsed |= set(self.selection.keys)
        self.visit.expanded = tuple(key for key in self.visit.expanded if key not in self.visit.collapsed)
        self._load()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.visit.selection = selection
            self.selected.emit()

    def show_type(self, entity_type: EntityType, shown: bool) -> None:
        self.types = self.types | {entity_type} if shown else self.types - {entity_type}
        self._filter()

    def show_passages(self, shown: bool) -> None:
        self._shows_passages[isinstance(self.visit.view, Reasoning)] = shown
        self._filter()

    def set_documents(self, documents: set[int]) -> None:
        if (frozenset(documents) or None) != self.documents:
            self.documents = frozenset(documents) or None
            self._filter()

    def pin(self, rows: list[int], pinned: bool) -> None:
        """The library keeps the pins of the overview, and a visit its own."""
        if not self.shown:
            return
        scene = self.scene
        scene.pinned = scene.pinned | set(rows) if pinned else scene.pinned - set(rows)
        places = {scene.keys[row]: complex(scene.points[row]) for row in rows if row not in scene.passages}
        if not scene.is_overview:
            self.shown.pinned = {scene.keys[row] for row in scene.pinned}
            self.shown.places.update({scene.keys[row]: complex(scene.points[row]) for row in rows})
        elif pinned:
            self._library.change(partial(_pin_all, places))
        else:
            self._library.change(lambda rag: rag.graph.unpin(list(places)), lambda _: self.refresh())
        self.pinned.emit()

    def rearrange(self) -> None:
        if isinstance(self.visit.view, Overview):
            self._library.change(lambda rag: rag.graph.rearrange(), lambda _: self.refresh())
        else:
            self.visit.places, self.visit.pinned = {}, set()
            self._load()

    def refresh(self) -> None:
        self._overview = None
        self._load()

    def watch(self, is_watched: bool) -> None:
        """Nothing is loaded while the map is out of sight."""
        self._is_watched = is_watched
        if is_watched and self._is_stale:
            self._load()

    def _arrive(self) -> None:
        self.navigated.emit()
        self._load()
        self.selected.emit()

    def _filter(self) -> None:
        self._load()
        self.filtered.emit()

    def _load(self) -> None:
        if self._loading:
            self._loading.abandon()
        self._loading, self._is_stale = None, not self._is_watched
        visit, filters = self.visit, self.filters
        if self._is_stale:
            return
        if isinstance(visit.view, Overview) and self._overview and self._overview[0] == filters:
            self._show(self._overview[1])
        else:
            still = replace(visit, places=dict(visit.places), pinned=set(visit.pinned))
            self._loading = self._library.run(lambda rag, _: stage(rag, still, filters), self._show, self._fail)

    def _fail(self, cause: Problem) -> None:
        self._loading = None
        self.failed.emit(cause)

    def _show(self, scene: Scene) -> None:
        self.leaving.emit()
        self.scene, self.shown, self._loading = scene, self.visit, None
        if scene.is_overview:
            self._overview = self.filters, scene
        else:
            self.visit.places.update(zip(scene.keys, scene.points.tolist(), strict=True))
        self.staged.emit()


def _pin_all(places: dict[str, complex], rag: MiniRAG) -> None:
    for key, at in places.items():
        rag.graph.pin(key, at.real, at.imag)
