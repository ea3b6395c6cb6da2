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
    assert labels(head + paid + fee, head + paid + later)[0] == ["DUPLICATE"]
