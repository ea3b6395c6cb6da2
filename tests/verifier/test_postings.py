import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reconbench.readers.records import BLANK_ENTRY
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.postings import postings
from reconbench.verifier.references import ReferenceIndex, carried
from tests.verifier.wire import (
    MT202,
    UETR,
    camt,
    charges,
    fired,
    line,
    mt103,
    mt940,
    ntry,
    row,
    transaction,
)

REVERSED = {"side": "CRDT", "bank": "B2"}


def standing(statement, ledger=None):
    return postings(read_fields(ledger or row(), statement))


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [
        ("PAY1", True),
        ("SEE (PAY1).", True),
        ("/EREF/PAY1/REMI/X", True),
        ("116?20PAY1?21X", True),
        ("116?20EREF+PAY1SVWZ+X", True),
        ("116<20PAY1<21X", True),
        ("X" * 62 + " PA\nY1 X", True),
        ("FIRST LINE\nPAY1\nTHIRD LINE", True),
        ("PAY12 PAY1", True),
        ("pay1", False),
        ("PAY12", False),
        ("XPAY1", False),
        ("ÜPAY1", False),
        ("PAY1-2", False),
        ("2-PAY1", False),
        ("X" * 60 + " PAY1\n2", False),
        ("116?20PA?21Y1", False),
    ],
)
def test_a_reference_counts_only_whole(text, is_whole):
    assert standing(mt940(line(ref="NONREF", text=text))) == [0] * is_whole


def test_a_sepa_reference_runs_on_from_a_full_subfield():
    text = f"116?20EREF+{UETR[:22]}?21{UETR[22:]}?22SVWZ+X"
    assert standing(mt940(line(ref="NONREF", text=text)), mt103()) == [0]


@pytest.mark.parametrize("placeholder", ["NONREF", "NOTPROVIDED"])
def test_a_placeholder_is_no_reference(placeholder):
    statement = mt940(line(ref=placeholder, text=placeholder))
    assert standing(statement, row(reference=placeholder)) == []


def test_field_21_is_no_reference():
    assert standing(mt940(line(ref="DEAL7")), MT202) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([line(kind="NCHG"), line(kind="FCHG"), line(mark="ED"), line(mark="EC")], []),
        ([line(text="BANK FEE, REVERSAL")], [0]),
        ([line(), line()], [0]),
        ([line(), line(bank="B2")], [0, 1]),
        ([line(bank=""), line(bank="")], [0, 1]),
        ([line(), line(day="250312")], [0, 1]),
        ([line(), line("RD", bank="B2")], []),
        ([line(), line("C", kind="NRTI", bank="B2")], []),
        ([line("RD", bank="B2"), line()], [1]),
        ([line(), line("RD", amount="99,00", bank="B2")], [0]),
        ([line(), line("RD", ref="PAY2", bank="B2")], [0]),
        ([line(), line(bank="B2"), line("RD", bank="B3")], [0]),
        ([line(), line(amount="9,00", bank="B2"), line("RD", bank="B3")], [1]),
        ([line(), line(bank="B2"), line("RD", bank="B3"), line("RD", bank="B3")], [0]),
        ([line(), line(bank="B2"), line("RD", bank="B3"), line("RD", bank="B4")], []),
        ([line(amount="105,", text="/CHGS/EUR5,/"), line("RD", bank="B2")], []),
        ([line(amount="105,", text="/CHGS/EUR5,/"), line("RD", "105,", bank="B2")], []),
    ],
)
def test_what_stands_in_an_mt_statement(lines, expected):
    assert standing(mt940(*lines)) == expected


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([ntry(status="PDNG"), ntry(status="INFO"), ntry(code="CHRG")], []),
        ([ntry(), ntry(flag="<RvslInd>true</RvslInd>", **REVERSED)], []),
        ([ntry(), ntry(flag="<RvslInd>true</RvslInd>", status="PDNG", **REVERSED)], [0]),
        ([ntry(), ntry(code="RRTN", **REVERSED)], []),
        ([ntry(flag="<RvslInd>false</RvslInd>")], [0]),
        ([ntry(transaction("X", "1"), transaction("PAY1", "99"))], [1]),
        ([ntry(transaction("PAY1", "50"), transaction("PAY1", "50"))], [0, 1]),
        ([ntry(transaction("X", "1"), transaction("PAY1", "99"))] * 2, [1]),
        ([ntry(transaction("X"), after="<AddtlNtryInf>PAY1</AddtlNtryInf>")], [0]),
    ],
)
def test_what_stands_in_a_camt_statement(entries, expected):
    assert standing(camt(*entries)) == expected


def test_a_cancelled_posting_is_not_checked_further():
    lines = line(amount="9,001"), line("RD", "9,001", bank="B2"), line(bank="B3")
    assert fired(row(), mt940(*lines)) == ()


@pytest.mark.parametrize(
    ("amount", "statement"),
    [
        ("-100", mt940(line(amount="105,", text="/CHGS/EUR2,//CHGS/EUR3,/"))),
        ("-100", mt940(line(amount="105,") + "\n/CHGS/EUR5,/\n:86:/CHGS/EUR5,/")),
        ("-100", mt940(line(text="/CHGS/USD5,/"))),
        ("100", mt940(line("C", "95,") + "\n/CHGS/EUR5,/")),
        ("-100", camt(ntry(transaction(more=charges("5")), amount="105"))),
        ("-100", camt(ntry(transaction(amount="100"), amount="105", charges=charges("5")))),
        ("-100", camt(ntry(transaction(more=charges("5")), amount="105", charges=charges("5")))),
        ("-100", camt(ntry(transaction(more=charges("5", included="false"))))),
        ("-100", camt(ntry(transaction(amount="108.50", currency="USD")))),
        ("-100", camt(ntry(transaction(amount="100"), amount="700"))),
        ("-100", camt(ntry(transaction(amount="100"), transaction("X", "1"), amount="101"))),
    ],
)
def test_a_postings_amount_is_its_own_without_included_charges(amount, statement):
    assert fired(row(amount=amount), statement) == ()
    assert fired(row(amount=amount + ".10"), statement) == ("AMOUNT_MISMATCH",)


@pytest.mark.parametrize(("total", "expected"), [("70", "30.00"), ("130", "-30.00")])
def test_a_transaction_goes_against_its_batch_only_if_the_entry_is_the_net(total, expected):
    credit = transaction("X", "30", "<CdtDbtInd>CRDT</CdtDbtInd>")
    entries = read_fields(row(), camt(ntry(transaction(amount="100"), credit, amount=total)))
    assert [entry["amount"] for entry in entries["entries"]] == ["-100.00", expected]


_TEXT = st.lists(st.sampled_from([*"AB1-/ ?+\n", "?20", "SVWZ+"]), max_size=8).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.tuples(_TEXT, _TEXT.filter(str.strip), _TEXT), min_size=1, max_size=4))
def test_the_index_finds_what_a_search_of_every_entry_finds(parts):
    references = [reference for _, reference, _ in parts]
    entries = [{**BLANK_ENTRY, "references": [], "narrative": "".join(each)} for each in parts]
    index = ReferenceIndex(references, entries)
    for reference in references:
        expected = [at for at, entry in enumerate(entries) if carried([reference], entry)]
        assert index.carriers([reference]) == expected
