"""The dialogs that make several entities one, and one entity several."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QListView, QWidget

from app.desktop.excerpts import ExcerptList
from app.desktop.graph.editor import Editor
from app.desktop.graph.form import Form
from app.desktop.graph.listings import entity_row, mentions_of
from app.desktop.graph.pager import PagedList
from app.desktop.language import translate
from app.desktop.theme import GRID
from app.desktop.widgets import plain_caption
from minirag_core import GraphEntity


class MergeDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor, entities: list[GraphEntity]) -> None:
        detail = translate("Merging", "They become one entity, which keeps the other names as aliases.")
        super().__init__(parent, translate("Merging", "Merge Entities"), translate("Merging", "Merge"), detail)
        self._editor, self._keys = editor, [each.key for each in entities]
        self.choices = ExcerptList("", lines=1)
        self.choices.excerpts.replace([entity_row(each) for each in sorted(entities, key=lambda each: -each.mentions)])
        self.choices.setMinimumHeight(min(len(entities), 6) * self.choices.sizeHintForRow(0) + GRID)
        self.add(self.choices, self.tr("The name and type to keep"), stretch=1)
        self.choices.enter()

    def submit(self) -> None:
        keys, into = self._keys, self.choices.current.key
        self.save(self._editor, lambda rag: rag.graph.merge(keys, into))


class UnmergeDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor, entity: GraphEntity) -> None:
        detail = translate("Merging", "Tick the names that do not mean {name}.").format(name=entity.name)
        super().__init__(parent, translate("Merging", "Unmerge"), translate("Merging", "Unmerge"), detail)
        self._editor, self._key = editor, entity.key
        self.boxes = {name: QCheckBox(plain_caption(name)) for name in entity.merged}
        for box in self.boxes.values():
            box.setChecked(len(self.boxes) == 1)
            self.add(box)

    def submit(self) -> None:
        key, names = self._key, [name for name, box in self.boxes.items() if box.isChecked()]
        if names:
            self.save(self._editor, lambda rag: rag.graph.unmerge(key, names))
        else:
            self.error.say(self.tr("Tick at least one name."))


class SplitDialog(Form):
    def __init__(self, parent: QWidget, editor: Editor, entity: GraphEntity) -> None:
        detail = translate("Merging", "For when {name} is the name of two different things.").format(name=entity.name)
        super().__init__(parent, translate("Merging", "Split Off a Namesake"), translate("Merging", "Split"), detail)
        self._editor, self._key = editor, entity.key
        self.mentions = PagedList(editor.library, "", lines=2)
        self.mentions.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.mentions.setMinimumSize(64 * GRID, 34 * GRID)
        self.whole_documents = QCheckBox(self.tr("Take every mention in their documents"))
        self.name = QLineEdit(placeholderText=self.tr("such as “{name} (the other one)”").format(name=entity.name))
        self.add(self.mentions, self.tr("Select the mentions of the other one"), stretch=1)
        self.add(self.whole_documents)
        self.add(self.name, self.tr("Its name"))
        self.finished.connect(self.mentions.pager.stop)
        self.mentions.pager.start(mentions_of(entity.key))

    def submit(self) -> None:
        key, name = self._key, self.name.text()
        chosen = [self.mentions.excerpts.rows[index.row()].subject for index in self.mentions.selectedIndexes()]
        documents = {each.sentence.document_id for each in chosen if self.whole_documents.isChecked()}
        self.save(self._editor, lambda rag: rag.graph.split(key, name, chosen, documents))
