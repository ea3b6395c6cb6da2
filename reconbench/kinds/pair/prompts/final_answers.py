"""Where a reply that names several labels says which one it means."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from reconbench.prompts.replies import SECOND_THOUGHT
from reconbench.taxonomy import ESCALATE, LABELS

ANSWERS = (*LABELS, ESCALATE)
SPELLED = "|".join(answer.replace("_", r"(?:\\?_|[ -])") for answer in ANSWERS)

_LONGEST = 600

_ANSWER_TAG = "answer|final[_ -]?answer|final|label|solution|result|verdict|output|response"
_ENCLOSED = re.compile(
    rf"(?<!\x22)<({_ANSWER_TAG})(?: \w+=[^<>\n]{{1,60}})?>"
    rf"(?P<tagged>(?:(?!<\1>).){{0,{_LONGEST}}}?)(?:</\1>|\Z)"
    rf"|\\(?:boxed|fbox)\s*\{{(?P<boxed>(?:[^{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}){{0,{_LONGEST}}})\}}"
    r"|(?:<\|begin_of_box\|>|\[(?:final.)?answer\]|<parameter(?:=| name=)\W?(?:label|answer)\W?>)"
    rf"(?P<box>.{{0,{_LONGEST}}}?)(?:<\|end_of_box\|>|\[/\w+\]|</parameter>)",
    re.I | re.S,
)
_LATEX = re.compile(r"\\(?:text|math)\w*|\\(?=\W|_)")
_NOUN = "answer|label|verdict|decision|classification|result|output|response|json"
_LEADS_ON = (
    r"(?: \([\w ]{1,20}\))?[*_`\x22\s]{0,8}"
    r"(?:[:=|\-–—→]|\b(?:is|(?:will|must|should) be)\b:?|\n)[*_`:\s]*"
)
_FINAL = re.compile(
    rf"\b(?:final|corrected|revised)(?:[ _](?:{_NOUN})\b{_LEADS_ON}|[*_]{{0,3}}:[*_`\s]*)"
    r"|\bfinal answer would be\b[*_`:\s]*|最[终終]答案[*\s]{0,8}[:\uff1a是为][*_`\s]*"
    # A correction in the reply's last words.
    r"|\b(?:correction:|(?:actually|wait|sorry)\b(?:(?!\b(?:if|without|had|only)\b).){0,60}?"
    r"\b(?:it is|it's|should be|must be))"
    rf"[*`\s]{{1,8}}(?=(?:an? )?[*`]{{0,3}}(?:{SPELLED})\W{{0,9}}\Z)",
    re.I,
)
_PLAIN = re.compile(
    rf"\b(?:{_NOUN}|conclusion)\b{_LEADS_ON}|\b(?:classify|label) (?:this|it) as [*_`]*", re.I
)
# These also end one step of the work.
_STEP_MARK = re.compile(r"(?:final.|<)(?:result|output)", re.I)
_OBJECT = re.compile(rf"(?:```\w*\s*|json\s*)?\{{[^{{}}]{{0,{_LONGEST}}}(?:\}}|\Z)")
_KEYED_OBJECT = re.compile(
    r"""\{(?=[^{}]{0,2000}?["']label["']\s*:)[^{}]{0,4000}+(?:\}|\Z)""", re.I
)
_LINE_AND_LIST = re.compile(rf".*(?:\n[-*•\d. ]{{1,6}}(?:{SPELLED})[*. ]*$)*", re.M)


class Marked(NamedTuple):
    """A stretch of a reply that is put forward as its answer, and where it stands."""

    text: str
    start: int
    end: int

    def may_end_a_step(self, reply: str) -> bool:
        return bool(_STEP_MARK.match(reply, self.start))

    def is_reconsidered(self, reply: str) -> bool:
        return bool(SECOND_THOUGHT.search(self.text + reply[self.end : self.end + _LONGEST]))


def marked_answers(reply: str, *, as_final: bool) -> list[Marked]:
    """The last few, latest first: in tags, a box or after "final answer"; else after "answer"."""
    leads = (_FINAL if as_final else _PLAIN).finditer(reply)
    found = [_following(reply, lead) for lead in deque(leads, 20)]
    for one in deque(_ENCLOSED.finditer(reply) if as_final else (), 20):
        text = one["tagged"] or one["box"] or _LATEX.sub("", one["boxed"] or "")
        found.append(Marked(text.strip(), *one.span()))
    return latest_first(found)


def latest_first(marks: Iterable[Marked]) -> list[Marked]:
    return sorted(marks, key=lambda one: (one.end, one.start), reverse=True)


def _following(reply: str, lead: re.Match[str]) -> Marked:
    if found := _OBJECT.match(reply, lead.end()):
        return Marked(found[0], lead.start(), found.end())
    line = _LINE_AND_LIST.findall(reply, lead.end(), lead.end() + _LONGEST)[0]
    return Marked(_LATEX.sub("", line), lead.start(), lead.end() + len(line))


def keyed_objects(reply: str) -> list[Marked]:
    """The last few objects with a "label" key, latest first."""
    return [Marked(one[0], *one.span()) for one in deque(_KEYED_OBJECT.finditer(reply), 20)][::-1]


def closing_answer(reply: str) -> Marked:
    """The reply's last object if it ends with one, or else its last line but for a confidence."""
    text = reply.rstrip("`*. \r\n\t")
    start = text.rfind("{" if text.endswith("}") else "\n")
    if start > 0 and text[start:].lstrip("\n*_- ").lower().startswith("confidence"):
        start = text.rfind("\n", 0, len(text[:start].rstrip()))
    last = text[max(start, 0) :].strip()
    return Marked(last, len(text) - len(last), len(text))
