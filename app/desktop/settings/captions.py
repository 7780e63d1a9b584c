"""What the window calls each setting and each choice. Types, limits and defaults are the engine's."""

import re
from typing import NamedTuple

from app.desktop.language import translate

_ROLE = re.compile(r"^(?:extract|keyword|query)_")
_SETTING = re.compile(r"(?<![\w/\\.-])(?:\w+_llm_\w+ or )?([a-z]+(?:_[a-z]+)+)(?![\w/\\=-]|\.\w)")


class Caption(NamedTuple):
    label: str
    hint: str = ""


def caption(name: str) -> Caption:
    return _captions()[_ROLE.sub("", name)]


def choice_name(value: object) -> str:
    from minirag_core import BINDINGS

    names: dict[object, str] = {
        None: translate("Settings", "Same as default"),
        "builtin": translate("Settings", "Built in"),
        "llama_cpp": translate("Settings", "A GGUF file on this computer"),
        "openai": translate("Settings", "An OpenAI-compatible server"),
        "english": translate("Settings", "English (90 MB)"),
        "multilingual": translate("Settings", "Many languages (470 MB)"),
        "answers": translate("Settings", "For answers"),
        True: translate("Settings", "For answers and searches"),
        False: translate("Settings", "Never"),
    }
    return names.get(value) or BINDINGS[str(value)].label


def with_labels(message: str) -> str:
    """The engine's advice names settings as the command line does. Here they go by their labels."""

    def label(found: re.Match[str]) -> str:
        known = _captions().get(_ROLE.sub("", found[1]))
        return f"“{known.label}”" if known else found[0]

    return _SETTING.sub(label, message)


def _captions() -> dict[str, Caption]:
    binding = Caption(translate("Settings", "Runs with"))
    model = Caption(translate("Settings", "Model"))
    host = Caption(translate("Settings", "Address"))
    timeout = Caption(
        translate("Settings", "Time-out"), translate("Settings", "Seconds that a server may stay silent.")
    )
    shared = {"binding": binding, "model": model, "binding_host": host, "timeout": timeout}
    return {f"{use}_{part}": each for use in ("llm", "embedding", "rerank") for part, each in shared.items()} | {
        "max_async_llm": Caption(translate("Settings", "Calls at once")),
        "azure_openai_api_version": Caption(translate("Settings", "API version")),
        "llm_context_tokens": Caption(
            translate("Settings", "Context window"),
            translate("Settings", "Tokens that a model can hold. A token is about three quarters of a word."),
        ),
        "answer_tokens": Caption(translate("Settings", "Longest answer"), translate("Settings", "In tokens.")),
        "prompt_evidence_tokens": Caption(
            translate("Settings", "Evidence to read"),
            translate("Settings", "Tokens of your documents that the model reads for an answer. More is slower."),
        ),
        "embedding_dim": Caption(
            translate("Settings", "Vector width"), translate("Settings", "If set, other widths are refused.")
        ),
        "embedding_context_tokens": Caption(
            translate("Settings", "Longest input"), translate("Settings", "In tokens. Longer passages go in parts.")
        ),
        "chunk_size": Caption(
            translate("Settings", "Passage size"),
            translate("Settings", "In tokens. Short passages suit small models."),
        ),
        "chunk_overlap_size": Caption(
            translate("Settings", "Overlap"),
            translate("Settings", "Tokens of whole sentences that neighbours share."),
        ),
        "top_k": Caption(
            translate("Settings", "Candidates"), translate("Settings", "About how many passages each index offers.")
        ),
        "chunk_top_k": Caption(
            translate("Settings", "Most passages"), translate("Settings", "The most that one question brings back.")
        ),
        "cosine_threshold": Caption(
            translate("Settings", "Least likeness"),
            translate("Settings", "From 0 to 1. A search by meaning drops passages that are less like the question."),
        ),
        "context_tokens": Caption(
            translate("Settings", "Text to find"), translate("Settings", "Tokens of passages found for a question.")
        ),
        "max_total_tokens": Caption(
            translate("Settings", "Overall limit"),
            translate("Settings", "Tokens of that text, and of a prompt together with its answer."),
        ),
        "enable_rerank": Caption(
            translate("Settings", "Use it"),
            translate("Settings", "The built-in one knows English only. For other languages, choose Never."),
        ),
    }
