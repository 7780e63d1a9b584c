"""A library's settings, declared once. Only values that the user chose are saved, so defaults can improve."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from minirag_core.errors import InvalidInput, LibraryError
from minirag_core.query_param import MOST_TOP_K

BUILT_IN_EMBEDDERS = ("english", "multilingual")

ChatBinding = Literal["llama_cpp", "ollama", "openai", "azure_openai", "lollms"]
_Seconds = Annotated[float, Field(gt=0, le=1_000_000_000)]  # sockets refuse much more
_Calls = Annotated[int, Field(ge=1, le=64)]

_RoleBinding = Annotated[ChatBinding | None, Field(description="This role's binding, if not llm_binding")]
_RoleModel = Annotated[str, Field(description="This role's model, if not llm_model")]
_RoleHost = Annotated[str, Field(description="This role's server, if not llm_binding_host")]
_RoleCalls = Annotated[_Calls | None, Field(description="This role's calls at once, if not max_async_llm")]
_RoleTimeout = Annotated[_Seconds | None, Field(description="This role's time-out, if not llm_timeout")]

_WITH_PASSWORD = re.compile(r"(?:\w+://)?[^/]*@")


class Settings(BaseModel):
    # JSON has no infinity, so a library that saved one could not be opened again.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    llm_binding: ChatBinding = Field(default="llama_cpp", description="What runs the language model")
    llm_model: str = Field(
        default="", description="A GGUF file, owner/repo/file.gguf on the hub, or a model's name on its server"
    )
    llm_binding_host: str = Field(default="", description="The server's address, if not the binding's usual one")
    llm_context_tokens: int = Field(default=4096, ge=512, le=262_144, description="The model's context window")
    llm_timeout: _Seconds = Field(default=300, description="Seconds that the server may stay silent")
    max_async_llm: _Calls | None = Field(default=None, description="A role's calls at once, if not the binding's usual")
    azure_openai_api_version: str = Field(default="2024-10-21", description="The api-version sent to Azure")

    extract_llm_binding: _RoleBinding = None
    extract_llm_model: _RoleModel = ""
    extract_llm_binding_host: _RoleHost = ""
    extract_max_async_llm: _RoleCalls = None
    extract_llm_timeout: _RoleTimeout = None

    keyword_llm_binding: _RoleBinding = None
    keyword_llm_model: str = Field(default="", description="A model that reads each question before it is searched")
    keyword_llm_binding_host: _RoleHost = ""
    keyword_max_async_llm: _RoleCalls = None
    keyword_llm_timeout: _RoleTimeout = None

    query_llm_binding: _RoleBinding = None
    query_llm_model: _RoleModel = ""
    query_llm_binding_host: _RoleHost = ""
    query_max_async_llm: _RoleCalls = None
    query_llm_timeout: _RoleTimeout = None

    answer_tokens: int = Field(default=300, ge=8, le=8192, description="The longest answer, in tokens")
    prompt_evidence_tokens: int = Field(
        default=300, ge=50, description="The most of the passages that the answer model reads"
    )

    embedding_binding: Literal["builtin", ChatBinding] = Field(default="builtin", description="What runs the embedder")
    embedding_model: str = Field(
        default="english", description="What turns text into vectors: english, multilingual, or the binding's model"
    )
    embedding_binding_host: str = Field(default="", description="The embedding server, if not the binding's usual one")
    embedding_dim: int | None = Field(default=None, ge=1, description="If set, vectors of another width are refused")
    embedding_context_tokens: int = Field(
        default=512, ge=32, le=32_768, description="Longer passages go to the binding's model in parts"
    )
    embedding_timeout: _Seconds = Field(default=120, description="Seconds that the embedding server may stay silent")

    rerank_binding: Literal["builtin", "tei", "jina", "cohere"] = Field(
        default="builtin", description="What runs the reranker"
    )
    rerank_model: str = Field(default="", description="The reranker's name on a Jina or Cohere server")
    rerank_binding_host: str = Field(default="", description="The reranking server")
    rerank_timeout: _Seconds = Field(default=30, description="Seconds that the reranking server may stay silent")

    chunk_size: int = Field(default=140, ge=20, le=8000, description="The longest passage, in tokens")
    chunk_overlap_size: int = Field(
        default=0, ge=0, description="Tokens of whole sentences that neighbouring passages share"
    )
    top_k: int = Field(
        default=40, ge=1, le=MOST_TOP_K, description="Candidates taken from each index, and the most passages returned"
    )
    chunk_top_k: int | None = Field(
        default=None, ge=1, le=MOST_TOP_K, description="The most passages returned, if not top_k"
    )
    cosine_threshold: float | None = Field(
        default=None, gt=0, le=1, description="If set, a search by meaning drops passages less alike than this"
    )
    context_tokens: int = Field(default=1000, ge=1, description="How much text a search returns")
    max_total_tokens: int | None = Field(
        default=None, ge=1, description="A limit on a search's text, and on a prompt together with its answer"
    )
    # It tells an answer which sentences to read and when to decline, but adds little to what a search finds.
    enable_rerank: bool | Literal["answers"] = Field(
        default="answers", description="Use the reranker: true, false, or for answers only"
    )

    @model_validator(mode="after")
    def _overlap_leaves_room(self) -> Self:
        if self.chunk_overlap_size * 2 > self.chunk_size:
            raise ValueError("chunk_overlap_size can be at most half of chunk_size")
        return self

    @model_validator(mode="after")
    def _embedder_suits_its_binding(self) -> Self:
        built_in = self.embedding_model in BUILT_IN_EMBEDDERS
        if self.embedding_binding == "builtin" and not built_in:
            raise ValueError("embedding_model is english or multilingual, unless embedding_binding is set too")
        if self.embedding_binding != "builtin" and (built_in or not self.embedding_model):
            raise ValueError(f"embedding_binding={self.embedding_binding} needs an embedding_model of its own")
        return self

    @property
    def embedder_name(self) -> str:
        return embedder_name(self.embedding_binding, self.embedding_model)

    def changed(self, /, **changes: Any) -> Self:
        """An empty value, or None, puts a setting back to its default."""
        if keys := [name for name in changes if name.endswith("api_key")]:
            raise InvalidInput(f"{keys[0]} is no setting: keys are never saved in files. Use: minirag models key HOST")
        chosen = {
            name: value
            for name, value in (self.model_dump(exclude_unset=True) | changes).items()
            if not (name in type(self).model_fields and value in ("", None))
        }
        try:
            return self.model_validate(chosen)
        except ValidationError as error:
            causes = (": ".join([*map(str, problem["loc"]), problem["msg"]]) for problem in error.errors())
            raise InvalidInput(f"Wrong setting. {'; '.join(causes)}") from None


def embedder_name(binding: str, model: str) -> str:
    """What a library records of its vectors. It holds no host: a server that moves gives the same vectors."""
    if binding == "builtin":
        return model
    return f"{binding}:{model.removesuffix(':latest') if binding == 'ollama' else model}"


def load_settings(file: Path) -> Settings:
    try:
        return Settings().changed(**json.loads(file.read_bytes()))
    except FileNotFoundError, NotADirectoryError:
        return Settings()
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError) as error:
        raise InvalidInput(f"{file} cannot be used: {error}") from None


def save_settings(settings: Settings, file: Path) -> None:
    for name, value in settings:
        if name.endswith("_host") and _WITH_PASSWORD.match(value):
            raise InvalidInput(f"{name} holds a password, which would be saved in a file. Store it as the host's key.")
    draft = file.with_suffix(".tmp")
    try:
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as out:
            out.write(settings.model_dump_json(exclude_unset=True, indent=2))
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)
    except OSError as error:
        raise LibraryError(f"The settings cannot be saved in {file}: {error.strerror}.") from error
