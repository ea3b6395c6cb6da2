import pytest

from reconbench import InputError
from reconbench.verifier.validation import validate_message
from tests.verifier.wire import IBAN, MT202, MT300, UETR, camt, fin, line, mt103, mt940, ntry, row

MT103 = mt103()
MT940 = mt940(line(text="RENT"))
MT950 = fin("950", mt940(line()).removesuffix("\n-\n"))
MT942 = fin("942", ":20:A", ":25:1", ":28C:1", ":34F:EUR0,", ":13D:2503111200+0100", line("ED"))
MT910 = fin("910", ":20:A", ":21:B", ":25:1", ":32A:250311EUR1,", ":52A:CHARDEM0")
CONVERTED = mt103(":32A:250311EUR100,00\n:33B:USD108,50\n:36:0,92166")
SHARED = mt103(":32A:250311EUR95,00\n:33B:EUR100,00").replace("SHA", "SHA\r\n:71F:EUR5,")
OURS = mt103(":32A:250311EUR105,00\n:33B:EUR100,00").replace("SHA", "OUR\r\n:71G:EUR5,")
NO_33B = mt103(":32A:250311EUR100,00")

ACCOUNT_AND_BIC = MT940.replace(f":25:{IBAN}", f":25P:{IBAN}\nALFADEF0")
BROKERED = MT300.replace(":22C:", ":94A:BROK\r\n:22C:").replace(
    "-}", ":15C:\r\n:29A:DESK 4\r\n:24D:BROK\r\n:88A:DELTCHZ0\r\n:71F:EUR5,\r\n:72:/VALD/\r\n-}"
)
SPLIT = MT300.replace(":82A:", ":17U:Y\r\n:82A:").replace(
    "-}", ":15D:\r\n" + ":17A:Y\r\n:32B:USD54,25\r\n:57A:ECHOUS30\r\n" * 2 + ":16A:2\r\n-}"
)
REPORTED = MT300.replace("-}", ":15E:\r\n:22L:ESMA\r\n:22M:NS\r\n:22N:UTI1\r\n-}")
COVER = MT202.replace("-}", ":50K:ACME\r\n:56A:ECHOUS30\r\n:57A:CHARDEM0\r\n:59:NORD\r\n-}")
PAGE = MT940.replace("60F", "60M").replace("62F", "62M").replace("1/1", "1/2")
OVERDRAWN = mt940(line(amount="1100,00"), closing="100,00").replace("62F:C", "62F:D")

BROKEN = [
    (ACCOUNT_AND_BIC, "ALFADEF0", "ALFA", "35x BIC"),
    (ACCOUNT_AND_BIC, IBAN, IBAN[:-1] + "1", "25P holds"),
    (MT910.replace(":25:1", ":25P:1\r\nALFADEF0"), "\r\nALFADEF0", "", "field 25P"),
    (MT942.replace(":25:1", ":25P:1\r\nALFADEF0"), "\r\nALFADEF0", "", "field 25P"),
    (MT950, f":25:{IBAN}", ":25P:1\r\nALFADEF0", "layout of an MT950"),
    (BROKERED, ":88A:DELTCHZ0\r\n", "", "field 88a"),
    (BROKERED, ":15C:\r\n", "", "layout of an MT300"),
    (SPLIT, ":16A:2", ":16A:3", "counts 3 settlements"),
    (SPLIT, ":17U:Y", ":17U:N", "sequence D"),
    (REPORTED, ":22N:UTI1\r\n", "", "layout of an MT300"),
    (COVER, ":57A:CHARDEM0\r\n:59:", ":59:", "C81"),
    (MT940.replace("NTRF", "S100"), "S100", "S000", "T18"),
    (MT950.replace("NTRF", "S999"), "S999", "S099", "T18"),
    (MT103, "EUR", "XAU", "C08"),
    (MT202, "EUR", "XAG", "C08"),
    (MT300, "USD", "XPT", "C08"),
    (OURS, "EUR5,", "EUR0,", "D57"),
    (PAGE, "900,00", "901,00", "do not add up"),
    (OVERDRAWN, "62F:D", "62F:C", "do not add up"),
    (mt940(closing="1000,00"), "62F:C", "62F:D", "do not add up"),
    (MT103, "F01ALFA", "F01ALF", "FIN blocks"),
    (MT103, "-}", "-}{5:{CHK:XYZ}}", "FIN blocks"),
    (MT103, f"{{3:{{121:{UETR}}}}}", "", "no UETR"),
    (MT202, UETR, UETR.upper(), "lowercase UUID"),
    (MT103, "-48ba-", "-18ba-", "version 4"),
    (MT103, ":23B:CRED\r\n", "", "layout of an MT103"),
    (MT103, ":71A:SHA", ":71A:SHA\r\n:70:LATE", "layout of an MT103"),
    (MT103, ":71A:", ":72:X\r\n" * 2000 + ":71A:", "longer than 10,000"),
    (MT103, "NORDWIND", "NORD & WIND", "'&', which is not in the X character set"),
    (MT103, "NORDWIND AG", "N" * 36, "4*35x"),
    (MT103, "NORDWIND AG", "A\r\nB\r\nC\r\nD\r\nE", "4*35x"),
    (MT103, "NORDWIND AG", "A\r\n-B", "starts with a colon or a hyphen"),
    (MT103, "NORDWIND AG", "A\r\n\r\nB", "blank"),
    (MT103, "PAY1", "P" * 17, "16x"),
    (MT103, "CHARDEM0", "CHARDEM", "BIC"),
    (MT103, "250311EUR100,00", "250311EUR100", "15d"),
    (MT103, "250311EUR100,00", "250311EUR1234567890123,00", "15d"),
    (MT103, "PAY1", "PAY//1", "T26"),
    (MT202, "DEAL7", "DEAL7/", "T26"),
    (MT202, "250311", "250230", "T50"),
    (MT202, "EUR", "EUX", "T52"),
    (MT202, "100,00", "100,000", "C03"),
    (MT103, IBAN, IBAN[:-1] + "1", "check digits"),
    (MT202, ":57A:", ":56A:", "C81"),
    (MT103, ":57A:", ":55A:CHARDEM0\r\n:57A:", "E06"),
    (CONVERTED, ":36:0,92166\r\n", "", "D75"),
    (MT103, ":50K:", ":36:1,\r\n:50K:", "D75"),
    (NO_33B, "SHA", "SHA\r\n:71F:EUR0,", "D51"),
    (NO_33B, "BRAVUS30", "BRAVFRP0", "D49"),
    (SHARED, "SHA", "OUR", "E13"),
    (OURS, ":71A:OUR", ":71A:SHA", "D50"),
    (MT103, "SHA", "BEN", "E15"),
    (OURS, ":71G:EUR", ":71G:USD", "C02"),
    (CONVERTED, "EUR100,00", "EUR100,02", "33B x 36"),
    (SHARED, "EUR5,", "EUR5,01", "33B x 36"),
    (OURS, "EUR5,", "EUR4,99", "33B x 36"),
    (MT300, "NEWT", "AMND", "D70"),
    (MT300, ":36:1,085", ":36:1,2500", "the rate gives 0125"),
    (MT300, "ALFAF01085BRAV30", "BRAV301085ALFAF0", "T96"),
    (MT300, "1085BRAV30", "1085BRAV31", "T95"),
    (MT910, ":52A:", ":56A:", "C06"),
    (MT940, ":86:RENT", ":86:RENT\n:86:MORE", "C24"),
    (MT940, ":62F:C250311EUR", ":62F:C250311USD", "C27"),
    (MT940, "RENT", "R" * 66, "6*65x"),
    (MT940, "D100,00", "D100,001", "C03"),
    (MT940, "D100,00", "DD100,00", "funds code"),
    (MT940, "250311D", "2503111345D", "booking date"),
    (MT940, "D100,00", "ED100,00", "MT942 only"),
    (MT940, "PAY1", "P" * 17, "16x[//16x]"),
    (MT940, "900,00", "900,01", "do not add up"),
    (MT940, "D100,00", "X100,00", "can't be read"),
    (MT950, "//B1", "//B1\r\n:86:RENT", "layout of an MT950"),
    (MT942, "EUR0,", "EURD0,", "C23"),
    (row(), "fx_rate", "rate", "unknown or repeated column"),
    (row(), ",,,,", ",,,", "7 cells under 8 columns"),
    (row(), "PAY1", "", "no reference"),
    (row(), "2025-03-11", "11.03.2025", "no date"),
    (row(), "100.00", "100.001", "minor unit"),
]


@pytest.mark.parametrize(
    ("valid", "old", "new", "problem"), BROKEN, ids=[case[3] for case in BROKEN]
)
def test_each_rule_sees_its_fault(valid, old, new, problem):
    assert validate_message(valid) == []
    assert problem in "\n".join(validate_message(valid.replace(old, new)))


@pytest.fixture(scope="module")
def statement(dataset):
    from reconbench.storage.tasks import read_tasks

    tasks = read_tasks(dataset, "train")
    return next(
        task["statement"]
        for task in tasks
        if task["statement_format"] == "camt.053"
        and not task["faults"]
        and "EUR</Ccy>" in task["statement"]
        and "<IBAN>" in task["statement"]
    )


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("<GrpHdr>", "<GrpHdr><Extra/>", "Element 'Extra'"),
        ("</Document>", "", "can't be read"),
        ('Ccy="EUR"', 'Ccy="EUX"', "not an ISO 4217 currency"),
        ("</Amt>", "1</Amt>", "minor unit"),
        ("</IBAN>", "X</IBAN>", "check digits"),
        ('Ccy="EUR">', 'Ccy="EUR">1', "do not add up"),
        ("camt.053.001.0", "camt.053.001.9", "no bundled profile"),
        (" xmlns=", " other=", "no ISO 20022 namespace"),
    ],
)
def test_xml_faults(statement, old, new, problem):
    assert validate_message(statement) == []
    assert problem in "\n".join(validate_message(statement.replace(old, new, 1)))


def test_xmlschema_gives_a_second_opinion(statement):
    assert validate_message(statement, second_opinion=True) == []
    problems = validate_message(statement.replace("<GrpHdr>", "<GrpHdr><X/>"), second_opinion=True)
    assert [problem.split()[0] for problem in problems] == ["line", "xmlschema:"]


def test_a_folder_without_a_usable_schema_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"no schema camt\.054\.001\.08\.xsd"):
        validate_message(camt(ntry()), xsd_dir=tmp_path)
    (tmp_path / "camt.054.001.08.xsd").write_text("<html/>", encoding="utf-8")
    with pytest.raises(InputError, match="can't be loaded"):
        validate_message(camt(ntry()), xsd_dir=tmp_path)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (("", ""), None),
        ((":28C:1/2", ":28C:1/3"), "page 2: fields 25 and 28C"),
        ((":60M:", ":60F:"), "page 2: field 60M"),
        (("PAY2", "PAY_2"), "page 2: line 5: field 61"),
    ],
)
def test_the_pages_of_one_statement_are_each_valid_and_chain(change, fault):
    first = mt940(line()).replace(":62F:", ":62M:")
    second = mt940(line(ref="PAY2"), closing="800,00").replace(":28C:1/1", ":28C:1/2")
    second = second.replace(":60F:C250310EUR1000", ":60M:C250311EUR900").replace(*change)
    problems = validate_message(first + second)
    assert [problem[: len(fault)] for problem in problems] == [fault] * bool(fault)
