"""`reconcile --settled`: closing one month after another."""

import csv
import html
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

import reconbench
from reconbench import InputError, reconcile
from reconbench.bank_files.report_files import reconcile_csv, reconcile_page
from reconbench.kinds.period.making import MAKER
from tests.bank_files.test_reconcile import (
    ROOT,
    in_a_folder_of_its_own,  # noqa: F401
    run,
    write,
)

MONTH = ROOT / "examples/month"
HEADER = "id,reference,amount,value_date,party"
APRIL = [
    "A1,INV-1001,100.00,2025-04-02,Annerley Foods",
    "A2,INV-1002,200.00,2025-04-08,Bobrik Metals",
    "A3,INV-1003,300.00,2025-04-15,Halvard Optics",
    "A4,INV-1004,400.00,2025-04-28,Tarnwick Print",
]
MAY = ["M1,INV-1005,500.00,2025-05-05,Olbrandt Freight"]
# A3 is paid short, and A4 only in May.
APRIL_LINES = [("0403", 100, "INV-1001", "X1"), ("0409", 200, "INV-1002", "X2")]
APRIL_LINES += [("0416", 290, "INV-1003", "X3")]
MAY_LINES = [("0502", 400, "INV-1004", "Y1"), ("0506", 500, "INV-1005", "Y2")]


def statement(name, lines, opening, days, account="12345678"):
    closing = opening + sum(amount for _, amount, _, _ in lines)
    entries = [
        f":61:25{day}{day}C{amount},00NTRF{reference}" + (id and f"//{id}")
        for day, amount, reference, id in lines
    ]
    head = [":20:S", f":25:{account}", f":28C:{days[1][1]}/1", f":60F:C25{days[0]}EUR{opening},00"]
    return write(name, *head, *entries, f":62F:C25{days[1]}EUR{closing},00", "-")


def ledger(name, rows, *, ids=True):
    return write(name, *(row if ids else row.partition(",")[2] for row in (HEADER, *rows)))


def april(lines=APRIL_LINES, **options):
    bank = statement("april.sta", lines, 0, ("0331", "0430"))
    run(ledger("april.csv", APRIL, **options), bank, "--csv", "r4.csv", "--out", "r4.json")
    return "r4.csv"


def may(lines=MAY_LINES, opening=590, days=("0430", "0530"), **options):
    return statement("may.sta", lines, opening, days, **options)


def edit(report, change, **written):
    """Edit a report as a person would, and save it again."""
    with open(report, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row |= change(row) or {}
    with open(report, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **written)
        writer.writeheader()
        writer.writerows(rows)
    return report


def confirmed(report):
    return edit(report, lambda row: row["confirmed"] and {"confirmed": "Yes"})


def outcome(report):
    """The amounts and flags of each case, since ids may be made."""
    amount = {item["id"]: item["amount"] for item in (*report["rows"], *report["lines"])}
    cases = [[*map(amount.get, g["ledger"] + g["bank"]), *g["flags"]] for g in report["groups"]]
    return sorted(cases + [[amount[item["id"]], item["reason"]] for item in report["open"]])


CLOSED = [["400.00", "400.00"], ["500.00", "500.00"]]
SHORT = ["300.00", "290.00", "AMOUNT_MISMATCH"]


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("rows", [MAY, APRIL[3:] + MAY, APRIL[2:] + MAY, MAY + APRIL[::-1]])
@pytest.mark.parametrize("reaches_back", [False, True])
def test_may_closes_from_aprils_report_however_far_its_files_reach(ids, rows, reaches_back):
    def own(lines):
        return [(*line[:3], line[3] * ids) for line in lines]

    report = confirmed(april(own(APRIL_LINES), ids=ids))
    statements = [may(own(MAY_LINES)), *["april.sta"] * reaches_back]
    result = reconcile(ledger("may.csv", rows, ids=ids), statements, settled=report)
    assert (outcome(result), result["ok"], result["warnings"]) == (CLOSED, True, [])


@pytest.mark.parametrize("form", ["csv", "json", "dict"])
def test_a_flagged_group_comes_back_until_it_is_confirmed(form):
    april()
    returned = reconcile("april.csv", "april.sta")
    files = ledger("may.csv", MAY), may()
    result = reconcile(*files, settled=returned if form == "dict" else f"r4.{form}")
    assert outcome(result) == [SHORT, *CLOSED] and not result["ok"]
    assert "not confirmed" in result["warnings"][0]

    returned["groups"][2]["confirmed"] = True
    Path("r4.json").write_text(json.dumps(returned))
    confirmed("r4.csv")
    result = reconcile(*files, settled=returned if form == "dict" else f"r4.{form}")
    assert outcome(result) == CLOSED and result["ok"]


def test_a_later_payment_completes_a_group_that_was_short():
    lines = [*MAY_LINES, ("0502", 10, "INV-1003", "Y3")]
    result = reconcile(ledger("may.csv", MAY), may(lines), settled=april())
    assert outcome(result) == [["300.00", "290.00", "10.00"], *CLOSED] and result["ok"]


def test_a_group_with_a_doubt_must_be_confirmed_too():
    lines = statement("april.sta", [("0403", 100, "NONREF", "X1\n:86:REFUND")], 0, ("0331", "0430"))
    assert run(ledger("april.csv", APRIL[:1]), lines, "--csv", "r4.csv").exit_code == 1
    files = ledger("may.csv", MAY), may(MAY_LINES[1:], 100)
    assert not reconcile(*files, settled="r4.csv")["ok"]
    assert reconcile(*files, settled=confirmed("r4.csv"))["ok"]


def test_a_persons_matches_and_write_offs_stand():
    lines = [*APRIL_LINES[:2], ("0416", 290, "NONREF", "X3")]
    groups = {"A3": "by hand", "X3": "By hand", "A4": "written off"}
    report = edit(april(lines), lambda row: {"group": groups.get(row["id"], row["group"])})
    result = reconcile(ledger("may.csv", MAY), may(MAY_LINES[1:]), settled=report)
    assert outcome(result) == CLOSED[1:] and result["ok"]
    assert result["warnings"] == [
        "r4.csv writes off these differences (bank less books): A3 + X3 (-10.00), A4 (-400.00)"
    ]


@pytest.mark.parametrize("is_booked", [False, True])
def test_a_settled_difference_is_still_to_book_until_the_books_have_it(is_booked):
    balance = "1490.00" if is_booked else "1500.00"
    files = ledger("may.csv", MAY), may()
    result = reconcile(*files, settled=confirmed(april()), book_balance=balance)
    assert result["ok"] and result["statement"]["unexplained"]["total"] == "0.00"
    assert result["statement"]["books"]["settled_differences"] == (
        "0.00" if is_booked else "-10.00"
    )
    assert not reconcile(*files, settled="r4.csv", book_balance="1495.00")["ok"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("200.00", "210.00"), ("04-08", "04-09"), ("Bobrik", "Other"), ("INV-1002", "INV-1009")],
)
@pytest.mark.parametrize("ids", [True, False])
def test_a_settled_row_that_has_changed_needs_attention(old, new, ids):
    rows = [row.replace(old, new) for row in APRIL + MAY]
    report = confirmed(april(ids=ids))
    result = reconcile(ledger("may.csv", rows, ids=ids), may(), settled=report)
    assert not result["ok"]
    (doubt,) = result["doubts"]
    assert "200.00 on 2025-04-08" in doubt and "group 2 is reopened" in doubt
    assert "X2" in [line["id"] for line in result["lines"]]


@pytest.mark.parametrize("gone", range(3))
def test_a_settled_row_that_is_gone_needs_attention_once(gone):
    report, rows = confirmed(april()), APRIL[:gone] + APRIL[gone + 1 :] + MAY
    result = run(ledger("may.csv", rows), may(), "--settled", report, "--csv", "r5.csv")
    assert (
        result.exit_code == 1 and f"A{gone + 1} (" in result.output and "is gone" in result.output
    )

    # Its line stays open in June, though April's report still has the group.
    bank = statement("june.sta", [("0603", 600, "INV-1006", "Z1")], 1490, ("0530", "0630"))
    june = ledger("june.csv", ["J1,INV-1006,600.00,2025-06-02,Olbrandt Freight"])
    result = reconcile(june, bank, settled=["r5.csv", "r4.csv"])
    assert [item["id"] for item in result["open"]] == [f"X{gone + 1}"] and not result["doubts"]


def test_a_settled_line_that_is_gone_needs_attention():
    report = confirmed(april())
    both = may([APRIL_LINES[0], APRIL_LINES[2], *MAY_LINES], 0, ("0331", "0530"))
    result = reconcile(ledger("may.csv", MAY), both, settled=report)
    assert any("X2" in doubt and "is gone" in doubt for doubt in result["doubts"])


@pytest.mark.parametrize("ids", [True, False])
def test_an_open_row_that_was_corrected_is_taken_as_it_is_now(ids):
    report = confirmed(april(ids=ids))
    corrected = [row.replace("400.00", "410.00") for row in APRIL + MAY]
    lines = [("0502", 410, "INV-1004", "Y1"), MAY_LINES[1]]
    result = reconcile(ledger("may.csv", corrected, ids=ids), may(lines), settled=report)
    assert result["ok"] and "which was open, was 400.00" in result["warnings"][0]


@pytest.mark.parametrize(("gone", "left"), [(3, []), (1, ["X2"])])
def test_a_row_that_is_gone_is_a_doubt_until_a_person_marks_it(gone, left):
    report = confirmed(april())
    files = ledger("may.csv", APRIL[:gone] + APRIL[gone + 1 :] + MAY), may(MAY_LINES[gone // 3 :])
    result = reconcile(*files, settled=report)
    assert "change its `side` to deleted" in result["doubts"][0]
    assert [(one["id"], one["why"]) for one in result["left_out"]] == [(f"A{gone + 1}", "deleted")]
    edit(report, lambda row: row["id"] == f"A{gone + 1}" and {"side": "Deleted"})
    result = reconcile(*files, settled=report)
    assert not result["doubts"] and [item["id"] for item in result["open"]] == left


@pytest.mark.parametrize("count", [1, 2])
def test_rent_under_the_same_id_each_month_is_another_row(count):
    def rows(month):
        return [f"{n},,{n}00.00,2025-{month}-28,Landlord {'AB'[n - 1]} KG" for n in (1, 2)][:count]

    run(
        ledger("april.csv", rows("04")),
        statement("a.sta", [], 0, ("0331", "0430")),
        "--csv",
        "r.csv",
    )
    result = reconcile(ledger("may.csv", rows("05")), may([], 0), settled="r.csv")
    assert result["summary"]["reasons"] == {"OUTSTANDING": count, "MISSING_MESSAGE": count}
    assert not result["doubts"]


@pytest.mark.parametrize(
    ("row", "is_booking"),
    [
        ("M2,INV-1003,-10.00,2025-05-06,Halvard Optics", True),
        ("M2,,-10.00,2025-05-29,", True),
        ("M2,,-10.00,2025-05-06,Someone Else", False),
        ("M2,,-11.00,2025-05-06,Halvard Optics", False),
    ],
)
def test_a_row_may_book_a_settled_difference_once(row, is_booking):
    report, rows = confirmed(april()), [*MAY, row]
    result = run(ledger("may.csv", rows), may(), "--settled", report, "--csv", "r5.csv")
    assert (result.exit_code == 0) == is_booking == ("left to book" in result.output)
    if is_booking:
        again = "J1,,-10.00,2025-06-02,Halvard Optics"
        bank = statement("june.sta", [], 1490, ("0530", "0630"))
        result = reconcile(ledger("june.csv", [*rows, again]), bank, settled=[report, "r5.csv"])
        assert outcome(result) == [["-10.00", "MISSING_MESSAGE"]] and not result["warnings"]


def test_one_row_may_book_all_of_a_months_differences():
    report = confirmed(april([("0403", 97, "INV-1001", "X1"), *APRIL_LINES[1:]]))
    files = ledger("may.csv", [*MAY, "M2,,-13.00,2025-05-02,Fees"]), may(opening=587)
    result = reconcile(*files, settled=report, book_balance="1487.00")
    assert result["ok"] and result["statement"]["books"]["settled_differences"] == "0.00"


def test_a_fee_may_be_booked_in_a_later_month():
    fee = ":61:2504100410D12,50NCHGNONREF//F1"
    bank = write("a.sta", ":20:S", ":25:12345678", ":60F:C250331EUR0,", fee, ":62F:D250430EUR12,50")
    run(ledger("april.csv", APRIL[3:]), bank, "--csv", "r4.csv")
    lines = [":61:2505020502C400,NTRFINV-1004", ":62F:C250530EUR387,50"]
    bank = write("b.sta", ":20:S", ":25:12345678", ":60F:D250430EUR12,50", *lines)
    result = reconcile(ledger("may.csv", ["M2,,-12.50,2025-05-02,"]), bank, settled="r4.csv")
    assert outcome(result) == [["-12.50", "-12.50"], CLOSED[0]] and result["ok"]


@pytest.mark.parametrize("change", [{"amount": "40.00"}, {"id": ""}])
def test_a_row_that_a_report_lost_or_that_was_retyped_is_a_doubt(change):
    report = edit(confirmed(april()), lambda row: row["id"] == "A4" and change)
    result = reconcile(ledger("may.csv", MAY), may(MAY_LINES[1:]), settled=report)
    assert "no longer to its control_total of 1590" in result["doubts"][0]


def test_a_report_that_lost_a_column_or_is_of_a_later_month_is_refused():
    report = april()
    run(ledger("may.csv", MAY), may(), "--settled", report, "--csv", "r5.csv")
    with pytest.raises(InputError, match="ends on 2025-05-30, after the period's 2025-04-30"):
        reconcile("april.csv", "april.sta", settled="r5.csv")
    Path(report).write_text(Path(report).read_text("utf-8").replace('"flags"', '"x"'), "utf-8")
    with pytest.raises(InputError, match="has lost its column flags"):
        reconcile("may.csv", "may.sta", settled=report)


def test_a_missing_report_is_a_doubt_even_if_its_month_came_to_nothing():
    report = confirmed(april())
    june = (
        ledger("june.csv", ["J1,,1.00,2025-06-29,"]),
        statement("j.sta", [], 590, ("0530", "0630")),
    )
    run(*june, "--csv", "r6.csv")
    july = (
        ledger("july.csv", ["K1,,2.00,2025-07-29,"]),
        statement("k.sta", [], 590, ("0630", "0731")),
    )
    for files, settled in ((june, report), (july, [report, "r6.csv"])):
        (doubt,) = reconcile(*files, settled=settled)["doubts"]
        assert "r4.csv ended on 2025-04-30" in doubt and "is 2025-05-30" in doubt


def test_ids_that_start_again_each_month_name_other_items():
    report = confirmed(april())
    rows = [MAY[0].replace("M1", "A1"), "A4,INV-1006,70.00,2025-05-28,Annerley Foods"]
    lines = [(*line[:3], id) for line, id in zip(MAY_LINES, ("X1", "X2"), strict=True)]
    result = reconcile(ledger("may.csv", rows), may(lines), settled=report)
    assert outcome(result) == [*CLOSED, ["70.00", "OUTSTANDING"]] and result["ok"]
    assert {row["id"] for row in result["rows"]} == {"A1", "A4", "A4@2025-04-28"}


def test_what_is_booked_or_paid_again_is_not_taken_for_the_settled_item():
    report = confirmed(april())
    rows = [*MAY, APRIL[0].replace("A1", "M2")]
    lines = [*MAY_LINES, ("0409", 200, "INV-1002", "Y3")]
    result = reconcile(ledger("may.csv", rows), may(lines), settled=report)
    assert [item["id"] for item in result["open"]] == ["M2", "Y3"] and not result["ok"]


@pytest.mark.parametrize("opened", ["0430", "0501"])
def test_a_missing_statement_is_a_doubt(opened):
    files = ledger("may.csv", MAY), may(MAY_LINES, 640, (opened, "0530"))
    result = reconcile(*files, settled=confirmed(april()))
    assert "closed at 590.00, and the statements open at 640.00" in result["doubts"][0]


def test_a_report_as_a_spreadsheet_saves_it_gives_the_same():
    def respelled(row):
        days = {key: re.sub(r"(....)-(..)-(..)", r"\3.\2.\1", row[key]) for key in row}
        return days | {key: row[key].removesuffix(".00") for key in ("amount", "bank_balance")}

    report = edit(confirmed(april()), respelled, delimiter=";")
    text = Path(report).read_text("utf-8")
    header, _, rest = text.partition("\n")
    Path(report).write_text(f"April, as agreed\n\n{header.upper()}\n\n{rest};;;\n", "utf-8-sig")
    result = reconcile(ledger("may.csv", APRIL + MAY), [may(), "april.sta"], settled=report)
    assert outcome(result) == CLOSED and result["ok"]


def test_three_columns_are_taken_as_confirmed():
    april()
    groups = ["1,A1,", "1,X1,", "2,A2,", "2,X2,", "3,A3,amount mismatch", "3,X3,", ",A4,"]
    files = ledger("may.csv", APRIL + MAY), [may(), "april.sta"]
    listed = [{"ledger": [f"A{n}"], "bank": [f"X{n}"]} for n in (1, 2, 3)]
    for settled in (write("s.csv", "group,id,flags", *groups), listed):
        result = reconcile(*files, settled=settled)
        assert outcome(result) == CLOSED and result["ok"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["1,A4", "2,A4"], "s.csv, line 3: the id 'A4' is used twice; it is also on line 2"),
        (["9,A1", "9,Y2"], "the id 'A1' is used twice: in the group 9, and in the group 1 of r4"),
        (["1,A4", "1,Q7"], "s.csv, line 3: no row, line or report describes the id 'Q7'"),
        (["1,A4,LATE"], "line 2: 'LATE' is none of the flags"),
        (["1,A4,RETURNED,DUPLICATE,x"], "line 2: 5 cells under 4 columns"),
        (["1,A4,,perhaps"], "line 2: confirmed must be yes or no"),
        (["1,"], "line 2: the group '1' has a row with no id"),
        (["1,1.2E+11"], "a spreadsheet has rounded the id"),
    ],
)
def test_a_bad_list_of_groups_is_refused(rows, cause):
    settled = [april(), write("s.csv", "group,id,flags,confirmed", *rows)]
    with pytest.raises(InputError, match=re.escape(cause)):
        reconcile(ledger("may.csv", MAY), may(), settled=settled)


def test_what_is_no_report_of_this_account_is_refused():
    report, files = april(), (ledger("may.csv", MAY), may())
    for settled, cause in [
        ("may.csv", "no report of `reconcile"),
        (write("x.json", '{"groups": [3]}'), "neither a report"),
        (write("y.json", "{"), "not valid JSON"),
        (".", "this is a folder"),
        (7, "settled"),
    ]:
        with pytest.raises(InputError, match=cause):
            reconcile(*files, settled=settled)
    with pytest.raises(InputError, match="this report is of the account '12345678'"):
        reconcile(files[0], may(account="87654321"), settled=report)
    assert "one of the command's inputs" in run(*files, "--settled", report, "--csv", report).output


def test_the_same_report_twice_counts_once():
    april()
    result = reconcile(ledger("may.csv", MAY), may(), settled=["r4.csv", "r4.json", "r4.csv"])
    assert outcome(result) == [SHORT, *CLOSED]


def test_the_examples_two_months_close():
    run(MONTH / "ledger.csv", MONTH / "july.sta", "--csv", "july.csv")
    august = MONTH / "ledger-august.csv", MONTH / "august.sta"
    assert not reconcile(*august, settled="july.csv")["ok"]
    result = reconcile(*august, settled=["july.csv", MONTH / "by-hand.csv"])
    assert result["ok"] and result["statement"]["unexplained"]["total"] == "0.00"


@pytest.mark.parametrize("index", range(3))
def test_a_generated_company_closes_from_its_files_and_from_a_report(index):
    """The report stands for the settled months, and the files hold the last month alone."""
    recipe = {"kind": "period", "settled_months": 6, "items": 40, "currencies": {"EUR": 1}}
    recipe |= {"statement_formats": {"MT940": 1}, "cases": {"errors": 1, "open_items": 1}}
    recipe |= {"dialects": {"slash": 1}, "ledger_formats": {"columns": 1}}
    task = reconbench.tasks(3, "test", recipe=recipe, difficulty=0.8)[index]
    for name, text in MAKER.as_files(task).items():
        write(name, text.rstrip("\n"))

    def groups(answer):
        return sorted((sorted(g["ledger"] + g["bank"]), g["flags"]) for g in answer["groups"])

    whole = reconcile("ledger.csv", "statements", "policy.json", settled="settled.csv")
    assert groups(whole) == groups(task["answer"])
    used = next(habit for group in whole["groups"] for habit in group["habits"])
    assert used in "".join(reconcile_csv(whole))
    page = html.unescape("".join(reconcile_page(whole)))
    assert all(habit["text"] in page for habit in whole["habits"])

    month = task["fields"]["closing_date"][:7]
    header, *rows = task["ledger"].splitlines()
    by_month = defaultdict(list)
    for path in sorted(Path("statements").iterdir()):
        closing = re.search(r":62F:.(..)(..)", path.read_text())
        by_month[closing.expand(r"20\1-\2") == month].append(path)
    write("before.csv", header, *(row for row in rows if f",{month}-" not in row))
    write("last.csv", header, *(row for row in rows if f",{month}-" in row))
    run("before.csv", *by_month[False], "--policy", "policy.json", "--csv", "report.csv")
    with open("settled.csv", encoding="utf-8") as file:
        agreed = {row["id"]: row | {"confirmed": "yes"} for row in csv.DictReader(file)}
    edit("report.csv", lambda row: agreed.get(row["id"], {"group": ""}))
    last = reconcile("last.csv", by_month[True], "policy.json", settled="report.csv")
    assert groups(last) == groups(task["answer"])


@pytest.mark.parametrize("id", ["B1", "B: 1"])
def test_a_doubted_group_is_unconfirmed_whatever_its_lines_id(tmp_path, id):
    ledger, bank = tmp_path / "ledger.csv", tmp_path / "bank.csv"
    ledger.write_bytes(b"id,date,amount,currency,party\nL1,2025-04-03,-1250.00,EUR,Acme Ltd\n")
    line = f"{id},2025-04-03,-1250.00,EUR,ATM withdrawal"
    bank.write_bytes(f"id,date,amount,currency,description\n{line}\n".encode())
    (group,) = reconbench.reconcile(ledger, bank)["groups"]
    assert (group["bank"], group["flags"], group["confirmed"]) == ([id], [], False)
