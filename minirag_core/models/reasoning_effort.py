"""Chooses the next `reasoning_effort` to request after a server has rejected one."""

import re

EFFORTS = ("none", "minimal", "low", "medium", "high")  # ascending
_REASONING = re.compile(r"reasoning", re.IGNORECASE)
_UNKNOWN_PARAMETER = re.compile(
    r"(?:unrecogni[sz]ed|unknown|unsupported|unexpected|extra)\W+(?:\w+ )?(?:argument|parameter|field|input)",
    re.IGNORECASE,
)


def choose_next_effort(rejected_effort: str, error_message: str) -> str | None:
    """Return the lowest effort that may be accepted, or None if the error is not about the parameter's value.

    That is the lowest higher one that `error_message` lists, or else the next higher one.
    """
    higher_efforts = EFFORTS[EFFORTS.index(rejected_effort) + 1 :]
    is_value_quoted = re.search(f"['\"`]{rejected_effort}['\"`]", error_message)
    if not (is_value_quoted or _REASONING.search(error_message)) or _UNKNOWN_PARAMETER.search(error_message):
        return None
    listed_efforts = [effort for effort in higher_efforts if re.search(rf"\b{effort}\b", error_message)]
    return next(iter(listed_efforts or higher_efforts), None)
