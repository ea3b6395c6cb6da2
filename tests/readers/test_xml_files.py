import re

import pytest

from reconbench import InputError, parse
from tests.verifier.wire import camt, ntry, saved, transaction

PARTIES = "<RltdPties><Cdtr><Pty><Nm>Müller &amp; Söhne</Nm></Pty></Cdtr></RltdPties>"
CLEAN = camt(ntry(transaction(more=PARTIES)))
DOCUMENT = CLEAN.partition("\n")[2]
HEAD = '<AppHdr xmlns="urn:iso:std:iso:20022:tech:xsd:head.001.001.02"><Fr/></AppHdr>'
LATIN = CLEAN.replace("UTF-8", "ISO-8859-1")

SAME_FILE = {
    "prefix": re.sub(r"<(/?)(?=\w)", r"<\1c:", CLEAN).replace("xmlns=", "xmlns:c="),
    "no namespace": CLEAN.replace(" xmlns=", " other="),
    "envelope": f'<Envelope xmlns="urn:x"><Body>{HEAD}{DOCUMENT}</Body></Envelope>',
    "header without envelope": HEAD + DOCUMENT,
    "text before": "Exported today\n\n" + CLEAN,
    "comments": CLEAN.replace("100.00", "10<!-- <!DOCTYPE -->0.00"),
    "indented": re.sub(r"><", ">\n  <", CLEAN).replace("100.00", " 100.0 "),
    "control bytes": CLEAN.replace("Müller", "Mül\x02ler"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "latin-1": LATIN.encode("latin-1"),
    "latin-2": CLEAN.replace("UTF-8", "ISO-8859-2").encode("iso-8859-2"),
    "timestamp": CLEAN.replace(
        "<Dt>2025-03-11</Dt>", "<DtTm>2025-03-11T23:59:59.123456789-05:00</DtTm>"
    ),
    "date with zone": CLEAN.replace("2025-03-11</Dt>", "2025-03-11+01:00</Dt>"),
    "early version": re.sub("</?(Pty|NtryDtls)>", "", CLEAN).replace("<Cd>BOOK</Cd>", "BOOK"),
}


@pytest.mark.parametrize("name", SAME_FILE)
def test_the_same_notification_in_another_dress(tmp_path, name):
    clean = parse(saved(tmp_path, CLEAN))["entries"]
    assert (clean[0]["amount"], clean[0]["beneficiary"]) == ("-100.00", "Müller & Söhne")
    parsed = parse(saved(tmp_path, SAME_FILE[name]))
    assert (parsed["entries"], parsed["warnings"]) == (clean, [])


def test_documents_one_after_another_with_one_of_another_type(tmp_path):
    other = '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:pain.002.001.03"><Rpt/></Document>'
    parsed = parse(saved(tmp_path, CLEAN + CLEAN.replace("N1", "N2") + other))
    assert [message["entry_lines"] for message in parsed["messages"]] == [[4], [9]]
    assert parsed["warnings"] == ["line 11: a pain.002.001.03 is left out: that type is not read"]


def test_a_batch_is_one_entry_with_its_transactions(tmp_path):
    batch = ntry(transaction("A", "60"), transaction("B", "40"), transaction("C"), status="PDNG")
    (entry,) = parse(saved(tmp_path, camt(batch)))["entries"]
    assert (entry["amount"], entry["references"]) == ("-100.00", [])
    assert [
        (each["references"], each["amount"], each["status"], each["value_date"])
        for each in entry["transactions"]
    ] == [
        (["A"], "-60.00", "PDNG", "2025-03-11"),
        (["B"], "-40.00", "PDNG", "2025-03-11"),
        (["C"], None, "PDNG", "2025-03-11"),
    ]


def test_payments_take_the_group_headers_date(tmp_path):
    transfer = '<CdtTrfTxInf><IntrBkSttlmAmt Ccy="JPY">5</IntrBkSttlmAmt></CdtTrfTxInf>'
    header = "<GrpHdr><NbOfTxs>3</NbOfTxs><IntrBkSttlmDt>2025-03-11</IntrBkSttlmDt></GrpHdr>"
    parsed = parse(
        saved(tmp_path, f"<Document><FICdtTrf>{header}{transfer * 2}</FICdtTrf></Document>")
    )
    assert [(each["amount"], each["value_date"]) for each in parsed["entries"]] == [
        ("5", "2025-03-11")
    ] * 2
    assert parsed["warnings"] == ["line 1: the header counts 3 payments, but 2 follow"]


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        (CLEAN.replace("100.00", "lots"), 4, "Amt holds 'lots'"),
        (CLEAN.replace("100.00", "-100.00"), 4, "not an unsigned number"),
        (CLEAN.replace("DBIT", "OUT"), 4, "no CdtDbtInd"),
        (camt(f"<Entries>{ntry()}</Entries>"), 4, "not where the format has it"),
        (CLEAN.partition("</Ntry>")[0], 4, "left open"),
        (CLEAN.replace("&amp;", "&"), 4, "can't be read"),
        (camt("<a>" * 300 + "</a>" * 300), 4, "nested more than 256"),
        ("<html><body/></html>", None, "found no statement"),
    ],
)
def test_what_cannot_be_read_is_an_error_with_its_line(tmp_path, text, at, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse(saved(tmp_path, text))
    assert caught.value.line == at


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("before", ["", "<!-- a -->", "<?note <!-- ?>", "<?note <![CDATA[ ?>"])
def test_a_dtd_is_refused(tmp_path, encoding, before):
    entity = f'<!ENTITY e SYSTEM "{saved(tmp_path, "private", "other").as_uri()}">'
    text = f"{before}<!DOCTYPE Document [{entity}]>" + DOCUMENT.replace("PAY1", "&e;")
    with pytest.raises(InputError, match="DTD"):
        parse(saved(tmp_path, text.encode(encoding)))


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ("PRCD ITBD", ("1000.00", "900.00", True)),
        ("ITBD ITBD", ("1000.00", "900.00", True)),
        ("ITBD CLBD", ("1000.00", "900.00", True)),
        ("ITBD", (None, "1000.00", None)),
        ("OPBD CLBD ITBD", ("1000.00", "900.00", True)),
        ("OPBD ITBD ITBD", ("1000.00", "800.00", False)),
    ],
)
def test_an_interim_balance_stands_in_for_one_that_is_missing(tmp_path, codes, expected):
    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
        f'<Amt Ccy="EUR">{1000 - 100 * at}</Amt>'
        "<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2025-03-11</Dt></Dt></Bal>"
        for at, code in enumerate(codes.split())
    )
    (read,) = parse(saved(tmp_path, camt(balances, ntry())))["messages"]
    assert (read["opening_balance"], read["closing_balance"], read["adds_up"]) == expected
