"""Which labels a frame has room for, and where. No two overlap."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from app.desktop.graph.frame import Frame, Light
from app.desktop.graph.lettering import WIDEST, Label, Lettering, Style
from app.desktop.graph.room import Room
from app.desktop.graph.scene import Rows
from app.desktop.language import translate

_PIXELS_A_LABEL = 9000  # in the overview, which would otherwise be all text
_ELBOW_ROOM = 9  # pixels that it keeps free around each label
_MOST_TRIES = 260
_BULKY = 3.5  # the radius from which a label may not cover a disc
_SMALLEST_NAMED = 11  # a community's radius on the screen
_SMALLEST_OPENED, _SMALLEST_OPENED_IN_A_CROWD = 42, 70
_A_CROWD = 12  # communities


def place_labels(frame: Frame, lettering: Lettering, covered: Iterable[QRectF] = ()) -> list[Label]:
    sheet, scene, rows = _Sheet(frame, lettering, covered), frame.scene, frame.discs
    if scene.is_overview:
        opened = sheet.name_communities()
        rows = rows[rows < len(scene.membership)]
        rows = rows[opened[scene.membership[rows]]]
        sheet.avoid(rows[:40])
        sheet.elbow_room = _ELBOW_ROOM
        sheet.name_nodes(rows, int(frame.size.real * frame.size.imag / _PIXELS_A_LABEL))
    else:
        sheet.avoid(rows)
        marked = np.isin(rows, list(scene.marked))
        sheet.name_nodes(rows[marked], insist=True)
        sheet.caption(scene.captions)
        sheet.name_nodes(rows[~marked])
    return sheet.labels


def place_lit_labels(
    frame: Frame, lettering: Lettering, light: Light, usual: list[Label], covered: Iterable[QRectF] = ()
) -> tuple[list[Label], list[Label]]:
    """Those of what is lit, which stay where they usually are; and the other usual ones that still have room."""
    sheet, rows = _Sheet(frame, lettering, covered), light.rows[frame.in_view[light.rows]]
    own = {label.subject: label for label in usual if label.is_of_node}
    for group in (rows[np.isin(rows, light.spot.rows)], rows[~np.isin(rows, light.spot.rows)]):
        kept = [row for row in group.tolist() if row in own and sheet.keep(own[row])]
        sheet.avoid(group)
        sheet.name_nodes(group[~np.isin(group, kept)], 60, insist=len(group) <= 2)
    edges = set(light.edges.tolist())
    sheet.caption({edge: text for edge, text in frame.scene.captions.items() if edge in edges})
    lit, named = list(sheet.labels), set(rows.tolist())
    for label in usual:
        if label.style is Style.COMMUNITY or (label.is_of_node and label.subject not in named):
            sheet.keep(label)
    return lit, sheet.labels[len(lit) :]


class _Sheet:
    def __init__(self, frame: Frame, lettering: Lettering, covered: Iterable[QRectF]) -> None:
        self.labels: list[Label] = []
        self.elbow_room = 0
        self._frame, self._lettering = frame, lettering
        self._texts, self._discs = (Room(frame.size, frame.camera.to_screen(0j, frame.size)) for _ in range(2))
        for area in covered:
            self._texts.take(area.x(), area.y(), area.width(), area.height())

    def avoid(self, rows: Rows) -> None:
        for at, radius in zip(self._frame.at[rows].tolist(), self._frame.radii(rows).tolist(), strict=True):
            if radius >= _BULKY:
                self._take_disc(at, radius)

    def keep(self, label: Label) -> bool:
        return self._put(label.style, label.subject, label.text, [complex(label.area.x(), label.area.y())], True)

    def name_nodes(self, rows: Rows, most: int = _MOST_TRIES, insist: bool = False) -> None:
        """With `insist`, a label that finds no free place may cover a disc."""
        frame, rows, full = self._frame, rows[: min(4 * most, _MOST_TRIES)], len(self.labels) + most
        for row, at, radius in zip(rows.tolist(), frame.at[rows].tolist(), frame.radii(rows).tolist(), strict=True):
            if len(self.labels) >= full:
                break
            if not (insist or self._texts.is_free(at.real, at.imag)):
                continue
            style, name = Style.MARKED if row in frame.scene.marked else Style.NODE, frame.scene.names[row]
            _, width, height = self._lettering.measure(style, name)
            gap = max(radius, _BULKY) + (6 if style is Style.MARKED else 3)
            centred = complex(min(max(at.real - width / 2, 2), frame.size.real - width - 2), at.imag)
            level = at - 0.5j * height
            places = [centred + 1j * gap, centred - 1j * (gap + height), level + gap, level - gap - width]
            if self._put(style, row, name, places) or (insist and self._put(style, row, name, places, True)):
                self._take_disc(at, max(radius, _BULKY))

    def name_communities(self) -> NDArray[np.bool_]:
        """Returns, by community id, whether there is room inside it to name its entities."""
        frame, measure = self._frame, self._lettering.measure
        opened = np.ones(frame.scene.membership.max(initial=0) + 1, bool)
        smallest = _SMALLEST_OPENED if len(frame.scene.communities) < _A_CROWD else _SMALLEST_OPENED_IN_A_CROWD
        for place, community in enumerate(frame.scene.communities):
            at = frame.camera.to_screen(complex(community.x, community.y), frame.size)
            radius = community.radius * frame.camera.scale
            opened[community.id] = radius >= smallest
            if radius >= _SMALLEST_NAMED and len(frame.scene.communities) > 1:
                names = [frame.scene.names[row] for row in frame.scene.rows_of(community.keys[:3])]
                texts = [", ".join(names[:count]) for count in range(len(names), 0, -1)]
                texts = texts if community.name else [translate("Graph", "Others")]
                room = min(3 * radius, WIDEST - 8)
                text = next((each for each in texts if measure(Style.COMMUNITY, each)[1] < room), texts[-1])
                _, width, height = measure(Style.COMMUNITY, text)
                x, rim = at.real - width / 2, radius + height * (-1 if smallest > _SMALLEST_OPENED else 0.7)
                x = min(max(x, 0), frame.size.real - width) if 0 < at.real < frame.size.real else x
                rises = (rim, -rim) if opened[community.id] else (0, height, -height)
                self._put(Style.COMMUNITY, place, text, [complex(x, at.imag - rise - height / 2) for rise in rises])
        return opened

    def caption(self, captions: dict[int, str]) -> None:
        frame = self._frame
        for edge, text in captions.items():
            if text:
                middle = (frame.at[frame.scene.one[edge]] + frame.at[frame.scene.other[edge]]) / 2
                _, width, height = self._lettering.measure(Style.CAPTION, text)
                self._put(Style.CAPTION, edge, text, [middle - complex(width, height) / 2])

    def _take_disc(self, at: complex, radius: float) -> None:
        self._discs.take(at.real - radius + 1, at.imag - radius + 1, 2 * radius - 2, 2 * radius - 2)

    def _put(self, style: Style, subject: int, text: str, corners: list[complex], over_discs: bool = False) -> bool:
        """At the first of the corners that is free."""
        (text, width, height), size, room = self._lettering.measure(style, text), self._frame.size, self.elbow_room
        for corner in corners:
            x, y = corner.real, corner.imag
            is_free = 0 <= x <= size.real - width and 0 <= y <= size.imag - height
            is_free = is_free and self._texts.is_free(x, y, width, height)
            if is_free and (over_discs or self._discs.is_free(x, y, width, height)):
                self._texts.take(x - room, y - room, width + 2 * room, height + 2 * room)
                self.labels.append(Label(style, subject, text, QRectF(x, y, width, height)))
                return True
        return False
