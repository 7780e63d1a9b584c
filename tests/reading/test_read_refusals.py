import errno
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from minirag_core.errors import Cause, UnreadableFile
from minirag_core.reading import SUFFIXES, is_supported, read_file
from minirag_core.reading.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"a{suffix}", b"", "empty") for suffix in SUFFIXES if suffix not in (".zip", ".json")),
        ("a.json", b"{}", "not a WhatsApp or Telegram export"),
        ("a.md", b" \n\n", "empty"),
        ("a.txt", bytes(range(256)) * 8, "binary"),
        ("a.xyz", b"words", r"unsupported format \(\.xyz\)"),
        ("a.pdf", b"%PDF-1.7 cut short", "damaged"),
        ("a.docx", b"PK\x03\x04 cut short", "damaged"),
        ("a.pptx", b"words", "damaged"),
        ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "password-protected"),
        ("a.docx", OLE + "WordDocument".encode("utf-16-le"), "97-2003"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_text_is_refused_with_its_cause(tmp_path: Path, name: str, content: bytes, cause: str) -> None:
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableFile, match=cause):
        read_file(tmp_path / name)


def test_a_missing_file_and_a_folder_are_refused(tmp_path: Path) -> None:
    with pytest.raises(UnreadableFile, match="missing"):
        read_file(tmp_path / "a.txt")
    with pytest.raises(UnreadableFile, match="not a regular file"):
        read_file(tmp_path)


def test_no_permission(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def deny(*_: object) -> None:
        raise PermissionError

    (tmp_path / "a.pdf").write_bytes(b"%PDF")
    monkeypatch.setattr(Path, "open", deny)  # file modes do not stop an administrator
    with pytest.raises(UnreadableFile, match="no permission"):
        read_file(tmp_path / "a.pdf")


@pytest.mark.parametrize(
    ("name", "limit", "named"), [("a.pdf", MAX_FILE_BYTES, "2,048 MB"), ("a.txt", MAX_TEXT_BYTES, "256 MB")]
)
def test_a_file_past_the_limit_is_refused(tmp_path: Path, name: str, limit: int, named: str) -> None:
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(UnreadableFile, match=f"too large: the limit is {named}") as refusal:
        read_file(tmp_path / name)
    assert refusal.value.cause is Cause.TOO_LARGE


@pytest.mark.parametrize(("size", "named"), [(300 * 2**20, "256 MB"), (5 * 2**30, "4,096 MB")])
def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path: Path, size: int, named: str) -> None:
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("_rels/.rels", "<Relationships/>")
        archive.getinfo("_rels/.rels").file_size = size
    with pytest.raises(UnreadableFile, match=f"too large: the limit is {named}"):
        read_file(tmp_path / "a.docx")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", Cause.EMPTY),
        ("a.md", b" \n", Cause.EMPTY),
        ("a.xyz", b"words", Cause.UNSUPPORTED),
        ("a.txt", bytes(range(256)) * 8, Cause.UNSUPPORTED),
        ("a.docx", OLE + "WordDocument".encode("utf-16-le"), Cause.UNSUPPORTED),
        ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), Cause.PASSWORD),
        ("a.pptx", b"words", Cause.DAMAGED),
        ("a.PNG", b"words", Cause.DAMAGED),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_carries_a_typed_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableFile) as refusal:
        read_file(tmp_path / name)
    assert refusal.value.cause is cause


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (FileNotFoundError(), Cause.MISSING),
        (PermissionError(), Cause.INACCESSIBLE),
        (OSError(errno.EIO, "Input/output error"), Cause.INACCESSIBLE),
        (MemoryError(), Cause.TOO_LARGE),
    ],
)
def test_trouble_with_the_machine_is_not_called_damage(tmp_path, monkeypatch, error, cause):
    def fail(*_):
        raise error

    (tmp_path / "a.txt").write_text("words")
    monkeypatch.setattr(Path, "read_bytes", fail)
    with pytest.raises(UnreadableFile) as refusal:
        read_file(tmp_path / "a.txt")
    assert refusal.value.cause is cause


def test_suffixes_match_in_any_case() -> None:
    assert is_supported(Path("Report.PDF"))
    assert not is_supported(Path("pdf"))


def test_importing_the_readers_loads_no_format_library() -> None:
    code = "import sys, minirag_core.reading; print({'chardet', 'pypdfium2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
