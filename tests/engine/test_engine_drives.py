"""Real mounts: another drive in a watched one's place does not count as deleted files."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from library_state import BEES, BOATS, STARS, listed

FILES = {"bees.txt": BEES, "boats.txt": BOATS, "stars.txt": STARS}


@contextmanager
def mount_drive(mount_point):
    mount_point.mkdir(parents=True, exist_ok=True)
    if os.name == "nt" or subprocess.run(["mount", "-t", "tmpfs", "tmpfs", mount_point]).returncode:
        pytest.skip("needs the privilege to mount a tmpfs")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", mount_point], check=True)


@pytest.fixture
def drives():
    with ExitStack() as stack:
        yield lambda mount_point: stack.enter_context(mount_drive(mount_point))


def index_files(rag, directory, watched):
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in FILES.items():
        (directory / name).write_text(text)
    rag.folders.watch(watched)
    assert len(rag.folders.sync().indexed) == len(FILES)


@pytest.mark.parametrize(
    ("watched", "documents", "has_volume_id"),
    [
        ("media/usb", "media/usb", True),
        ("media/usb", "media/usb", False),
        ("media/usb/notes", "media/usb/notes", True),
        ("media", "media/usb", True),
    ],
)
def test_an_empty_drive_in_place_of_a_watched_one(
    rag, tmp_path, drives, monkeypatch, watched, documents, has_volume_id
):
    if not has_volume_id:
        monkeypatch.setattr(
            os,
            "statvfs",
            lambda _: SimpleNamespace(f_fsid=0, f_bavail=2**30, f_frsize=1, f_blocks=2**30, f_bfree=2**30),
        )
    drives(tmp_path / "media/usb")
    index_files(rag, tmp_path / documents, tmp_path / watched)
    with mount_drive(tmp_path / "media/usb"):
        (tmp_path / documents).mkdir(exist_ok=True)
        assert rag.folders.sync().removed == []
        rag.folders.watch(tmp_path / watched)
        assert rag.folders.sync().removed == []
        assert rag.folders.list_unavailable() == [str(tmp_path / documents)]
    (tmp_path / documents / "stars.txt").unlink()
    assert [document.name for document in rag.folders.sync().removed] == ["stars.txt"]
    assert rag.folders.list_unavailable() == []


def test_a_drive_mounted_over_a_plain_subdirectory(rag, tmp_path, drives):
    index_files(rag, tmp_path / "home/notes", tmp_path / "home")
    drives(tmp_path / "home/notes")
    rag.folders.sync()
    assert list(listed(rag)) == list(FILES)


def test_another_drive_that_shares_one_file_name(rag, tmp_path, drives):
    drives(mount_point := tmp_path / "usb")
    index_files(rag, mount_point, mount_point)
    drives(mount_point)
    (mount_point / "bees.txt").write_text("Unrelated text.")
    rag.folders.sync()
    assert [rag.document_text(document.id) for document in rag.documents()] == list(FILES.values())


def test_a_drive_that_was_really_emptied_is_followed(rag, tmp_path, drives):
    drives(mount_point := tmp_path / "usb")
    index_files(rag, mount_point, mount_point)
    for name in FILES:
        (mount_point / name).unlink()
    assert len(rag.folders.sync().removed) == len(FILES)
