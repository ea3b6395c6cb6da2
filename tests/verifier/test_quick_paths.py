"""The one-pattern readers and validators agree with the general ones, on sound and damaged text."""

import hashlib
import json
import random
import re
from collections import Counter

import pytest

from reconbench import InputError, readers
from reconbench.readers import detect_format, read_messages
from reconbench.readers.tidy import read_tidy
from reconbench.verifier import read_fields, validation
from reconbench.verifier.pairs.examining import examine_pair
from reconbench.verifier.pairs.fields import signature
from reconbench.verifier.validation import examine_message, mt, validate_message
from reconbench.verifier.validation.xml import is_sound

_BITS = [
    *"0192ACDRSNX/-:,.?+ &<>@{}$'\"\t\n\xe9",
    "\r\n",
    "&amp;",
    "//",
    "00",
    "\r\n:86:",
    "\r\n :",
]
_WORDS = ["NONREF", "NOTPROVIDED", "CHRG", "RRTN", "CRDT", "DBIT", "false", "PDNG", "USD", "JPY"]
_WORDS += ["0", "007.50", "1.234", "2025-02-30", " A ", "XAU", "0229", "0431", "1301", "S000"]
_WORDS += ["A" * 17, "A" * 36, "A" * 141, "0.0", "1.123456", "1" * 19, "2025-01-01T24:30:00+00:00"]


@pytest.fixture(scope="module")
def tasks(dataset):
    return [json.loads(row) for row in (dataset / "test-00000.jsonl").read_bytes().splitlines()]


def damaged(text, draws):
    at = draws.randrange(len(text))
    values = list(re.finditer(r"(?<=[>:/\"])[^<>:/\"\r\n]+(?=</|\r|\">|/)", text)) or [None]
    value, word = draws.choice(values), draws.choice(_WORDS)
    lines = text.splitlines(keepends=True)
    line = draws.randrange(len(lines))
    return draws.choice(
        [
            text[:at] + draws.choice(_BITS) + text[at + draws.randrange(2) :],
            text[:at] + text[at + 1 :],
            text[:at] + word + text[at + len(word) :],
            text[: value.start()] + word + text[value.end() :] if value else text,
            text[: value.end()] + draws.choice(_BITS) + text[value.end() :] if value else text,
            text[: value.end()] + value[0] + text[value.end() :] if value else text,
            "".join(lines[:line] + lines[line + 1 :]),
            "".join(lines[: line + 1] + lines[line:]),
        ]
    )


def _outcome(text):
    try:
        messages = read_messages(text).messages
    except InputError as error:
        return str(error), validate_message(text)
    read = [(each.type, each.line, each.currency, json.dumps(each.records)) for each in messages]
    return read, validate_message(text)


def assert_paths_agree(texts):
    quick = list(map(_outcome, texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(readers, "read_tidy", lambda text: None)
        patch.setattr(validation, "read_tidy", lambda text: None)
        patch.setattr(mt, "sound_statement", lambda kind, digits: re.compile("(?!)"))
        for text, expected in zip(texts, quick, strict=True):
            assert _outcome(text) == expected, text
    return Counter(bool(problems) for _, problems in quick)


def test_quick_and_general_paths_agree(tasks):
    texts = [task[side] for task in tasks for side in ("ledger", "statement") if task[side]]
    texts = [text for text in texts if not text.startswith("reference,")]
    assert sum(read_tidy(text) is not None for text in texts) > 0.9 * len(texts)
    documents = [(text, read_tidy(text)) for text in texts if text[0] == "<"]
    assert sum(bool(read and is_sound(text, read.type)) for text, read in documents) > 0.85 * len(
        documents
    )
    draws = random.Random(1)
    invalid = assert_paths_agree(texts + [damaged(text, draws) for text in texts * 4])
    assert min(invalid[True], invalid[False]) > 250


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
        formats = detect_format(ledger), statement and detect_format(statement)
        problems = validate_message(ledger), validate_message(statement) if statement else []
        assert examine_pair(ledger, statement) == (fields, formats, problems)
        assert examine_pair(ledger, statement, validate=False) == (fields, formats, ([], []))
        if statement:
            detailed = read_messages(statement, detailed=True)
            assert examine_message(statement) == (detailed, formats[1], problems[1])


@pytest.mark.parametrize(
    "change", [{}, {"amount": None}, {"narrative": ""}, {"narrative": 'é"\n'}, {"fee": 1}, {"x": 1}]
)
def test_the_signature_is_as_documented_for_any_record(tasks, change):
    fields = next(task["fields"] for task in tasks if task["statement"])
    entries = [entry | change for entry in fields["entries"]]
    lines = [
        json.dumps(each, sort_keys=True, separators=(",", ":"))
        for each in [fields["ledger"], *entries]
    ]
    expected = hashlib.sha256("\n".join([lines[0], *sorted(lines[1:])]).encode()).hexdigest()
    assert signature({**fields, "entries": entries}) == expected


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
    return [text for text in texts if text[:1] == "<" and read_tidy(text)][:40]


def test_an_envelope_changes_nothing_on_either_path(documents, shared):
    for text in documents:
        wrapped = enveloped(text)
        assert read_tidy(wrapped).records == read_tidy(text).records
        assert detect_format(wrapped) == detect_format(text)
        assert is_sound(wrapped, read_tidy(text).type) == is_sound(text, read_tidy(text).type)
        assert validate_message(wrapped) == []
    official = shared / "iso20022-xsd"
    assert validate_message(enveloped(documents[0]), xsd_dir=official, second_opinion=True) == []


def test_the_paths_agree_on_envelopes_mandates_and_returns(documents):
    reason = "<RtrInf><Rsn><Cd>AC04</Cd></Rsn></RtrInf></TxDtls>"
    texts = [
        enveloped(
            text.replace("</Refs>", "<MndtId>M-1</MndtId></Refs>", 2).replace(
                "</TxDtls>", reason, 1
            )
        )
        for text in documents
    ]
    assert all(map(read_tidy, texts))
    draws = random.Random(3)
    invalid = assert_paths_agree(texts + [damaged(text, draws) for text in texts * 8])
    assert min(invalid[True], invalid[False]) > 30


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
