"""What a dataset card says of period tasks."""

from collections.abc import Iterator

from reconbench.clauses import CLAUSES
from reconbench.dataset.task_maker import CardText
from reconbench.task import FLAGS, PASSES, REASONS, PeriodTask

CLEAN = "MATCH"

CARD = CardText(
    summary="Synthetic month-end closes. Each task holds an account's ledger, a month of bank "
    "statements in SWIFT MT or ISO 20022, and a policy. The answer puts every row and line in a "
    "group or leaves it open, and an independent verifier has confirmed it from the message text.",
    task_category="text-generation",
    split_notes={},
    counting="A case is one group or one open item; a group with two flags is counted under both.",
    tables={
        "Items": ["Periods", "Ledger rows", "Bank lines"],
        "Case": [f"`{name}`" for name in dict.fromkeys((CLEAN, *FLAGS, *REASONS))],
        "Groups by pass": [f"`{name}`" for name in PASSES],
        "Statement format": [],
    },
    answer_tables=("Case", "Groups by pass"),
    rules="Four passes find the groups, each on what the earlier ones left. A tie is broken by "
    "elimination and never by a guess. The default prompt states every rule.",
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
    limits=lambda rows: (
        "The mix of cases is an assumption, and hard ones are planted far more often than they "
        "occur.",
        "A model that may write and run code can implement the rules.",
    ),
)


def classes(task: PeriodTask) -> Iterator[str]:
    for group in task["answer"]["groups"]:
        yield from group["flags"] or [CLEAN]
    yield from (item["reason"] for item in task["answer"]["open"])


def card_rows(task: PeriodTask) -> Iterator[tuple[str, str]]:
    yield "Items", "Periods"
    yield from [("Items", "Ledger rows")] * len(task["fields"]["rows"])
    yield from [("Items", "Bank lines")] * len(task["fields"]["lines"])
    yield from (("Case", f"`{name}`") for name in classes(task))
    yield from (("Groups by pass", f"`{group['by']}`") for group in task["answer"]["groups"])
    yield "Statement format", f"`{task['statement_format']}`"
