import pytest

from reconbench import check, reconcile
from tests.bank_files.test_statement_files import folder, in_scratch  # noqa: F401
from tests.verifier.wire import IBAN, OTHER_IBAN, camt, fin, line, mt940, ntry, row, transaction


def interim(*lines, account=IBAN, number=1):
    head = (f":20:I{number}", f":25:{account}", f":28C:{number}/1", ":34F:EUR0,")
    return fin("942", *head, ":13D:2503111200+0100", *lines)


def advice(own="A1"):
    return fin("900", f":20:{own}", ":21:PAY1", f":25:{IBAN}", ":32A:250311EUR100,00")


@pytest.fixture(params=["plain", "packed"])
def labels(request, tmp_path, monkeypatch):
    if request.param == "packed":
        monkeypatch.setattr("reconbench.readers.packed.UNPACKED_IN_A_RESULT", 0)

    def of(*texts, ledger=row()):  # noqa: B008
        (tmp_path / "ledger.csv").write_text(ledger, encoding="utf-8")
        bank = folder(tmp_path, {f"{n}.txt": text for n, text in enumerate(texts)})
        report = check("ledger.csv", bank)
        found = [result["label"] for result in report["results"]]
        if set(found) == {"MATCH"} and not report["unclaimed_money"]:
            assert reconcile("ledger.csv", bank)["open"] == []
        return found, report

    return of


EARLIER = {
    "interim": [interim(line(bank=None))],
    "cumulative": [interim(line(bank=None)), interim(line(bank=None), number=2)],
    "advice": [advice()],
    "notification": [camt(ntry())],
    "all": [interim(line(bank="X")), advice(), camt(ntry())],
}


@pytest.mark.parametrize("earlier", EARLIER)
@pytest.mark.parametrize("entry", [line(), line(ref="NONREF", text="FOR PAY1"), line(ref="NONREF")])
def test_what_was_advised_and_then_booked_counts_once(labels, earlier, entry):
    found, report = labels(*EARLIER[earlier], mt940(entry))
    assert (found, report["unclaimed"]) == (["MATCH"], [])
    assert any("counts once" in warning for warning in report["warnings"])


@pytest.mark.parametrize(
    "texts",
    [
        [mt940(line(), line(bank="B2"), closing="800,00"), advice()],
        [mt940(line()), advice(), advice("A2")],
        [mt940(line()), interim(line(), line(bank="B2"))],
        [mt940(line()), interim(line(day="250312"))],
        [mt940(line()), interim(line(bank="B2", day="2503110312"))],
        [mt940(line()), interim(line(bank="B2"), account=OTHER_IBAN)],
    ],
)
def test_a_second_payment_is_still_a_duplicate(labels, texts):
    assert labels(*texts)[0] == ["DUPLICATE"]


def test_another_payment_of_the_same_amount_is_not_taken_for_it(labels):
    found, report = labels(mt940(line(ref="PAY2")), interim(line(bank="B2")))
    assert (found, len(report["unclaimed"])) == (["MATCH"], 1)
    assert any("does not book 1 of these" in warning for warning in report["warnings"])


def test_a_notification_spells_out_the_statements_sum(labels):
    parts = transaction("PAY1", "60.00") + transaction("PAY2", "40.00")
    ledger = row(amount="-60.00") + "PAY2,-40.00,EUR,2025-03-11,,,,\n"
    texts = mt940(line(ref="RUN7")), camt(ntry(parts))
    found, report = labels(*texts, ledger=ledger)
    assert (found, report["unclaimed"]) == (["MATCH", "MATCH"], [])


def test_exports_that_agree_on_their_common_days_overlap(labels):
    head, paid = "Date,Description,Amount,Currency\n", "2025-03-11,PAY1,-100.00,EUR\n"
    fee, later = "2025-03-11,FEE,-1.00,EUR\n", "2025-03-12,RENT,-5.00,EUR\n"
    assert labels(head + paid + fee, head + paid + fee + later)[0] == ["MATCH"]


def test_exports_that_differ_on_a_day_do_not(labels):
    head, paid = "Date,Description,Amount,Currency\n", "2025-03-11,PAY1,-100.00,EUR\n"
    fee, later = "2025-03-11,FEE,-1.00,EUR\n", "2025-03-12,RENT,-5.00,EUR\n"
    found, report = labels(head + paid + fee, head + paid + later)
    assert found == ["DUPLICATE"] and "may count twice" in report["doubts"][0]


def download(first, last, days, as_table=False, number=1):
    """The statement of some days of March. Each of `days` is a day's payments, by their number."""
    paid = [(day, n) for day, numbers in days.items() for n in numbers]
    balance = 1000 - sum(n for day, n in paid if day < first)
    own = [(day, n) for day, n in paid if first <= day <= last]
    if as_table:
        rows = [f"2025-03-{day},PAY{n},-{n}.00,EUR,{(balance := balance - n)}.00" for day, n in own]
        return "\n".join(["Date,Description,Amount,Currency,Balance", *rows]) + "\n"
    head = [":20:S", f":25:{IBAN}", f":28C:{number}/1", f":60F:C2503{first}EUR{balance},00"]
    lines = [line(amount=f"{n},00", ref=f"PAY{n}", bank=None, day=f"2503{day}") for day, n in own]
    closing = balance - sum(n for _, n in own)
    return "\n".join([*head, *lines, f":62F:C2503{last}EUR{closing},00", "-"]) + "\n"


DAYS = {10: [11], 11: [12, 13], 12: [14], 13: [15, 16], 14: [17]}
LEDGER = "reference,amount,currency,value_date\n" + "".join(
    f"PAY{n},-{n}.00,EUR,2025-03-{day}\n" for day, numbers in DAYS.items() for n in numbers
)


@pytest.mark.parametrize("tables", [(), (0,), (1,), (0, 1, 2)])
@pytest.mark.parametrize(
    "spans",
    [
        [(10, 12), (11, 14)],
        [(10, 12), (12, 14)],
        [(10, 14), (11, 12)],
        [(10, 11), (10, 14)],
        [(13, 14), (10, 14)],
        [(10, 11), (11, 13), (13, 14)],
        [(10, 11), (12, 14), (10, 14)],
        [(10, 12), (13, 14), (11, 13)],
    ],
)
def test_balances_settle_what_downloads_share(labels, spans, tables):
    texts = [download(*span, DAYS, n in tables, n + 1) for n, span in enumerate(spans)]
    names = [f"in/{n}.txt" for n in range(len(texts))]
    labels(*texts, ledger=LEDGER)
    for function in (check, reconcile):
        report = function("ledger.csv", names)
        assert (report["doubts"], report["ok"]) == ([], True)
    assert (report["proof"]["bank"], report["statement"]["bank"]["balance"]) == ("-98.00", "902.00")


@pytest.mark.parametrize("as_table", [False, True])
def test_an_overlap_that_the_balances_contradict_is_a_doubt(labels, as_table):
    other = DAYS | {12: [14, 1], 10: [9]}
    texts = download(10, 12, DAYS, as_table), download(12, 14, other, as_table, 2)
    assert "two overlap" in " ".join(labels(*texts, ledger=LEDGER)[1]["doubts"])


def test_a_twin_at_the_seam_of_two_tables_counts_if_their_balances_chain(labels):
    head, paid = "Date,Description,Amount,Currency,Balance\n", "2025-03-11,PAY1,-100.00,EUR"
    assert labels(f"{head}{paid},900.00\n", f"{head}{paid},800.00\n")[0] == ["DUPLICATE"]


@pytest.mark.parametrize(("paid", "ok"), [("PAY14,-14.00", True), ("PAY1,-1.00", False)])
def test_the_statements_around_a_table_show_whether_it_is_whole(labels, paid, ok):
    table = f"Date,Description,Amount\n2025-03-12,{paid}\n"
    labels(download(10, 11, DAYS), table, download(13, 14, DAYS, number=2), ledger=LEDGER)
    assert (not check("ledger.csv", [f"in/{n}.txt" for n in range(3)])["doubts"]) == ok
