"""Each sentence of docs/habits.md, on a period that it decides. Day 0 is Monday 30 June."""

import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

from reconbench.clauses import HABITS, TWISTS
from reconbench.verifier.periods import settle
from reconbench.verifier.periods.habits import party, terms_search
from reconbench.verifier.periods.rationale import rationales_of
from reconbench.verifier.periods.rendering import grounds, report_lines
from tests.verifier.periods import plain_habits as plain
from tests.verifier.periods.companies import HISTORY_POLICY
from tests.verifier.periods.months import ANN, BOB, line, month, row

REF, PARENT, FACTOR = "INV-25-31007", "PEHA HOLDING LTD", "BALWO FACTORING AG"
IBAN, OTHER_IBAN = "DE02120300000000202051", "DE89370400440532013000"
MISMATCH = "AMOUNT_MISMATCH"
TWO_PERCENT = plain.Terms(200)


def group(rows, *lines, flags=()):
    return {"rows": rows, "lines": list(lines), "flags": list(flags)}


def period(history, rows, lines):
    items = [item for each in history for item in (*each["rows"], *each["lines"])]
    for number, item in enumerate(items, 1):
        item["id"] = f"S{number}"
    return month(rows, lines) | {"settled": history}


def report(history, rows, lines, without=(), **policy):
    fields = period(history, rows, lines)
    found = settle(fields, HISTORY_POLICY | policy, without).report
    assert found["proof"]["holds"]
    assert all(all(texts) for texts in rationales_of(fields, HISTORY_POLICY | policy))
    return found


def said(*arguments, **policy):
    """Return the groups with their flags, and the open lines."""
    found = report(*arguments, **policy)
    groups = [" ".join(g["ledger"] + g["bank"] + g["flags"]) for g in found["groups"]]
    left = [f"{it['id']} {it['reason']}" for it in found["open"] if it["side"] == "bank"]
    return ", ".join(groups + left)


def habits(history):
    return [each["text"] for each in report(history, [row(1)], [])["habits"]]


def single(count, payer=ANN, name=ANN, sign=1, start=-60, **more):
    """Return precedents of one row each, paid in full, on one day so that no schedule fits."""
    return [
        group(
            [row(sign * (100 + at), name, start - at)],
            line(sign * (100 + at), payer, start, **more),
        )
        for at in range(count)
    ]


def money(cents):
    return Decimal(cents) / 100


def on_terms(terms, count=12, sign=1):
    """Return precedents on these terms, the oldest first. An old open row rules out a schedule."""
    draws, history, earlier = Random(4), [], []
    for day in range(-5 * count, 0, 5):
        rows = [
            (draws.randint(5_000, 300_000), draws.randint(1, 30), draws.choice(["INV", "SRV"]))
            for _ in range(draws.randint(1, 2))
        ]
        paid = plain.expected(terms, rows, earlier)
        earlier.insert(0, sum(each[0] for each in rows))
        booked = [
            row(money(sign * cents), ANN, day - age, f"{series}-{cents}")
            for cents, age, series in rows
        ]
        history.append(group(booked, line(money(sign * paid), ANN, day)))
    return [*history, group([row(1, day=-400)], line(1, day=9), line(0, day=9))]


def totals(history):
    return [int(100 * sum(Decimal(r["amount"]) for r in g["rows"])) for g in history[-2::-1]]


def cited(amount, **more):
    return line(amount, narrative=REF, **more)


BILLED = [row(1000, reference=REF)]
SUNDAY_BEFORE = (("weeks", 1), plain.NO_WAIT)


def scheduled(schedule=SUNDAY_BEFORE, weeks=8, rate=0, held=()):
    """Return the precedents of a party that pays on Tuesdays, and the rows that it leaves open.

    It has a row every day up to day -6, and holds one back in each of the `held` weeks.
    """
    start, draws = date(2025, 6, 30), Random(2)
    first = plain.cut_off(start + timedelta(-7 * weeks + 1), *schedule[0])
    left = [
        (draws.randint(1000, 200_000), start + timedelta(day), draws.choice(["INV", "SRV"]), day)
        for day in range((first - start).days - 40, -5)
    ]

    def booked(rows):
        return [row(money(cents), ANN, day, f"{name}-{cents}") for cents, _, name, day in rows]

    history = []
    for week in range(weeks, 0, -1):
        paid = plain.due(schedule, start + timedelta(1 - 7 * week), left)[
            : -1 if week in held else None
        ]
        left = [each for each in left if each not in paid]
        cents = plain.expected(plain.Terms(rate), [(each[0], 0, "") for each in paid], [])
        history.append(group(booked(paid), line(money(cents), ANN, 1 - 7 * week)))
    return history, booked(left)


def sum_of(rows):
    return sum(Decimal(each["amount"]) for each in rows)


# Precedents


def test_a_period_without_a_history_needs_no_numpy():
    code = (
        "import sys; from tests.verifier.periods.months import *;"
        "from reconbench.verifier.periods import settle;"
        "report = settle(month([row(5)], [line(5)]), POLICY).report;"
        "print(report['habits'], report['summary']['settled'], 'numpy' in sys.modules)"
    )
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert result.stdout.split() == ["[]", "0", "False"]


@pytest.mark.parametrize(
    "spoilt",
    [
        group([row(9, day=-50)], line(4, PARENT, -50), line(5, PARENT, -50)),
        group([row(9, day=-50)], line(9, PARENT, -50, type="return")),
        group([row(4, day=-50), row(5, BOB, -50)], line(9, PARENT, -50)),
        group([row(9, day=-50, currency="USD", fx_rate="1")], line(9, PARENT, -50)),
        group([row(-9, day=-50)], line(-9, PARENT, -50)),
    ],
)
def test_a_precedent_has_one_payment_and_only_its_partys_rows_in_one_direction(spoilt):
    assert habits([*single(1, PARENT), spoilt]) == []
    assert habits([*single(2, PARENT), spoilt]) == [f"Pays through {PARENT} (2 precedents)"]


def test_a_party_with_no_name_is_its_account():
    history = single(2, PARENT, None)
    for each in history:
        each["rows"][0]["party_account"] = IBAN
    found = report(history, [row(5, None, party_account=IBAN)], [line(5, PARENT)])
    assert [found["groups"][0]["by"], found["habits"][0]["party"]] == ["party", IBAN]


def test_names_in_the_texts_of_settled_items_count():
    history = on_terms(TWO_PERCENT)
    for each in history:
        for item in each["rows"]:
            item |= {"party": None, "description": f"Goods ({ANN})"}
        each["lines"][0] |= {"party": None, "narrative": f"SEPA CREDIT {PARENT}"}
    rows = [row(1000, None, description=f"Goods ({ANN})")]
    assert said(history, rows, [line(980, None, narrative=f"SEPA CREDIT {PARENT}")]) == "L1 B1"


def test_the_terms_that_reach_furthest_from_the_latest_precedent_count():
    history = [*on_terms(plain.Terms(300), 20)[:14], *on_terms(TWO_PERCENT, 6)]
    assert habits(history) == ["Pays less 2% (6 precedents)"]
    assert habits(on_terms(TWO_PERCENT, 4)) == []


def test_one_wrong_group_teaches_no_twist_and_no_deduction():
    history = [group([row(9000, day=-99)], line(8820, day=-90)), *single(6)]
    assert habits(history) == []
    assert said(history, [row(9000, reference=REF)], [cited(9000)]) == "L1 B1"
    capped = group([row(9000, day=-99)], line(8920, day=-90))
    assert habits([capped, *on_terms(TWO_PERCENT)]) == ["Pays less 2% (12 precedents)"]


@pytest.mark.parametrize(("rows", "twist"), [(99, ", at most 80.00 a row (7"), (100, " (5")])
def test_terms_that_reach_500_rows_need_no_more_twists(rows, twist):
    capped = [group([row(9000, day=-99)], line(8920, day=day)) for day in (-91, -90)]
    sizes = [[50 * (at + more) for at in range(1, 11)] * 10 for more in range(5)]
    history = [
        group(
            [row(size, day=-99) for size in its[:rows]], line(money(98 * sum(its[:rows])), day=-60)
        )
        for its in sizes
    ]
    assert habits([*capped, *history]) == [f"Pays less 2%{twist} precedents)"]


def test_the_roundest_limit_counts():
    history = [
        group([row(size, day=-70)], line(size - size // 50 * (size > 1000), day=-60))
        for size in (300, 650, 500, 1600, 2050, 3100, 4450)
    ]
    assert habits(history) == ["Pays less 2%, only on rows over 1000 (7 precedents)"]
    assert said(history, [row(900, reference=REF)], [cited(882)]) == f"L1 B1 {MISMATCH}"


def test_only_parties_with_an_item_in_the_period_are_learned(monkeypatch):
    monkeypatch.setattr(party, "learn_terms", None)
    found = report(on_terms(TWO_PERCENT), [row(5, BOB)], [line(5, BOB)])
    assert (found["ok"], found["habits"], found["summary"]["settled"]) == (True, [], 13)


# Payers


def test_a_payer_agrees_with_its_party():
    case = single(2, PARENT), [row(5), row(6), row(9, PARENT)], [line(11, PARENT), line(9, PARENT)]
    assert said(*case) == "L1 L2 B1, L3 B2"
    assert report(*case)["groups"][0]["habits"] == [f"Pays through {PARENT} (2 precedents)"]
    assert said(*case, {"payer"}) == "L3 B2, B1 UNIDENTIFIED"
    cites = single(2, PARENT), [*BILLED, row(9, PARENT)], [cited(1000, party=PARENT)]
    assert (said(*cites), said(*cites, {"payer"})) == ("L1 B1", "L1 B1 PARTY_MISMATCH")


def test_a_payer_is_its_account_where_its_lines_have_one():
    history = single(2, PARENT, party_account=IBAN)
    assert said(history, [row(5)], [line(5, "ANY NAME", party_account=IBAN)]) == "L1 B1"
    assert said(history, [row(5)], [line(5, PARENT, party_account=OTHER_IBAN)]) == "B1 UNIDENTIFIED"


def test_a_payer_must_have_paid_the_latest_two_precedents():
    history = [*single(5, PARENT), *single(1, FACTOR, start=-30)]
    assert said(history, [row(5)], [line(5, PARENT)]) == "B1 UNIDENTIFIED"
    assert said(history, [row(5)], [line(5, FACTOR)]) == "B1 UNIDENTIFIED"


def test_a_payer_of_several_parties_needs_each_partys_number():
    history = [
        *single(2, FACTOR, narrative="DESK 12345678 CLIENT 7001 ROOM 4"),
        *single(2, FACTOR, BOB, narrative="DESK 12345678 CLIENT 7002"),
    ]
    rows = [row(5), row(5, BOB)]
    assert said(history, rows, [line(5, FACTOR, narrative="CLIENT 7002")]) == "L2 B1"
    assert said(history, rows, [line(5, FACTOR, narrative="12345678 ROOM 4")]) == "B1 UNIDENTIFIED"
    assert habits(history) == [f"Pays through {FACTOR}, under the number 7001 (2 precedents)"]
    assert habits([*single(2, FACTOR), *single(1, FACTOR, BOB)]) == []


@pytest.mark.parametrize("payee", [{"party": PARENT}, {"party": None, "narrative": f"TO {PARENT}"}])
def test_no_habit_lifts_beneficiary_mismatch(payee):
    history = single(2, PARENT, sign=-1)
    assert said(history, [row(-5)], [line(-5) | payee]) == "L1 B1 BENEFICIARY_MISMATCH"
    assert PARENT in report(history, [row(-5)], [line(-5) | payee])["groups"][0]["notes"][0]


def test_a_fraudsters_account_is_never_an_all_clear():
    paid = [line(-5, None, party_account=IBAN)]
    history = single(2, None, sign=-1, party_account=IBAN)
    assert said(history, [row(-5, party_account=OTHER_IBAN)], paid) == "L1 B1 BENEFICIARY_MISMATCH"
    assert report(history, [row(-5)], paid)["ok"]
    (doubt,) = report(single(2, PARENT, sign=-1, party_account=IBAN), [row(-5)], paid)["doubts"]
    assert doubt == f"B1 pays {ANN} at account {IBAN}, which had another payee's name"


def test_a_payment_to_a_new_account_is_a_doubt_unless_the_ledger_has_it():
    history, paid = single(2, sign=-1, party_account=IBAN), [line(-5, party_account=OTHER_IBAN)]
    found = report(history, [row(-5)], paid)
    (doubt,) = found["doubts"]
    assert not found["groups"][0]["confirmed"]
    assert doubt == f"B1 pays {ANN} at account {OTHER_IBAN}, but the last 2 payments went to {IBAN}"
    assert report(history, [row(-5, party_account=OTHER_IBAN)], paid)["ok"]


# Quotes


def quoting(text, count=2):
    return [
        group(
            [row(50, day=-70, reference=f"INV-25-3100{at}", order=f"PO/88{at}")],
            line(50, day=-60, narrative=text.format(at)),
        )
        for at in range(count)
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("po 88{}", "order"),
        ("RE 100{}", "last four digits"),
        ("RE 3100{}", "last five digits"),
        ("RE 53100{}", "last six digits"),
    ],
)
def test_a_quote_cites_a_row_of_the_party(text, name):
    rows = [row(80, reference=REF, order="PO/887")]
    off = {"number_citation"}
    assert habits(quoting(text)) == [f"Quotes each row's {name} (2 precedents)"]
    paid = line(70, narrative=text.format(7))
    assert said(quoting(text), rows, [paid], off) == f"L1 B1 {MISMATCH}"
    assert said(quoting(text), rows, [paid], {"quote", *off}) == "B1 UNIDENTIFIED"
    assert said(quoting(text, 1), rows, [paid], off) == "B1 UNIDENTIFIED"
    assert said(quoting(text), rows, [paid | {"party": BOB}], off) == "B1 UNIDENTIFIED"


def test_rows_that_one_quote_finds_share_a_reference():
    rows = [row(80, reference=REF), row(80, day=-200, reference="INV-24-21007")]
    assert said(quoting("RE 100{}"), rows, [line(80, narrative="1007")]) == "L1 B1"
    assert said(quoting("RE 100{}"), rows, [line(70, narrative="01007")]) == "B1 UNIDENTIFIED"


def test_a_whole_reference_neither_teaches_a_quote_nor_is_one():
    assert habits(quoting("INV-25-3100{}")) == []
    rows = [row(80, reference="INV-1007"), row(90, reference="SRV-1007")]
    assert said(quoting("RE 100{}"), rows, [line(80, narrative="INV-1007")]) == "L1 B1"


# Schedules


@pytest.mark.parametrize(
    ("schedule", "text"),
    [
        ((("days", 0), plain.NO_WAIT), "that day"),
        ((("days", 45), plain.NO_WAIT), "45 days before"),
        (SUNDAY_BEFORE, "the Sunday before"),
        ((("weeks", 4), plain.NO_WAIT), "the fourth Sunday before"),
        ((("half months", 2), plain.NO_WAIT), "the second 15th or month's end before"),
        ((("days", 5), (1000, None, 14)), "5 days before (14 days earlier for rows over 1000)"),
        ((("days", 5), (0, "SRV", 30)), "5 days before (30 days earlier for SRV rows)"),
    ],
)
def test_a_line_pays_the_rows_up_to_its_cut_off_whatever_its_amount(schedule, text):
    history, left = scheduled(schedule, weeks=14)
    history = [each for each in history if each["rows"]]
    left += [row(7, day=-3, reference="INV-1"), row(8, day=10, reference="INV-2")]
    (found,) = report(history, left, [line(1, day=8)])["groups"]
    rows = [
        (100 * Decimal(it["amount"]), date.fromisoformat(it["value_date"]), it["reference"][:3], at)
        for at, it in enumerate(left, 1)
    ]
    assert found["ledger"] == [f"L{it[3]}" for it in plain.due(schedule, date(2025, 7, 8), rows)]
    assert (found["by"], found["flags"]) == ("schedule", [MISMATCH])
    assert found["habits"][0].startswith(f"Pays on Tuesdays for rows up to {text} (")


@pytest.mark.parametrize(
    ("clause", "wait"),
    [
        ("schedule", plain.NO_WAIT),
        ("limit_wait", (1000, None, 14)),
        ("series_wait", (0, "SRV", 14)),
    ],
)
def test_each_clause_of_schedules_can_be_switched_off(clause, wait):
    history, left = scheduled((("days", 3), wait))
    assert MISMATCH in said(history, left, [line(1, day=1)])
    assert said(history, left, [line(1, day=1)], {clause}) == "B1 UNIDENTIFIED"


def test_a_schedule_needs_five_precedents():
    assert [bool(habits(scheduled(weeks=weeks)[0])) for weeks in (4, 5)] == [False, True]


def test_schedules_that_disagree_about_a_day_give_it_no_rows():
    history, left = scheduled()
    # After Tuesdays alone, the cut-off may be the Sunday before, or two days before.
    assert said(history, [*left, row(7, day=0)], [line(1, day=3)]) == "B1 UNIDENTIFIED"
    assert said(history, left, [line(1, day=3)]) == f"L1 L2 B1 {MISMATCH}"


def test_a_sum_that_is_not_what_the_schedule_gives_is_a_doubt():
    rows = [row(amount, day=2) for amount in (10, 25, 47)]
    (doubt,) = report(scheduled()[0], rows, [line(82, day=3)])["doubts"]
    assert doubt.startswith("B1 is matched with L1, L2, L3 by a sum that may be chance")
    assert report(scheduled()[0], rows, [line(35, day=3)])["ok"]


def test_the_schedule_pass_follows_citations_and_reversals():
    history, left = scheduled()
    rows = [
        *left,
        row(9, day=-3, reference=REF),
        *(row(n, day=-2, reference="X-77") for n in (4, -4)),
    ]
    lines = [line(sum_of(left), day=1), cited(9)]
    assert said(history, rows, lines) == "L1 L2 B1, L3 B2, L4 L5"


def test_credit_notes_count_unless_the_party_has_precedents_in_both_directions():
    history, left = scheduled()
    rows, lines = [*left, row(-4, day=-2)], [line(1, day=1)]
    assert said(history, rows, lines) == f"L1 L2 L3 B1 {MISMATCH}"
    assert said([*history, *single(1, sign=-1)], rows, lines) == f"L1 L2 B1 {MISMATCH}"


def test_a_row_that_was_written_off_was_never_open():
    history, _ = scheduled()
    written_off = [group([row(at, day=-100)]) for at in range(1, 20)]
    assert habits([*history, *written_off]) == habits(history) != []
    paid_late = [group(each["rows"], line(0, day=-1), line(0, day=-1)) for each in written_off]
    assert habits([*history, *paid_late]) == []


def test_the_lines_of_one_day_are_one_group():
    history, left = scheduled()
    assert said(history, left, [line(sum_of(left), day=1)] * 2) == "L1 L2 B1 B2 DUPLICATE"
    assert said(history, left, [line(5, day=1), line(sum_of(left) - 5, day=1)]) == "L1 L2 B1 B2"


def test_some_lines_take_no_part_in_the_schedule_pass():
    history, left = scheduled()
    again = history[-1]["rows"][0]["reference"]
    for odd in (line(1, "Annerley", 1), line(-1, day=1, type="return"), line(1, ANN, 1, again)):
        rows = [*left, row(2, "Annerley Tools AG")]
        assert said(history, rows, [odd]) == "B1 UNIDENTIFIED"
    assert said(history, left, [line(1, "Annerley", 1)]) == f"L1 L2 B1 {MISMATCH}"


def test_a_line_may_hold_a_row_back_and_pay_it_later():
    history, left = scheduled()
    rows = [*left, row(300, day=-2), row(45, day=3)]
    found = report(history, rows, [line(sum_of(left), day=1), line(345, day=8)])
    assert [g["ledger"] + g["flags"] for g in found["groups"]] == [["L1", "L2"], ["L3", "L4"]]
    assert found["groups"][0]["notes"] == ["It holds back L3, which the schedule makes due."]


def test_of_two_equal_rows_neither_is_held_back():
    history, left = scheduled()
    rows = [*left, row(300, day=-2), row(300, day=-3)]
    assert said(history, rows, [line(sum_of(left) + 300, day=1)]) == "L1 L2 L3 L4 B1 DUPLICATE"


def test_no_row_is_held_back_where_chance_could_explain_the_amount():
    history, left = scheduled()
    rows = [*left, *(row(money(5000 + 7 * at), day=-2) for at in range(13))]
    for count, flags in ((8, []), (15, [MISMATCH])):
        paid = line(sum_of(rows[:count]) - sum_of(rows[2:3]), day=1)
        assert report(history, rows[:count], [paid])["groups"][0]["flags"] == flags


def test_a_party_that_often_holds_rows_back_has_a_loose_schedule():
    history, left = scheduled(held=(2, 4, 6))
    rows = [*left, *(row(amount, day=-3) for amount in (300, 410, 525, 640, 755, 870))]
    assert "with some held back" in habits(history)[0]
    most, paid = "L1 L2 L4 L5 L6 L7 L8 B1", sum_of(rows) - 300
    assert said(history, rows, [line(paid, day=1)]) == most
    assert said(history, rows, [line(paid - 1, day=1)]) == f"{most} {MISMATCH}"
    assert said(history, rows, [line(2 * paid, day=1)]) == "B1 UNIDENTIFIED"


# Terms

EXAMPLES = {
    "terms": (plain.Terms(290, 30, "top"), "2.9% and 0.30 a row"),
    "total": (plain.Terms(995, 5000, "line", True), "9.95% of the total and 50.00 a payment"),
    "net_of_vat": (plain.Terms(235, twists=(("net_of_vat", 19),)), "2.35% net of 19% VAT"),
    "floor": (
        plain.Terms(200, 25, "row", twists=(("floor", 30),)),
        "2% and 0.25 a row, at least 30.00 a row",
    ),
    "cap": (
        plain.Terms(200, 25, "top", twists=(("cap", 30),)),
        "2%, at most 30.00 a row, and 0.25 a row",
    ),
    "large_rows": (plain.Terms(200, twists=(("large_rows", 1000),)), "2%, only on rows over 1000"),
    "early_rows": (
        plain.Terms(200, twists=(("early_rows", 14),)),
        "2%, only on rows paid within 14 days",
    ),
    "series_rate": (
        plain.Terms(200, twists=(("series_rate", ("SRV", 75)),)),
        "2% (2.75% on SRV rows)",
    ),
    "reserve": (
        plain.Terms(200, twists=(("reserve", (10, 2)),)),
        "2% and a reserve of 10% that is released 2 payments later",
    ),
}


def test_every_clause_has_its_test():
    tested = {*EXAMPLES, "payer", "quote", "schedule", "limit_wait", "series_wait"}
    assert tested - {"total"} == set(HABITS)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", EXAMPLES)
def test_terms_give_a_line_its_amount_in_passes_1_and_3(name, sign):
    terms, text = EXAMPLES[name]
    history, sizes = on_terms(terms, sign=sign), [(212_345, 3, "SRV"), (41_234, 20, "INV")]
    rows = [row(money(sign * cents), ANN, 8 - age, f"{it}-7{age:03}") for cents, age, it in sizes]
    amount = money(sign * plain.expected(terms, sizes, totals(on_terms(terms))))
    for narrative, by in (("SRV-7003 INV-7020", "reference"), (None, "allowance")):
        case = history, rows, [line(amount, narrative=narrative)]
        (found,) = report(*case)["groups"]
        assert (found["by"], found["flags"], found["allowance"]) == (by, [], "terms")
        assert found["expected"] == f"{amount:.2f}"
        assert found["habits"] == [
            f"{'Pays' if sign > 0 else 'Is paid'} less {text} (12 precedents)"
        ]
        assert said(*case, {name if name in TWISTS else "terms"}) != "L1 L2 B1"


@pytest.mark.parametrize("paid", ["1000.00", "985.00", "970.00", "979.99"])
def test_a_group_on_terms_balances_at_that_amount_alone(paid):
    rows, policy = [BILLED[0] | {"discount": "30"}], {"fees": ["15"], "amount_tolerance": "0.05"}
    (found,) = report(on_terms(TWO_PERCENT), rows, [cited(paid)], **policy)["groups"]
    assert (found["flags"], found["expected"]) == ([MISMATCH], "980.00")
    assert found["notes"][0].endswith("and the party's terms expect 980.00.")
    assert grounds(found) == f"cites {REF}; off the party's terms, which expect 980.00"
    assert said(on_terms(plain.Terms()), rows, [cited(paid)], **policy) == (
        f"L1 B1 {MISMATCH}" if paid == "979.99" else "L1 B1"
    )


def test_a_match_in_full_is_flagged_in_every_pass():
    history = on_terms(TWO_PERCENT)
    assert said(history, BILLED, [line(1000)]) == f"L1 B1 {MISMATCH}"
    assert said(history, BILLED, [line(985)], fees=["15"]) == f"L1 B1 {MISMATCH}"
    assert said(history, BILLED, [line(1000, None)]) == f"L1 B1 {MISMATCH}"
    assert said(history, [row(1000)] * 2, [line(1000)] * 2) == f"L1 L2 B1 B2 {MISMATCH}"
    assert said(history, [row(1000)] * 2, [line(980)] * 2) == "L1 L2 B1 B2"


def test_a_sum_on_terms_comes_before_one_that_pays_in_full():
    assert said(on_terms(TWO_PERCENT), [row(400), row(580), row(1000)], [line(980)]) == "L3 B1"


def test_terms_complete_a_list_that_is_cut_short():
    assert said(on_terms(TWO_PERCENT), [*BILLED, row(500), row(70)], [cited(1470)]) == "L1 L2 B1"


def test_in_a_crowd_terms_take_one_row():
    rows = [row(100 * at + 50) for at in range(1, 40)]
    assert said(on_terms(TWO_PERCENT), rows, [line(147)]) == "L1 B1"


def test_terms_apply_only_to_one_line_with_only_that_partys_rows():
    history = on_terms(TWO_PERCENT)
    assert said(history, BILLED, [cited(400), cited(600)]) == "L1 B1 B2"
    rows = [*BILLED, row(50, BOB, reference="INV-25-40000")]
    assert said(history, rows, [line(1050, narrative=f"{REF} INV-25-40000")]) == "L1 L2 B1"


def test_a_payment_on_terms_may_be_made_twice_booked_twice_or_returned():
    history = on_terms(TWO_PERCENT)
    assert said(history, BILLED, [cited(980)] * 2) == "L1 B1 B2 DUPLICATE"
    assert said(history, BILLED * 2, [cited(980)]) == "L1 L2 B1 DUPLICATE"
    assert said(history, BILLED, [cited(980), cited(-980, type="return")]) == "L1 B1 B2 RETURNED"


def test_a_credit_note_takes_its_deduction_back_and_declared_charges_come_on_top():
    assert said(on_terms(TWO_PERCENT), [*BILLED, row("-100.25")], [line("881.76")]) == "L1 L2 B1"
    assert said(on_terms(TWO_PERCENT), BILLED, [cited(975, charges=5)]) == "L1 B1"


def test_an_amount_with_more_decimals_does_not_change_the_rounding():
    rows, lines = (
        [row("100.25", reference=REF)],
        [cited("98.24"), line(0, BOB) | {"amount": "0.001"}],
    )
    assert said(on_terms(TWO_PERCENT), rows, lines) == "L1 B1, B2 UNIDENTIFIED"


def test_a_flagged_precedent_says_nothing_of_terms_but_holds_a_reserve():
    terms = EXAMPLES["reserve"][0]
    history = on_terms(terms)
    history[-3]["lines"][0]["amount"], history[-3]["flags"] = "1.00", [MISMATCH]
    paid = money(plain.expected(terms, [(100_000, 3, "INV")], totals(history)))
    assert said(history, BILLED, [cited(paid)]) == "L1 B1"
    assert habits(history)[0].endswith("(11 precedents)")


def test_payments_of_the_period_release_each_others_reserves():
    terms = plain.Terms(200, twists=(("reserve", (10, 1)),))
    history, rows, lines = on_terms(terms), [], []
    earlier = totals(history)
    for at, cents in enumerate((123_400, 56_700, 89_100, 33_300)):
        paid = money(plain.expected(terms, [(cents, 0, "")], earlier))
        earlier.insert(0, cents)
        rows.append(row(money(cents), reference=f"INV-900{at}"))
        lines.append(line(paid, day=8 + at, narrative="INV-9003" if at == 3 else None))
    assert said(history, rows, lines) == "L1 B1, L2 B2, L3 B3, L4 B4"


def test_terms_that_disagree_leave_the_ordinary_allowances_and_a_doubt():
    # With one row a payment, the fee may be the row's or the line's.
    history = [group([row(100 + at, day=-70)], line(99 + at, day=-60)) for at in range(6)]
    rows = [*BILLED, row(500, reference=REF)]
    found = report(history, rows, [cited(1500)])
    assert (found["groups"][0]["flags"], found["groups"][0]["expected"]) == ([], None)
    assert found["doubts"][0].startswith("B1 has 1500.00, but its party's terms expect from ")
    assert said(history, rows, [cited(1499)]) == f"L1 L2 B1 {MISMATCH}"


@pytest.mark.parametrize(("back", "broke"), [(1, True), (5, True), (6, False)])
def test_terms_that_broke_are_a_doubt_and_no_warning(back, broke):
    history = on_terms(TWO_PERCENT)
    history[-1 - back]["lines"][0]["amount"] = "1.00"
    settlement = settle(period(history, BILLED, [cited(1000)]), HISTORY_POLICY)
    assert settlement.answer["groups"][0]["flags"] == [MISMATCH] * (not broke)
    assert (settlement.warnings, settlement.report["ok"]) == ([], False)
    assert settlement.report["doubts"] == broke * [
        f"the terms of {ANN} broke: they were less 2%, but no terms fit its last five settled "
        "payments, so none check B1"
    ]
    assert report(history, BILLED, [])["ok"]


# Evidence and limits


def test_a_line_that_quotes_a_settled_row_says_so():
    history = [group([row(80, day=-40, reference=REF)], line(80, day=-30))]
    quotes = f"quotes {REF} (S1), which was settled before by S2, so"
    assert report(history, [], [cited(80)])["open"][0]["notes"] == [
        f"It {quotes} it may be paid twice."
    ]
    (returned,) = report(history, [], [cited(-80, type="return")])["open"]
    assert returned["notes"] == [f"It {quotes} that payment may have come back."]
    (doubt,) = report(history, [row(80)], [cited(80)])["doubts"]
    assert doubt == f"B1 is matched with L1, but {quotes} it may be paid twice"
    assert report(history, [row(80, reference=REF)], [cited(80)])["ok"]


def test_reports_and_rationales_say_the_habits():
    history, _ = scheduled(rate=290)
    case = history, [row(1000, day=-3)], [line(971, day=1)]
    text = "Pays on Tuesdays for rows up to the Sunday before, less 2.9% (8 precedents)"
    shown = "\n".join(report_lines(report(*case)))
    for part in (f"{ANN}: {text}", "the party's schedule; on the party's terms (-29.00)"):
        assert part in shown
    assert "Settled before: 8 groups." in shown
    (rationale,), _ = rationales_of(period(*case), HISTORY_POLICY)
    assert rationale.endswith(f"which is what the terms deduct. By its history: p{text[1:]}.")


@pytest.mark.parametrize(("module", "sort"), [(terms_search, "terms"), (party, "schedule")])
def test_a_search_that_reaches_its_limit_is_a_warning(monkeypatch, module, sort):
    monkeypatch.setattr(module, "MOST_STEPS", 10)
    terms_search.learn_terms.cache_clear()
    fields = period(scheduled(rate=290)[0], [row(1000, day=-3)], [line(971, day=1)])
    settlement = settle(fields, HISTORY_POLICY)
    (warning,) = settlement.warnings
    assert f"in the history, on the {sort} of {ANN}" in warning
    assert warning in settlement.report["doubts"]
