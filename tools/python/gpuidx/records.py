"""Python's values as a line of JSON Lines would have them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

import numpy as np


def unwrapped(value: Any) -> Any:
    """What a scalar of Arrow's, or an array or tensor of no dimensions, holds."""
    if hasattr(value, "as_py"):
        return value.as_py()
    if getattr(value, "ndim", None) == 0 and not isinstance(value, np.floating | np.datetime64):
        return value.item()
    return value


def is_missing(value: object) -> bool:
    """None, any NaN, and the NA and NaT of pandas."""
    held = unwrapped(value)
    if isinstance(held, int | Iterable):
        return False
    unequal = held != held  # which for NA is NA
    return held is None or unequal is held or bool(unequal)


def json_scalar(value: object) -> str | bytes | None:
    """The text of a string, a number or a truth value. A missing value's is empty."""
    held = unwrapped(value)
    if isinstance(held, str | bytes):
        return held
    if is_missing(held):
        return ""
    if isinstance(held, int | float):
        return json.dumps(held)
    return str(held) if isinstance(held, Number) else None


def as_name(value: object) -> str:
    """An id. A list or a dict is none, and such as a UUID or a date is its str()."""
    held = unwrapped(value)
    text = json_scalar(held)
    if text is None:
        return "" if isinstance(held, Iterable) else str(held)
    return text.decode(errors="replace") if isinstance(text, bytes) else text


def as_label(value: object) -> str:
    name = as_name(value)
    if not name and json_scalar(value) is None:
        raise TypeError(f"expected one label, not a {type(value).__name__}")
    return name


def is_text(value: object) -> bool:
    return isinstance(value, str | bytes) or is_missing(value)


def as_utf8(text: object) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="surrogatepass")
    if isinstance(text, bytes):
        return text
    if is_missing(text):
        return b""
    raise TypeError(f"expected a text, not a {type(text).__name__}")


def require_list(items: object, of: str) -> None:
    """Refuses what would iterate as its letters, keys or columns' names."""
    if isinstance(items, str | bytes | Mapping) or hasattr(items, "columns"):
        raise TypeError(f"expected a list of {of}, not a {type(items).__name__}")
