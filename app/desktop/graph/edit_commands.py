"""The commands that edit what is selected, whether on the map or in a table."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from app.desktop.actions import action
from app.desktop.graph.browser import Browser
from app.desktop.graph.dialogs import AliasDialog, EntityDialog, PickDialog, RelationDialog
from app.desktop.graph.editor import Editor
from app.desktop.graph.form import Form
from app.desktop.graph.look import solid_dot, type_name
from app.desktop.graph.merging import MergeDialog, SplitDialog, UnmergeDialog
from app.desktop.graph.views import Selection
from app.desktop.tasks import Task
from app.desktop.widgets import plain_caption
from minirag_core import EntityType, GraphEntity, GraphRelation, MiniRAG, NotInGraph

_Key = QKeySequence.StandardKey


class EditCommands(QObject):
    def __init__(self, pane: QWidget, browser: Browser, editor: Editor) -> None:
        super().__init__(pane)
        self._pane, self._browser, self._editor = pane, browser, editor
        self.undo = action(self, "", editor.undo, _Key.Undo)
        self.redo = action(self, "", editor.redo, _Key.Redo)
        self.create = action(self, self.tr("&New Entity…"), self._create)
        self.edit = action(self, self.tr("&Edit…"), self._edit, "F2")
        self.alias = action(self, self.tr("Add a Na&me…"), partial(self._open_for_one, AliasDialog))
        self.relate = action(self, self.tr("Re&late…"), self._relate)
        self.merge = action(self, self.tr("Mer&ge…"), self._merge)
        self.unmerge = action(self, self.tr("Unmerge…"), partial(self._open_for_one, UnmergeDialog))
        self.split = action(self, self.tr("&Split Off a Namesake…"), partial(self._open_for_one, SplitDialog))
        self.delete = action(self, self.tr("&Delete"), self._delete, _Key.Delete)
        types = QMenu(self.tr("Set the &Type"), pane)
        for each in EntityType:
            types.addAction(solid_dot(each), type_name(each), partial(self._retype, each))
        self.retype = types.menuAction()
        self.on_selection = [self.edit, self.retype, self.alias, self.relate, self.merge, self.unmerge, self.split]
        self.on_selection.append(self.delete)
        browser.selected.connect(self._enable)
        editor.history_changed.connect(self._name_history)
        self._enable()
        self._name_history()

    def relate_two(self, source: str, target: str) -> None:
        def fetch(rag: MiniRAG, _: Task) -> tuple[list[GraphEntity], GraphRelation | None]:
            ends = [rag.graph.entity(source), rag.graph.entity(target)]
            with suppress(NotInGraph):
                return ends, rag.graph.relation(source, target)
            return ends, None

        self._editor.library.run(
            fetch, lambda found: self._open(RelationDialog(self._pane, self._editor, *found)), self._editor.failed.emit
        )

    def with_entities(self, use: Callable[[list[GraphEntity]], object]) -> None:
        keys = self._browser.selection.entities
        self._editor.library.run(lambda rag, _: [*map(rag.graph.entity, keys)], use, self._editor.failed.emit)

    def with_several(self, title: str, detail: str, use: Callable[[list[GraphEntity]], object]) -> None:
        """Where only one entity is selected, the user is asked for another."""

        def complete(entities: list[GraphEntity]) -> None:
            if len(entities) > 1:
                use(entities)
            else:
                dialog = PickDialog(self._pane, self._editor.library, title, detail, entities[0])
                dialog.saved.connect(lambda other: use([*entities, other]))
                dialog.open()

        self.with_entities(complete)

    def _enable(self) -> None:
        selection = self._browser.selection
        count = len(selection.keys)
        for each in (self.alias, self.split):
            each.setEnabled(count == 1)
        for each in (self.retype, self.merge):
            each.setEnabled(count > 0)
        self.edit.setEnabled(len(selection) == 1)
        self.relate.setEnabled(count in (1, 2))
        self.delete.setEnabled(bool(selection))
        self.unmerge.setEnabled(self.unmerge.isEnabled() and count == 1)  # the inspector learns if it has merged names

    def _name_history(self) -> None:
        for command, verb, edit in zip(
            (self.undo, self.redo), (self.tr("&Undo"), self.tr("&Redo")), self._editor.history, strict=True
        ):
            said = self._editor.describe(edit)
            command.setText(f"{verb}: {plain_caption(said[:48])}{'…' * (len(said) > 48)}" if edit else verb)
            command.setEnabled(edit is not None)

    def _open(self, dialog: Form) -> None:
        dialog.saved.connect(self._select)
        dialog.open()

    def _select(self, saved: GraphEntity | GraphRelation) -> None:
        self._browser.select(Selection.of(saved))

    def _open_for_one(self, kind: Callable[[QWidget, Editor, GraphEntity], Form]) -> None:
        self.with_entities(lambda entities: self._open(kind(self._pane, self._editor, entities[0])))

    def _create(self) -> None:
        dialog = EntityDialog(self._pane, self._editor, None)
        dialog.saved.connect(lambda entity: self._browser.focus_on(entity.key))
        dialog.open()

    def _edit(self) -> None:
        if relations := self._browser.selection.relations:
            self.relate_two(*relations[0])
        else:
            self._open_for_one(EntityDialog)

    def _relate(self) -> None:
        detail = self.tr("What is {name} related to?")
        self.with_several(self.tr("Relate"), detail, lambda ends: self.relate_two(ends[0].key, ends[1].key))

    def _merge(self) -> None:
        detail = self.tr("Which entity is the same as {name}?")
        self.with_several(
            self.tr("Merge"), detail, lambda all_: self._open(MergeDialog(self._pane, self._editor, all_))
        )

    def _retype(self, entity_type: EntityType) -> None:
        keys = self._browser.selection.keys
        self._editor.apply(lambda rag: rag.graph.retype(keys, entity_type))

    def _delete(self) -> None:
        """It does not ask first, since it can be undone."""
        selection = self._browser.selection
        self._browser.select(Selection())
        if selection.keys:
            self._editor.apply(lambda rag: rag.graph.delete_entities(selection.keys))
        else:
            self._editor.apply(
                lambda rag: rag.graph.delete_relations([rag.graph.relation(*ends).id for ends in selection.relations])
            )
