"""Reads a label and a confidence from a model's raw reply. docs/prompts.md has examples."""

import json
import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reconbench.prompts.replies import (
    SECOND_THOUGHT,
    after_last_marker,
    before_reasoning,
    final_text,
    has_finished_reasoning,
    is_aside,
    lead_in,
)
from reconbench.taxonomy import ESCALATE, LABELS

_ANSWERS = (*LABELS, ESCALATE)
_SPELLED = "|".join(answer.replace("_", r"(?:\\?_|[ -])") for answer in _ANSWERS)

_LONGEST_MARKED = 600

_ANSWER_TAG = "answer|final[_ -]?answer|final|label|solution|result|verdict|output|response"
_ENCLOSED = re.compile(
    rf"(?<!\x22)<({_ANSWER_TAG})(?: \w+=[^<>\n]{{1,60}})?>"
    rf"(?P<tagged>(?:(?!<\1>).){{0,{_LONGEST_MARKED}}}?)(?:</\1>|\Z)"
    r"|\\(?:boxed|fbox)\s*"
    rf"\{{(?P<boxed>(?:[^{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}){{0,{_LONGEST_MARKED}}})\}}"
    r"|(?:<\|begin_of_box\|>|\[(?:final.)?answer\]|<parameter(?:=| name=)\W?(?:label|answer)\W?>)"
    rf"(?P<box>.{{0,{_LONGEST_MARKED}}}?)(?:<\|end_of_box\|>|\[/\w+\]|</parameter>)",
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
    rf"[*`\s]{{1,8}}(?=(?:an? )?[*`]{{0,3}}(?:{_SPELLED})\W{{0,9}}\Z)",
    re.I,
)
_PLAIN = re.compile(
    rf"\b(?:{_NOUN}|conclusion)\b{_LEADS_ON}|\b(?:classify|label) (?:this|it) as [*_`]*", re.I
)
# These also end one step of the work.
_STEP_MARK = re.compile(r"(?:final.|<)(?:result|output)", re.I)
_OBJECT = re.compile(rf"(?:```\w*\s*|json\s*)?\{{[^{{}}]{{0,{_LONGEST_MARKED}}}(?:\}}|\Z)")
_KEYED_OBJECT = re.compile(
    r"""\{(?=[^{}]{0,2000}?["']label["']\s*:)[^{}]{0,4000}+(?:\}|\Z)""", re.I
)
_LINE_AND_LIST = re.compile(rf".*(?:\n[-*•\d. ]{{1,6}}(?:{_SPELLED})[*. ]*$)*", re.M)


_FENCE = re.compile(r"```(?:json\w*|[a-z]+(?=\r?\n))?")

_LABEL_KEY = re.compile(
    r"""(?:["']label["']|\{\s{0,20}label|^\W{0,5}label\**)\s*:\s*""", re.I | re.M
)
_VALUE_END = re.compile(r"""[{}]|\n\s*\n|[,\n]\s{0,20}["']?\w{1,40}["']?\s{0,20}:""")
_LONGEST_VALUE = 500
_NAMED = re.compile(rf"\b(?:{_SPELLED})\b", re.I | re.A)
_ALONE = re.compile(
    rf"\W{{0,20}}(?:(?:label|answer)\W{{1,20}})?({_SPELLED})\W{{0,20}}", re.I | re.A
)
_DENIAL_BEFORE = re.compile(
    r"(?:\b(?:no[nt]?|never|mis|un|cannot|anything but|other than)|n't)"
    r"(?: (?:an?|be|quite|exact|full|\w+ly))*[ *`\"'-]*$",
    re.I,
)
_DENIAL_AFTER = re.compile(r""" (?:not found|fail)|["'*]{0,3} ?[:=] ?false\b""", re.I)
_WORD_BEFORE = re.compile(r"([A-Za-z]+)[ -]$")
_LEADS_TO_A_LABEL = ("a", "an", "as", "be", "is", "s", "so", "answer", "label")
_CONTEXT = 40
_LEADING = re.compile(rf"\W{{0,20}}(?:an? )?({_SPELLED})\b(?P<rest>.*)", re.I | re.A | re.S)
_OR = r"or|and|nor|vs|else|either|also|maybe|perhaps|possibly|alternatively|otherwise"
_SHARE = re.compile(r" ?\((?:\d+ ?%|0\.\d+)\)")
_NOT_ANOTHER = re.compile(rf",? (?:and )?(?:not|rather than) (?:an? )?\W{{0,3}}(?:{_SPELLED})\b")
_HEDGE_AFTER = re.compile(rf"""[\s*`"'(,]*(?:(?:{_OR})\b|[.;] otherwise|[/|?]|-\w)""", re.I)
_HEDGE_BEFORE = re.compile(rf"\b(?:{_OR})\b\W*$", re.I)
_ONLY_A_LIST = re.compile(r"(?:\W|\d|_|label|confidence|json)*", re.I)
_OPENS_WITH_LABEL_KEY = re.compile(r"""\W*(?:json\W*)?label["'*]*\s*:[^\n{}]*""", re.I)
_OPENS_WITH_LABEL = re.compile(rf"\W{{0,9}}({_SPELLED})[*`.]*(?:\s*\n|,? (?:because|since)\b)")
# A label at the top may be only the heading of the first rule that is tried.
_GOES_ON_LOOKING = re.compile(
    rf"{SECOND_THOUGHT.pattern}|\b(?:next|check|not appl\w+|not fire|ruled out)\b|: no\b", re.I
)
_ENDS_A_SENTENCE = re.compile(r"""[*`"')]*[.!]""")
_WORD = re.compile("[a-z]{2}|[A-Z][a-z]")
_GIVES_UP = re.compile(
    r"\W*(?:I )?(?:can(?:no|')t|unable|not sure|(?:unknown|unclear|undetermined)\W*$)", re.I
)
# So much of the end of a reply is searched for its final answer.
_TAIL = 200_000
_CONFIDENCE = re.compile(
    r"""confidence["'*]{0,3}\s{0,20}[:=][\s"'*]{0,20}((?>\d*\.\d+|\d+)(?:e-?\d+)?+)"""
    r"(?![.,]\d|(?<=\D0)\.| ?/)( ?%)?",
    re.I | re.A,
)


@dataclass(frozen=True)
class Answer:
    """A reply's `label`, if it gives just one. It is `strict` if it is the JSON asked for."""

    label: str | None = None
    confidence: float | None = None
    strict: bool = False


class _Marked(NamedTuple):
    """A stretch of a reply that is put forward as its answer, and where it stands."""

    text: str
    start: int
    end: int

    def may_end_a_step(self, reply: str) -> bool:
        return bool(_STEP_MARK.match(reply, self.start))

    def is_reconsidered(self, reply: str) -> bool:
        return bool(SECOND_THOUGHT.search(self.text + reply[self.end : self.end + _LONGEST_MARKED]))


def parse_answer(output: str | None, *, cut_off: bool = False) -> Answer:
    """Read a reply. Reasoning is dropped, and of several labels only a final answer counts.

    If it is `cut_off` at the token limit, a label that it only mentions is no answer.
    """
    text = final_text(output)
    if answer := _strict(text):
        return answer
    tail = text[-_TAIL:]
    if not _NAMED.search(tail) and _NAMED.search(earlier := before_reasoning(output)[-_TAIL:]):
        return _before_the_cut(earlier, has_reasoned=True)
    if cut_off:
        return _before_the_cut(text, has_finished_reasoning(output))
    whole, final = _lenient(text), _final(tail)
    if final is not None:
        return whole if whole.label == final.label else final
    last_part = after_last_marker(tail)
    if len(last_part) < len(tail) and (answer := _lenient(last_part)).label:
        return whole if whole.label == answer.label else answer
    if whole.label is None and not _LABEL_KEY.search(text):
        plain = _marked_answers(tail, as_final=False)
        own = [one for one in plain if not is_aside(tail, one.start)]
        return _latest(_latest_first([*own, *_marked_answers(tail, as_final=True)]), tail)
    return whole


def _strict(text: str) -> Answer | None:
    try:
        # Pairs, since a dict would hide a second "label".
        pairs = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    if not isinstance(pairs, tuple) or len(_LABEL_KEY.findall(text)) != 1:
        return None
    label, confidence = dict(pairs).get("label"), dict(pairs).get("confidence")
    if label not in _ANSWERS or len(dict(pairs)) < len(pairs):
        return None
    if confidence is None:
        return Answer(label, None, strict=True)
    if type(confidence) in (int, float) and 0 <= confidence <= 1:
        return Answer(label, float(confidence), strict=True)
    return None


def _lenient(text: str) -> Answer:
    text = _FENCE.sub(" ", text).strip()
    labels = _in_label_keys(text) if _LABEL_KEY.search(text) else _in_prose(text)
    return Answer(labels.pop(), _confidence(text)) if len(labels) == 1 else Answer()


def _final(text: str) -> Answer | None:
    """Return the answer that a reply marks as final, corrects itself to or closes with, if any.

    A hedge there is no answer.
    """
    marks, objects = _final_marks(text), _own_objects(text)
    if objects and not SECOND_THOUGHT.search(text, objects[0].end):
        marks = [one for one in marks if one.start < objects[0].end or not one.may_end_a_step(text)]
    latest = max((*marks[:1], *objects[:1]), key=lambda one: one.end, default=None)
    closing = _closing_answer(text)
    if (not marks or marks[0].end <= closing.start) and _is_an_answer(closing, objects, text):
        return answer if (answer := _lenient(closing.text)).label else None
    if latest is None or latest in marks:
        return latest and _latest(marks, text)
    earlier = marks[:1] or objects[1:2]
    is_correction = earlier and SECOND_THOUGHT.search(text, earlier[0].start, latest.start)
    return _lenient(latest.text) if marks or is_correction else None


def _before_the_cut(text: str, has_reasoned: bool) -> Answer:
    """Return the answer of a reply that was cut off, if it was given outright and then stood."""
    tail = text[-_TAIL:]
    given = _final_marks(tail)
    given += [one for one in _own_objects(tail) if has_reasoned or not lead_in(tail, one.start)]
    if has_reasoned:
        given += [one for one in _marked_answers(tail, as_final=False) if _NAMED.match(one.text)]
    given = _latest_first(given)
    if given and not given[0].is_reconsidered(tail):
        return _latest(given, tail)
    if opening := _OPENS_WITH_LABEL_KEY.match(text[:_LONGEST_VALUE]):
        return _lenient(opening[0])
    stands = _OPENS_WITH_LABEL.match(text) and not _GOES_ON_LOOKING.search(text)
    return _lenient(text) if stands else Answer()


def _marked_answers(reply: str, *, as_final: bool) -> list[_Marked]:
    """Return the last few marked answers, the latest first.

    A final one stands in tags, in a box or after "final answer", and another after "answer".
    """
    leads = (_FINAL if as_final else _PLAIN).finditer(reply)
    found = [_following(reply, lead) for lead in deque(leads, 20)]
    for one in deque(_ENCLOSED.finditer(reply) if as_final else (), 20):
        text = one["tagged"] or one["box"] or _LATEX.sub("", one["boxed"] or "")
        found.append(_Marked(text.strip(), *one.span()))
    return _latest_first(found)


def _latest_first(marks: Iterable[_Marked]) -> list[_Marked]:
    return sorted(marks, key=lambda one: (one.end, one.start), reverse=True)


def _following(reply: str, lead: re.Match[str]) -> _Marked:
    if found := _OBJECT.match(reply, lead.end()):
        return _Marked(found[0], lead.start(), found.end())
    line = _LINE_AND_LIST.findall(reply, lead.end(), lead.end() + _LONGEST_MARKED)[0]
    return _Marked(_LATEX.sub("", line), lead.start(), lead.end() + len(line))


def _keyed_objects(reply: str) -> list[_Marked]:
    """Return the last few objects with a "label" key, latest first."""
    return [_Marked(one[0], *one.span()) for one in deque(_KEYED_OBJECT.finditer(reply), 20)][::-1]


def _closing_answer(reply: str) -> _Marked:
    """Return the object that ends the reply, or else its last line that is not a confidence."""
    text = reply.rstrip("`*. \r\n\t")
    start = text.rfind("{" if text.endswith("}") else "\n")
    if start > 0 and text[start:].lstrip("\n*_- ").lower().startswith("confidence"):
        start = text.rfind("\n", 0, len(text[:start].rstrip()))
    last = text[max(start, 0) :].strip()
    return _Marked(last, len(text) - len(last), len(text))


def _final_marks(text: str) -> list[_Marked]:
    return [
        one
        for one in _marked_answers(text, as_final=True)
        if (_NAMED.search(one.text) or _GIVES_UP.match(one.text)) and not is_aside(text, one.start)
    ]


def _own_objects(text: str) -> list[_Marked]:
    """Return the objects that give a label as the reply's own."""
    objects = _keyed_objects(text)
    return [one for one in objects if _lenient(one.text).label and not is_aside(text, one.start)]


def _is_an_answer(closing: _Marked, objects: Sequence[_Marked], text: str) -> bool:
    line = closing.text
    if is_aside(text, closing.start) or _ends_a_list(text[: closing.start]):
        return False
    if (_LABEL_KEY.search if line[:1] == "{" else _LABEL_KEY.match)(line):
        return True
    # A bare label under the JSON that was asked for is a remark, unless it corrects that.
    is_remark = objects and not SECOND_THOUGHT.search(text, objects[0].end)
    return bool(_ALONE.fullmatch(line)) and not is_remark


def _latest(marks: Sequence[_Marked], text: str) -> Answer:
    """Return what the first of `marks` puts forward, unless that is one of two on offer."""
    if not marks:
        return Answer()
    last, answer = marks[0], _put_forward(marks[0].text)
    for other in (one for one in marks if one.start < last.start):
        if _put_forward(other.text).label not in (None, answer.label):
            # A mark within the other's own line corrects it.
            between = text[other.end : last.start] if other.end <= last.start else "."
            is_listed = not between.strip(" \n,$/") or _HEDGE_BEFORE.search(between)
            return Answer() if is_listed or is_aside(text, last.start) else answer
    return answer


def _ends_a_list(before: str) -> bool:
    """Say whether the label that follows is only one more of several."""
    recent = before[-_LONGEST_VALUE:]
    mentions = list(_NAMED.finditer(recent))
    if not mentions:
        return False
    last = mentions[-1]
    between, line = recent[last.end() :], recent[: last.start()].rpartition("\n")[2]
    was_prose = _ENDS_A_SENTENCE.match(between) and _WORD.search(line) and "\n" in between
    is_listed = _ONLY_A_LIST.fullmatch(between) and not was_prose
    return bool(is_listed or _HEDGE_BEFORE.search(between))


def _put_forward(text: str) -> Answer:
    """Read a marked answer. A label that opens it counts in any case, whatever reasons follow."""
    leading = _LEADING.match(text)
    if leading is None or _LABEL_KEY.search(text):
        return _lenient(_NOT_ANOTHER.sub("", text))
    label, rest = _canonical(leading[1]), _SHARE.sub("", leading["rest"])
    if _DENIAL_AFTER.match(rest) or (_HEDGE_AFTER.match(rest) and _NAMED.search(rest)):
        return Answer()
    second = _LEADING.match(re.sub(r"\n\d+\.", "\n", rest))
    if second and _canonical(second[1]) != label:
        opens_a_reason = _WORD.search(second["rest"]) and not rest.startswith((",", "\n"))
        if not opens_a_reason:
            return Answer()
    return Answer(label, _confidence(text))


def _in_label_keys(text: str) -> set[str]:
    """Return the labels under a "label" key, in JSON that may be broken or amid prose."""
    mentions = []
    for key in _LABEL_KEY.finditer(text):
        value = _VALUE_END.split(text[key.end() : key.end() + _LONGEST_VALUE], maxsplit=1)[0]
        for found in _NAMED.finditer(value):
            in_later_prose = "\n" in value[: found.start()] and not value.startswith("[")
            if _is_written_as_label(found[0]) or not in_later_prose:
                mentions.append(found)
    return _labels_of(mentions)


def _in_prose(text: str) -> set[str]:
    if alone := _ALONE.fullmatch(text):
        return {_canonical(alone[1])}
    return _labels_of([found for found in _NAMED.finditer(text) if _is_written_as_label(found[0])])


def _labels_of(mentions: Sequence[re.Match[str]]) -> set[str]:
    if any(map(_is_denied, mentions)) or all(map(_ends_a_phrase, mentions)):
        return set()
    return {_canonical(found[0]) for found in mentions}


def _is_written_as_label(spelling: str) -> bool:
    """In a sentence, "match" and "duplicate" are ordinary words."""
    return spelling.isupper() or "_" in spelling


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - _CONTEXT) : found.start()]


def _is_denied(found: re.Match[str]) -> bool:
    after = _DENIAL_AFTER.match(found.string, found.end())
    return bool(after or _DENIAL_BEFORE.search(_before(found)))


def _ends_a_phrase(found: re.Match[str]) -> bool:
    """FUZZY MATCH is a label of the model's own making, and "likely MATCH" is one of ours."""
    word = _WORD_BEFORE.search(_before(found))
    if word is None or "_" in found[0] or word[1].lower() in _LEADS_TO_A_LABEL:
        return False
    return word[1].isupper() or not found[0].isupper()


def _canonical(spelling: str) -> str:
    return re.sub("[^A-Z]+", "_", spelling.upper())


def _confidence(text: str) -> float | None:
    stated = {float(number) / (100 if sign else 1) for number, sign in _CONFIDENCE.findall(text)}
    return stated.pop() if len(stated) == 1 and max(stated) <= 1 else None
