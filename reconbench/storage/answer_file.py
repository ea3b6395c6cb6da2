"""The file in which an agent or a program leaves its answer. Nothing about it can be trusted."""

from pathlib import Path

ANSWER_FILE = "answer.json"
LARGEST_ANSWER = 2**26


def is_plain_file(path: Path) -> bool:
    """A link could lead to the true answer, and a pipe or a huge file would stall the grader."""
    return not path.is_symlink() and path.is_file() and path.stat().st_size <= LARGEST_ANSWER


def answer_text(content: bytes) -> str:
    """Return the text that is graded, as a model's reply would be."""
    return content.decode("utf-8-sig", "replace")


def read_answer(path: Path) -> str | None:
    return answer_text(path.read_bytes()) if is_plain_file(path) else None
