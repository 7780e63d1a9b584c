"""The MiniRAG engine. Its public names are in `__init__.pyi`; the modules under it may change freely."""

import os

import lazy_loader

# onnxruntime starts its telemetry as it is imported, before it could be told not to.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Each name is imported when it is first used, so that a window can be up before the heavy libraries are.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
