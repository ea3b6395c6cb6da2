"""What a dataset card says of period tasks."""

from reconbench.clauses import CLAUSES
from reconbench.export.card import Card, CountTable
from reconbench.kinds.period.columns import classes
from reconbench.task import FLAGS, PASSES, REASONS, PeriodTask
from reconbench.taxonomy import MATCH


def _item_rows(task: PeriodTask) -> list[str]:
    rows, lines = len(task["fields"]["rows"]), len(task["fields"]["lines"])
    settled = ["Groups settled before"] * len(task.get("settled", ()))
    return ["Periods", *["Ledger rows"] * rows, *["Bank lines"] * lines, *settled]


CARD = Card(
    title="reconbench periods",
    summary="Synthetic month-end closes. Each task holds an account's ledger, a month of bank "
    "statements in SWIFT MT or ISO 20022, and a policy. The answer puts every row and line in a "
    "group or leaves it open, and an independent verifier has confirmed it from the message text.",
    task_category="text-generation",
    counting="A case is one group or one open item; a group with two flags is counted under both.",
    tables=[
        CountTable("Items", _item_rows, usual_rows=["Periods", "Ledger rows", "Bank lines"]),
        CountTable(
            "Case",
            lambda task: [f"`{name}`" for name in classes(task)],
            usual_rows=[f"`{name}`" for name in dict.fromkeys((MATCH, *FLAGS, *REASONS))],
            shows_answers=True,
        ),
        CountTable(
            "Groups by pass",
            lambda task: [f"`{group['by']}`" for group in task["answer"]["groups"]],
            usual_rows=[f"`{name}`" for name in PASSES],
            shows_answers=True,
        ),
        CountTable("Statement format", lambda task: [f"`{task['statement_format']}`"]),
    ],
    rules="Four passes find the groups, each on what the earlier ones left. A tie is broken by "
    "elimination and never by a guess. The default prompt states every rule. Where a task has "
    "`settled` groups, each party's habits must also be learned from them.",
    rule_table=[
        ("Kind", "Name", "Rule"),
        *(
            (clause.part, f"`{clause.name}`", clause.text)
            for clause in CLAUSES
            if clause.part in ("pass", "flag", "reason")
        ),
    ],
    metrics=("skill", "closed", "match_rate", "match_precision", "flag_recall", "flag_precision"),
    skill="`skill` is 1 − cost / cases, where a case left out costs 1, one misjudged 2 and one "
    "mismatched 20. `closed` is the share of periods with every case right.",
    similarity="more shared amounts and parties than chance would give",
    limits=(
        "The mix of cases is an assumption, and hard ones are planted far more often than they "
        "occur.",
        "A model that may write and run code can implement the rules.",
    ),
)
