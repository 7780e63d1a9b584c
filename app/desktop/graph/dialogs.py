"""The dialogs that make or change an entity or a relation."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QLineEdit, QWidget

from app.desktop.graph.editor import Editor
from app.desktop.graph.form import Form
from app.desktop.graph.look import solid_dot, type_name
from app.desktop.language import translate
from app.desktop.open_library import OpenLibrary
from app.desktop.problems import Problem
from app.desktop.widgets import Label, button
from minirag_core import ENTITY_TYPES, EntityType, GraphEntity, GraphRelation, NameTaken


class EntityDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor, entity: GraphEntity | None) -> None:
        title = translate("Dialogs", "Edit Entity") if entity else translate("Dialogs", "New Entity")
        super().__init__(parent, title, translate("Dialogs", "Save"))
        self._editor, self._entity, self._namesake = editor, entity, ""
        self.name, self.type = QLineEdit(entity.name if entity else ""), QComboBox(iconSize=QSize(10, 10))
        for each in ENTITY_TYPES:
            self.type.addItem(solid_dot(each), type_name(each))
        self.type.setCurrentIndex(ENTITY_TYPES.index(entity.type if entity else EntityType.CONCEPT))
        self.add(self.name, self.tr("Name"))
        self.add(self.type, self.tr("Type"))
        self.description = self.add_text(self.tr("Description"), entity.description if entity else "")
        self.add(Label(self.tr("What you write here can answer questions, and is cited as your note."), "muted"))
        self.merge_button = button(self.tr("Merge the two"), self._merge)
        self.buttons.addButton(self.merge_button, QDialogButtonBox.ButtonRole.ActionRole)
        self.merge_button.hide()
        self.name.textChanged.connect(self.merge_button.hide)
        self.name.selectAll()

    def submit(self) -> None:
        name, kind, entity = self.name.text(), ENTITY_TYPES[self.type.currentIndex()], self._entity
        text = self.description.toPlainText()
        if entity:
            written = text if self.description.document().isModified() else None
            self.save(self._editor, lambda rag: rag.graph.update_entity(entity.key, name, kind, written))
        else:
            self.save(self._editor, lambda rag: rag.graph.create_entity(name, kind, text))

    def refuse(self, cause: Problem) -> None:
        super().refuse(cause)
        if isinstance(cause.error, NameTaken) and self._entity:
            self._namesake = cause.error.key
            self.merge_button.show()

    def _merge(self) -> None:
        if entity := self._entity:
            into = self._namesake
            self.save(self._editor, lambda rag: rag.graph.merge(entity.key, into))


class AliasDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor, entity: GraphEntity) -> None:
        detail = translate("Dialogs", "Questions that use this name will find {name}.").format(name=entity.name)
        super().__init__(parent, translate("Dialogs", "Add a Name"), translate("Dialogs", "Add"), detail)
        self._editor, self._key = editor, entity.key
        self.name = QLineEdit()
        self.add(self.name, self.tr("Another name"))

    def submit(self) -> None:
        key, name = self._key, self.name.text()
        self.save(self._editor, lambda rag: rag.graph.add_alias(key, name))


class RelationDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor, ends: list[GraphEntity], known: GraphRelation | None) -> None:
        super().__init__(parent, translate("Dialogs", "Relation"), translate("Dialogs", "Save"))
        self._editor, self._ends = editor, ends[::-1] if known and known.label and known.source != ends[0].key else ends
        self.label = QLineEdit(known.label if known else "", placeholderText=self.tr("such as “works for”"))
        self.reading = Label()
        self.swap_button = button(self.tr("Swap the two"), self._swap)
        self.buttons.addButton(self.swap_button, QDialogButtonBox.ButtonRole.ResetRole)
        self.add(self.label, self.tr("How they are related"))
        self.add(self.reading)
        self.description = self.add_text(self.tr("Description"), known.description if known else "")
        self.add(Label(self.tr("What you write here can answer questions, and is cited as your note."), "muted"))
        self.label.textChanged.connect(self._read)
        self._read()

    def submit(self) -> None:
        (source, target), label = self._ends, self.label.text()
        text = self.description.toPlainText() if self.description.document().isModified() else None
        self.save(self._editor, lambda rag: rag.graph.relate(source.key, target.key, label, text))

    def _swap(self) -> None:
        self._ends = self._ends[::-1]
        self._read()

    def _read(self) -> None:
        self.reading.setText(f"{self._ends[0].name} {self.label.text().strip() or '…'} {self._ends[1].name}")


class PickDialog(Form):
    """Asks for a second entity, and gives it by `saved`."""

    def __init__(self, parent: QWidget, library: OpenLibrary, title: str, detail: str, first: GraphEntity) -> None:
        super().__init__(parent, title, translate("Dialogs", "Choose"), detail.format(name=first.name))
        self._first = first
        self.finder = self.add_finder(library)
        self.finder.chosen.connect(self._choose)

    def submit(self) -> None:
        if not self.finder.results.current:
            self.finder.results.enter()
        self.finder.results.choose()

    def _choose(self, entity: GraphEntity) -> None:
        if entity.key == self._first.key:
            self.error.say(self.tr("Choose a different entity."))
        else:
            self.accept()
            self.saved.emit(entity)
