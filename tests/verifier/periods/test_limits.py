"""Periods that would make a search explode, and large ones that must not be taken for such."""

from random import Random

import pytest

from reconbench.verifier.periods import settle, steps
from tests.verifier.periods.months import BOB, POLICY, line, month, outline, row


@pytest.fixture(autouse=True)
def fewer_steps(monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 400_000)
    monkeypatch.setattr(steps, "SHARED_STEPS", 1_000_000)


def _anagram(draw, letters):
    return "A" + "".join(draw.sample("bcdefghijkl", letters))


def _exploding(kind):
    draw = Random(0)
    if kind == "equal amounts":
        return [row(100, day=n % 10) for n in range(30)], [line(600, day=10)] * 5, 6
    if kind == "small amounts":
        return [row(n + 1) for n in range(14)], [line(n + 10) for n in range(12)], 3
    if kind == "huge max_parts":
        return [row(draw.randrange(1, 10**7)) for _ in range(30)], [line(7 * 10**7)], 10**18
    rows = [row(n + 1, _anagram(draw, 11)) for n in range(1200)]
    return rows, [line(n + 1, _anagram(draw, 9)) for n in range(50)], 4


@pytest.mark.parametrize(
    "kind", ["equal amounts", "small amounts", "huge max_parts", "alike names"]
)
def test_a_search_that_explodes_gives_up_on_its_own_items_alone(kind):
    rows, lines, parts = _exploding(kind)
    fields = month([row(0.5, BOB), *rows], [line(0.5, BOB), *lines])
    settlement = settle(fields, POLICY | {"max_parts": parts})
    (warning,) = settlement.warnings
    assert "limit of steps in pass 2" in warning
    groups, reasons = outline(settlement.answer)
    assert groups == {(frozenset({"L1", "B1"}), "party", False)}
    assert set(reasons.values()) == {"AMBIGUOUS"}
    assert settlement.report["proof"]["holds"]

    turned = {**fields, "rows": fields["rows"][::-1], "lines": fields["lines"][::-1]}
    assert outline(settle(turned, POLICY | {"max_parts": parts}).answer) == (groups, reasons)


def test_a_text_that_would_take_too_many_lookups_is_ambiguous():
    rows = [row(1000 + n, reference="1" * (n + 4)) for n in range(100)]
    settlement = settle(month(rows, [line(5, narrative="1 " * 5000)]), POLICY)
    assert settlement.answer["open"][-1] == {"id": "B1", "reason": "AMBIGUOUS"}
    assert "pass 1" in settlement.warnings[0]


def _summary(rows, lines, **policy):
    settlement = settle(month(rows, lines), POLICY | policy)
    assert not settlement.warnings
    summary = settlement.report["summary"]
    return summary["by"] | summary["flags"] | summary["reasons"]


def test_a_reference_at_the_end_of_a_giant_narrative_is_found():
    text = "lorem 12 " * 50_000 + "INV-31007"
    assert _summary([row(1, BOB, 5, "INV-31007")], [line(1, narrative=text)]) == {"reference": 1}


def test_thousands_of_equal_subscriptions_are_settled_exactly():
    rows = [row(9.99, day=n % 28) for n in range(2000)]
    lines = [line(9.99, day=n % 28 + 2) for n in range(2000)]
    assert _summary(rows, lines) == {"party": 1}
    assert _summary(rows, lines[1:]) == {"AMBIGUOUS": 3999}
    named = [each | {"party": f"Customer {n:04}"} for n, each in enumerate(rows)]
    assert _summary(named, [each | {"party": None} for each in lines]) == {"amount": 1}


def test_subscriptions_that_pair_off_freely_list_no_candidates():
    (group,) = settle(month([row(5)] * 1000, [line(5)] * 1000), POLICY).answer["groups"]
    assert group["interchangeable"] and group["candidates"] is None


def test_a_long_chain_is_settled_by_elimination():
    rows, lines = ([make(5, day=n) for n in range(1200)] for make in (row, line))
    assert _summary(rows, lines, window=[0, 1]) == {"party": 1200}


def test_amounts_of_zero_make_no_sums():
    assert _summary([row(0)] * 30, [line(0)] * 30, max_parts=30) == {
        "MISSING_MESSAGE": 30,
        "UNIDENTIFIED": 30,
    }


@pytest.mark.parametrize("reference", ["INV-31007", "20250701-{n}"])
def test_one_reference_or_number_everywhere_makes_one_group(reference):
    texts = [reference.format(n=n // 2) for n in range(1500)]
    rows = [row(n, day=n % 9, reference=text) for n, text in enumerate(texts)]
    lines = [line(n, day=n % 9, narrative=text) for n, text in enumerate(texts)]
    assert _summary(rows, lines) == {"reference": 1}


def test_sums_of_six_among_thirty_need_no_more_than_the_free_steps(monkeypatch):
    monkeypatch.setattr(steps, "SHARED_STEPS", 0)
    draw = Random(0)
    amounts = [draw.randrange(10**9, 2 * 10**9) for _ in range(30)]
    amounts[-1] = amounts[-2]
    rows = [row(amount, discount=amount // 50) for amount in amounts]
    fees = [str(fee) for fee in range(1, 11)]
    found = _summary(rows, [line(sum(amounts[:6]) - 10)], max_parts=6, fees=fees)
    assert found == {"allowance": 1, "MISSING_MESSAGE": 24}


def _customer(number):
    """Sixteen round invoices that nothing quotes. Four are paid in pairs, and two in parts."""
    draw, name = Random(number), f"Customer {number:03}"
    billed = [100 * draw.randint(2, 20) for _ in range(16)]
    a, b, c, d, e, f, *rest = billed
    paid = [a + b, c + d, e - 100, 100, f - 100, 100, *rest]
    return (
        [row(each, name, draw.randint(1, 10), id=f"L{name}/{n}") for n, each in enumerate(billed)],
        [line(each, name, draw.randint(10, 15), id=f"B{name}/{n}") for n, each in enumerate(paid)],
    )


def _overpayer(number):
    """A line cites a row with no name, and one sum of the payer's other rows makes up the rest."""
    name, reference = f"Customer {number:03}", f"INV-{number:03}"
    rows = [row(1, None, 5, reference), *(row(2**n, name) for n in range(1, 17))]
    rows = [each | {"id": f"L{name}/{n}"} for n, each in enumerate(rows)]
    return rows, [line(1 + 2**3 + 2**7 + 2**11 + 2**15, name, 8, reference, id=f"B{name}")]


def _settled(parties):
    rows, lines = ([item for party in parties for item in party[side]] for side in (0, 1))
    return outline(settle(month(rows, lines), POLICY | {"rules": 2}).answer)


@pytest.mark.parametrize(("party", "shared"), [(_customer, 200_000), (_overpayer, 1_000)])
def test_a_partys_answer_does_not_depend_on_other_parties(party, shared, monkeypatch):
    # The searches for sums then live on their shares, and one party needs most of the steps.
    monkeypatch.setattr(steps, "FREE_STEPS", 400)
    monkeypatch.setattr(steps, "SHARED_STEPS", shared)
    parties = [party(number) for number in range(7)]
    groups, reasons = set(), {}
    for its_groups, its_reasons in (_settled([each]) for each in parties):
        groups |= its_groups
        reasons |= its_reasons
    assert sum(by == "party" for *_, by, _ in groups) >= 3
    assert _settled(parties) == (groups, reasons)
