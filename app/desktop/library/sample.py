"""The sample library: a dozen made-up documents, and questions that they answer."""

import shutil
from importlib.resources import as_file, files
from pathlib import Path

from platformdirs import user_data_path

NAME = "Sample library"
QUESTIONS = (  # in the documents' language, so not translated
    "What is the rent for the lighthouse?",
    "Where is the spare key to the boathouse?",
    "Who taught Teodor Quill the storm bun recipe?",
    "When does the last ferry leave after the party?",
)


def folder() -> Path:
    return (user_data_path("minirag", appauthor=False) / "Sample documents").resolve()


def unpack() -> Path:
    """A copy, which outlives an upgrade of the program and which the user may edit."""
    if not folder().exists():
        with as_file(files("resources")) as resources:
            shutil.copytree(resources / "sample", partial := folder().with_suffix(".partial"), dirs_exist_ok=True)
        partial.rename(folder())
    return folder()
