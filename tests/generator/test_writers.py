"""Every dialect on a company's everyday traffic, held to the schemas and to the readers."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import product
from typing import get_args

import mt940
import pytest

from reconbench.generator.sampling.draw import Draw
from reconbench.generator.sampling.money import CURRENCIES, Rate
from reconbench.generator.writers import STATEMENT_FORMATS
from reconbench.generator.writers.codes import RETURN_REASONS, Operation, Route, transaction_code
from reconbench.generator.writers.spelling import draw_spelling
from reconbench.generator.writers.statement import (
    BankAccount,
    Conversion,
    Entry,
    Statement,
    Transaction,
)
from reconbench.readers import read_messages
from reconbench.verifier.validation import validate_message

EUR, USD = (next(each for each in CURRENCIES if each.code == code) for code in ("EUR", "USD"))
DIALECTS = {
    f"{name} {dialect.name}": dialect
    for name, each in STATEMENT_FORMATS.items()
    for dialect in each.dialects
}
every_dialect = pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
IBAN = "DE89370400440532013000"
INVOICES = ", ".join(f"INV-25/{number}" for number in range(31000, 31030))
AWKWARD = "/BENM/x ?32 <Größe> & 5% _ €\n" + "-" * 70 + " : end"


def traffic():
    def entry(operation, credit, undone=None, route="sepa", run=None, **facts):
        code = transaction_code(operation, credit, route, undone)
        return Entry(code, credit, 12345, "2025-06-02", [Transaction(12345, **facts)], **run or {})

    party = {"party": "Müller & Söhne Werkzeugbau GmbH & Co. KG", "party_account": IBAN}
    everything = party | {"party_bank": "ALDBDE20123", "mandate": "M" * 20, "remittance": INVOICES}
    entries = [
        entry(operation, credit, route=route, reference="PAY1")
        for operation, credit, route in product(get_args(Operation), (True, False), get_args(Route))
    ]
    entries += [
        entry("transfer", True, end_to_end="E" * 35, **everything),
        entry("transfer", False, reference="PAY2", run={"batch": "RUN-" + "7" * 31}, **everything),
        entry("transfer", True, end_to_end="NOTPROVIDED", remittance=AWKWARD, **party),
        entry("transfer", True, party_account="123456"),
        entry("transfer", True, included_charges=1500, remittance="Order 1", **party),
        entry("transfer", False, conversion=Conversion(14000, USD, Rate(881786, 6, False))),
        entry("cheque", False, cheque="001001"),
        entry("transfer", True, "reversal", reference="PAY3", **party),
        entry("direct debit", False, "return", return_reason="MD06", **party),
        *(entry("transfer", True, "return", return_reason=why, **party) for why in RETURN_REASONS),
        replace(entry("fee", False), transactions=(), information="Account fee, May"),
        replace(entry("payment run", False), transactions=(), batch="RUN1", batch_size=12),
        replace(
            entry("payment run", False),
            transactions=[Transaction(12000, "A1", **party), Transaction(345, "A2", **party)],
            batch="RUN2",
        ),
    ]
    for number, each in enumerate(entries):
        each.servicer_reference = f"BK{number:06}"
    return entries


def written(dialect, entries, *, opening=-5000, delivery="file", key="a"):
    draw = Draw(key)
    spelling = draw_spelling(draw, dialect.names, False, draw.percent(50), True)
    style = dialect.draw_style(draw, 1000)
    account = BankAccount(IBAN, EUR, "BRAKDE20", "CORSFR20", spelling, style, delivery, True, True)
    statement = Statement(account, date(2025, 6, 2), date(2025, 5, 30), opening, entries, 104)
    return dialect.write(draw, statement)


def records(text):
    return [record for message in read_messages(text).messages for record in message.records]


@every_dialect
@pytest.mark.parametrize("delivery", ["file", "fin"])
def test_everyday_traffic_is_valid(dialect, delivery):
    for key in "abc":
        pages = written(dialect, traffic(), delivery=delivery, key=key).pages
        assert [problem for page in pages for problem in validate_message(page)] == []


@every_dialect
def test_xml_is_valid_under_the_official_schemas_and_mt_is_read_by_another_library(dialect, shared):
    text = written(dialect, traffic()).text
    if text.startswith("<"):
        assert validate_message(text, xsd_dir=shared / "iso20022-xsd") == []
    else:
        theirs = mt940.parse(text, options=mt940.Options.all())
        assert [line.data["amount"].amount for line in theirs] == [
            Decimal(record["amount"]) for record in records(text)
        ]


@every_dialect
@pytest.mark.parametrize("key", "abcd")
def test_a_writer_reports_what_a_reader_finds(dialect, key):
    statement = written(dialect, traffic(), key=key)
    for shown, record in zip(statement.printed, records(statement.text), strict=True):
        entry = shown.entry
        assert record["servicer_reference"] == shown.id
        assert Decimal(record["amount"]) * 100 == shown.amount * (1 if entry.credit else -1)
        assert record["narrative"] == shown.narrative
        assert {*record["references"], entry.batch} == {*shown.references, entry.batch}
        assert all(
            reference in statement.text.replace("\r\n", "")
            for reference in shown.references
            if len(reference) < 23
        )
        assert record["reversal"] == entry.code.undoes
        assert record["fee"] == (entry.code.type == "fee")
        assert Decimal(record["charges"] or 0) * 100 == shown.included_charges
        assert record["counterparty"] == shown.party_bank
        if entry.outgoing:
            assert record["beneficiary"] == shown.party
            assert record["beneficiary_account"] == shown.party_account


@pytest.mark.parametrize("name", ["MT940 slash", "MT940 text", "MT950 none"])
def test_pages_fit_a_fin_message_and_their_balances_chain(name):
    pages = written(DIALECTS[name], traffic(), delivery="fin").pages
    assert len(pages) > 1
    assert max(map(len, pages)) <= 2000
    assert all(f":28C:104/{number}\r\n" in page for number, page in enumerate(pages, 1))
    messages = read_messages("\r\n".join(pages), detailed=True).messages
    assert messages[0].opening_balance == "-50.00"
    assert [m.opening_balance for m in messages[1:]] == [m.closing_balance for m in messages[:-1]]
    assert [m.precedes_a_page for m in messages] == [True] * (len(pages) - 1) + [False]
    assert sum(len(message.records) for message in messages) == len(traffic())


@pytest.mark.parametrize("name", ["MT940 german", "MT950 none", "camt.053 02", "camt.053 08"])
def test_a_day_without_entries_keeps_its_overdraft(name):
    text = written(DIALECTS[name], []).text
    (message,) = read_messages(text, detailed=True).messages
    assert validate_message(text) == []
    assert (message.opening_balance, message.closing_balance) == ("-50.00", "-50.00")


@every_dialect
def test_a_pending_entry_is_never_booked(dialect):
    first, second, *_ = traffic()
    statement = written(dialect, [replace(first, pending=True), second])
    assert validate_message(statement.text) == []
    assert [record["status"] for record in records(statement.text)].count("BOOK") == 1
    assert len(statement.printed) == len(records(statement.text))


@every_dialect
def test_a_long_list_of_invoices_is_cut_where_the_field_ends(dialect):
    entry = next(each for each in traffic() if each.transactions[0].remittance == INVOICES)
    (shown,) = written(dialect, [entry]).printed
    assert INVOICES.startswith(shown.remittance)
    assert 30 < len(shown.remittance) <= (140 if dialect.has_narrative else 34)


def test_codes_fit_the_route_and_the_direction():
    def codes(*facts):
        code = transaction_code(*facts)
        return code.mt, code.german[:3], "/".join(code.iso)

    assert codes("transfer", False, "sepa") == ("NTRF", "116", "PMNT/ICDT/ESCT")
    assert codes("transfer", True, "domestic")[2] == "PMNT/RCDT/DMCT"
    assert codes("transfer", True, "cross-border") == ("NTRF", "202", "PMNT/RCDT/XBCT")
    assert codes("transfer", True, "sepa", "return") == ("NRTI", "159", "PMNT/ICDT/RRTN")
    assert codes("transfer", False, "sepa", "return") == ("NRTI", "159", "PMNT/RCDT/RRTN")
    assert codes("transfer", False, "cross-border", "return") == ("NRTI", "201", "PMNT/RCDT/XRTN")
    assert codes("transfer", True, "cross-border", "return") == ("NRTI", "202", "PMNT/ICDT/XRTN")
    assert codes("direct debit", False, "sepa") == ("NDDT", "105", "PMNT/RDDT/ESDD")
    assert codes("direct debit", False, "sepa", "return") == ("NRTI", "109", "PMNT/IDDT/UPDD")
    assert codes("interest", True) == ("NINT", "814", "ACMT/MCOP/INTR")


@every_dialect
def test_any_remittance_text_stays_text(dialect):
    pieces = [
        *" -:/?+&<\r\n\t\x00\ufffeßé漢",
        "/BENM/",
        "/CHGS/EUR1,/",
        "?32",
        "EREF+",
        ":61:",
        "-}",
    ]
    pieces += ["INV-25-1", "12", "020", "x" * 60, " " * 70, "- " * 40]
    draw, code = Draw("texts"), transaction_code("transfer", False)
    entries = []
    for number in range(300):
        text = "".join(draw.pick(pieces) for _ in range(draw.between(1, 12)))
        payment = Transaction(100, draw.pick(("", "PAY1")), party="Acme Ltd", remittance=text)
        entries.append(Entry(code, False, 100, "2025-06-02", [payment], f"BK{number}"))
    statement = written(dialect, entries)
    assert validate_message(statement.text) == []
    for shown, record in zip(statement.printed, records(statement.text), strict=True):
        assert (record["narrative"], record["references"]) == (shown.narrative, shown.references)
        assert (record["beneficiary"], record["charges"]) == (shown.party, None)
