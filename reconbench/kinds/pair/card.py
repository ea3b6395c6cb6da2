"""What a dataset card says of pair tasks."""

from collections import Counter
from collections.abc import Iterator

from reconbench.dataset.task_maker import CardText
from reconbench.task import Task
from reconbench.taxonomy import LABELS, MATCH, RULES

_ALL, _STACKED, _NONE = "All", "With two or more faults", "No statement"


def _limits(rows: Counter[str]) -> list[str]:
    share = f"{1 - rows[f'`{MATCH}`'] / rows[_ALL]:.0%}" if rows else "Some"
    return [
        f"{share} of these tasks are exceptions. Where they are rarer, precision is lower: "
        "`reconbench score --exception-rate` reweights to your own rate.",
        "Each task has one ledger record. Nothing asks to split or net payments across records.",
    ]


CARD = CardText(
    summary="Synthetic bank reconciliation tasks in SWIFT MT and ISO 20022 messages. Each holds a "
    "ledger record, a bank statement and an account's policy. The answer is MATCH or one of nine "
    "exceptions, and an independent verifier has confirmed it from the message text.",
    task_category="text-classification",
    split_notes={
        "contrast": "`contrast` holds twins: a task with one fault, and the same without it."
    },
    counting="",
    tables={
        "Label": [*(f"`{label}`" for label in LABELS), _ALL, _STACKED],
        "Ledger format": [],
        "Statement format": [],
    },
    answer_tables=("Label",),
    rules="A posting is a booked entry that carries one of the ledger's references, and is neither "
    "a fee, a reversal nor reversed. The first rule that fires gives the label. The default prompt "
    "defines every term.",
    rule_table=[
        ("Label", "Weight", "Severity", "Fires when"),
        *((f"`{rule.label}`", rule.weight, rule.severity, rule.fires_when) for rule in RULES),
        (f"`{MATCH}`", "", "", "no rule above fires"),
    ],
    # Recall never goes without precision and cost.
    metrics=(
        *("skill", "operational_cost", "accuracy", "macro_f1", "severity_weighted_recall"),
        *("flag_precision", "flag_recall", "flag_f1"),
    ),
    skill="`skill` is 1 − cost / the best constant answer's cost, where cost counts reviews, false "
    "flags and missed exceptions.",
    similarity="the weighted Jaccard similarity of its payment, or by more shared amounts, "
    "parties and references than chance would give",
    limits=_limits,
)


def card_rows(task: Task) -> Iterator[tuple[str, str]]:
    yield "Label", f"`{task['label']}`"
    yield "Label", _ALL
    if len(task["faults"]) > 1:
        yield "Label", _STACKED
    yield "Ledger format", f"`{task['ledger_format']}`"
    yield "Statement format", f"`{task['statement_format']}`" if task["statement"] else _NONE
