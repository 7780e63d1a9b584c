"""Gathers the licences of everything in the frozen program into one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path

HERE = Path(__file__).resolve().parent
_NAMED_SO = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi", ".json")


def licence_text(program: Path) -> str:
    parts = [
        ("MiniRAG Desktop", (HERE.parent / "LICENSE").read_text(encoding="utf-8")),
        ("Lucide icons", files("resources").joinpath("icons", "LICENSE").read_text(encoding="utf-8")),
        *((each.stem, each.read_text(encoding="utf-8")) for each in sorted((HERE / "licences").iterdir())),
        ("Python", _of_python()),
        *_of_packages(),
        *_of_system_libraries(program),
    ]
    return "\n\n".join(f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{text.strip()}" for title, text in parts) + "\n"


def _of_python() -> str:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return Path(folder, "LICENSE.txt").read_text(encoding="utf-8")


def _of_packages() -> Iterator[tuple[str, str]]:
    for package in sorted(distributions(), key=lambda each: each.name.lower()):
        facts = package.metadata
        classes = [each.split(" :: ")[-1] for each in facts.get_all("Classifier", ()) if each.startswith("License")]
        stated = facts.get("License-Expression") or ", ".join(classes) or facts.get("License", "")
        own = (each for each in package.files or () if _NAMED_SO.search(str(each)) and each.suffix not in _CODE)
        texts = (each.locate().read_text(encoding="utf-8", errors="replace") for each in own)
        yield f"{package.name} {package.version}", "\n\n".join([stated, *texts])


def _of_system_libraries(program: Path) -> Iterator[tuple[str, str]]:
    """Those that PyInstaller took from a Debian system."""
    if shutil.which("dpkg-query"):
        taken = [f"*/{each.name}" for each in (program / "_internal").glob("lib*.so*") if not each.is_symlink()]
        found = subprocess.run(["dpkg-query", "--search", *taken], capture_output=True, text=True).stdout
        for name in sorted({line.partition(":")[0] for line in found.splitlines()}):
            if (file := Path("/usr/share/doc", name, "copyright")).exists():
                yield name, file.read_text(encoding="utf-8", errors="replace")
