"""Opens the binding that an endpoint names. Nothing is loaded or contacted until it is used."""

from minirag_core.models.chat import ChatModel
from minirag_core.models.client import Client
from minirag_core.models.embedder import Embedder
from minirag_core.models.endpoints import Endpoint, endpoint_for
from minirag_core.models.llama_cpp_chat import LlamaCppChat
from minirag_core.models.llama_cpp_embedder import LlamaCppEmbedder
from minirag_core.models.ollama_chat import OllamaChat
from minirag_core.models.openai_chat import OpenAIChat
from minirag_core.models.reranker import Reranker, Scorer
from minirag_core.models.served_embedder import ServedEmbedder
from minirag_core.models.served_reranker import ServedReranker
from minirag_core.settings import Settings


def open_chat_model(endpoint: Endpoint, key: str | None = None) -> ChatModel:
    if endpoint.binding == "llama_cpp":
        return LlamaCppChat(endpoint.model, endpoint.context_tokens)
    return (OllamaChat if endpoint.binding == "ollama" else OpenAIChat)(Client(endpoint, key))


def open_embedder(endpoint: Endpoint, key: str | None = None) -> Embedder:
    if endpoint.binding == "builtin":
        return Embedder(endpoint.model)
    if endpoint.binding == "llama_cpp":
        return LlamaCppEmbedder(endpoint)
    return ServedEmbedder(Client(endpoint, key))


def embedder_for(settings: Settings) -> Embedder:
    return open_embedder(endpoint_for(settings, "embedding"))


def open_reranker(endpoint: Endpoint, key: str | None = None) -> Scorer:
    return Reranker() if endpoint.binding == "builtin" else ServedReranker(Client(endpoint, key))
