"""Each span's text spells its value, and the marks fall on what decides."""

import html
import json
import re
from collections import Counter
from decimal import Decimal

import pytest

from reconbench.readers.records import ENTRY_KEYS
from reconbench.verifier import deciding_spans, judge, locate_fields, read_fields
from tests.verifier.wire import (
    MT300,
    POLICY,
    camt,
    charges,
    fin,
    line,
    mt103,
    mt940,
    ntry,
    row,
    transaction,
)

_CODES = {"reversal": {"RC", "RD", "NRTI", "true", "RRTN", "XRTN"}, "fee": {"NCHG", "FCHG", "CHRG"}}
_DEBITS = {"D", "RC", "ED", "DBIT", "103", "202", "33B", "FIToFICstmrCdtTrf", "FICdtTrf"}


def check_spelling(text, record, positions):
    """Returns the keys that were checked."""
    pieces = {key: [html.unescape(text[a:b]) for a, b in spans] for key, spans in positions.items()}
    assert set(pieces) <= {*record, "record", "direction"}
    for key, value in record.items():
        parts = pieces.get(key, [])
        written = "".join(parts)
        if key == "format" or (key == "status" and not parts and value == "BOOK"):
            continue
        if not value:
            assert not parts or key == "references", key
        elif key in ("amount", "original_amount", "charges", "fx_rate"):
            if key == "charges" and text.startswith("<"):
                written = str(sum(map(Decimal, parts)))
            assert Decimal(written.replace(",", ".")) == abs(Decimal(value)), key
        elif key == "value_date" and written[2:] in ("0229", "0230"):
            assert value[2:] in (f"{written[:2]}-02-28", f"{written[:2]}-02-29")
        elif key == "value_date":
            assert value.replace("-", "").endswith(written.replace("-", "")[:8]), key
            assert len(written) >= 6
        elif key == "references":
            assert all(each in written for each in value)
            assert not re.sub("|".join(map(re.escape, sorted(value, key=len)[::-1])), "", written)
        elif key == "servicer_reference":
            assert written in (value, value.rpartition("/")[0])
        elif key in _CODES:
            assert _CODES[key] & set(parts), key
        elif key == "status":
            assert written in (value, "EC", "ED")
        elif key in ("narrative", "beneficiary"):
            assert "".join(written.split()) == "".join(value.split()), key
        else:
            assert written == value, key
    mark = "".join(pieces["direction"])
    assert (mark in _DEBITS or mark[0] == "-") == record["amount"].startswith("-")
    return list(pieces)


def check_task(ledger, statement):
    fields, positions = read_fields(ledger, statement), locate_fields(ledger, statement)
    keys = check_spelling(ledger, fields["ledger"], positions["ledger"])
    end = 0
    for entry, found in zip(fields["entries"], positions["entries"], strict=True):
        keys += check_spelling(statement, entry, found)
        (whole,) = found["record"]
        assert end <= whole[0] <= found["amount"][0][0] < whole[1]
        end = whole[1]
    return keys


def test_spans_spell_the_values_of_generated_tasks(dataset):
    seen = Counter()
    for text in (dataset / "test-00000.jsonl").read_bytes().splitlines():
        task = json.loads(text)
        seen.update(check_task(task["ledger"], task["statement"]))
        evidence = judge(task["fields"], task["policy"]).evidence
        for each in evidence:
            ours, theirs = deciding_spans(task["ledger"], task["statement"], [each])
            assert theirs if each.entry is not None else ours, task["id"]
    assert set(seen) == {*ENTRY_KEYS, "record", "direction"}


_GERMAN = "166?00X?20EREF+PAY1?21SVWZ+NORDWIND HANDEL?32NORDWIND HANDELSGESELLSCHAF?33T MB\nH"


@pytest.mark.parametrize(
    ("ledger", "statement"),
    [
        (row(beneficiary='"NORD, WIND"'), mt940(line(text=_GERMAN))),
        (mt103(payee=":59F:/1\n1/NORDWIND\n1/AG\n3/DE"), mt940(line()).replace("\n", "\r\r\n")),
        (MT300, "\x01" + mt940(line(text="/CHGS/EUR1\n,50/")).replace("\n", "@@")),
        (MT300, fin("910", ":20:A", ":21:PAY1", ":25:1", ":32A:250311USD1,", ":52A:CHARDEM0")),
        (
            row(),
            "junk\n" + camt(ntry(transaction("A&amp;B", "1"), transaction("<!-- > -->C", "2"))),
        ),
    ],
)
def test_spans_in_untidy_text(ledger, statement):
    assert "amount" in check_task(ledger, statement)


def _marked(ledger, statement):
    evidence = judge(read_fields(ledger, statement), POLICY).evidence
    spans = deciding_spans(ledger, statement, evidence)
    return [
        [text[a:b] for a, b in own] for text, own in zip((ledger, statement), spans, strict=True)
    ]


@pytest.mark.parametrize(
    ("ledger", "statement", "marks"),
    [
        (row(), mt940(line("C")), [["-100.00"], ["C"]]),
        (MT300, camt(ntry(side="CRDT")), [["33B"], ["CRDT"]]),
        (row(currency="USD", fx_rate="0.9"), mt940(line()), [["100.00", "0.9"], ["100,00"]]),
        (row(), mt940(line(text="/CHGS/EUR5,\n50/")), [["100.00"], ["100,00", "5,", "50"]]),
        (row(), camt(ntry(charges=charges("5.00"))), [["100.00"], ["100.00", "5.00"]]),
        (row(), mt940(line(), line("C", kind="NRTI")), [["PAY1"], ["100,00", "PAY1", "NRTIPAY1"]]),
        (row(), mt940(line(kind="NCHG")), [["PAY1"], ["NCHGPAY1"]]),
        (row(), camt(ntry(status="PDNG")), [["PAY1"], ["PDNG", "PAY1"]]),
        (row(), mt940(line(ref="PAY11", text="PAY12 PA\nY1")), [["PAY1"], ["PA", "Y1"]]),
        (row(), mt940(line(day="250312", bank="X250312")), [["2025-03-11"], ["250312"]]),
    ],
)
def test_the_deciding_value_is_marked(ledger, statement, marks):
    assert _marked(ledger, statement) == marks


def test_a_name_is_marked_in_its_own_subfield_and_not_in_the_purpose():
    statement = mt940(line(text="166?20SVWZ+ACME?32ACME"))
    (span,) = locate_fields(row(), statement)["entries"][0]["beneficiary"]
    assert statement[: span[1]].endswith("?32ACME")
