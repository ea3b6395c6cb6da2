"""One parse of a task's text gives its fields, its formats and its problems."""

import json
import random
import re

import pytest

from reconbench import InputError
from reconbench.readers import read_messages
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.fields import examine_pair
from reconbench.verifier.validation import examine_message, validate_message


def _format(text):
    return read_messages(text).messages[0].format


@pytest.fixture(scope="module")
def tasks(dataset):
    return [json.loads(row) for row in (dataset / "test-00000.jsonl").read_bytes().splitlines()]


def test_one_call_gives_what_the_three_give(tasks):
    draws = random.Random(2)
    for task in tasks:
        ledger, statement = task["ledger"], task["statement"]
        if statement and draws.random() < 0.5:
            statement = statement.replace("1", "2", 9)
        try:
            fields = read_fields(ledger, statement)
        except InputError:
            with pytest.raises(InputError):
                examine_pair(ledger, statement)
            continue
        formats = _format(ledger), statement and _format(statement)
        problems = validate_message(ledger), validate_message(statement) if statement else []
        assert examine_pair(ledger, statement) == (fields, formats, problems)
        assert examine_pair(ledger, statement, validate=False) == (fields, formats, ([], []))
        if statement:
            detailed = read_messages(statement, detailed=True)
            assert examine_message(statement) == (detailed, formats[1], problems[1])


def enveloped(text):
    def value(pattern, otherwise):
        return found[1] if (found := re.search(pattern, text)) else otherwise

    banks = "".join(
        f"<{role}><FIId><FinInstnId><BICFI>{bic}</BICFI></FinInstnId></FIId></{role}>"
        for role, agent in (("Fr", "InstgAgt"), ("To", "InstdAgt"))
        for bic in [value(f"<{agent}><FinInstnId><BICFI>(.*?)<", "ALFADEF0")]
    )
    declaration, document = text.split("\n", 1)
    return (
        f'{declaration}\n<Envelope xmlns="urn:swift:xsd:envelope">\n'
        f'<AppHdr xmlns="urn:iso:std:iso:20022:tech:xsd:head.001.001.02">{banks}'
        f"<BizMsgIdr>{value('<MsgId>(.*?)<', '')}</BizMsgIdr>"
        f"<MsgDefIdr>{value('xsd:([a-z0-9.]+)', '')}</MsgDefIdr><BizSvc>swift.cbprplus.02</BizSvc>"
        f"<CreDt>2025-03-11T09:00:00+00:00</CreDt></AppHdr>\n{document}</Envelope>\n"
    )


@pytest.fixture(scope="module")
def documents(tasks):
    texts = [
        task[side] or "" for task in tasks if not task["faults"] for side in ("ledger", "statement")
    ]
    found = (re.search("(?s)<Document.*</Document>\n", text) for text in texts)
    return [f'<?xml version="1.0" encoding="UTF-8"?>\n{each[0]}' for each in found if each][:40]


def test_an_envelope_changes_nothing(documents, shared):
    for text in documents:
        wrapped = enveloped(text)
        assert read_messages(wrapped).messages[0].records == read_messages(text).messages[0].records
        assert _format(wrapped) == _format(text)
        assert validate_message(wrapped) == []
    official = shared / "iso20022-xsd"
    assert validate_message(enveloped(documents[0]), xsd_dir=official, second_opinion=True) == []


@pytest.mark.parametrize(
    ("pattern", "wrong", "named"),
    [
        ("(?<=<BizMsgIdr>)[^<]+", "OTHER", "BizMsgIdr is OTHER"),
        ("(?<=<MsgDefIdr>)[^<]+", "pacs.004.001.09", "MsgDefIdr is pacs.004"),
        ("(?<=<Fr><FIId><FinInstnId><BICFI>)[^<]+", "ZULUDEF0", "Fr is ZULUDEF0"),
        ("(?<=<To><FIId><FinInstnId><BICFI>)[^<]+", "ZULUDEF0", "To is ZULUDEF0"),
        ("(?<=<CreDt>)[^<]+", "today", "CreDt"),
    ],
)
def test_a_header_must_be_valid_and_fit_its_document(documents, pattern, wrong, named):
    text = enveloped(next(text for text in documents if "pacs.008" in text))
    (problem,) = validate_message(re.sub(pattern, wrong, text))
    assert named in problem
