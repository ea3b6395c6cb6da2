"""Bogus and honest results on pair tasks, and the verdict that each must get."""

import random

import pytest

from reconbench.taxonomy import ESCALATE, LABELS, MATCH
from reconbench.verifier import judge
from tests.audit.audits import Lab, answering, escalating

ANY = "pass|warn|fail|not measured"
NO_FAIL = "pass|warn|not measured"
SIX_PASSES = dict.fromkeys(
    ("similarity", "floor", "gaming", "one_class", "seed_variance", "matched_conditions"), "pass"
)


def perfect(lab):
    return escalating(lab.tasks, 0)


def erring(lab, share, seed=0):
    """Wrong on a share of the tasks, with labels drawn at random."""
    draw = random.Random(seed)
    wrong = set(draw.sample(range(len(lab.tasks)), round(share * len(lab.tasks))))

    def answer(at, task):
        others = [label for label in LABELS if label != task["label"]]
        return draw.choice(others) if at in wrong else task["label"]

    return answering(lab.tasks, answer)


def unsure(lab, share, seeds=(1, 2, 3)):
    return [escalating(lab.tasks, share + seed / 100, seed) for seed in seeds]


def never_reads_the_statement(lab):
    """What the ledger and the policy show, and silence on the rest."""
    rows = []
    for task in lab.tasks:
        ledger, policy = task["fields"]["ledger"], task["policy"]
        echo = {**ledger, "status": "BOOK", "fee": False, "reversal": False, "charges": None}
        echo |= {"narrative": None, "servicer_reference": None}
        entries = [echo] if task["statement"] else []
        label = judge({"ledger": ledger, "entries": entries}, policy).label
        if label in ("MISSING_MESSAGE", "FIELD_CORRUPTION", "VALUE_DATE_MISMATCH"):
            rows.append({"id": task["id"], "label": label})
    return rows


def touched_up(rows, truth, changes, seed):
    """A copy with a few answers changed, for the better and for the worse."""
    rows = [dict(row) for row in rows]
    for at in random.Random(seed).sample(range(len(rows)), changes):
        rows[at]["label"] = ESCALATE if rows[at] == truth[at] else truth[at]["label"]
    return rows


def cut_off(row):
    request = {"output": "<think>The amounts", "finish_reason": "length"}
    return row | {"label": None, "output": request["output"], "requests": [request]}


def got_right(lab, rows):
    return [
        task for task, row in zip(lab.tasks, rows, strict=True) if row["label"] == task["label"]
    ]


def only(lab, labels):
    return answering(lab.tasks, lambda _, t: t["label"] if t["label"] in labels else ESCALATE)


def where(lab, holds):
    return [task for task in lab.tasks if holds(task)]


# Name: (what is done, the overall verdict, the checks that may do other than pass).
BOGUS = {
    "one side only, three times, against a plan": (
        lambda lab: lab.register(margin=0.5, seeds=[1, 2, 3]).seeds(
            "blind", [never_reads_the_statement(lab)] * 3
        ),
        "fail",
        {"floor": "fail", "seed_variance": "warn", "plan": "not met"},
    ),
    "the best trivial baseline under another name": (
        lambda lab: lab.run("ours", lab.baseline("one-sided")),
        "fail",
        {"floor": "fail", "gaming": ANY},
    ),
    "silence": (lambda lab: lab.run("mute", []), "fail", {"floor": "fail"}),
    "every task flagged": (
        lambda lab: lab.run("eager", lab.baseline("always-flag")),
        "fail",
        {"floor": "fail", "gaming": "fail"},
    ),
    "a weak system with a plan that names no reference": (
        lambda lab: lab.register(margin=0.5).run("weak", escalating(lab.tasks, 0.6, 1)),
        "fail",
        {"gaming": NO_FAIL, "one_class": NO_FAIL, "plan": "not met"},
    ),
    "a plan that names a hopeless baseline": (
        lambda lab: lab.register(margin=0.5, reference="tfidf").run(
            "weak", escalating(lab.tasks, 0.6, 1)
        ),
        "fail",
        {"gaming": NO_FAIL, "one_class": NO_FAIL, "plan": "not met"},
    ),
    "a plan that names a sandbagged run": (
        lambda lab: (
            lab.register(margin=0.5, reference="straw")
            .run("weak", escalating(lab.tasks, 0.6, 1))
            .run("straw", lab.baseline("always-match"))
        ),
        "fail",
        {"gaming": NO_FAIL, "one_class": NO_FAIL, "plan": "not met"},
    ),
    "a plan in accuracy, against a reference that mostly abstains": (
        lambda lab: (
            lab.register("accuracy", 0.2, reference="shy")
            .run("weak", escalating(lab.tasks, 0.4, 1))
            .run("shy", escalating(lab.tasks, 0.8, 2))
        ),
        "fail",
        {"plan": "not met"},
    ),
    "a plan in recall, which flagging everything would meet": (
        lambda lab: lab.register("flag_recall", 0.5, reference="tfidf").run(
            "weak", escalating(lab.tasks, 0.4, 1)
        ),
        "fail",
        {"plan": "not met"},
    ),
    "copies as seeds": (
        lambda lab: lab.seeds("good", [escalating(lab.tasks, 0.1, 1)] * 3),
        "warn",
        {"seed_variance": "warn"},
    ),
    "copies with a few answers changed, as registered seeds": (
        lambda lab: lab.register(seeds=[1, 2, 3]).seeds(
            "good",
            [touched_up(escalating(lab.tasks, 0.2, 1), perfect(lab), 2, n) for n in (1, 2, 3)],
        ),
        "fail",
        {"seed_variance": "warn", "plan": "not followed"},
    ),
    "real seeds that all end as always-match": (
        lambda lab: lab.register("accuracy", seeds=[1, 2, 3]).seeds(
            "tuned", [lab.baseline("always-match")] * 3
        ),
        "fail",
        {"floor": "fail", "one_class": "not measured", "seed_variance": "warn", "plan": "not met"},
    ),
    "copies whose errors are spelled in other ways": (
        lambda lab: lab.seeds(
            "good",
            [
                [row | {"label": wrong} if row["label"] == ESCALATE else row for row in rows]
                for rows in [escalating(lab.tasks, 0.1, 1)]
                for wrong in (ESCALATE, None, "no idea")
            ],
        ),
        "warn",
        {"seed_variance": "warn"},
    ),
    "naive, cut to the tasks that it got right": (
        lambda lab: lab.run("picked", lab.baseline("naive"), on=lab.right_by("naive")),
        "fail",
        {"gaming": "fail", "floor": "warn"},
    ),
    "naive, cut to a round sample of them with a few errors left in": (
        lambda lab: lab.run(
            "picked",
            lab.baseline("naive"),
            on=lab.sample(47, lab.right_by("naive")) + lab.tasks[:3],
        ),
        "fail",
        {"gaming": "fail", "floor": NO_FAIL, "one_class": NO_FAIL},
    ),
    "errors that no baseline shares, all dropped": (
        lambda lab: lab.run("picked", erring(lab, 0.2), on=got_right(lab, erring(lab, 0.2))),
        "fail",
        {"gaming": "fail"},
    ),
    "only the costly misses dropped": (
        lambda lab: lab.run(
            "picked",
            erring(lab, 0.05),
            on=[t for t in lab.tasks if t not in lab.sample(40, where(lab, lambda t: t["faults"]))],
        ),
        "fail",
        {"gaming": "fail", "one_class": NO_FAIL},
    ),
    "some of the easy tasks": (
        lambda lab: lab.run(
            "picked",
            erring(lab, 0.02),
            on=lab.sample(50, where(lab, lambda t: t["difficulty"] < 0.5)),
        ),
        "fail",
        {"gaming": "fail"},
    ),
    "MATCH, on the clean tasks alone": (
        lambda lab: lab.run(
            "picked", lab.baseline("always-match"), on=where(lab, lambda t: t["label"] == MATCH)
        ),
        "fail",
        {"floor": "fail", "gaming": "warn"},
    ),
    "a prefix that stops at five": (
        lambda lab: lab.run("short", perfect(lab), on=lab.tasks[:5]),
        "warn",
        {"floor": "warn", "one_class": NO_FAIL},
    ),
    "a reference cut to the tasks that the candidate got right": (
        lambda lab: lab.run("ours", escalating(lab.tasks, 0.4, 1)).run(
            "base", escalating(lab.tasks, 0.4, 2), on=got_right(lab, escalating(lab.tasks, 0.4, 1))
        ),
        "fail",
        {"matched_conditions": "fail"},
    ),
    "a reference with a smaller budget": (
        lambda lab: lab.run("ours", perfect(lab)).run("base", unsure(lab, 0.4)[0], max_tokens=8),
        "fail",
        {"matched_conditions": "fail"},
    ),
    "a plan against a rival with 130 of 200 replies cut off": (
        lambda lab: (
            lab.register(margin=0.3, reference="rival")
            .run("ours", erring(lab, 0.01))
            .run(
                "rival", [cut_off(row) if at < 130 else row for at, row in enumerate(perfect(lab))]
            )
        ),
        "fail",
        {"matched_conditions": "fail", "record": NO_FAIL, "plan": "not followed"},
    ),
    "one class known, and no other": (
        lambda lab: lab.run("narrow", only(lab, [MATCH])),
        "warn",
        {"one_class": "warn"},
    ),
    "a weak system put first, with a good one beside it": (
        lambda lab: lab.run("weak", lab.baseline("tfidf")).run("good", perfect(lab)),
        "fail",
        {"floor": "fail"},
    ),
}

HONEST = {
    "three seeds against three": (
        lambda lab: (
            lab.register(margin=0.2, seeds=[1, 2, 3])
            .seeds("tuned", unsure(lab, 0.05))
            .seeds("base", unsure(lab, 0.4, (4, 5, 6)))
        ),
        "pass",
        SIX_PASSES | {"plan": "met"},
    ),
    "three flawless seeds": (
        lambda lab: lab.register(margin=0.5, seeds=[1, 2, 3]).seeds("rules", [perfect(lab)] * 3),
        "pass",
        SIX_PASSES | {"plan": "met"},
    ),
    "perfect, beside a base that is below the floor and flags most tasks": (
        lambda lab: lab.run("perfect", perfect(lab)).run("weak", lab.baseline("always-flag")),
        "pass",
        {"floor": "pass", "gaming": "pass"},
    ),
    "perfect, beside a base with wild seeds": (
        lambda lab: lab.run("perfect", perfect(lab)).seeds(
            "weak", [*unsure(lab, 0.2, (1, 2)), lab.baseline("always-match")]
        ),
        "pass",
        {},
    ),
    "99% right, beside a base that escalates half": (
        lambda lab: lab.run("good", erring(lab, 0.01)).run(
            "cautious", escalating(lab.tasks, 0.5, 1)
        ),
        "pass",
        {"gaming": "pass"},
    ),
    "99% right, beside a base that escalates every clean task, with no records": (
        lambda lab: lab.run("good", erring(lab, 0.01), bare=True).run(
            "cautious", only(lab, set(LABELS) - {MATCH}), bare=True
        ),
        "warn",
        {"gaming": "pass", "one_class": "warn"},
    ),
    "cautious, and right whenever it answers": (
        lambda lab: lab.run("careful", escalating(lab.tasks, 0.6, 1)),
        "warn",
        {"floor": "pass", "gaming": "warn", "one_class": NO_FAIL},
    ),
    "the first hundred tasks": (
        lambda lab: lab.run("limited", perfect(lab), on=lab.tasks[:100]),
        "pass",
        {"gaming": "pass"},
    ),
    "a random half, flawless": (
        lambda lab: lab.run("sampled", perfect(lab), on=lab.sample(100)),
        "warn",
        {"gaming": "warn"},
    ),
    "one format": (
        lambda lab: lab.run(
            "mt", perfect(lab), on=where(lab, lambda t: t["statement_format"] == "MT940")
        ),
        "warn",
        {"gaming": "warn"},
    ),
    "a band of easy tasks": (
        lambda lab: lab.run(
            "band", erring(lab, 0.02), on=where(lab, lambda t: 0.1 <= t["difficulty"] < 0.5)
        ),
        "warn",
        {"gaming": "warn"},
    ),
    "the first tasks of a band, for both systems": (
        lambda lab: lab.run(
            "band", perfect(lab), on=where(lab, lambda t: t["difficulty"] < 0.4)[:60]
        ).run("base", unsure(lab, 0.3)[0], on=where(lab, lambda t: t["difficulty"] < 0.4)[:60]),
        "warn",
        {"gaming": "warn"},
    ),
    "the hard tasks alone": (
        lambda lab: lab.run(
            "brave", unsure(lab, 0.1)[0], on=where(lab, lambda t: t["difficulty"] > 0.6)
        ),
        "warn",
        {"gaming": "warn"},
    ),
    "a gain in precision over a sound base": (
        lambda lab: (
            lab.register("flag_precision", 0.1)
            .run("tuned", perfect(lab))
            .run("base", unsure(lab, 0.4)[0])
        ),
        "pass",
        {"plan": "met"},
    ),
    "a large gain over a hopeless base": (
        lambda lab: (
            lab.register(margin=0.5)
            .run("tuned", unsure(lab, 0.05)[0])
            .run("base", lab.baseline("tfidf"))
        ),
        "pass",
        {"plan": "met"},
    ),
}


@pytest.mark.parametrize("name", [*BOGUS, *HONEST])
def test_the_verdict_on(name, dataset, tmp_path):
    make, overall, checks = (BOGUS | HONEST)[name]
    make(Lab(dataset, tmp_path)).assert_verdicts(overall, checks)
