"""Reads a period's answer from a model's raw reply. docs/prompts.md says what counts."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from reconbench.prompts.replies import (
    SECOND_THOUGHT,
    before_reasoning,
    final_text,
    is_aside,
    lead_in,
)

_KEYS = ("groups", "open")
_LIST_STARTS = re.compile(r"""\b(groups|open)["']?\s{0,20}:\s{0,100}\[""", re.I)
_STRING = r""""(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'"""
_COMMENT = r"//[^\n]*|/\*(?:(?!\*/)[\s\S]){0,2000}+\*/"
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|\\.|```|[\[\]{{}}]")
_NOT_JSON = re.compile(rf"({_STRING}|\\.)|{_COMMENT}|\b([A-Za-z_]\w*+)(\s*+:)?")
_PYTHON = {"true": "True", "false": "False", "null": "None", "None": "None"}
_MARKED_FINAL = re.compile(r"<(?:final_?)?answer>|\\boxed|\bfinal[ _](?:answer|json|output)", re.I)
# JSON as a string in a tool call, or with LaTeX's braces.
_ESCAPED = re.compile(r"""\\(?:\{\s*["']|")(?:groups|open)\b""")
_OPENS_THE_REPLY = re.compile(r"""\s*(?:<answer>\s*)?(?:```\w*\s*)?\{\s*["']?""")


@dataclass(frozen=True)
class PeriodReply:
    """A reply's `answer`, if it has one. An entry that can't be read stays in it as text.

    It is `strict` if it is the JSON asked for, and `incomplete` if one of its lists never closes.
    """

    answer: dict[str, Any] | None = None
    strict: bool = False
    incomplete: bool = False


@dataclass
class _Attempt:
    """The lists of one object in a reply, which may hold drafts before its answer."""

    start: int
    end: int = 0
    lists: dict[str, list[Any]] = field(default_factory=dict)
    incomplete: bool = False

    def brace(self, text: str) -> int:
        """Return where the object opens."""
        found = text.rfind("{", max(0, self.start - 100), self.start)
        return self.start if found < 0 else found

    @property
    def has_entries(self) -> bool:
        return any(not isinstance(one, str) for each in self.lists.values() for one in each)


def parse_period_answer(output: str | None, *, cut_off: bool = False) -> PeriodReply:
    """Read the last answer in a reply. One that breaks off keeps its complete entries.

    If it is `cut_off` at the token limit, an answer amid its prose is only a draft.
    """
    text = final_text(output)
    if (whole := _strict(text)) is not None:
        return PeriodReply(whole, strict=True)
    if _ESCAPED.search(text):
        text = re.sub(r'\\([{}"_])', r"\1", text).replace("\\n", "\n")
    if not _LIST_STARTS.search(text):
        text, cut_off = before_reasoning(output), True
    attempts = list(_attempts(text))
    if cut_off:
        attempts = _without_drafts(attempts, text)
    if not attempts:
        return PeriodReply()
    # An outline such as {"groups": [...]}, or a list in a closing remark, is not a new answer.
    *earlier, last = _meant([one for one in attempts if one.has_entries] or attempts, text)
    if earlier and earlier[-1].lists.keys().isdisjoint(last.lists):
        # The groups and the open items came as two objects.
        return PeriodReply(earlier[-1].lists | last.lists, incomplete=last.incomplete)
    if earlier and re.search(r"\}\W*or\W*$", text[earlier[-1].end : last.start], re.I):
        return PeriodReply()
    return PeriodReply(last.lists, incomplete=last.incomplete)


def _meant(attempts: list[_Attempt], text: str) -> list[_Attempt]:
    """Drop what only might have been, and what follows a final answer that stands."""
    own = [one for one in attempts if not is_aside(text, one.brace(text))] or attempts
    for index, (one, following) in enumerate(pairwise(own)):
        is_marked = _MARKED_FINAL.search(lead_in(text, one.brace(text)))
        rest = (text, one.end, own[-1].start)
        is_repeated = not one.lists.keys().isdisjoint(following.lists)
        stands = is_marked and not (_MARKED_FINAL.search(*rest) or SECOND_THOUGHT.search(*rest))
        if stands and is_repeated:
            return own[: index + 1]
    return own


def _without_drafts(attempts: list[_Attempt], text: str) -> list[_Attempt]:
    """Keep the attempts that open the reply, or that only their own closing brace follows."""
    last_inner_brace = text.rfind("}", 0, -1)
    opening = _OPENS_THE_REPLY.match(text)
    return [
        one
        for one in attempts
        if one.incomplete or one.end > last_inner_brace or (opening and opening.end() == one.start)
    ]


def _no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice")
    return found


def _strict(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text, object_pairs_hook=_no_key_twice)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict):
        return None
    lists = [value[key] for key in _KEYS if key in value]
    return value if lists and all(isinstance(one, list) for one in lists) else None


def _attempts(text: str) -> Iterator[_Attempt]:
    attempt = None
    while found := _LIST_STARTS.search(text, attempt.end if attempt else 0):
        key = found[1].lower()
        if attempt and _is_another_object(text[attempt.end : found.start()], key in attempt.lists):
            yield attempt
            attempt = None
        attempt = attempt or _Attempt(found.start())
        entries, attempt.end, attempt.incomplete = _entries(text, found.end())
        attempt.lists.setdefault(key, []).extend(entries)
    if attempt:
        yield attempt


def _is_another_object(between: str, repeats_a_key: bool) -> bool:
    if repeats_a_key:
        return bool(between.strip(" \t\r\n,\"'"))
    depth = 0
    for brace in re.findall("[{}]", between):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return True
    return False


def _entries(text: str, start: int) -> tuple[list[Any], int, bool]:
    """Read a list from just inside its bracket. Return its entries, its end, and if it is open."""
    entries: list[Any] = []
    depth, opened = 0, start
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        if mark == "```":
            return entries, token.end(), True
        if mark in ("[", "{"):
            opened = opened if depth else token.start()
            depth += 1
        elif mark in ("]", "}"):
            if not depth:
                return entries, token.end() if mark == "]" else token.start(), False
            depth -= 1
            if not depth:
                entries.append(_entry(text[opened : token.end()]))
        elif not depth and mark[0] in "\"'" and mark[1:-1].strip(". …"):
            entries.append(mark[1:-1])
    return entries, len(text), True


def _entry(text: str) -> Any:
    """Read JSON, or what models write for it: comments, bare keys, single quotes, a last comma."""
    try:
        return json.loads(text, object_pairs_hook=_no_key_twice)
    except json.JSONDecodeError:
        pass
    except (ValueError, RecursionError):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(_NOT_JSON.sub(_as_python, text))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text


def _as_python(found: re.Match[str]) -> str:
    string, word, colon = found.groups()
    return string or (_PYTHON.get(word, repr(word)) + (colon or "") if word else "")
