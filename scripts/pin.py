"""Pins the indirect dependencies at the end of pyproject.toml. Run it after changing a direct one.

    uv run scripts/pin.py            keeps the present versions where it can
    uv run scripts/pin.py --upgrade  takes the newest

uv.lock would do this job, but it names the hosts that one machine downloads from, so it is not committed.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
HEADING = "# Indirect dependencies. scripts/pin.py rewrites everything from this line on.\n"
LINE_LENGTH = 120


def pin(uv_options: list[str]) -> None:
    original = PYPROJECT.read_text(encoding="utf-8")
    unpinned = original.partition(HEADING)[0].rstrip() + "\n"
    PYPROJECT.write_text(unpinned, encoding="utf-8")  # the old pins must not bind the new resolution
    result = original
    try:
        direct = _direct_names(unpinned)
        indirect = [line for line in _resolve(uv_options) if _name(line) not in direct]
        result = f"{unpinned}\n{HEADING}[tool.uv]\nconstraint-dependencies = [\n{_wrapped(indirect)}\n]\n"
    finally:
        PYPROJECT.write_text(result, encoding="utf-8")


def _resolve(uv_options: list[str]) -> list[str]:
    """One `name==version ; marker` a package, for every platform and Python version that the project allows."""
    command = [os.environ.get("UV", "uv"), "export", "--all-groups", "--all-extras", "--no-emit-project"]
    command += ["--no-hashes", "--no-header", "--no-annotate", *uv_options]
    return subprocess.check_output(command, cwd=PYPROJECT.parent, text=True).splitlines()


def _direct_names(pyproject: str) -> set[str]:
    tables = tomllib.loads(pyproject)
    groups = [tables["project"]["dependencies"], *tables["dependency-groups"].values()]
    return {_name(requirement) for group in groups for requirement in group}


def _name(requirement: str) -> str:
    return re.sub(r"[_.]", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _wrapped(requirements: list[str]) -> str:
    lines: list[str] = []
    for requirement in requirements:
        entry = f" {json.dumps(requirement)},"
        if not lines or len(lines[-1] + entry) > LINE_LENGTH:
            lines.append("   ")
        lines[-1] += entry
    return "\n".join(lines)


if __name__ == "__main__":
    pin(sys.argv[1:])
