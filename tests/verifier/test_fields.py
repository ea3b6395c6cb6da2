import hashlib
import json

import pytest

from reconbench import InputError
from reconbench.readers.records import ENTRY_KEYS, LEDGER_KEYS
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.fields import signature
from tests.verifier.wire import MT202, MT300, camt, line, mt103, mt940, ntry, row

FIELDS = read_fields(row(beneficiary="Müller"), mt940(line(), line(ref="X", amount="5,")))


@pytest.mark.parametrize("ledger", [row(), mt103(), MT202, MT300])
@pytest.mark.parametrize("statement", [mt940(line()), camt(ntry())])
def test_the_keys_are_the_same_in_every_format(ledger, statement):
    fields = read_fields(ledger, statement)
    assert tuple(fields["ledger"]) == LEDGER_KEYS
    assert tuple(fields["entries"][0]) == ENTRY_KEYS


def test_a_corrupt_value_is_kept_as_written():
    ledger = read_fields(mt103(":32A:250431EUX100,005"), None)["ledger"]
    assert [ledger[key] for key in ("value_date", "currency", "amount")] == [
        "250431",
        "EUX",
        "-100.005",
    ]


def test_the_signature_is_serialised_as_documented():
    def dump(record):
        return json.dumps(record, sort_keys=True, separators=(",", ":"))

    lines = [dump(FIELDS["ledger"]), *sorted(map(dump, FIELDS["entries"]))]
    assert signature(FIELDS) == hashlib.sha256("\n".join(lines).encode()).hexdigest()


def test_the_signature_follows_values_and_not_their_spelling_or_order():
    ledger = row(beneficiary="Müller", amount="-100")
    same = read_fields(ledger, mt940(line(ref="X", amount="005,00"), line()))
    other = read_fields(ledger, mt940(line(), line(ref="X", amount="5,01")))
    assert signature(same) == signature(FIELDS) != signature(other)


@pytest.mark.parametrize(
    ("ledger", "statement", "cause"),
    [
        (mt940(), None, "the ledger is a statement"),
        (row(), MT202, "the statement is a payment"),
        (MT202 + MT202, None, "one record, not 2"),
        (row(amount="ten"), None, "line 2: the amount 'ten' is no number"),
        ("", None, "no column reference"),
    ],
)
def test_text_that_is_no_task_is_refused(ledger, statement, cause):
    with pytest.raises(InputError, match=cause):
        read_fields(ledger, statement)
