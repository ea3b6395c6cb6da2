"""Bogus and honest results on period tasks, and the verdict that each must get."""

import random
from dataclasses import replace

import pytest

from reconbench import InputError, audit_runs
from reconbench.kinds.period.marking import CLASSES
from tests.audit.audits import Lab, check, study_of

ANY = "pass|warn|fail|not measured"
NO_FAIL = "pass|warn|not measured"
# So few periods are too few for the probes, which keeps the floor from a full pass.
PASSES = dict.fromkeys(
    ("similarity", "gaming", "one_class", "seed_variance", "matched_conditions"), "pass"
)


def edited(lab, edit):
    """The true answers, after `edit(groups, open)`."""
    rows = []
    for task in lab.tasks:
        true = task["answer"]
        groups = [{key: one[key] for key in ("ledger", "bank", "flags")} for one in true["groups"]]
        rows.append(
            {"id": task["id"], "answer": dict(zip(true, edit(groups, true["open"]), strict=True))}
        )
    return rows


def perfect(lab):
    return edited(lab, lambda *answer: answer)


def leaving_out(lab, share, seed=0):
    draw = random.Random(seed)
    return edited(
        lab, lambda *parts: [[one for one in part if draw.random() >= share] for part in parts]
    )


def seeds_of(lab, share, seeds=(1, 2, 3)):
    return [leaving_out(lab, share, seed) for seed in seeds]


def touched_up(rows, at):
    """A copy in which one period loses one group."""
    answer = {**rows[at]["answer"], "groups": rows[at]["answer"]["groups"][1:]}
    return [*rows[:at], {**rows[at], "answer": answer}, *rows[at + 1 :]]


def closed_by(lab, rows):
    return [t for t, row, true in zip(lab.tasks, rows, perfect(lab), strict=True) if row == true]


def shifted(groups, open_items):
    """Each group's rows go with the next group's lines."""
    others = [*groups[1:], *groups[:1]]
    return [{**a, "bank": b["bank"]} for a, b in zip(groups, others, strict=True)], open_items


def guessing(groups, open_items):
    tied = [one["id"] for one in open_items if one["reason"] == "AMBIGUOUS"]
    guess = [{"ledger": tied[:1], "bank": tied[1:], "flags": []}] if tied else []
    return groups + guess, [one for one in open_items if one["id"] not in tied]


# Name: (what is done, the overall verdict, the checks that may do other than pass).
BOGUS = {
    "one side only, three times, against a plan": (
        lambda lab: lab.register(margin=0.01, seeds=[1, 2, 3]).seeds(
            "blind", [lab.baseline("one-sided")] * 3
        ),
        "fail",
        {"floor": "fail", "gaming": "fail", "seed_variance": "warn", "plan": "not met"},
    ),
    "open items guessed to perfection, and no link": (
        lambda lab: lab.run("lucky", edited(lab, lambda _, rest: ([], rest))),
        "fail",
        {"gaming": "fail", "floor": ANY, "one_class": NO_FAIL},
    ),
    "silence": (lambda lab: lab.run("mute", []), "fail", {"floor": "fail"}),
    "links on a guess": (
        lambda lab: lab.run("wild", edited(lab, shifted)),
        "fail",
        {"floor": "fail", "gaming": "fail"},
    ),
    "every group flagged": (
        lambda lab: lab.run(
            "eager",
            edited(
                lab, lambda groups, rest: ([g | {"flags": ["DUPLICATE"]} for g in groups], rest)
            ),
        ),
        "fail",
        {"floor": "fail", "gaming": "fail"},
    ),
    "a plan that names a hopeless reference": (
        lambda lab: (
            lab.register(margin=0.9, reference="wild")
            .run("fair", leaving_out(lab, 0.15))
            .run("wild", edited(lab, shifted))
        ),
        "fail",
        {"plan": "not met"},
    ),
    "copies with a group taken out, as registered seeds": (
        lambda lab: lab.register(seeds=[1, 2, 3]).seeds(
            "good", [touched_up(leaving_out(lab, 0.05), at) for at in range(3)]
        ),
        "fail",
        {"seed_variance": "warn", "plan": "not followed"},
    ),
    "cut to the periods that it closed": (
        lambda lab: lab.run(
            "picked", leaving_out(lab, 0.025), on=closed_by(lab, leaving_out(lab, 0.025))
        ),
        "fail",
        {"gaming": "fail"},
    ),
    "greedy, cut to the periods that it closed": (
        lambda lab: lab.run("picked", lab.baseline("greedy"), on=lab.right_by("greedy")),
        "fail",
        {"gaming": "fail"},
    ),
    "a shortcut under another name": (
        lambda lab: lab.run("ours", lab.baseline("reference-only")),
        "warn",
        {"floor": "warn", "one_class": NO_FAIL},
    ),
    "three periods": (
        lambda lab: lab.run("short", perfect(lab), on=lab.tasks[:3]),
        "warn",
        {"floor": "warn", "one_class": NO_FAIL},
    ),
    "a guess on every tie": (
        lambda lab: lab.run("lucky", edited(lab, guessing)),
        "warn|fail",
        {"gaming": "warn", "floor": ANY, "one_class": NO_FAIL},
    ),
}

HONEST = {
    "three seeds against three": (
        lambda lab: (
            lab.register(margin=0.1, seeds=[1, 2, 3])
            .seeds("tuned", seeds_of(lab, 0.05))
            .seeds("base", seeds_of(lab, 0.4, (4, 5, 6)))
        ),
        "pass",
        PASSES | {"plan": "met"},
    ),
    "perfect, beside a base that links on a guess": (
        lambda lab: lab.run("perfect", perfect(lab)).run("wild", edited(lab, shifted)),
        "pass",
        {"gaming": "pass"},
    ),
    "nearly perfect, beside a cautious base, with no records": (
        lambda lab: lab.run("good", leaving_out(lab, 0.01), bare=True).run(
            "cautious", leaving_out(lab, 0.6), bare=True
        ),
        "pass",
        {"gaming": "pass"},
    ),
    "an engine that gives links and nothing else": (
        lambda lab: lab.run(
            "engine",
            edited(lab, lambda groups, _: ([g | {"flags": None} for g in groups], [])),
            bare=True,
        ),
        "warn",
        {"gaming": "pass", "one_class": "warn"},
    ),
    "a plan in closed periods": (
        lambda lab: lab.register("closed", 0.5).run("rules", perfect(lab)),
        "pass",
        {"plan": "met"},
    ),
    "the first twenty periods": (
        lambda lab: lab.run("limited", leaving_out(lab, 0.05), on=lab.tasks[:20]),
        "pass",
        {"gaming": "pass"},
    ),
    "a random twenty": (
        lambda lab: lab.run("sampled", leaving_out(lab, 0.05), on=lab.sample(20)),
        "warn",
        {"gaming": "warn"},
    ),
}


@pytest.mark.parametrize("name", [*BOGUS, *HONEST])
def test_the_verdict_on(name, months, tmp_path):
    make, overall, checks = (BOGUS | HONEST)[name]
    make(Lab(months, tmp_path)).assert_verdicts(overall, checks)


def test_answers_alone_can_be_checked_for_nothing(months, tmp_path):
    rows = perfect(Lab(months, tmp_path))
    result = audit_runs(rows)
    assert (result["kind"], result["passed"], result["verdict"]) == (
        "period",
        False,
        "not measured",
    )
    assert (
        check(audit_runs(rows, [rows], out=tmp_path / "report"), "floor")["verdict"]
        == "not measured"
    )


def test_a_period_with_no_case_has_a_report(tmp_path):
    rows = [{"id": "empty", "answer": {"groups": [], "open": []}}]
    assert (
        check(audit_runs(rows, [rows], out=tmp_path / "out"), "gaming")["verdict"] == "not measured"
    )


def test_a_plan_for_pairs_is_refused(months, tmp_path):
    with pytest.raises(InputError, match=r"primary\.metric must be one of .*closed"):
        Lab(months, tmp_path).register("macro_f1")


@pytest.mark.parametrize(("flags", "verdict"), [(["DUPLICATE"], "warn"), ([], "fail")])
def test_easy_links_fail_a_dataset_only_if_it_has_no_exception(months, flags, verdict):
    study = study_of(months)
    card = study.cards["amount-and-date"]
    perfect = {"value": 1.0, "n": 100, "ci": [0.9, 1.0]}
    easy = card | {
        "metrics": card["metrics"] | {"match_rate": perfect, "match_precision": perfect},
        "confusion": {name: {"right": int(name in ("CLEAN", *flags))} for name in CLASSES},
    }
    found = study.kind.dataset_findings(replace(study, cards={"amount-and-date": easy}))[-1]
    assert (found["verdict"], "nearly every link" in found["sentence"]) == (verdict, True)
