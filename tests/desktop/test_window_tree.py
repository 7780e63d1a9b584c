"""The folder tree, without a window."""

from hypothesis import given
from hypothesis import strategies as st

from app.desktop.library.tree import File, Folder, Tree
from minirag_core import Document, Status
from minirag_core.records import WatchedFolder

FOLDERS = ["/a", "/a/b", "/a/b/c", "/a/d", "/e/f/g", "/"]
documents = st.builds(
    lambda number, folder, status: document(number, f"{folder.rstrip('/')}/{number}.txt", status),
    st.integers(0, 8),
    st.sampled_from(FOLDERS),
    st.sampled_from(Status),
)


def document(number, path, status=Status.INDEXED):
    return Document(number, path, True, status, "broken" if status is Status.FAILED else None, "", None, 1, 1)


@given(st.lists(documents | st.integers(0, 8) | st.sets(st.sampled_from(FOLDERS[:-1])), max_size=30))
def test_after_any_changes_each_document_shows_once_and_folders_count_what_they_hold(changes):
    tree, held = Tree(), {}
    for change in changes:
        if isinstance(change, Document):
            tree.put(change)
            held[change.id] = change
        elif isinstance(change, int):
            tree.drop(change)
            held.pop(change, None)
        else:
            tree.watch([WatchedFolder(path, True) for path in change])

    rows = tree.rows("name", lambda _: True)
    assert sorted((row.document for row in rows if isinstance(row, File)), key=str) == sorted(held.values(), key=str)
    for folder in (row for row in rows if isinstance(row, Folder)):
        states = [held[number].status for number in folder.document_ids()]
        assert folder.counts["all"] == len(states)
        assert folder.counts["troubled"] == states.count(Status.FAILED)
        assert folder.counts["unfinished"] == states.count(Status.WAITING) + states.count(Status.SEARCHABLE)


def test_folders_that_only_lead_to_others_are_left_out(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    tree = Tree()
    for number, path in enumerate(["Downloads/bill.pdf", "loose.txt", "work/2031/may/a.md", "work/2031/june/b.md"]):
        tree.put(document(number, f"/home/ada/{path}"))
    assert [row.name for row in tree.rows("name", lambda _: False)] == ["2031", "Downloads", "loose.txt"]
