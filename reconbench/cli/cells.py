"""Text from a user's file, as a cell of a CSV that a spreadsheet will open."""

from reconbench.terminal import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_cell(text: str | None) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe for text, never for a formula."""
    text = printable(text or "")
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
