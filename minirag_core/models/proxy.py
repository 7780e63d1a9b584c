"""Adapts the proxy environment variables to the HTTP clients that download models."""

import os
import re

_PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy")


def normalize_proxy_variables() -> None:
    """Rewrite `socks://`, which desktop environments export and httpx rejects, as `socks5h://`.

    The environment is changed because huggingface_hub creates its own clients, and recreates them after an error.
    """
    for name, url in list(os.environ.items()):
        if name.lower() in _PROXY_VARIABLES:
            os.environ[name] = re.sub(r"(?i)^socks://", "socks5h://", url)
