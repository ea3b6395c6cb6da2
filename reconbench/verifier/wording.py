"""Lists and sentences, as both kinds' rationales write them."""

from collections.abc import Iterable, Sequence

_MOST_IDS = 8


def listed(words: Iterable[str], last: str = "and") -> str:
    *first, final = dict.fromkeys(words)
    return f"{', '.join(first)} {last} {final}" if first else final


def sentence(*clauses: str) -> str:
    """Of the clauses that are not empty. The first must start with a word of ours, or an id."""
    text = "; ".join(filter(None, clauses))
    return f"{text[0].upper()}{text[1:]}." if text else ""


def some(ids: Sequence[str], between: str = ", ") -> str:
    if len(ids) <= _MOST_IDS:
        return between.join(ids)
    return f"{between.join(ids[: _MOST_IDS - 2])}{between}{len(ids) - _MOST_IDS + 2:,} more"
