import random

from reconbench import check
from reconbench.bank_files import record_results
from tests.verifier.wire import HEADER, IBAN, OTHER_IBAN, line, mt940

NAMES = ("", "NORDWIND AG", "Nordwind AG", "NORDWIND", "OTHER LTD")
ACCOUNTS = ("", OTHER_IBAN, "GB83WEST12345698765432", IBAN, "12345678")
BICS = ("", "CHARDEM0", "CHARDEM0100", "BAD")
DAYS = ("2025-03-11", "2025-03-15", "2025-05-01", "2025-02-30")
AMOUNTS = ("-100.00", "100.00", "-100.005", "-7.50", "0.00")


def test_a_record_of_a_known_kind_gets_the_result_that_the_rules_give(tmp_path, monkeypatch):
    draws, rows, entries = random.Random(1), [HEADER], []

    def rarely(usual, *others):
        return draws.choice(others) if draws.random() < 0.12 else usual

    for number in range(2500):
        ours = [rarely(each[0], *each) for each in (AMOUNTS, DAYS, BICS)]
        ours += [rarely(draws.choice(each[:2]), *each) for each in (NAMES, ACCOUNTS)]
        pools = (AMOUNTS, DAYS, BICS, NAMES, ACCOUNTS)
        theirs = [rarely(one, *pool) for one, pool in zip(ours, pools, strict=True)]
        amount, day, bic, name, account = ours
        currency, rate = rarely("EUR", "USD", "", "CNH"), rarely("", "1.1")
        rows.append(f"P{number},{amount},{currency},{day},{name},{account},{bic},{rate}")
        amount, day, bic, name, account = theirs
        extra = rarely("", "/CHGS/EUR1,00/", "/OCMT/USD9,00/", "/RTRN/AC04", " RETURNED")
        mark = rarely("", "R", "E") + ("D" if amount[0] == "-" else "C")
        text = f"/BENM//NAME/{name}/IBAN/{account}/BIC/{bic}/REMI/P{number}{extra}"
        digits, kind = amount.lstrip("-").replace(".", ","), rarely("NTRF", "NCHG", "NINT")
        entries.append(line(mark, digits, kind, "NONREF", None, day[2:].replace("-", ""), text))
    files = tmp_path / "ledger.csv", tmp_path / "statement.sta"
    for file, text in zip(files, ("\n".join(rows), mt940(*entries)), strict=True):
        file.write_text(text, encoding="utf-8")

    short, calls = record_results.matched_like, []
    monkeypatch.setattr(record_results, "matched_like", lambda *a: calls.append(1) or short(*a))
    quick, taken = check(*files), len(calls)
    monkeypatch.setattr(record_results, "kind_of_pair", lambda *_: None)
    assert quick == check(*files)
    assert taken == len(calls) > 300
    assert len(quick["totals"]) >= 7
