"""Giving freed memory back to the system."""

import ctypes
import sys


def release_memory() -> None:
    """glibc keeps what large arrays have freed, in gaps that later ones do not fit."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
