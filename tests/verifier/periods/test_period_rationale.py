"""A period's rationales give each entry's grounds, and their numbers are the task's own."""

import re
from collections import Counter
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

import pytest

import reconbench
from reconbench.kinds.period.checks import with_rationales
from reconbench.verifier.periods.rationale import rationales_of
from tests.verifier.periods.months import ANN, BOB, POLICY, awkward, line, month, row

LATE = "Its window ends on 2025-07-25 (2025-07-05 + 20), not after the closing date 2025-07-31."


def told(rows, lines, **policy):
    groups, left = rationales_of(month(rows, lines), POLICY | policy)
    return groups + left


def test_a_citation_is_quoted_as_written_and_a_sum_completes_it():
    rows = [row(410.5, reference="INV-25-31007"), row(1200)]
    assert told(rows, [line(1610.5, "ANNERLEY FOODS", narrative="inv 25 31007")]) == [
        'B1 cites INV-25-31007 (L1) as "inv 25 31007"; that is completed by L2: the party agrees '
        f'in name ("{ANN}", "ANNERLEY FOODS"); days from row to line are 3, in the window of '
        "-3 to 20. Bank 1610.50 = ledger 410.50 + 1200.00."
    ]


def test_an_allowance_and_a_flag_come_with_their_values():
    rows = [row(-100, reference="PAY-1", discount=2)]
    assert told(rows, [line(-98, BOB, day=30, narrative="PAY-1")]) == [
        "B1 cites PAY-1 (L1). Bank -98.00 against ledger -100.00 leaves 2.00, which is the "
        f'discount of 2.00 on L1. B1 pays "{BOB}", not L1\'s "{ANN}". B1 is dated 25 days after '
        "L1; the window is -3 to 20."
    ]


@pytest.mark.parametrize(
    ("other", "near_miss"),
    [
        (line(500, BOB), f'B1 has the same amount, but "{BOB}" does not agree with "{ANN}".'),
        (
            line(500, day=26),
            "B1 has the same amount, but B1 is 21 days after L1, outside the window of -3 to 20.",
        ),
        (line(499.95), "B1 of that party is 0.05 off, but the tolerance needs a citation."),
        (
            line(-5, None, narrative="INV-1", type="fee"),
            "B1 holds INV-1 (L1), but a fee or interest line cites only a row of its own amount.",
        ),
    ],
)
def test_an_open_row_names_its_near_miss(other, near_miss):
    text = told([row(500, reference="INV-1")], [other], amount_tolerance="0.05")[0]
    start = f'No line cites INV-1, and no line left settles its 500.00 ("{ANN}").'
    assert text == f"{start} {near_miss} {LATE}"


def test_a_tie_names_its_rivals():
    assert told([row(500), row(500, BOB)], [line(500, None)])[2] == (
        "It cites no row (500.00, no party, 2025-07-08). "
        "Nothing decides between these, by amount: L1 = B1; L2 = B1."
    )


def test_every_entry_of_an_awkward_period_has_a_rationale():
    for seed in range(300):
        groups, left = rationales_of(*awkward(seed))
        assert all(text.endswith(".") and "None" not in text for text in groups + left)


def amount_of(item, currency, places):
    amount = Decimal(item["amount"]) + Decimal(item.get("charges") or 0)
    if item.get("currency") in (None, currency):
        return amount
    return (amount * Decimal(item["fx_rate"] or 0)).quantize(places, ROUND_HALF_UP)


def test_the_numbers_of_generated_periods_are_right():
    seen = Counter()
    for task in reconbench.tasks(7, "test", recipe="periods", size=12):
        fields, reply, policy = task["fields"], with_rationales(task), task["policy"]
        items = {item["id"]: item for item in fields["rows"] + fields["lines"]}
        days = {id: date.fromisoformat(item["value_date"]) for id, item in items.items()}
        places = Decimal(fields["lines"][0]["amount"])
        amounts = {id: amount_of(item, fields["currency"], places) for id, item in items.items()}
        for group, right in zip(reply["groups"], task["answer"]["groups"], strict=True):
            text = group["rationale"]
            assert list(group) == ["rationale", "ledger", "bank", "flags"]
            assert all(group[key] == right[key] for key in ("ledger", "bank", "flags"))
            bank, ledger = (sum(map(amounts.get, group[side])) for side in ("bank", "ledger"))
            numbers = {Decimal(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text)}
            assert {bank, ledger} <= numbers
            left = re.search(r"leaves (-?\d+(?:\.\d+)?)", text)
            assert (Decimal(left[1]) if left else 0) == bank - ledger
            assert (" pays " in text) == ("BENEFICIARY_MISMATCH" in group["flags"])
            assert (" is dated " in text) == ("VALUE_DATE_MISMATCH" in group["flags"])
            seen["left"] += bool(left)
        for item in reply["open"]:
            text, id = item["rationale"], item["id"]
            if item["reason"] in ("OUTSTANDING", "MISSING_MESSAGE"):
                end = days[id] + timedelta(policy["window"][1])
                assert f"ends on {end} " in text
                assert ("not after" in text) == (item["reason"] == "MISSING_MESSAGE")
                seen["window"] += 1
            for other in re.findall(r"(\S+) has the same amount", text):
                assert amounts[other] == amounts[id]
                seen["equal"] += 1
        for entry in reply["groups"] + reply["open"]:
            lags = re.findall(r"(\S+) is (\d+) days? (after|before) (\w+)", entry["rationale"])
            for one, count, side, other in lags:
                assert (days[one] - days[other]).days == int(count) * (1 - 2 * (side == "before"))
                seen["lag"] += 1
    assert min(seen[key] for key in ("left", "window", "equal", "lag")) >= 3
