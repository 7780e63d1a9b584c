"""The canvas alone, on scenes too large to index in a test."""

from itertools import combinations

import numpy as np
import pytest
from graph_user import NO_BUTTON, move_pointer
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window_user import LEFT, NO_KEY, PATIENCE

from app.desktop.graph.canvas import GraphCanvas
from app.desktop.graph.layout import lay_out
from app.desktop.graph.painting import point
from app.desktop.graph.scene import Scene
from app.desktop.graph.steering import Steering


def scene_of(size: int, one, other, **more) -> Scene:
    keys = [f"Entity {number}" for number in range(size)]
    return Scene(
        keys=keys,
        names=keys,
        kinds=np.arange(size) % 6,
        importance=np.linspace(1, 0.1, size) ** 4,
        one=np.array(one, int),
        other=np.array(other, int),
        edge_kinds=np.zeros(len(one), int),
        is_relation=np.ones(len(one), bool),
        rows={key: row for row, key in enumerate(keys)},
        membership=np.zeros(size, int),
        **more,
    )


def star(size: int) -> Scene:
    scene = scene_of(size, [0] * (size - 4), range(1, size - 3))
    scene.points = lay_out(scene, {})
    return scene


@pytest.fixture
def canvas(qtbot) -> GraphCanvas:
    made = GraphCanvas()
    Steering(made)
    qtbot.addWidget(made)
    made.resize(440, 520)
    made.show()
    return made


def overlap(canvas: GraphCanvas) -> bool:
    return any(one.area.intersects(other.area) for one, other in combinations(canvas.labels, 2))


def test_a_crowded_neighbourhood_names_nearly_all_its_entities(canvas):
    canvas.show_scene(star(30), None)
    assert len(canvas.labels) >= 27
    assert not overlap(canvas)


def test_a_large_overview_shows_every_entity_and_zooming_names_lesser_ones(canvas):
    random, size = np.random.default_rng(0), 20_000
    points = 140 * (random.random(size) + 1j * random.random(size))
    canvas.show_scene(scene_of(size, *random.integers(0, size, (2, 4 * size)), points=points, is_overview=True), None)
    entities, relations = canvas.frame.shown()
    assert entities == size
    assert 0 < relations < 1000

    least_named = []
    for _ in range(4):
        canvas.grab()
        assert not overlap(canvas)
        least_named.append(max(label.subject for label in canvas.labels))
        canvas.zoom(3, glide=False)
    assert least_named == sorted(set(least_named))


def test_a_drag_pans_and_the_wheel_zooms_about_the_pointer(canvas, qtbot):
    canvas.show_scene(star(12), None)
    before = canvas.frame.at.copy()
    QTest.mousePress(canvas, LEFT, NO_KEY, QPoint(2, 2))
    move_pointer(canvas, QPointF(42, 12), LEFT)
    QTest.mouseRelease(canvas, LEFT, NO_KEY, QPoint(42, 12))
    assert canvas.frame.at == pytest.approx(before + 40 + 10j)

    before, at = canvas.frame.at.copy(), point(canvas.frame.at[3])
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 120), NO_BUTTON, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas, wheel)
    qtbot.waitUntil(lambda: not canvas.is_moving, timeout=PATIENCE)
    assert canvas.frame.at[3] == pytest.approx(before[3])
    assert abs(canvas.frame.at[0] - before[3]) > 1.2 * abs(before[0] - before[3])


def test_hovering_fades_all_but_the_neighbours(canvas, qtbot):
    canvas.show_scene(star(12), None)

    def colour_of(row: int) -> int:
        return canvas.grab().toImage().pixel(point(canvas.frame.at[row]).toPoint())

    neighbour, stranger = colour_of(0), colour_of(2)
    move_pointer(canvas, point(canvas.frame.at[1]))
    qtbot.waitUntil(lambda: colour_of(2) != stranger, timeout=PATIENCE)
    assert colour_of(0) == neighbour


def test_entities_keep_their_places_when_more_arrive():
    before = star(20)
    after = scene_of(26, [*before.one, *[5] * 6], [*before.other, *range(20, 26)], pinned={5})
    points = lay_out(after, dict(zip(before.keys, before.points, strict=True)))
    assert points[5] == pytest.approx(before.points[5])
    assert np.median(np.abs(points[:20] - before.points)) < 0.5
