"""Model files from the Hugging Face hub. A file that is already here costs no network call."""

from pathlib import Path

from minirag_core.errors import ModelError
from minirag_core.models.proxy import normalize_proxy_variables

# Users set HF_HUB_*_TIMEOUT very high to disable it. httpcore2 passes it to `epoll`, which overflows at 2**31 ms.
_MAX_TIMEOUT_SECONDS = 2**31 // 1000


def fetch(repository: str, filename: str) -> Path:
    """Return a file of a hub repository, or of a local folder given in its place."""
    if Path(repository).is_absolute():
        return Path(repository, filename)
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    cached = try_to_load_from_cache(repository, filename)
    if isinstance(cached, str):
        return Path(cached)
    normalize_proxy_variables()
    try:
        return Path(hf_hub_download(repository, filename))
    except Exception as error:  # the hub client lets through the errors of its HTTP and file libraries
        raise ModelError(
            f"{filename} of the model {repository} could not be downloaded. "
            f"It is needed once: check the name and the connection to huggingface.co. ({error})"
        ) from error
