"""Leaks to plant, and writers of their own for all ten formats.

`python -m tests.contamination.planting DATASET OTHER_SEED` prints the table in the docs.
"""

import csv
import io
import json
import random
import re
import sys
import unicodedata
import uuid
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from xml.sax.saxutils import escape

from reconbench import InputError, load, measure_contamination, messages
from reconbench.task import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.verifier import read_fields
from reconbench.verifier.pairs.postings import postings
from tests.contamination.anonymising import amounts, anonymised, dates, parties, references

FIELDS = ("amount", "currency", "value_date", "counterparty", "beneficiary", "beneficiary_account")
FIELDS += ("references", "fx_rate", "original_amount")


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def _mt_amount(amount):
    text = amount.lstrip("+-").replace(".", ",")
    return text if "," in text else text + ","


def _mt_date(day):
    return day.replace("-", "")[-6:]


def _mt_name(name, width):
    plain = name.upper().replace("Ü", "UE").replace("Ö", "OE").replace("&", "AND")
    return unicodedata.normalize("NFKD", plain).encode("ascii", "ignore").decode()[:width]


def _fin(kind, lines):
    body = "\r\n".join(filter(None, lines))
    return f"{{1:F01TARNDEF0AXXX0000000000}}{{2:I{kind}NORVDEF0XXXXN}}{{4:\r\n{body}\r\n-}}"


def _mt_ledger(kind, record):
    money = record["currency"] + _mt_amount(record["amount"])
    day, bank = _mt_date(record["value_date"]), record["counterparty"]
    original = record["original_amount"] and (
        record["original_currency"] + _mt_amount(record["original_amount"])
    )
    rate = record["fx_rate"] and ":36:" + _mt_amount(record["fx_rate"])
    reference = ":20:" + record["references"][0]
    if kind == "MT202":
        return _fin(202, [reference, ":21:NONREF", f":32A:{day}{money}", bank and ":58A:" + bank])
    if kind == "MT300":
        legs = [original or "XAU1,", money][:: 1 if record["amount"][0] == "-" else -1]
        lines = [":15A:", reference, bank and ":87A:" + bank, ":15B:", ":30V:20" + day, rate]
        return _fin(300, [*lines, ":32B:" + legs[0], ":33B:" + legs[1]])
    account = record["beneficiary_account"] and "/" + record["beneficiary_account"] + "\r\n"
    payee = ":59:" + (account or "") + _mt_name(record["beneficiary"] or "", 35)
    lines = [reference, ":23B:CRED", f":32A:{day}{money}", original and ":33B:" + original, rate]
    return _fin(103, [*lines, bank and ":57A:" + bank, payee.strip(), ":71A:SHA"])


def _tag(path, value):
    """The value inside nested elements; nothing if there is no value."""
    for name in reversed(path.split("/")):
        value = value and f"<{name}>{value}</{name}>"
    return value or ""


def _money(name, amount, currency):
    return f'<{name} Ccy="{currency}">{amount.lstrip("+-")}</{name}>' if amount else ""


def _document(kind, body):
    return f'<Document xmlns="urn:iso:std:iso:20022:tech:xsd:{kind}.001.08">\n{body}\n</Document>'


def _payee(record, path):
    return _tag(path, escape(record["beneficiary"] or "")) + _tag(
        "CdtrAcct/Id/Othr/Id", record["beneficiary_account"]
    )


def _pacs(kind, record, rng):
    uetr = str(uuid.UUID(int=rng.getrandbits(128), version=4))
    ids = _tag("InstrId", escape(record["references"][0])) + _tag("UETR", uetr)
    parts = [
        _tag("PmtId", ids),
        _money("IntrBkSttlmAmt", record["amount"], record["currency"]),
        _tag("IntrBkSttlmDt", record["value_date"]),
        _tag("CdtrAgt/FinInstnId/BICFI", record["counterparty"]),
    ]
    if kind == "pacs.009":
        return _document(kind, _tag("FICdtTrf/CdtTrfTxInf", "\n".join(parts)))
    parts += [
        _money("InstdAmt", record["original_amount"], record["original_currency"]),
        _tag("XchgRate", record["fx_rate"]),
        _payee(record, "Cdtr/Nm"),
    ]
    return _document(kind, _tag("FIToFICstmrCdtTrf/CdtTrfTxInf", "\n".join(parts)))


def write_ledger(kind, record, rng):
    if kind.startswith("MT"):
        return _mt_ledger(kind, record)
    if kind.startswith("pacs"):
        return _pacs(kind, record, rng)
    columns = ["amount", "currency", "value_date", "beneficiary", "beneficiary_account"]
    columns += ["counterparty", "fx_rate"]
    table = io.StringIO()
    row = [record["references"][0], *(record[column] for column in columns)]
    csv.writer(table).writerows([["reference", *columns], row])
    return table.getvalue()


def write_statement(kind, entries, reference, currency):
    """The entries under one reference, among none of the original's other entries."""
    if kind.startswith("camt"):
        parts = [
            _money("Amt", entry["amount"], entry["currency"])
            + _tag("CdtDbtInd", "DBIT" if entry["amount"][0] == "-" else "CRDT")
            + _tag("Sts/Cd", "BOOK")
            + _tag("ValDt/Dt", entry["value_date"])
            + _tag(
                "NtryDtls/TxDtls",
                _tag("Refs/InstrId", escape(reference))
                + _tag("RltdPties", _payee(entry, "Cdtr/Pty/Nm"))
                + _tag("RltdAgts/CdtrAgt/FinInstnId/BICFI", entry["counterparty"]),
            )
            for entry in entries
        ]
        head = _tag("Id", "1") + _tag("Acct/Ccy", currency)
        root = "BkToCstmrStmt/Stmt" if kind == "camt.053" else "BkToCstmrDbtCdtNtfctn/Ntfctn"
        return _document(kind, _tag(root, head + "".join(_tag("Ntry", x) for x in parts)))
    lines = [":20:ST1", ":25:1", ":28C:1", f":60F:C250101{currency}0,"]
    for number, entry in enumerate(entries):
        day, mark = _mt_date(entry["value_date"] or "250101"), "CD"[entry["amount"][0] == "-"]
        lines.append(f":61:{day}{mark}{_mt_amount(entry['amount'])}NTRF{reference}//B{number}")
        if kind == "MT940" and entry["beneficiary"]:
            lines.append(f":86:177?00TRANSFER?32{_mt_name(entry['beneficiary'], 27)}")
    return _fin(kind[2:], [*lines, f":62F:C250101{currency}0,"])


def _sides(task):
    entries = task["fields"]["entries"]
    return dict(task["fields"]["ledger"]), [dict(entries[n]) for n in postings(task["fields"])]


def _written(ledger, posted, ledger_format, statement_format, rng):
    currency = (posted or [ledger])[0]["currency"]
    return {
        "ledger": write_ledger(ledger_format, ledger, rng),
        "statement": statement_format
        and write_statement(statement_format, posted, ledger["references"][0], currency),
    }


def exact_copy(task, rng):
    return {"ledger": task["ledger"], "statement": task["statement"]}


def another_format(task, rng):
    ledger, posted = _sides(task)
    kind = rng.choice([one for one in LEDGER_FORMATS if one != task["ledger_format"]])
    if task["ledger_format"] == "INTERNAL" and ledger["fx_rate"] and posted:
        # A message states the converted amount, where the CSV row has the original one.
        converted = round(Decimal(ledger["amount"]) * Decimal(ledger["fx_rate"]), 2)
        ledger |= {"original_amount": ledger["amount"], "original_currency": ledger["currency"]}
        ledger |= {"amount": str(converted), "currency": posted[0]["currency"]}
    if kind == "INTERNAL" and rng.random() < 0.5:
        ledger |= dict.fromkeys(["beneficiary", "beneficiary_account", "counterparty"])
    others = [one for one in STATEMENT_FORMATS if one != task["statement_format"]]
    return _written(ledger, posted, kind, task["statement"] and rng.choice(others), rng)


def _redrawn(text, rng):
    """Each digit becomes another."""
    return re.sub(r"\d", lambda digit: str((int(digit[0]) + rng.randint(1, 9)) % 10), text)


def new_references(task, rng):
    copy = exact_copy(task, rng)
    for reference in task["fields"]["ledger"]["references"]:
        new = _redrawn(reference, rng)
        copy = {side: text and text.replace(reference, new) for side, text in copy.items()}
    return copy


def _changed(field, value, rng):
    if field == "references":
        return [_redrawn(value[0], rng)]
    if field == "value_date":
        return (date(2024, 1, 1) + timedelta(rng.randrange(700))).isoformat()
    others = {"currency": "NZD", "counterparty": "ZZZZNZ20", "beneficiary": "Quite Another Ltd"}
    return others.get(field) or _redrawn(value, rng)


def changing(field):
    def one_field_changed(task, rng):
        ledger, posted = _sides(task)
        if not ledger[field]:
            return None
        value = _changed(field, ledger[field], rng)
        for record in rng.choice([[ledger], [ledger, *posted], posted or [ledger]]):
            record[field] = value
        return _written(ledger, posted, task["ledger_format"], task["statement_format"], rng)

    return one_field_changed


KINDS = {
    "exact copy": exact_copy,
    "another format": another_format,
    "new references": new_references,
    **{f"{field} changed": changing(field) for field in FIELDS},
}


def planted(tasks, kind):
    rng = random.Random(kind)
    copies = ((task, KINDS[kind](task, rng)) for task in tasks)
    return [{"id": "copy-of-" + task["id"], **copy} for task, copy in copies if copy]


FORMS = {
    "task": lambda task: {"ledger": task["ledger"], "statement": task["statement"]},
    "wire chat": lambda task: {"messages": messages(task)},
    "fields chat": lambda task: {"messages": messages(task, view="fields")},
    "text": lambda task: {"text": " ".join(messages(task)[-1]["content"].split())},
}


def anonymised_copies(tasks, form, *families):
    rng, rows = random.Random(0), []
    for task in tasks:
        copy = task | anonymised(task, rng, *families)
        # An impossible value may have become an unreadable one.
        with suppress(InputError):
            copy["fields"] = read_fields(copy["ledger"], copy["statement"])
            rows.append({"id": "copy-of-" + task["id"], **FORMS[form](copy)})
    return rows


def found_copies(report):
    """The similarity of each test task that was found, and traced to its own copy."""
    pairs = report["exact"] + report["near"]
    return [pair["similarity"] for pair in pairs if pair["neighbour"] == "copy-of-" + pair["id"]]


def main(dataset, other_seed):
    tasks = load(dataset, "test")

    def tell(name, rows):
        found = found_copies(measure_contamination(rows, tasks, jobs=1))
        print(f"{name}: {len(found)} of {len(rows)}", flush=True)

    for kind in KINDS:
        tell(kind, planted(tasks, kind))
    for families in (
        (references, dates),
        (references, dates, parties),
        (references, dates, amounts),
        (dates, parties, amounts),
    ):
        for form in FORMS:
            name = ", ".join(family.__name__ for family in families)
            tell(f"new {name}, as {form}", anonymised_copies(tasks, form, *families))
    report = measure_contamination(other_seed, dataset, split="train")
    print(f"false alarms: {report['leaks']} of {report['test']['tasks']}", report["closest"][0])


if __name__ == "__main__":
    main(*sys.argv[1:])
