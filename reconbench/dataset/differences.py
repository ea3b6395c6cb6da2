"""Where two JSON values part, in words."""

import reprlib
from typing import Any

_ABSENT = object()
_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


def first_difference(path: str, stored: Any, right: Any, source: str) -> str:
    """Say where two unequal JSON values first part, as in `fields.entries[2].amount`."""
    if isinstance(stored, dict) and isinstance(right, dict):
        for key in right | stored:
            if (ours := stored.get(key, _ABSENT)) != (theirs := right.get(key, _ABSENT)):
                return first_difference(f"{path}.{key}".lstrip("."), ours, theirs, source)
    if isinstance(stored, list) and isinstance(right, list):
        if len(stored) != len(right):
            return f"{path} has {len(stored)} items, and {source} gives {len(right)}"
        for index, (ours, theirs) in enumerate(zip(stored, right, strict=True)):
            if ours != theirs:
                return first_difference(f"{path}[{index}]", ours, theirs, source)
    if isinstance(stored, str) and isinstance(right, str) and len(right) > _SHORT.maxstring:
        pairs = enumerate(zip(stored, right, strict=False))
        at = next((at for at, (a, b) in pairs if a != b), min(len(stored), len(right)))
        near = slice(max(0, at - 20), at + 20)
        return f"{path} has {stored[near]!r}, and {source} gives {right[near]!r}"
    shown = ["nothing" if value is _ABSENT else _SHORT.repr(value) for value in (stored, right)]
    return f"{path} is {shown[0]}, and {source} gives {shown[1]}"
