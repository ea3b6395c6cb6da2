"""A file is UTF-8 unless it or the user says otherwise, and no name is misspelt in silence."""

import json

import pytest

from reconbench import InputError, parse
from reconbench.errors import EncodingError
from reconbench.readers import read_users_file
from reconbench.readers.dialects import dialects_with
from reconbench.readers.file_options import FileOptions
from reconbench.readers.input_files import InputFile
from reconbench.readers.packed import MemoryBudget
from reconbench.storage.jsonl import read_object, read_rows
from reconbench.storage.toml import parse_toml
from tests.verifier.wire import camt, line, mt940, ntry, saved, transaction

NAME = "Łódź Stal"
LEDGER = f"reference;amount;currency;value_date;party\r\nPAY1;-100,00;EUR;11.03.2025;{NAME}\r\n"
MT = mt940(line(text=f"/BENM/{NAME}"))
CAMT = camt(ntry(transaction(more=f"<RltdPties><Cdtr><Nm>{NAME}</Nm></Cdtr></RltdPties>")))


def name_and_warnings(folder, data, **options):
    parsed = parse(saved(folder, data), **options)
    return parsed["entries"][0]["beneficiary"], parsed["warnings"]


@pytest.mark.parametrize(("text", "at"), [(LEDGER, 2), (MT, 6), (CAMT, 4)])
def test_a_code_page_is_refused_until_it_is_named(tmp_path, text, at):
    with pytest.raises(InputError, match=r"with --encoding, such as cp1252 .* cp1250") as caught:
        name_and_warnings(tmp_path, text.encode("cp1250"))
    assert (caught.value.line, str(caught.value.path)) == (at, str(tmp_path / "file"))
    for encoding in ("cp1250", "windows-1250", "cp852", "ISO-8859-2", "utf-16", "utf-16-be"):
        assert name_and_warnings(tmp_path, text.encode(encoding), encoding=encoding) == (NAME, [])


@pytest.mark.parametrize("text", [LEDGER, MT, CAMT])
@pytest.mark.parametrize("marked", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_byte_order_mark_outranks_the_option(tmp_path, text, marked, named):
    assert name_and_warnings(tmp_path, text.encode(marked), encoding=named) == (NAME, [])


@pytest.mark.parametrize("text", [LEDGER, MT, CAMT])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_is_not_guessed(tmp_path, text, encoding):
    with pytest.raises(InputError, match=r"NUL bytes.*--encoding utf-16-le"):
        name_and_warnings(tmp_path, text.encode(encoding))


@pytest.mark.parametrize("name", ["runes", "hex", "rot13", "a\0b"])
def test_a_name_that_is_no_text_encoding(tmp_path, name):
    with pytest.raises(InputError, match="there is no text encoding called"):
        name_and_warnings(tmp_path, MT, encoding=name)


def test_a_byte_that_the_code_page_lacks(tmp_path):
    with pytest.raises(InputError, match=r"line 2: the text is not cp1252 \(byte 0x9d\)"):
        name_and_warnings(tmp_path, LEDGER.encode("cp852"), encoding="cp1252")


@pytest.mark.parametrize("padding", [0, 100_000])
def test_xml_follows_its_declaration(tmp_path, padding):
    text = CAMT.replace("UTF-8", "windows-1250").replace("<Ntry>", " " * padding + "<Ntry>")
    assert name_and_warnings(tmp_path, text.encode("cp1250")) == (NAME, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CAMT.replace("UTF-8", "utf-16").encode(), "declares UTF-16, but is not"),
        (CAMT.replace("UTF-8", "runes").encode(), "can't be decoded as it declares"),
        (CAMT.replace("UTF-8", "latin2").encode("latin2") + CAMT.encode(), "LATIN2 and UTF-8"),
    ],
)
def test_a_declaration_that_cannot_be_followed(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        name_and_warnings(tmp_path, data)


@pytest.mark.parametrize(
    ("text", "encoding"), [(MT, "cp852"), (CAMT.replace("UTF-8", "ISO-8859-2"), None)]
)
def test_utf8_that_is_read_as_a_code_page_gives_a_warning(tmp_path, text, encoding):
    _, (warning,) = name_and_warnings(tmp_path, text.encode(), encoding=encoding)
    assert "is also valid UTF-8" in warning


def statement_name(data, ledger, own=None):
    source = InputFile("statement", True, data)
    options = FileOptions(encoding=own, ledger=FileOptions(encoding=ledger))
    with source.errors():
        contents = read_users_file(source.content(options), dialects_with(None), MemoryBudget())
    return contents.messages[0].records[0]["beneficiary"]


def test_a_statement_beside_a_ledger_may_have_an_encoding_of_its_own():
    assert statement_name(MT.encode("cp1250"), ledger="cp1250") == NAME
    assert statement_name(MT.encode("cp852"), ledger="cp1250", own="cp852") == NAME
    assert statement_name(CAMT.encode(), ledger="cp1250") == NAME
    assert statement_name(CAMT.encode("cp1250"), ledger=None, own="cp1250") == NAME
    for text in (MT, CAMT):
        with pytest.raises(EncodingError, match=r"^statement, line .* --statement-encoding, such"):
            statement_name(text.encode("cp1250"), ledger=None)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_json_lines_name_the_line_of_a_bad_byte_far_into_the_file(tmp_path, end):
    row = json.dumps({"party": NAME}, ensure_ascii=False) + end
    assert len(list(read_rows(saved(tmp_path, (row * 9000).encode())))) == 9000
    path = saved(tmp_path, (row * 9000).encode() + row.encode("cp1250"))
    with pytest.raises(EncodingError, match=r"line 9001: .*\(byte 0xa3\). Save the file as UTF-8"):
        list(read_rows(path))


def test_json_and_toml_are_decoded_alike(tmp_path):
    toml, text = f'\nparty = "{NAME}"', f'{{\n"party": "{NAME}"}}'
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert parse_toml(toml.encode(encoding), "x")[0] == {"party": NAME}
        assert read_object(saved(tmp_path, text.encode(encoding))) == {"party": NAME}
    with pytest.raises(EncodingError, match="x, line 2: the text is not UTF-8"):
        parse_toml(toml.encode("cp1250"), "x")
    with pytest.raises(EncodingError, match="file, line 2: the text is not UTF-8"):
        read_object(saved(tmp_path, text.encode("cp1250")))
