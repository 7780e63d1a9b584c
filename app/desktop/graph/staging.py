"""From a view to its scene, by the engine's calls. This runs off the window's thread."""

from contextlib import suppress

import numpy as np

from app.desktop.graph.layout import lay_out
from app.desktop.graph.scene import TOLD, Scene
from app.desktop.graph.views import Around, Between, Filters, Overview, Reasoning, Visit
from app.desktop.wording import document_name
from minirag_core import MiniRAG, NotInGraph, Passage

MOST_DOUBLINGS = 3
_A_HOP = 28  # entities; more than this have no room for their labels in a narrow pane
_AN_EXPANSION = 12
_BESIDE_A_PATH = 3  # for each of its entities
_MOST_CAPTIONS = 30
_PASSAGES_NEARBY, _PASSAGES_IN_OVERVIEW = 16, 200


def stage(engine: MiniRAG, visit: Visit, filters: Filters) -> Scene:
    stager = _Stager(engine, visit, filters)
    try:
        match visit.view:
            case Overview():
                scene = stager.overview()
            case Around():
                scene = stager.around(visit.view)
            case Between():
                scene = stager.between(visit.view)
            case Reasoning():
                scene = stager.reasoning(visit.view)
    except NotInGraph:  # deleted since, or not in the ticked documents
        scene = Scene()
    scene.totals = engine.graph.counts()
    if scene.keys and not scene.is_overview:
        stager.caption(scene)
        scene.pinned = set(scene.rows_of(visit.pinned))
        scene.points = lay_out(scene, visit.places)
    return scene


class _Stager:
    def __init__(self, engine: MiniRAG, visit: Visit, filters: Filters) -> None:
        self._engine, self._graph, self._visit, self._filters = engine, engine.graph, visit, filters
        self._documents, self._types = filters.documents, filters.types

    def overview(self) -> Scene:
        picture = self._graph.overview(self._documents, self._types)
        scene = Scene.of(picture)
        scene.is_overview, scene.pinned = True, set(np.flatnonzero(picture.pinned).tolist())
        scene.communities = picture.communities
        self._add_passages(scene, scene.keys[: 5 * _PASSAGES_IN_OVERVIEW], _PASSAGES_IN_OVERVIEW)
        return scene

    def around(self, view: Around) -> Scene:
        # Of several, some may have been deleted since, or be outside the ticked documents.
        keys = self._graph.picture(view.keys, self._documents).keys if len(view.keys) > 1 else view.keys
        limit = len(keys) + (_A_HOP * view.depth << view.doublings)
        picture = self._graph.neighbourhood(keys, view.depth, limit, self._documents, self._types)
        count = int((picture.hops == 0).sum())
        centres, near = picture.keys[:count], picture.keys[count:]
        scene = self._scene_of(centres, near) if self._visit.expanded or self._visit.collapsed else Scene.of(picture)
        scene.marked, scene.subjects = set(scene.rows_of(centres)), tuple(picture.names[:count])
        scene.neighbours = len(scene.rows_of(near)), len(near) + picture.hidden_entities
        self._add_passages(scene, scene.keys, _PASSAGES_NEARBY)
        return scene

    def between(self, view: Between) -> Scene:
        ends = [self._graph.entity(each) for each in (view.source, view.target)]
        steps, walked = self._graph.path(view.source, view.target, self._documents), [ends[0].key]
        for step in steps:
            walked.append(step.target if step.source == walked[-1] else step.source)
        keys = [*walked, ends[1].key]
        beside = [key for each in walked if steps for key in self._neighbours(each, _BESIDE_A_PATH)]
        scene = self._scene_of(keys, beside)
        scene.walk(scene.rows_of(walked))
        scene.marked.update(scene.rows_of(keys))
        scene.subjects, scene.steps = tuple(end.name for end in ends), steps
        self._add_passages(scene, keys, _PASSAGES_NEARBY)
        return scene

    def reasoning(self, view: Reasoning) -> Scene:
        ids = {source.id for source in view.sources}
        paths = [path for path in view.paths if path.passage_ids[-1] in ids]
        keys = self._keys_of({name for path in paths for name in path.entities})
        named = self._engine.subgraph(view.sources, paths).entities
        self._documents = None  # the answer was given under the ticks of its own time
        scene = self._scene_of([*keys.values()], [each.key for each in named if each.type in self._types])
        sources = {source.id: source for source in view.sources if self._filters.passages}
        nodes = [
            (source, _label(source), scene.rows_of(each.key for each in named if source.id in each.passage_ids))
            for source in sources.values()
        ]
        reached = dict(zip(sources, scene.add_passages(nodes), strict=True))
        for path in paths:
            last = [reached[path.passage_ids[-1]]] if reached else []
            scene.walk(scene.rows_of(keys[name] for name in path.entities if name in keys) + last)
        return scene

    def caption(self, scene: Scene) -> None:
        told = np.flatnonzero(scene.edge_kinds == TOLD)[:_MOST_CAPTIONS].tolist()
        for edge in told:
            with suppress(NotInGraph):
                scene.captions[edge] = self._graph.relation(*scene.ends(edge)).label
        for step in scene.steps:
            if (step_edge := scene.edge_between(*scene.rows_of((step.source, step.target)))) is not None:
                scene.captions[step_edge] = step.label

    def _scene_of(self, centres: list[str], others: list[str]) -> Scene:
        """With what the user has expanded, and without what lies behind the collapsed."""
        shown = dict.fromkeys(centres + others)
        for key in self._visit.expanded:
            if key in shown:
                new = [each for each in self._neighbours(key, _AN_EXPANSION + len(shown)) if each not in shown]
                shown.update(dict.fromkeys(new[:_AN_EXPANSION]))
        scene = Scene.of(self._graph.picture(shown, self._documents))
        if hidden := scene.behind(scene.rows_of(self._visit.collapsed), scene.rows_of(centres)):
            kept = [key for row, key in enumerate(scene.keys) if row not in hidden]
            return Scene.of(self._graph.picture(kept, self._documents))
        return scene

    def _neighbours(self, key: str, limit: int) -> list[str]:
        return self._graph.neighbourhood(key, 1, limit + 1, self._documents, self._types).keys[1:]

    def _keys_of(self, names: set[str]) -> dict[str, str]:
        keys = {}
        for name in sorted(names):
            with suppress(NotInGraph):
                keys[name] = self._graph.entity(name).key
        return keys

    def _add_passages(self, scene: Scene, keys: list[str], limit: int) -> None:
        if self._filters.passages:
            nodes = self._graph.passages(keys, self._documents, limit).items
            scene.add_passages([(node.passage, _label(node.passage), scene.rows_of(node.keys)) for node in nodes])


def _label(passage: Passage) -> str:
    return passage.title or document_name(passage.document)
