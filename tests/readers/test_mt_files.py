import pytest

from reconbench import InputError, parse
from tests.verifier.wire import IBAN, MT202, MT300, fin, line, mt103, mt940, saved

WRAPPED = "116?00UEBERWEISUNG?20EREF+PAY1?21SVWZ+RENT FOR MARCH AND APR?30CH\nARDEM0?32MÜLLER €"
CLEAN = mt940(line(text=WRAPPED), line("C", "5,", ref="X"), closing="905,")
BODY = CLEAN.removesuffix("\n-\n")
ACK = "{1:F21ALFADEF0AXXX0000000000}{4:{177:2503111200}{451:0}}"

SAME_FILE = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "crcrlf": CLEAN.replace("\n", "\r\r\n"),
    "at signs": CLEAN.replace("\n", "@@"),
    "no line ends": CLEAN.replace("\n", ""),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "padded lines": "".join(each.ljust(80) + "\n" for each in CLEAN.splitlines()),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "control bytes": f"\x01{CLEAN}\x03\x00\x1a",
    "preamble": "Statement <1> of 1\n940 00\n" + CLEAN,
    "no end mark": BODY,
    "blocks": fin("940", BODY),
    "no break after block 4": fin("940", BODY).replace("{4:\r\n", "{4:"),
    "acknowledged": ACK + fin("940", BODY) + "{5:{CHK:0123456789AB}}{S:{COP:P}}",
    "broken tag": CLEAN.replace(":86:", ":\n86:"),
    "wrapped before the amount": CLEAN.replace("D100", "D\n100"),
    "wrapped in the amount": CLEAN.replace("D100", "D10\n0"),
    "wrapped in the reference": CLEAN.replace("NTRFPAY1", "NTRFPA\nY1"),
    "page mark": CLEAN.replace("€", "€\n-"),
    "zeros": CLEAN.replace("D100,00", "D000000000100,"),
    "no comma": CLEAN.replace("D100,00", "D100"),
    "funds code": CLEAN.replace("D100", "DR100"),
    "blank type": CLEAN.replace("NTRF", "    "),
    "padded type": CLEAN.replace("NTRF", "S   "),
    "sign in the type": CLEAN.replace("NTRF", "N-01"),
    "trailing tabs": CLEAN.replace(",00\n", ",00\t\n").replace("905,", "905,\t"),
    "type before the first tag": ":940:\n" + CLEAN,
    "no field 20": "ALFADEF0\n940\n" + CLEAN.replace(":20:ST1\n", ""),
    "zeros for a booking date": CLEAN.replace("250311D", "2503110000D"),
    "blank booking date": CLEAN.replace("250311D", "250311    D"),
}


@pytest.mark.parametrize("name", SAME_FILE)
def test_the_same_statement_in_another_dress(tmp_path, name):
    clean = parse(saved(tmp_path, CLEAN))["entries"]
    assert (clean[0]["counterparty"], clean[0]["beneficiary"]) == ("CHARDEM0", "MÜLLER €")
    parsed = parse(saved(tmp_path, SAME_FILE[name]))
    assert (parsed["entries"], parsed["warnings"]) == (clean, [])


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        ("CR", ("100.00", False, "BOOK")),
        ("RC", ("-100.00", True, "BOOK")),
        ("RDR", ("100.00", True, "BOOK")),
        ("DD", ("-100.00", False, "BOOK")),
        ("EC", ("100.00", False, "PDNG")),
        ("ED", ("-100.00", False, "PDNG")),
    ],
)
def test_marks(tmp_path, mark, expected):
    (entry,) = parse(saved(tmp_path, mt940(line(mark))))["entries"]
    assert (entry["amount"], entry["reversal"], entry["status"]) == expected


@pytest.mark.parametrize("rest", [":20:11 H", ":25:00", ":12:X", ":62F:X", ":61:X", "-5 PCT"])
def test_a_wrapped_line_that_looks_like_a_tag_is_text(tmp_path, rest):
    first = "AT 12".rjust(65, "X")
    parsed = parse(saved(tmp_path, mt940(line(text=f"{first}\n{rest}"))))
    assert [entry["narrative"] for entry in parsed["entries"]] == [first + rest]
    assert [message["adds_up"] for message in parsed["messages"]] == [True]


@pytest.mark.parametrize(
    "text",
    [
        f"/TRTP/SEPA/IBAN/{IBAN}/BIC/CHARDEM0/NAME/NORD A/S/REMI/RENT/EREF/E1",
        f"/EREF/E1//BENM//NAME/NORD A/S/ACCT/{IBAN}/BIC/CHARDEM0/",
        f"020~00PRZELEW~20EREF+E1~30CHARDEM0~31123~32NORD ~33A/S~38{IBAN}",
        f"020\n:86:020~00PRZELEW~20EREF+E1~30CHARDEM0~32NORD A/S~38{IBAN}",
        f"020~20EREF+E1~30CHARDEM0~32NORD A/S  ~33{IBAN}  ",
        f"000+20EREF+E1+30CHARDEM0+31{IBAN}+32NORD A/S",
        f"116?20RENT EREF+E1 SVWZ+MAY?30CHARDEM0?31{IBAN}?32NORD A/S",
    ],
)
def test_banks_dialects_of_field_86(tmp_path, text):
    (entry,) = parse(saved(tmp_path, mt940(line(ref="NONREF", text=text))))["entries"]
    keys = ("references", "beneficiary", "beneficiary_account", "counterparty")
    assert [entry[key] for key in keys] == [["E1"], "NORD A/S", IBAN, "CHARDEM0"]


@pytest.mark.parametrize(("mark", "expected"), [("^", None), ("?", "NORD BANK S.A.")])
def test_a_banks_name_in_subfield_30_counts_in_the_german_layout_only(tmp_path, mark, expected):
    text = mt940(line(text="000?20RENT?30NORD BANK S.A.".replace("?", mark)))
    assert parse(saved(tmp_path, text))["entries"][0]["counterparty"] == expected


def test_sepa_references_that_follow_each_other_run_on_across_subfields(tmp_path):
    text = "116?20EREF+0123456789012345678901?21ABC KREF+RUN-20250311-00000?2217 MREF+M1?23X"
    (entry,) = parse(saved(tmp_path, mt940(line(ref="NONREF", text=text))))["entries"]
    assert entry["references"] == ["0123456789012345678901ABC", "RUN-20250311-0000017", "M1"]


@pytest.mark.parametrize("order", [1, -1])
def test_field_ns_joins_the_narrative_and_leaves_field_86_alone(tmp_path, order):
    fields = [":86:116?32NORD AG", ":NS:01PAY7\n15RENT"][::order]
    (entry,) = parse(saved(tmp_path, mt940(line(), *fields)))["entries"]
    assert entry["beneficiary"] == "NORD AG"
    assert entry["narrative"] == "116?32NORD AG 01 PAY7 15 RENT"


def test_details_do_not_run_into_an_entry_whose_type_is_blank(tmp_path):
    text = mt940(":61:2503110312D100,00    PAY1\n123", ":61:250311 0312D0,    X")
    entries = parse(saved(tmp_path, text))["entries"]
    assert (entries[0]["references"], entries[0]["narrative"]) == (["PAY1"], "123")
    assert [entry["booking_date"] for entry in entries] == ["2025-03-12"] * 2


@pytest.mark.parametrize(
    ("kept", "lost"),
    [("012", []), ("201", []), ("01", ["after"]), ("12", ["before"]), ("02", ["after", "before"])],
)
def test_a_lost_page_is_reported(tmp_path, kept, lost):
    pages = [
        f":20:A\n:25:1\n:60{first}:C250311EUR{n}00,\n{line('C')}\n:62{last}:C250311EUR{n + 1}00,\n"
        for n, (first, last) in enumerate(["FM", "MM", "MF"], 1)
    ]
    parsed = parse(saved(tmp_path, "".join(pages[int(n)] for n in kept)))
    assert len(parsed["entries"]) == len(kept)
    assert [warning.split()[4] for warning in parsed["warnings"]] == lost


def test_the_counterparty_code_holds_account_bank_and_name(tmp_path):
    text = f"/EREF/E1//CNTP/{IBAN}/CHARDEM0/NORD BV/DELFT//REMI/USTD//RENT/"
    (entry,) = parse(saved(tmp_path, mt940(line("C", text=text))))["entries"]
    assert (entry["payer"], entry["counterparty"]) == ("NORD BV", "CHARDEM0")


def test_several_statements_keep_their_own_currency(tmp_path):
    parsed = parse(saved(tmp_path, CLEAN + "940 00\n" + mt940(line(), currency="JPY")))
    assert [entry["currency"] for entry in parsed["entries"]] == ["EUR", "EUR", "JPY"]
    assert [message["entry_lines"] for message in parsed["messages"]] == [[5, 8], [16]]


ADVICE = (":20:B1", ":21:PAY1", ":25:1", ":32A:250311EUR7,")
PAYMENTS = [mt103(), MT202, MT300, fin("900", *ADVICE), fin("910", *ADVICE, ":50K:THEM")]


@pytest.mark.parametrize("with_blocks", [True, False])
def test_messages_of_many_types_in_one_file(tmp_path, with_blocks):
    bare = [text.partition("{4:")[2].removesuffix("}") for text in PAYMENTS]
    parsed = parse(saved(tmp_path, "\r\n$\r\n".join(PAYMENTS if with_blocks else bare)))
    types = [message["type"] for message in parsed["messages"]]
    assert types == ["MT103", "MT202", "MT300", "MT900", "MT910"]
    amounts = [entry["amount"] for entry in parsed["entries"]]
    assert amounts == ["100.00", "100.00", "108.50", "-7.00", "7.00"]


def test_a_cover_message_is_read_up_to_the_customers_transfer(tmp_path):
    cover = (":50K:THEM", ":57A:OTHRDEM0", ":59:US")
    text = fin("202", ":20:A", ":21:B", ":32A:250311EUR1,", ":58A:DELTCHZ0", *cover)
    assert parse(saved(tmp_path, text))["entries"][0]["counterparty"] == "DELTCHZ0"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (mt940(line(amount="1,")), "line 1: the balances do not add up"),
        (CLEAN.partition(":62F:")[0], "line 1: the statement has no closing balance"),
        (CLEAN.replace("905,", "ABC"), "line 9: the balance"),
        (CLEAN.replace(":61:250311C", "61:250311C"), "line 8: '250311C5,NTRF' looks like an entry"),
        (fin("199", ":20:A") + "\n" + CLEAN, "line 2: an MT199 is left out"),
        (ACK.replace("451:0", "451:1") + MT202, "line 1: the network rejected"),
        (MT300.replace("NEWT", "CANC"), "line 2: this MT300 amends or cancels"),
        (line(), "line 1: the statement names no currency"),
    ],
)
def test_nothing_is_passed_over_in_silence(tmp_path, text, warning):
    parsed = parse(saved(tmp_path, text))
    assert parsed["entries"]
    assert any(each.startswith(warning) for each in parsed["warnings"])


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        (CLEAN.replace("C5,", "C"), 8, "can't be read"),
        (CLEAN.replace("C5,", "C1.005,00"), 8, "can't be read"),
        (CLEAN.replace("C5,", "C1O005,"), 8, "can't be read"),
        (CLEAN.replace("250311C5,", "SOON"), 8, "can't be read"),
        (MT202.replace("100,00", ""), 4, "field 32A holds"),
        (MT202.replace(":32A:", ":32B:"), 2, "no field 32A"),
        ("\n".join([*ADVICE, ":52A:CHARDEM0"]), 1, r"debit \(MT900\) or a credit"),
        pytest.param(CLEAN.replace("RENT", "X" * 100_000), 6, "longer than the limit", id="long"),
        (fin("199", ":20:A"), None, "MT199"),
        ("Dear customer", None, "not recognised"),
        (b"PK\x03\x04", None, "ZIP"),
        ("\n", None, "empty"),
    ],
)
def test_what_cannot_be_read_is_an_error_with_its_line(tmp_path, text, at, cause):
    path = saved(tmp_path, text)
    with pytest.raises(InputError, match=cause) as caught:
        parse(path)
    assert (caught.value.path, caught.value.line) == (path, at)


def test_another_encoding_can_be_named(tmp_path):
    path = saved(tmp_path, mt940(line(text="ŁÓDŹ")).encode("cp852"))
    assert parse(path, encoding="cp852")["entries"][0]["narrative"] == "ŁÓDŹ"
    with pytest.raises(InputError, match="line 6: the text is not UTF-8"):
        parse(path, encoding="utf-8")
    with pytest.raises(InputError, match="no text encoding called"):
        parse(path, encoding="runes")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    with pytest.raises(InputError, match="256 MiB"):
        parse(tmp_path / "large")
