"""The engine's errors. Each message is written for the person who will read it."""

from enum import StrEnum


class Cause(StrEnum):
    """Why a file gives no text."""

    PASSWORD = "password"
    EMPTY = "empty"
    DAMAGED = "damaged"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too large"
    MISSING = "missing"
    INACCESSIBLE = "inaccessible"


class MiniRAGError(Exception):
    """Base of every error that the engine raises on purpose."""


class InvalidInput(MiniRAGError, ValueError):
    """A question, setting or path that cannot be used."""


class UnreadableFile(MiniRAGError):
    """A file that gives no text. The message is the cause, without the file's name."""

    def __init__(self, message: str, cause: Cause = Cause.DAMAGED) -> None:
        super().__init__(message)
        self.cause = cause


class LibraryError(MiniRAGError):
    """A library that cannot be opened or written."""


class ModelError(MiniRAGError):
    """A model that cannot be fetched, loaded or reached."""


class NoModel(ModelError):
    """Something that needs a language model was asked for, and none is set up."""


class NotFound(InvalidInput):
    """A document, tracking id, entity or relation that the library does not have."""


class BackendDown(LibraryError):
    """A shared library's server cannot be reached just now."""


class LibraryInUse(LibraryError):
    """An embedded library that another process has open."""
