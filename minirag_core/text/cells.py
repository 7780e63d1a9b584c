"""Text for a spreadsheet's cell."""

import re

# Spreadsheets pass over leading white space, and those for East Asia take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")


def safe_cell(text: str) -> str:
    """With an apostrophe in front, where a spreadsheet would run the text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text
