"""The colours and the words for the kinds of things in the graph."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from app.desktop.graph.scene import PASSAGE
from app.desktop.language import plural, translate
from app.desktop.wording import joined
from minirag_core import ENTITY_TYPES, EntityType, GraphEntity, GraphRelation, Origin

# Middle tones, which read on both light and dark.
_TYPE_COLOURS = {
    EntityType.PERSON: "#4c8bf0",
    EntityType.ORGANISATION: "#ec8a45",
    EntityType.PLACE: "#4db36b",
    EntityType.DATE: "#d4b23a",
    EntityType.WORK: "#c56fd0",
    EntityType.CONCEPT: "#8f9bb0",
}
KIND_COLOURS = [*(_TYPE_COLOURS[each] for each in ENTITY_TYPES), "#a39382"]  # by a scene's `kinds`


def kind_name(kind: int) -> str:
    return translate("Graph", "Passages") if kind == PASSAGE else type_name(ENTITY_TYPES[kind])


def type_name(entity_type: EntityType) -> str:
    return {
        EntityType.PERSON: translate("Graph", "Person"),
        EntityType.ORGANISATION: translate("Graph", "Organisation"),
        EntityType.PLACE: translate("Graph", "Place"),
        EntityType.DATE: translate("Graph", "Date"),
        EntityType.WORK: translate("Graph", "Work"),
        EntityType.CONCEPT: translate("Graph", "Concept"),
    }[entity_type]


def origin_name(origin: Origin) -> str:
    return {
        Origin.INSTANT: translate("Graph", "Named together"),
        Origin.ENRICHED: translate("Graph", "By the model"),
        Origin.USER: translate("Graph", "By you"),
    }[origin]


def summary(entity: GraphEntity) -> str:
    mentions = plural(translate("Graph", "%Ln mention(s)", "", entity.mentions), entity.mentions)
    return joined(entity.kind or type_name(entity.type), mentions)


def times(relation: GraphRelation) -> str:
    return plural(translate("Graph", "%Ln time(s)", "", relation.weight), relation.weight) if relation.weight else ""


def statement(relation: GraphRelation) -> str:
    return f"{relation.source_name} {relation.label or '–'} {relation.target_name}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def dot(kind: int) -> QIcon:
    """The mark of a kind, as the map draws it. On a button that is switched off it is hollow."""
    made, colour = QIcon(), QColor(KIND_COLOURS[kind])
    for state in (QIcon.State.On, QIcon.State.Off):
        picture = QPixmap(32, 32)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 4))
            painter.setBrush(colour if state == QIcon.State.On else Qt.GlobalColor.transparent)
            corner = 2 if kind == PASSAGE else 12
            painter.drawRoundedRect(4, 4, 24, 24, corner, corner)
        made.addPixmap(picture, state=state)
    return made


def solid_dot(entity_type: EntityType) -> QIcon:
    picture = dot(ENTITY_TYPES.index(entity_type)).pixmap(32, state=QIcon.State.On)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it
    return made
