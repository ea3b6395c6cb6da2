"""Write lists and sentences, for both kinds' evidence and rationales."""

from collections.abc import Iterable, Sequence

_MOST_IDS = 8


def listed(words: Iterable[str], last: str = "and") -> str:
    """Join the distinct words, as in "a, b and c"."""
    *first, final = dict.fromkeys(words)
    return f"{', '.join(first)} {last} {final}" if first else final


def sentence(*clauses: str) -> str:
    """Join the clauses that are not empty. The first must start with a word of ours or an id."""
    text = "; ".join(filter(None, clauses))
    return f"{text[0].upper()}{text[1:]}." if text else ""


def some(ids: Sequence[str], between: str = ", ") -> str:
    """Join some ids, and only count the rest if there are many."""
    if len(ids) <= _MOST_IDS:
        return between.join(ids)
    return f"{between.join(ids[: _MOST_IDS - 2])}{between}{len(ids) - _MOST_IDS + 2:,} more"
