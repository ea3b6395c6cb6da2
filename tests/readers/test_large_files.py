"""Reading in pieces gives what reading whole gives, and a long entry is searched in linear time."""

import json
import random
from dataclasses import replace

import pytest

import reconbench
from reconbench import InputError, readers
from reconbench.readers import packed, read_messages
from reconbench.readers.iso20022 import parsing
from reconbench.readers.mt import fields
from reconbench.readers.packed import Joined, Mapped, PackedRecords, entries_of
from reconbench.verifier import references
from reconbench.verifier.references import ReferenceIndex, carried
from tests.verifier import wire
from tests.verifier.wire import camt, line, mt940, ntry, transaction


def _outcome(text, detailed):
    try:
        contents = read_messages(text, detailed=detailed)
    except InputError as error:
        return error.line, error.cause[:22]
    messages = [
        replace(
            message,
            records=[
                record | {"transactions": list(record.get("transactions", ()))}
                for record in message.records
            ],
        )
        for message in contents.messages
    ]
    entries = [entry["amount"] for entry in entries_of(contents.messages)]
    return messages, sorted(map(str, contents.warnings)), entries


def _read_in_pieces(patch, size):
    patch.setattr(readers, "LARGE_TEXT", 0)
    patch.setattr("reconbench.readers.packed.UNPACKED_IN_A_RESULT", 0)
    patch.setattr("reconbench.readers.packed.UNPACKED_IN_A_COMMAND", 0)
    patch.setattr(fields, "PIECE", size)
    patch.setattr(packed, "PLAIN_BYTES", size)
    patch.setattr(parsing, "CHUNK", size // 8)


def assert_same_in_pieces(texts):
    whole = [_outcome(text, detailed) for text in texts for detailed in (True, False)]
    for size in (90, 700):
        with pytest.MonkeyPatch.context() as patch:
            _read_in_pieces(patch, size)
            pieces = [_outcome(text, detailed) for text in texts for detailed in (True, False)]
        for at, expected in enumerate(whole):
            assert pieces[at] == expected, texts[at // 2]


def test_generated_messages_alone_and_joined(dataset):
    tasks = map(json.loads, (dataset / "validation-00000.jsonl").read_bytes().splitlines())
    texts = [task[side] for task in tasks for side in ("ledger", "statement") if task[side]]
    joined = ["\n".join(text for text in texts if text[0] in start) for start in ("{", "{:", "<")]
    assert_same_in_pieces(texts + joined)


def test_banks_files(shared):
    folder = shared / "public-statements"
    names = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert_same_in_pieces(
        [
            text
            for name in names
            if len(text := (folder / name).read_bytes().decode("utf-8", "replace")) < 20_000
        ]
    )


def test_untidy_and_broken_files():
    statement = mt940(*[line(text="RENT\n:20:11 PM"), line(), ":NS:01X"] * 9)
    credit = transaction("B", "1.00", "<CdtDbtInd>CRDT</CdtDbtInd>")
    run = "<Btch><PmtInfId>RUN</PmtInfId></Btch>"
    batch = [run, *[transaction("A", "11.00"), credit] * 10]
    many = camt(*[ntry()] * 5)
    assert_same_in_pieces(
        [
            *(statement.replace("\n", end) for end in ("\r\n", "\r", "@@")),
            mt940(*[line(text="RENT")] * 9).replace("\n", ""),
            statement.replace(":60F:C250310EUR1000,00\n", ""),
            statement + ":20:P\n:23B:CRED\n:32A:250311EUR1,\n-\n" + statement,
            statement[:-40] + "\n:61:250311X",
            mt940() * 9,
            wire.fin("999", statement) + wire.fin("950", statement),
            camt(ntry(*batch, after="<AddtlNtryInf>RUN</AddtlNtryInf>"), ntry(*batch, amount="1")),
            camt(ntry(*batch, "</NtryDtls><NtryDtls>", *batch[1:])),
            camt(ntry(transaction(more=f"<RmtInf>{'<Ustrd>A</Ustrd>' * 90}</RmtInf>"))),
            camt(ntry(*batch, transaction(more=ntry()), *batch)),
            camt(ntry(), f"<Other>{ntry()}</Other>"),
            many[:-300],
            many.replace("</Ntfctn>", "&nbsp;</Ntfctn>"),
            many.replace("<Document", "<!DOCTYPE x><Document"),
            many + "<Open>",
        ]
    )


def test_a_large_statement_is_packed_and_is_a_sequence(monkeypatch):
    _read_in_pieces(monkeypatch, 200)
    batch = ntry(transaction("B", "1"), transaction("C", "2"))
    text = camt(ntry(transaction("A")), batch) + camt() + camt(ntry(transaction("D")))
    messages = read_messages(text, detailed=True).messages
    assert isinstance(messages[0].records, PackedRecords)
    found = Mapped(lambda entry: entry["references"][0], entries_of(messages))
    assert (list(found), found[1:], found[-1]) == (list("ABCD"), list("BCD"), "D")
    with pytest.raises(IndexError):
        Joined([[1], [], [2]])[2]


def _entry(references, narrative=None):
    return {"references": references, "servicer_reference": None, "narrative": narrative}


def test_a_long_entry_carries_what_a_search_of_all_its_text_finds():
    draws = random.Random(1)
    bits = ["A", "B1", "2", "-", " ", "/", "?21", "SVWZ+", "\n", "é", "Q7", "."]
    for _ in range(10):
        text = "".join(draws.choices(bits, k=1500))
        starts = [draws.randrange(len(text)) for _ in range(100)] + [*range(480, 520)]
        wanted = [each for at in starts if (each := text[at : at + draws.randint(1, 25)].strip())]
        # Short entries show what the index finds without stretches.
        entries = [_entry([], text)]
        index = ReferenceIndex(wanted, entries)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(references, "_CHUNK", 10**6)
            plain = ReferenceIndex(wanted, entries)
        found = [index.carriers([each]) for each in wanted]
        assert all(ours >= plain.carriers([each]) for ours, each in zip(found, wanted, strict=True))
        assert all(
            carried([each], entries[0]) for ours, each in zip(found, wanted, strict=True) if ours
        )
        assert [0] in found


def test_the_text_searched_grows_in_step_with_an_entrys_references(tmp_path, monkeypatch):
    searched = []
    whole_at = references.whole_at

    def counted(text, reference, start=0, end=None):
        searched.append(len(text[start:end]))
        return whole_at(text, reference, start, end)

    def work(count):
        names = [f"PAY{number:06}" for number in range(count)]
        listed = "".join(
            f"<Strd><CdtrRefInf><Ref>{name}</Ref></CdtrRefInf></Strd>" for name in names
        )
        entry = ntry(transaction(more=f"<RmtInf>{listed}</RmtInf>"))
        rows = "".join(f"{name},-100.00,EUR,2025-03-11\n" for name in names)
        ledger = wire.saved(tmp_path, "reference,amount,currency,value_date\n" + rows, "ledger")
        searched.clear()
        # The entry is sent twice, so that it is also compared with its copy for each record.
        totals = reconbench.check(ledger, wire.saved(tmp_path, camt(entry, entry)))["totals"]
        assert not totals.keys() & {"MISSING_MESSAGE", "DUPLICATE"}
        return sum(searched)

    monkeypatch.setattr(references, "whole_at", counted)
    assert 0 < work(2000) < 11 * work(200)
