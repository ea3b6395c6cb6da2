"""The system prompts for periods. New wording needs a new version: a test pins each hash."""

from collections.abc import Collection, Mapping
from typing import Any

from reconbench.clauses import CLAUSES, DEFAULT_COSTS
from reconbench.prompts.parts import DESK, RATIONALE, Prompt, closed_object, number
from reconbench.task import FLAGS, REASONS

_JOB = (
    "Reconcile an account's month: put each ledger row and bank line in one group, or leave it "
    "open with a reason."
)
_ANSWER = (
    'Reply with JSON only: {"groups": [{"ledger": [ids], "bank": [ids], "flags": []}], '
    '"open": [{"id": id, "reason": reason}]}. What you leave out goes to a person.'
)
_GROUNDS = 'Begin each group and open item with "rationale": its grounds, on these values.'
_AT_THE_DESK = (
    "Work with the tools, several calls at a time if you like, and call finish when done. Only "
    "what you submit or leave open counts; the rest goes to a person."
)
_WIRE_TERMS = """\
A line is a booked entry, or a listed transaction of a batch, which also holds the batch's id. \
Its id is the bank's reference (after //, AcctSvcrRef), with /1, /2 in a batch. Codes decide: fee \
NCHG, CHRG; interest NINT, INTR; return NRTI, RC, RD, RvslInd, RtrInf; included charges /CHGS/, \
ChrgInclInd. Join wrapped lines and ?nn subfields. Free text names no party."""
_FIELDS_TERMS = "An empty currency is the account's, and an empty type a payment."
_NAMES = """\
Names are the same if they differ only in case, spacing, punctuation, accents (ö may be OE) or & \
for AND, or one is cut after 27 or more characters; partial if the shorter drops trailing words or \
shortens words, keeping first letter and letter order."""
_POLICY = """\
The policy: a line may be dated within `window` days of its row; a match may differ by \
`amount_tolerance`, in a conversion by the share `fx_tolerance`, or by one of `fees` or a row's \
discount; a sum without references has at most `max_parts` items."""
_HEADINGS = {
    "term": "Terms",
    "allowance": "Allowances",
    "fine print": "On citing",
    "pass": "Passes, each on what earlier ones left",
    "choice": "Choosing",
    "flag": "Flags of a group",
    "reason": "Reasons",
}


def _terms(view: str) -> str:
    return _WIRE_TERMS if view == "wire" else _FIELDS_TERMS


def answer_form(view: str) -> str:
    return _AT_THE_DESK if view == DESK else _ANSWER


def rules(view: str) -> str:
    parts = [_JOB, _terms(view), _NAMES]
    for part, heading in _HEADINGS.items():
        clauses = [clause for clause in CLAUSES if clause.part == part]
        if part == "pass":
            lines = [f"{place}. {clause.text}" for place, clause in enumerate(clauses, 1)]
        elif part in ("flag", "reason"):
            lines = [f"{clause.name}: {clause.text}" for clause in clauses]
        else:
            lines = [" ".join(clause.text for clause in clauses)]
        parts.append("\n".join([f"{heading}:", *lines]))
    return "\n".join(parts)


def _names_only(view: str) -> str:
    # Alphabetical, so that the order of precedence is withheld along with the definitions.
    names = f"Flags: {', '.join(sorted(FLAGS))}. Reasons: {', '.join(sorted(REASONS))}."
    return "\n".join([_JOB, _terms(view), _POLICY, names, answer_form(view)])


def costs_prompt(costs: Mapping[str, float]) -> Prompt:
    stated = (
        "Keep the expected cost low. Each true group or open item costs 0 if you have it right, "
        f"{number(costs['review'])} if you leave it out, {number(costs['misjudged'])} with a wrong "
        f"flag or reason or if you call a group's item open, and {number(costs['mismatched'])} if "
        "one of its items is in a wrong group or you pass a flagged group with flags []."
    )
    unsure = f" Without its flags key, such a group costs {number(costs['review'])}."

    def system(view: str) -> str:
        return f"{rules(view)}\n{stated}{'' if view == DESK else unsure}\n{answer_form(view)}"

    return Prompt(1, system)


def answer_schema(asks: Collection[str]) -> dict[str, Any]:
    text: dict[str, Any] = {"type": "string"}
    grounds = {RATIONALE: text} if RATIONALE in asks else {}
    ids, flags = ({"type": "array", "items": one} for one in (text, text | {"enum": list(FLAGS)}))
    group = closed_object(**grounds, ledger=ids, bank=ids, flags=flags)
    item = closed_object(**grounds, id=text, reason=text | {"enum": list(REASONS)})
    return closed_object(
        groups={"type": "array", "items": group}, open={"type": "array", "items": item}
    )


PROMPTS = {
    "default": Prompt(1, lambda view: f"{rules(view)}\n{answer_form(view)}"),
    "names-only": Prompt(1, _names_only),
    "rationale": Prompt(1, lambda view: f"{rules(view)}\n{_ANSWER} {_GROUNDS}", (RATIONALE,)),
    "costs": costs_prompt(DEFAULT_COSTS),
}
