"""Which library a command means, and with which settings: options, then the environment, then the saved ones."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.common import warn
from app.cli.variables import select_command_backend

if TYPE_CHECKING:
    from minirag_core import Backend, MiniRAG

INDEXING_USES = ("embedding",)


def open_library(
    folder: Path | None, uses: Collection[str] | None = None, must_exist: bool = False, **options: Any
) -> MiniRAG:
    """`uses` are the models that the command sends text to; None means all."""
    from minirag_core import require_library

    opening = Opening(folder, options, uses=uses)
    if must_exist:
        require_library(folder, opening.backend)
    return opening.reach()


class Opening:
    def __init__(
        self,
        folder: Path | None,
        options: Mapping[str, Any] | None = None,
        backend: Backend | None = None,
        variables: Mapping[str, str] | None = None,
        uses: Collection[str] | None = None,
    ) -> None:
        """`variables` are the server's, in place of the environment. Unlike it, they can name any host."""
        from minirag_core import USES, locate, read_environment, restrict_environment

        self.folder = folder
        self.backend = backend or select_command_backend()
        self._options = {name: value for name, value in (options or {}).items() if value is not None}
        if variables is None:
            environment = read_environment(os.environ)
            if "llm_model" in self._options:  # --model names the answer model, even one with its own role
                self._options["query_llm_model"] = self._options["llm_model"]
        else:
            # A key goes to the host that its own source names, so the server's flags count as that source.
            flags = {f"MINIRAG_{name.upper()}": str(value) for name, value in self._options.items()}
            environment = read_environment({**variables, **flags})
        for notice in environment.notices:
            warn(notice)
        self.variable_names = {
            name: variable for name, variable in environment.variable_names.items() if name not in self._options
        }
        allowed = environment.settings
        if variables is None and allowed:
            directory = locate(folder, self.backend)[0]
            with self._blaming_variables():
                allowed = restrict_environment(environment, directory, self._options, USES if uses is None else uses)
        self.settings = allowed | self._options

    def own(self) -> MiniRAG:
        from app.sharing.owner import OwnedLibrary

        with self._blaming_variables():
            return OwnedLibrary(self.folder, None, self.backend, **self.settings)

    def reach(self) -> MiniRAG:
        """Through the window or server, if one has it open."""
        from app.sharing.guest import is_proxy
        from app.sharing.visiting import reach

        with self._blaming_variables():
            library = reach(self.folder, self.backend, self.settings)
            if self.settings and is_proxy(library):
                self._compare(library)
        return library

    def visit(self) -> AbstractContextManager[MiniRAG]:
        from app.sharing.visiting import visit

        return visit(self.folder, self.backend, self.settings)

    def _compare(self, owner: MiniRAG) -> None:
        from minirag_core import InvalidInput

        theirs = owner.settings
        other = [name for name, value in theirs.changed(**self.settings) if value != getattr(theirs, name)]
        if self._options and self._options.keys() <= set(other):
            raise InvalidInput("The library is open in another MiniRAG, whose model is used. Close it to use --model.")
        if ignored := [name.upper() for name in other if name not in self._options]:
            warn(f"The library is open in another MiniRAG, whose settings are used in place of {', '.join(ignored)}.")

    @contextmanager
    def _blaming_variables(self) -> Iterator[None]:
        from minirag_core import InvalidInput

        try:
            yield
        except InvalidInput as error:
            cause = str(error)
            if blamed := [
                variable for name, variable in self.variable_names.items() if name in cause and variable not in cause
            ]:
                raise InvalidInput(f"{error} (set in the environment: {', '.join(blamed)})") from None
            raise
