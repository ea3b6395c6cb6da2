"""A period's messages, as a payments engineer would read them."""

import csv
import re
from collections import Counter
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import pairwise

from reconbench.dataset.task_maker import Validation
from reconbench.generator.periods.business import draw_account
from reconbench.generator.sampling.countries import phrase_book
from reconbench.generator.sampling.draw import Draw
from reconbench.kinds.period.checks import problems
from reconbench.kinds.period.documents import Documents
from reconbench.readers import read_messages
from reconbench.verifier.periods.fields import period_signature
from reconbench.verifier.validation import validate_message
from tests.generator.periods.drafts import assert_agreed, drawn, published


@cache
def of_each_dialect():
    return [
        *drawn(2, items=70, statement_formats={"MT950": 1}),
        *drawn(1, items=70, dialects={"german": 1}, statement_formats={"MT940": 1}),
        *(
            task
            for dialect in ("slash", "text", "v02", "v08")
            for profile in ("company", "nostro")
            for task in drawn(
                1,
                items=90,
                difficulty=1,
                profiles={profile: 1},
                dialects={dialect: 1},
                statement_formats={"camt.053" if dialect[0] == "v" else "MT940": 1},
            )
        ),
    ]


def text_of(task):
    return "".join(task["statements"]).replace("\r\n", "")


def test_every_message_is_valid():
    for task in of_each_dialect():
        # The schema is slow, and the next test gives it all days.
        for text in task["statements"][:: 5 if task["statement_format"] == "camt.053" else 1]:
            assert validate_message(text) == []


def test_xml_is_valid_under_the_official_schemas(shared):
    texts = [text for task in of_each_dialect() for text in task["statements"] if text[0] == "<"]
    assert len(texts) > 70
    for text in texts:
        assert validate_message(text, xsd_dir=shared / "iso20022-xsd") == []


def test_there_is_one_message_a_business_day_and_numbers_and_balances_chain():
    for task in of_each_dialect():
        days = [read_messages(text, detailed=True).messages for text in task["statements"]]
        assert {len(messages) for messages in days} == {1}
        assert 18 <= len(days) <= 23
        for (before,), (after,) in pairwise(days):
            assert after.number == before.number + 1
            assert after.opening_balance == before.closing_balance
            assert after.closing_date > before.closing_date
        moved = sum(Decimal(line["amount"]) for line in task["fields"]["lines"])
        assert Decimal(days[-1][0].closing_balance) - Decimal(days[0][0].opening_balance) == moved


def test_a_banks_csv_is_one_file_whose_running_balance_follows_each_row():
    tasks = [task for task in published() if task["statement_format"] == "CSV"]
    assert len(tasks) >= 30
    assert_agreed(tasks[:8])
    for task in tasks:
        (text,) = task["statements"]
        rows = csv.DictReader(text.splitlines(), delimiter=text[len("Booking Date")])
        balances = [Decimal(row["Balance"].replace(",", ".")) for row in rows]
        moves = [Decimal(line["amount"]) for line in task["fields"]["lines"]]
        assert [after - before for before, after in pairwise(balances)] == moves[1:]


def test_a_csv_with_a_wrong_balance_fails_verification():
    task = next(task for task in published() if task["statement_format"] == "CSV")
    task = task | {"signature": period_signature(task["fields"])}
    validation = Validation(None, "none")
    assert not list(problems(task, Counter(), validation))
    head, _, balance = task["statements"][0].rpartition(task["fields"]["currency"])
    edited = f"{head}{task['fields']['currency']}{re.sub('(?=[0-9])', '1', balance, count=1)}"
    assert "message" in dict(problems(task | {"statements": [edited]}, Counter(), validation))


def test_a_desk_finds_a_line_in_a_csv():
    task = next(task for task in published() if task["statement_format"] == "CSV")
    last = task["fields"]["lines"][-1]["id"]
    assert last in Documents(task).message(None, last, None)


def test_lines_fall_on_weekdays_and_none_is_pending():
    for task in published():
        days = {line["value_date"] for line in task["fields"]["lines"]}
        weekend = (4, 5) if task["fields"]["currency"] == "KWD" else (5, 6)
        assert not any(date.fromisoformat(day).weekday() in weekend for day in days)
        assert "PDNG" not in text_of(task)


def entries_of(task):
    """Of a camt.053, by the bank's reference: booking date, value date, and the entry's text."""
    dates = r"<BookgDt><Dt>(.{10})</Dt></BookgDt><ValDt><Dt>(.{10})</Dt></ValDt><AcctSvcrRef>(\w+)"
    return {
        found[3]: (found[1], found[2], entry)
        for entry in re.findall("<Ntry>.*?</Ntry>", text_of(task))
        if (found := re.search(dates, entry))
    }


def test_some_lines_are_booked_before_their_value_date_and_some_after():
    entries = [entry for task in published() for entry in entries_of(task).values()]
    shifts = Counter((booked > value) - (booked < value) for booked, value, _ in entries)
    assert min(shifts[-1], shifts[1]) >= 20
    assert shifts[0] > 0.9 * len(entries)
    sepa = [entry for entry in entries if "ESCT" in entry[2] and "<RvslInd>" not in entry[2]]
    assert {booked == value for booked, value, _ in sepa} == {True}


def test_nothing_comes_back_before_it_is_paid_and_a_reversal_keeps_the_value_date():
    later = 0
    for task in published():
        by_id, entries = {line["id"]: line for line in task["fields"]["lines"]}, entries_of(task)
        for group in task["answer"]["groups"]:
            if group["by"] in ("reversal", "amount"):  # A row may book a return by itself.
                continue
            first, *others = (by_id[id_] for id_ in group["bank"])
            assert first["type"] != "return"
            for line in others:
                booked, value, text = entries.get(line["id"], ("", "", ""))
                if "<RvslInd>" in text and "<Cd>PMNT<" in text:
                    assert value == first["value_date"]
                    later += booked > value
    assert later >= 5


def test_large_sums_are_not_paid_in_as_cash():
    paid_in = Counter()
    for task in published():
        for _, _, text in entries_of(task).values():
            if code := re.search("MIXD|RCHQ|SDVA", text):
                paid_in[code[0]] += 1
                amount, currency = re.search(r'Ccy="(...)">([\d.]+)', text).group(2, 1)
                scales = {"JPY": 100, "HUF": 100, "SEK": 10, "NOK": 10, "DKK": 10, "CZK": 10}
                scale = scales.get(currency, 1)
                assert (Decimal(amount) <= 10_000 * scale) == (code[0] == "MIXD")
    assert len(paid_in) == 3


def test_a_bill_is_collected_once_a_month():
    mandates = 0
    for task in published():
        debits = [text for _, _, text in entries_of(task).values() if "<Cd>RDDT<" in text]
        found = [re.search(r"<MndtId>(\w+)", text)[1] for text in debits]
        assert len(set(found)) == len(found)
        mandates += len(found)
    assert mandates > 50


def test_interest_is_a_believable_share_of_the_balance():
    rates = []
    for task in published():
        closing = re.findall(r":62F:([CD])\d{6}...(\d+)", text_of(task))
        for line in task["fields"]["lines"]:
            if line["type"] == "interest" and closing:
                mark = "D" if line["amount"][0] == "-" else "C"
                earning = sum(int(units) for sign, units in closing if sign == mark) / len(closing)
                rates.append(12 * abs(float(line["amount"])) / earning)
    assert len(rates) > 60
    assert max(rates) < 0.2


def test_an_american_bank_writes_check():
    tasks = drawn(3, currencies={"USD": 1}, profiles={"company": 1}, cases={"cheques": 5})
    assert all(re.findall("(?i)che(ck|que)", text_of(task)) for task in tasks)
    assert not any("CHEQUE" in text_of(task).upper() for task in tasks)


def test_no_swiss_iban_is_in_the_qr_range():
    bics = [f"{a}{b}XXCH20" for a in "ABCDEFGHIJKLMNOPQRST" for b in "ABCDEFGHIJKLMNOPQRST"]
    banks = [int(draw_account(Draw(bic), "test", bic)[4:9]) for bic in bics]
    assert min(banks) < 30_000 < 32_000 < max(banks)
    assert not [bank for bank in banks if 30_000 <= bank < 32_000]


def test_retail_traffic_stays_off_a_nostro():
    retail = re.compile("INVOICE|SALAR|SUBSCRIPTION|NDDT|NCHK|ESCT|RDDT|MCRD|CNTR", re.IGNORECASE)
    assert not any(retail.search(text_of(task)) for task in drawn(12, profiles={"nostro": 1}))
    assert all(
        retail.search(text_of(task))
        for task in drawn(3, currencies={"GBP": 1}, profiles={"company": 1})
    )


def test_a_receipt_carries_the_payers_reference_and_not_ours():
    receipts = 0
    for task in published():
        ours = {row["reference"] for row in task["fields"]["rows"]}
        batches = {row["batch"] for row in task["fields"]["rows"]}
        for line in task["fields"]["lines"]:
            references = set(line["references"])
            # A direct debit that we collect is ours to number.
            is_ours = references & batches or "BATCH" in (line["narrative"] or "")
            if line["type"] == "payment" and line["amount"][0] != "-" and not is_ours:
                receipts += bool(references)
                assert not references & ours
    assert receipts > 3000


def test_transaction_codes_fit_the_route():
    seen = set()
    for task in published():
        text = text_of(task)
        for entry in re.findall("<Ntry>.*?</Ntry>", text):
            route = re.search("<SubFmlyCd>(ESCT|DMCT|XBCT)<", entry)
            banks = re.findall(r"<BIC(?:FI)?>....(..)", entry)
            if route and banks and "AXXX" not in text:
                home = re.search(r"<Svcr><FinInstnId><BIC(?:FI)?>....(..)", text)[1]
                seen.add(route[1])
                assert (route[1] == "ESCT") <= (task["fields"]["currency"] == "EUR")
                assert (route[1] == "DMCT") <= (set(banks) == {home})
                assert (route[1] == "ESCT") <= {"US", "JP", "CA", "AU"}.isdisjoint(banks)
    assert seen == {"ESCT", "DMCT", "XBCT"}


def test_a_reference_keeps_its_own_runs_in_every_phrase():
    def texts(entry):
        if isinstance(entry, str):
            return [entry]
        inner = entry.values() if isinstance(entry, dict) else entry
        return [text for each in inner for text in texts(each)]

    quoting = [text for text in texts(phrase_book()) if "{ref" in text]
    assert len(set(quoting)) > 100
    assert not [text for text in quoting if re.search(r"\w\{|\}\w|[^ -~]", text)]
