"""What a detailed reading adds: dates and numbers, interest, parties, returns and batches."""

import pytest

from reconbench import InputError
from reconbench.readers import read_messages
from reconbench.readers.records import other_party
from reconbench.verifier import read_fields
from reconbench.verifier.validation import validate_message
from tests.verifier.wire import IBAN, OTHER_IBAN, camt, line, mt940, ntry, transaction


def _read(text):
    (message,) = read_messages(text, detailed=True).messages
    return message, message.records[0]


def _balance(code, day):
    return (
        f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">1</Amt>'
        f"<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>{day}</Dt></Dt></Bal>"
    )


@pytest.mark.parametrize(
    "text",
    [
        mt940(line()).replace("1/1", "00047/002"),
        camt(
            "<StmtPgntn><PgNb>2</PgNb></StmtPgntn>",
            "<ElctrncSeqNb>47</ElctrncSeqNb><LglSeqNb>3</LglSeqNb>",
            _balance("OPBD", "2025-03-10"),
            _balance("CLBD", "2025-03-11"),
            ntry(),
        ),
    ],
)
def test_a_statements_place_and_dates(text):
    message, _ = _read(text)
    assert (message.number, message.page) == (47, 2)
    assert (message.opening_date, message.closing_date) == ("2025-03-10", "2025-03-11")


def test_interest_is_known_by_its_code_alone():
    texts = [mt940(line(kind="NINT")), camt(ntry(code="INTR")), mt940(line(text="INTEREST"))]
    assert [_read(text)[1]["interest"] for text in texts] == [True, True, False]


def _parties(debtor, creditor):
    return "<RltdPties>{}</RltdPties>".format(
        "".join(
            f"<{role}><Nm>{name}</Nm></{role}><{role}Acct><Id><IBAN>{iban}</IBAN></Id></{role}Acct>"
            for role, (name, iban) in (("Dbtr", debtor), ("Cdtr", creditor))
        )
    )


THEM, US = ("ACME", OTHER_IBAN), ("US", IBAN)
_REASON = "<RtrInf><Rsn><Cd>AC04</Cd></Rsn></RtrInf>"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (mt940(line("C", text=f"/ORDP//NAME/ACME/IBAN/{OTHER_IBAN}")), None),
        (mt940(line("C", text=f"166?31{OTHER_IBAN}?32ACME?34902")), None),
        (mt940(line("C", kind="NRTI", text=f"159?31{OTHER_IBAN}?32ACME?34902")), "AC04"),
        (mt940(line("C", kind="NRTI", text=f"/RTRN/AC04/BENM/ACME/IBAN/{OTHER_IBAN}")), "AC04"),
        (mt940(line("C", kind="NRTI", text=f"/ORDP/ACME/IBAN/{OTHER_IBAN}")), None),
        (camt(ntry(transaction(more=_parties(US, THEM)))), None),
        (camt(ntry(transaction(more=_parties(THEM, US)), side="CRDT")), None),
        (camt(ntry(transaction(more=_parties(US, THEM) + _REASON), side="CRDT")), "AC04"),
        (camt(ntry(transaction(more=_parties(THEM, US) + _REASON), side="CRDT")), "AC04"),
    ],
)
def test_the_other_party_however_the_bank_labels_it(text, reason):
    message, entry = _read(text)
    assert (other_party(entry, message), entry["return_reason"]) == (THEM, reason)


def test_listed_transactions_have_their_batchs_ids_and_their_own():
    run = "<Btch><MsgId>M7</MsgId><PmtInfId>RUN7</PmtInfId></Btch>"
    _, entry = _read(camt(ntry(run, transaction("A", "40"), transaction("B", "60"))))
    keys = ("references", "batch_references", "servicer_reference")
    assert [[each[key] for key in keys] for each in entry["transactions"]] == [
        [["A"], ("M7", "RUN7"), "B1/1"],
        [["B"], ("M7", "RUN7"), "B1/2"],
    ]


@pytest.mark.parametrize(
    ("text", "purpose"),
    [
        (
            "166?00X?20EREF+A?21SVWZ+RECHNUNG UND NOCH 3100?227\n?32ACME",
            "EREF+A SVWZ+RECHNUNG UND NOCH 31007",
        ),
        ("166?00X?32ACME", None),
        ("INVOICE 1\nINVOICE 2", "INVOICE 1 INVOICE 2"),
        ("/REMI/INV 310\n07", "/REMI/INV 31007"),
    ],
)
def test_the_purpose_is_running_text(text, purpose):
    assert _read(mt940(line(text=text)))[1]["purpose"] == purpose


@pytest.mark.parametrize("read", [validate_message, lambda text: read_fields(text, None)])
def test_bytes_are_refused_by_name(read):
    with pytest.raises(InputError, match="must be text"):
        read(mt940().encode())
