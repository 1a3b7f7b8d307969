"""Users' names as file names, and in a CSV file that a spreadsheet may open."""

import hashlib
import re

_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?!\d+(?:\.\d+)?(?: dB)?$))")


def file_name(name: str) -> str:
    """A name that is safe on every system, and different for different names."""
    safe = re.sub(r"[^\w.+-]+", "_", name).strip("._-")[:100]
    return name if safe == name else f"{safe}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def csv_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def plain_text(text: str) -> str:
    """The inverse of `csv_text`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
