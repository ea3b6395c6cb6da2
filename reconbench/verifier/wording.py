"""Lists and sentences, as both kinds' rationales write them."""

from collections.abc import Iterable


def listed(words: Iterable[str], last: str = "and") -> str:
    *first, final = dict.fromkeys(words)
    return f"{', '.join(first)} {last} {final}" if first else final


def sentence(*clauses: str) -> str:
    """Of the clauses that are not empty. The first must start with a word of ours, or an id."""
    text = "; ".join(filter(None, clauses))
    return f"{text[0].upper()}{text[1:]}." if text else ""
