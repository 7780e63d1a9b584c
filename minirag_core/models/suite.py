"""The models that one library works with, kept in step with its settings."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Event, Lock
from typing import NamedTuple

from minirag_core.models.bindings import open_chat_model, open_embedder, open_reranker
from minirag_core.models.chat import ChatModel
from minirag_core.models.endpoints import ROLES, THIS_COMPUTER, Endpoint, endpoint_for
from minirag_core.models.gguf_file import own_file
from minirag_core.models.priority import Priority, Queue, Turn
from minirag_core.models.roles import RoleModel
from minirag_core.settings import Settings

_UNLIMITED = 1_000_000
_LONGEST_SEARCH_SECONDS = 2


class _Open(NamedTuple):
    model: ChatModel
    retired: Event


class Models:
    """A `chat_model` of the caller's own serves every role, and is the caller's to close."""

    def __init__(self, settings: Settings, chat_model: ChatModel | None) -> None:
        self.settings = settings
        self.embedder = open_embedder(endpoint_for(settings, "embedding"))
        self.reranker = open_reranker(endpoint_for(settings, "rerank"))
        self._embedders = [self.embedder]  # indexing may still be using one that has been replaced
        self._given = _Open(chat_model, Event()) if chat_model else None
        self._open: dict[Hashable, _Open] = {}
        self._roles: dict[str, RoleModel] = {}
        self._queues: dict[str, Queue] = defaultdict(Queue, {THIS_COMPUTER: Queue()})
        self._changing = Lock()
        self._assign_roles()

    def chat(self, role: str) -> RoleModel | None:
        """The model for "extract", "keyword" or "query", if there is one."""
        return self._roles.get(role)

    @contextmanager
    def making_way(self) -> Iterator[None]:
        """Background work on this computer stands still meanwhile, so that a search has the processors."""
        with self._queues[THIS_COMPUTER].taking(Turn("search", _UNLIMITED, Priority.QUESTION), lambda: False):
            yield

    def wait_for_searches(self) -> None:
        self._queues[THIS_COMPUTER].wait_for_running("search", _LONGEST_SEARCH_SECONDS)

    def apply(self, settings: Settings) -> None:
        """Models that the change does not touch stay loaded."""
        with self._changing:
            before, self.settings = self.settings, settings
            if (wanted := endpoint_for(settings, "embedding")) != endpoint_for(before, "embedding"):
                self.embedder = open_embedder(wanted)
                self._embedders.append(self.embedder)
            if (wanted := endpoint_for(settings, "rerank")) != endpoint_for(before, "rerank"):
                self.reranker = open_reranker(wanted)
            self._assign_roles()

    def close(self) -> None:
        with self._changing:
            if self._given:
                self._given.retired.set()
            self._keep_only({})
            for embedder in self._embedders:
                embedder.close()
            self.reranker.close()

    def _assign_roles(self) -> None:
        kept: dict[Hashable, _Open] = {}
        roles = {}
        for role in ROLES:
            endpoint = endpoint_for(self.settings, role)
            if self._given:
                (model, retired), place, calls = self._given, THIS_COMPUTER, self._calls_of_given(role)
            elif endpoint.model:
                key = _sharing_key(endpoint)
                kept[key] = kept.get(key) or self._open.get(key) or _Open(open_chat_model(endpoint), Event())
                (model, retired), place, calls = kept[key], endpoint.place, endpoint.concurrency
            else:
                continue
            total_tokens = self.settings.max_total_tokens if role == "query" else None
            roles[role] = RoleModel(role, model, self._queues[place], calls, retired, total_tokens)
        self._roles = roles
        self._keep_only(kept)

    def _calls_of_given(self, role: str) -> int:
        chosen: int | None = getattr(self.settings, f"{role}_max_async_llm") or self.settings.max_async_llm
        return chosen or (1 if role == "extract" else _UNLIMITED)

    def _keep_only(self, kept: dict[Hashable, _Open]) -> None:
        before, self._open = self._open, kept
        for key in before.keys() - kept.keys():
            before[key].retired.set()  # first, so that a reply cut short is not taken for a whole one
            before[key].model.close()


def _sharing_key(endpoint: Endpoint) -> Hashable:
    """Roles on one GGUF file share one loaded copy, however its path is spelled."""
    if endpoint.is_served:
        return endpoint
    file = own_file(endpoint.model)
    return file.resolve() if file else endpoint.model, endpoint.context_tokens
