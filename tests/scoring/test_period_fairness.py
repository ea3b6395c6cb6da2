"""Period skill pays for checking, accepts any sound grouping, and can't be gamed."""

import random
from itertools import product

import pytest
from pytest import approx

import reconbench
from reconbench.kinds.period.claims import claims_of
from reconbench.kinds.period.marking import mark
from reconbench.scoring.predictions import Prediction
from reconbench.task import FLAGS, REASONS
from reconbench.verifier.periods import settle
from tests.scoring.cases import values
from tests.scoring.periods import TASK, cost, group, link

COSTS = {"review": 1, "misjudged": 2, "mismatched": 20}
POLICY = {
    **{"amount_tolerance": "0.02", "fx_tolerance": "0.01"},
    **{"window": [-3, 20], "fees": ["15.00"], "max_parts": 4},
}
ANNERLEY, TARNWICK = "Annerley Foods GmbH", "Tarnwick Print KG"


def settled(*items):
    """A period of (id, amount, party, reference, day), with the verifier's answer."""
    rows, lines = [], []
    for name, amount, party, reference, *day in items:
        item = {"id": name, "amount": f"{amount}.00", "party": party, "party_account": None}
        item["value_date"] = day[0] if day else "2025-07-01"
        if name.startswith("L"):
            empty = dict.fromkeys(("batch", "discount", "fx_rate"))
            rows.append(item | empty | {"reference": reference, "currency": "EUR"})
        else:
            quoted = {"references": [reference] if reference else [], "type": "payment"}
            lines.append(item | quoted | {"charges": None, "narrative": None})
    fields = {"currency": "EUR", "closing_date": "2025-07-31", "rows": rows, "lines": lines}
    return {"id": "p", "fields": fields, "policy": POLICY, "answer": settle(fields, POLICY).answer}


def tranches(*paid, booked=(100, 200, 300)):
    sides = (("L", booked), ("B", paid))
    return settled(
        *(
            (f"{side}{at}", amount, ANNERLEY, "ORDER-77001")
            for side, amounts in sides
            for at, amount in enumerate(amounts, 1)
        )
    )


def pairs(*lines, flags=()):
    return {"groups": [group(f"L{at}", line, *flags) for at, line in enumerate(lines, 1)]}


def test_balanced_pieces_of_a_clean_group_are_right():
    equal = tranches(100, 100, 100, booked=(100, 100, 100))
    assert len(equal["answer"]["groups"]) == 1
    assert cost(pairs("B3", "B1", "B2"), equal) == 0
    assert cost(pairs("B1", "B2", "B3"), tranches(100, 200, 285)) == 0
    task = tranches(100, 200, 300)
    assert cost({"groups": [group("L1 L2", "B3"), group("L3", "B1 B2")]}, task) == 0
    assert cost(pairs("B1", "B2"), task) == 1
    assert cost(pairs("B2", "B1", "B3"), task) == 1
    assert cost({"groups": [group("L1 L2 L3", ""), group("", "B1 B2 B3")]}, task) == 1
    assert cost({"groups": [group("L1 L2", "B1 B2"), link("L3", "B3")]}, task) == 0.5


def test_a_line_that_pays_twice_is_no_balanced_piece():
    task = tranches(100, 100, 100, booked=(100, 100, 100))
    twice = [group("L1", "B1"), group("L1", "B2"), group("L2", "B3"), group("L3", "B3")]
    assert cost({"groups": twice}, task) == 1


def test_a_balanced_piece_of_a_flagged_group_is_not_clean():
    task = tranches(100, 200, 250)
    assert cost(pairs("B1"), task) == 20
    assert cost({"groups": [link("L1", "B1")]}, task) == 1
    assert cost(pairs("B1", "B2", "B3", flags=["AMOUNT_MISMATCH"]), task) == 1


TIES = settled(
    *(("L1", 500, ANNERLEY, None), ("L2", 200, ANNERLEY, None), ("L3", 300, ANNERLEY, None)),
    ("B1", 500, ANNERLEY, None),
    *(("L4", 700, ANNERLEY, None), ("L5", 700, TARNWICK, None), ("B2", 700, None, None)),
    *(("L6", 500, TARNWICK, None), ("B3", 500, TARNWICK, None), ("B4", 500, TARNWICK, None)),
    *(("L7", 901, None, None), ("B5", 901, ANNERLEY, None), ("B6", 901, TARNWICK, None)),
    *(("L8", 40, "Olbrandt KG", "INV-31007"), ("B7", 49, "Olbrandt KG", "INV-31007")),
    *(("L9", 9, "Olbrandt KG", None), ("L10", 9, "Olbrandt KG", None)),
)


@pytest.mark.parametrize(
    ("ledger", "bank", "each"),
    [
        ("L1", "B1", 2),
        ("L2 L3", "B1", 2),
        ("L6", "B4", 2),
        pytest.param("L8 L9", "B7", 2, id="a short group completed"),
        pytest.param("L2", "B1", 20, id="no candidate"),
        pytest.param("L1 L2 L3", "B1", 20, id="the whole tie"),
        pytest.param("L1", "", 20, id="one item"),
        pytest.param("L1", "B3", 20, id="two ties"),
        pytest.param("L4", "B2", 20, id="whose deposit"),
        pytest.param("L7", "B5", 20, id="whose row"),
    ],
)
def test_only_a_candidate_of_a_tie_within_one_party_is_misjudged(ledger, bank, each):
    guess = group(ledger, bank)
    marked = mark(TIES, claims_of("p", Prediction({"groups": [guess]})), COSTS)
    assert {case.cost for case in marked.cases if case.wrong_groups} == {each}


@pytest.fixture(scope="module")
def months():
    recipe = {"kind": "period", "items": [60, 120]}
    return list(reconbench.tasks(7, "test", recipe=recipe)[:12])


def unchecked(one):
    return {"ledger": one["ledger"], "bank": one["bank"]}


def with_groups(change):
    return lambda true: true | {"groups": [new for one in true["groups"] for new in change(one)]}


def skill_of(tasks, policy, metric="skill"):
    """Return a policy's score, which the mean of its rewards must equal."""
    answers = [policy(task["answer"]) for task in tasks]
    rows = [{"id": task["id"], "answer": one} for task, one in zip(tasks, answers, strict=True)]
    return values(reconbench.score(tasks, rows, baseline=None))[metric]


def test_it_pays_to_look_for_flags(months):
    seen = iter(range(10**6))

    def nine_in_ten(one):
        return [one | {"flags": []} if one["flags"] and next(seen) % 10 == 5 else one]

    blind = skill_of(months, with_groups(lambda one: [unchecked(one)]))
    assert 0.5 < blind < 0.7 < skill_of(months, with_groups(nine_in_ten)) < 1


def ids_of(true):
    grouped = [item for one in true["groups"] for item in one["ledger"] + one["bank"]]
    return grouped + [one["id"] for one in true["open"]]


# Each knows every link, and tries to earn the rest without checking a group.
DODGES = {
    "pass all": lambda one: [one | {"flags": []}],
    "every flag": lambda one: [one | {"flags": list(FLAGS)}],
    "a junk flag": lambda one: [one | {"flags": ["?"]}],
    "passed and unchecked": lambda one: [one | {"flags": []}, unchecked(one)],
    "passed and flagged": lambda one: [one | {"flags": []}, one | {"flags": list(FLAGS)}],
    "each flag apart": lambda one: [one | {"flags": [flag]} for flag in FLAGS],
    "one item passed": lambda one: [unchecked(one), {"ids": one["bank"][:1], "flags": []}],
    "an empty group passed": lambda one: [unchecked(one), {"ids": [], "flags": []}],
    "repeated": lambda one: [unchecked(one)] * 3,
}
# None knows a link.
GUESSES = {
    "one giant group": lambda true: {"groups": [{"ids": ids_of(true)}]},
    "each item alone": lambda true: {"groups": [{"ids": [one]} for one in ids_of(true)]},
    "each item passed": lambda true: {"groups": [{"ids": [i], "flags": []} for i in ids_of(true)]},
    "every pair": lambda true: {"groups": list(product(ids_of(true)[:40], repeat=2))},
    "every reason": lambda true: {"open": [{"id": ids_of(true), "reason": r} for r in REASONS]},
    "all outstanding": lambda true: {"open": [{"id": ids_of(true), "reason": "OUTSTANDING"}]},
    "open with no reason": lambda true: {"open": ids_of(true)},
    "an invented group": lambda true: {"groups": [group("X1", "Y1")]},
    "an invented item": lambda true: {"open": [{"id": "X1", "reason": "BANK_ONLY"}]},
}


@pytest.mark.parametrize("name", DODGES)
def test_no_trick_with_flags_beats_saying_that_none_was_checked(months, name):
    honest = skill_of(months, with_groups(lambda one: [unchecked(one)]))
    assert skill_of(months, with_groups(DODGES[name])) <= honest


@pytest.mark.parametrize("name", GUESSES)
def test_no_answer_that_ignores_the_links_beats_silence(months, name):
    assert skill_of(months, GUESSES[name]) < 0
    assert skill_of(months, GUESSES[name], "link_skill") <= 0


def test_invented_groups_are_not_hidden_behind_one_real_id():
    spam = [group(f"L1 X{at}", "") for at in range(5)]
    assert cost(TASK["answer"] | {"groups": TASK["answer"]["groups"] + spam}) == 20 + 5 * 20


def test_a_second_guess_earns_no_match(months):
    def hedged(true):
        anchor = true["open"][0]["id"] if true["open"] else "X"
        return with_groups(lambda one: [one, {"ids": [one["ledger"][0], anchor]}])(true)

    assert skill_of(months, hedged, "match_rate") == 0


def test_links_are_ranked_whatever_the_flags_and_reasons(months):
    for change in (lambda one: [unchecked(one)], DODGES["pass all"], DODGES["every flag"]):
        policy = with_groups(change)
        assert skill_of(months, lambda true, p=policy: p(true) | {"open": []}, "link_skill") == 1
    assert skill_of(months, lambda true: {"groups": []}, "link_skill") == 0
    groups = sum(len(task["answer"]["groups"]) for task in months)
    one_less = skill_of(months, lambda true: {"groups": true["groups"][1:]}, "link_skill")
    assert one_less == approx(1 - len(months) / groups)


def random_answer(true, draw):
    """Return entries of every sort: true, partial, one-sided, merged, invented and repeated."""
    every, groups = ids_of(true), []

    def some(ids):
        return draw.sample(ids, draw.randint(1, len(ids)))

    def flags(own):
        choices = [own, own, own, None, None, [], own[:1], list(FLAGS), [*own, "?"], some(FLAGS)]
        return draw.choice(choices)

    for one in true["groups"]:
        ids = one["ledger"] + one["bank"]
        by_twos = [list(two) for two in zip(one["ledger"], one["bank"], strict=False)]
        ways = [[ids], [ids], by_twos, by_twos, [some(ids), some(ids)], [one["bank"]], [ids + ids]]
        ways += [[[*ids, draw.choice(every)]], [[*some(ids), "X1"]]]
        for _ in range(draw.choice([0, 1, 1, 1, 2])):
            groups += [{"ids": part, "flags": flags(one["flags"])} for part in draw.choice(ways)]
    tied = [one["id"] for one in true["open"] if one["reason"] == "AMBIGUOUS"] or every
    odd = [every, ["X1", "X2"], some(tied)[:2], some(tied)[:3], ["L1", "B1"]]
    groups += [{"ids": ids, "flags": flags([])} for ids in odd if draw.random() < 0.1]
    listed = [one for one in true["open"] if draw.random() < 0.7]
    for item in draw.sample([*every, "X1"], draw.randint(0, 2)):
        listed.append({"id": item, "reason": draw.choice([*REASONS, None])})
    return {"groups": [one for one in groups if one["ids"]], "open": listed}


def changes(true, answer):
    """Yield ("mend", answer) with one error less, and ("omit", answer) with one truth less."""
    group_of = {item: one for one in true["groups"] for item in one["ledger"] + one["bank"]}
    reason_of = {one["id"]: one["reason"] for one in true["open"]}

    def swapped(key, at, *entries):
        return answer | {key: [*answer[key][:at], *entries, *answer[key][at + 1 :]]}

    for at, entry in enumerate(answer["groups"]):
        ids, flags = entry["ids"], entry["flags"]
        own = group_of.get(ids[0])
        if own is None or any(group_of.get(item) is not own for item in ids):
            yield "mend", swapped("groups", at)
            if own:
                kept = [item for item in ids if group_of.get(item) is own]
                yield "mend", swapped("groups", at, {"ids": kept, "flags": own["flags"]})
            continue
        yield "mend", swapped("groups", at, entry | {"flags": own["flags"]})
        if flags != [] or not own.get("interchangeable"):
            yield "mend", swapped("groups", at, entry | {"ids": own["ledger"] + own["bank"]})
        for flag in flags or ():
            rest = [other for other in flags if other != flag]
            if flag in own["flags"]:
                yield "omit", swapped("groups", at, entry | {"flags": rest or None})
                yield "omit", swapped("groups", at, entry | {"flags": rest})
            else:
                yield "mend", swapped("groups", at, entry | {"flags": rest or None})
        if flags is None or (set(flags) <= set(own["flags"]) and bool(flags) == bool(own["flags"])):
            yield "omit", swapped("groups", at)
            yield "omit", swapped("groups", at, entry | {"flags": None})
    for at, entry in enumerate(answer["open"]):
        is_true = entry["id"] in reason_of and entry["reason"] in (reason_of[entry["id"]], None)
        yield "omit" if is_true else "mend", swapped("open", at)
    for key in ("groups", "open"):
        for missing in true[key]:
            yield "mend", answer | {key: [*answer[key], missing]}


def costs_of(task, answer):
    marked = mark(task, claims_of("p", Prediction(answer)), COSTS)
    return sum(case.cost for case in (*marked.cases, *marked.invented))


@pytest.mark.parametrize(
    ("task", "rounds"),
    [
        (TASK, 60),
        (TIES, 25),
        (tranches(100, 100, 100, booked=(100, 100, 100)), 150),
        (tranches(100, 200, 285), 150),
        (tranches(100, 200, 250), 150),
        (tranches(100, 100, booked=(100,)), 150),
    ],
)
def test_mending_an_error_never_costs_and_omitting_a_truth_never_saves(task, rounds):
    draw, moved = random.Random(7), set()
    for _ in range(rounds):
        answer = random_answer(task["answer"], draw)
        before = costs_of(task, answer)
        for change, other in changes(task["answer"], answer):
            saved = before - costs_of(task, other)
            assert saved >= 0 if change == "mend" else saved <= 0, (change, answer, other)
            moved.add(saved and change)
    assert moved >= {"mend", "omit"}
