"""What a dataset card says of pair tasks."""

from collections.abc import Iterator

from reconbench.export.card import Card, CountTable
from reconbench.task import Task
from reconbench.taxonomy import LABELS, MATCH, RULES

_ALL, _STACKED = "All", "With two or more faults"


def _label_rows(task: Task) -> Iterator[str]:
    yield f"`{task['label']}`"
    yield _ALL
    if len(task["faults"]) > 1:
        yield _STACKED


def _statement_rows(task: Task) -> list[str]:
    return [f"`{task['statement_format']}`" if task["statement"] else "No statement"]


CARD = Card(
    title="reconbench",
    summary="Synthetic bank reconciliation tasks in SWIFT MT and ISO 20022 messages. Each holds a "
    "ledger record, a bank statement and an account's policy. The answer is MATCH or one of nine "
    "exceptions, and an independent verifier has confirmed it from the message text.",
    task_category="text-classification",
    split_notes={
        "contrast": "`contrast` holds twins: a task with one fault, and the same without it."
    },
    tables=[
        CountTable(
            "Label",
            _label_rows,
            usual_rows=[*(f"`{label}`" for label in LABELS), _ALL, _STACKED],
            shows_answers=True,
        ),
        CountTable("Ledger format", lambda task: [f"`{task['ledger_format']}`"]),
        CountTable("Statement format", _statement_rows),
    ],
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
    limits=(
        "{exception_share} of these tasks are exceptions. Where they are rarer, precision is "
        "lower: `reconbench score --exception-rate` reweights to your own rate.",
        "Each task has one ledger record. Nothing asks to split or net payments across records.",
    ),
)
