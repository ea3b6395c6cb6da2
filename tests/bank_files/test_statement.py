"""The reconciliation statement: its balances, its period, and that it adds up as printed."""

import html
import random
import re
from datetime import date
from decimal import Decimal

import pytest

from reconbench import InputError, reconcile
from reconbench.bank_files.report_files import reconcile_page
from reconbench.verifier.periods import settle
from reconbench.verifier.periods.rendering import report_lines
from reconbench.verifier.periods.statement import set_balances
from tests.bank_files.test_reconcile import (
    HEADER,
    PAID,
    ROW,
    SAMPLE,
    in_a_folder_of_its_own,  # noqa: F401
    run,
    statement,
    write,
)
from tests.verifier.periods.months import awkward

DIGITS = {"EUR": 2, "JPY": 0, "KWD": 3}


def printed_parts(report):
    """The statement's three parts as (caption, amount) lines, from the text."""
    parts = "\n".join(report_lines(report)).split("\n\n")[1:4]
    return [
        [(*re.split(r"\s{2,}", line.strip()), "")[:2] for line in part.splitlines()]
        for part in parts
    ]


def page_parts(report):
    bodies = re.findall("<tbody>(.*?)</tbody>", "".join(reconcile_page(report)), re.S)
    return [re.findall(">([^<>]*)</th><td>(.*?)<", html.unescape(body)) for body in bodies]


def assert_adds_up(report):
    parts = printed_parts(report)
    for *lines, (_, last) in parts:
        amounts = [
            -Decimal(amount) if caption.startswith("less ") else Decimal(amount)
            for caption, amount in lines
            if amount not in ("", "not given")
        ]
        assert sum(amounts) == Decimal(last)
        assert not any(amount[0] == "-" for caption, amount in lines[1:])
    bank, books, unexplained = (Decimal(part[-1][1]) for part in parts)
    if "not given" not in (parts[0][0][1], parts[1][0][1]):
        assert bank - books == unexplained
    for name in ("bank", "books", "unexplained"):
        *terms, last = report["statement"][name].values()
        assert last is None or sum(map(Decimal, filter(None, terms))) == Decimal(last)


def test_the_statement_of_awkward_periods_traces_every_difference():
    for seed in range(150):
        report = settle(*awkward(seed)).report
        assert_adds_up(report)
        if not (proof := report["proof"])["without_rate"]:
            books = Decimal(proof["ledger"]) - Decimal(report["statement"]["later_rows"])
            set_balances(report["statement"], Decimal(proof["bank"]), books, report["currency"])
            assert Decimal(report["statement"]["unexplained"]["untraced"]) == 0, seed
            assert_adds_up(report)


def written_month(draws, currency):
    """Write books that agree on 30 June. Return what moves each balance, with the day."""
    unit = Decimal(1).scaleb(-DIGITS[currency])
    rows, entries, moves = [], [], {"bank": [], "books": []}

    def book(amount, day, reference="", rate=""):
        when = date.fromordinal(date(2025, 7, 1).toordinal() + day - 1)
        own = amount / Decimal(rate or 1)
        rows.append(f"L{len(rows)},{reference},{own},{'USD' if rate else currency},{when},{rate}")
        moves["books"].append((day, amount))

    def pay(amount, day, reference="NONREF", kind="NTRF", charges=0):
        amount, day = amount - charges, min(max(day, 1), 31)
        size, fee = (
            f"{abs(each):f}".replace(".", ",") + "," * (unit == 1)
            for each in (amount, charges * 1 + 0 * unit)
        )
        text = f"\n:86:/CHGS/{currency}{fee}/" if charges else ""
        mark = "D" if amount < 0 else "C"
        entries.append(f":61:2507{day:02}07{day:02}{mark}{size}{kind}{reference}{text}")
        moves["bank"].append((day, amount))

    for number in range(draws.randint(3, 14)):
        amount = draws.choice([-2, 2]) * draws.randint(5_000, 900_000) * unit
        day, reference = draws.randint(-10, 35), f"INV-{41000 + number}"
        case = draws.choice(
            ["paid", "open", "converted", "charges", "short", "returned", "tie", "fee", "stray"]
        )
        if case not in ("fee", "stray") or not rows:
            book(amount, day, "" if case == "tie" else reference, "2" * (case == "converted"))
        if case in ("paid", "converted", "returned"):
            pay(amount + unit * (case == "converted"), day + 1, reference)
        if case == "charges":
            pay(amount, day + 2, reference, charges=350 * unit)
        elif case == "short":
            pay(amount / 2, day, reference)
        elif case == "returned":
            pay(-amount, day + 3, reference, "NRTI")
        elif case == "tie":
            book(amount, day + 1)
            pay(amount, day + 1)
        elif case == "fee":
            pay(draws.choice([-1, 1]) * 90 * unit, day, kind="NINT")
        elif case == "stray":
            pay(amount, day)

    def balance(tag, day, amount):
        size = f"{abs(amount):f}".replace(".", ",") + "," * (unit == 1)
        return f":{tag}:{'D' if amount < 0 else 'C'}{day}{currency}{size}"

    opening = draws.randint(-(10**6), 10**7) * unit
    closing = opening + sum(amount for _, amount in moves["bank"])
    write("l.csv", "id,reference,amount,currency,value_date,fx_rate", *rows)
    head = [":20:S", ":25:12345678", ":28C:1/1", balance("60F", "250630", opening)]
    write("s.sta", *head, *entries, balance("62F", "250731", closing))
    return opening, moves


def test_the_statement_of_written_months_adds_up_on_any_day():
    seen = set()
    for seed in range(90):
        draws = random.Random(seed)
        opening, moves = written_month(draws, draws.choice(list(DIGITS)))
        end = draws.choice([31, draws.randint(5, 30)])
        bank, books = (
            opening + sum(amount for day, amount in moves[side] if day <= end) for side in moves
        )
        error = draws.choice([None, 0, 0, 7])
        report = reconcile(
            "l.csv",
            "s.sta",
            period_end=date(2025, 7, end),
            book_balance=None if error is None else books - error,
            decimal="point",
        )
        assert_adds_up(report)
        found = report["statement"]
        assert Decimal(found["bank"]["balance"]) == bank, seed
        untraced = found["unexplained"]["untraced"]
        assert (untraced and Decimal(untraced)) == error, seed
        assert any("no item explains" in each for each in report["doubts"]) == bool(error)
        if error is None:
            assert Decimal(re.search(r"stand at (\S+)\.", " ".join(found["notes"]))[1]) == books
        for part in ("bank", "books", "unexplained"):
            seen |= {term for term, amount in found[part].items() if Decimal(amount or 0)}
        if seed % 10 == 0:
            plain = [[(c, a.replace(",", "")) for c, a in part] for part in page_parts(report)]
            assert plain == printed_parts(report)
    terms = {term for part in ("bank", "books", "unexplained") for term in found[part]}
    assert seen == terms - {"settled_differences"}


def test_each_item_of_the_sample_stands_in_its_own_term():
    report = reconcile(*SAMPLE, book_balance="29,810.30")
    assert list(report)[:5] == ["account", "currency", "opening_date", "closing_date", "ok"]
    assert [[amount for _, amount in part] for part in page_parts(report)] == [
        ["29,016.40", "875.00", "0.00", "29,891.40"],
        ["29,810.30", "18.90", "40.00", "29,751.40"],
        ["", "640.00", "500.00", "1,000.00", "140.00"],
    ]
    ages = {item["id"]: item["age"] for item in report["open"]}
    assert ages == {"L6": 22, "L7": 22, "L8": 3, "B5": 13, "B6": 0}
    assert "".join(reconcile_page(report)).count("More than one match is possible") == 1


def test_without_balances_the_statement_says_so():
    bank = write("b.csv", "Booking date,Description,Amount", "2025-07-02,INV-31007,100.00")
    report = reconcile(write("l.csv", HEADER, ROW, "L2,,-7.00,EUR,2025-07-01,,"), bank)
    assert_adds_up(report)
    assert report["ok"] and [part[0][1] for part in printed_parts(report)[:2]] == ["not given"] * 2
    assert [
        "give no balance" in n or "gives no balance" in n for n in report["statement"]["notes"]
    ][:2] == [True, True]


def test_the_ledgers_own_balance_is_taken_back_to_the_periods_end():
    rows = ["2025-07-01,INV-31007,100.00,150.00", "2025-08-04,INV-31008,-30.00,120.00"]
    ledger = write("l.csv", "Date,Reference,Amount,Balance", *rows)
    report = reconcile(ledger, statement("s.sta", PAID, opening=50, closing=150))
    assert report["ok"] and report["statement"]["books"]["balance"] == "150.00"
    assert report["statement"]["bank"]["outstanding_payments"] == "0.00"
    assert not reconcile(ledger, statement("s.sta", PAID, opening=51, closing=151))["ok"]


def test_a_cheque_that_clears_after_the_periods_end_is_outstanding():
    ledger = write("l.csv", HEADER, ROW, "L2,CHQ-7001,-30.00,EUR,2025-07-14,,")
    first = statement("1.sta", PAID, day=15)
    # The second statement books it with a value date that the first has closed.
    entry = ":61:250715D30,00NTRFCHQ-7001//B2"
    second = statement("2.sta", entry, opening=100, closing=70, number=2)
    result = run(ledger, first, second, "--period-end", "2025-07-15", "--book-balance", "70")
    assert result.exit_code == 0 and re.search(r"outstanding payments +30\.00", result.stdout)
    assert re.search(r"later +B2", result.stdout)


@pytest.mark.parametrize(
    ("closed", "end", "ok"), [(25, "2025-07-27", True), (25, "2025-07-28", False)]
)
def test_the_statements_must_cover_the_periods_weekdays(closed, end, ok):
    files = write("l.csv", HEADER, ROW), statement("s.sta", PAID, day=closed)
    assert reconcile(*files, period_end=end)["ok"] == ok


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"period_end": "31.07.2025"}, "a date such as"),
        ({"period_end": "2024-07-31"}, "before the statements begin"),
        ({"book_balance": "1,234"}, "two ways"),
        ({"book_balance": "NaN"}, "must be text"),
        ({"book_balance": 0.1}, "must be text"),
        ({"book_balance": ""}, "must be text"),
    ],
)
def test_a_faulty_end_or_balance_is_refused(wrong, cause):
    with pytest.raises(InputError, match=cause):
        reconcile(*SAMPLE, **wrong)


@pytest.mark.parametrize("written", ["-1234.5", "(1,234.50)", "1.234,50-", Decimal("-1234.500")])
def test_a_balance_may_be_written_as_a_ledger_writes_it(written):
    assert reconcile(*SAMPLE, book_balance=written)["statement"]["books"]["balance"] == "-1234.50"
