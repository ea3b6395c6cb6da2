"""Generated periods, settled by an independent solver and from other statement formats."""

from xml.sax.saxutils import escape

import pytest

import reconbench
from reconbench.verifier.periods import read_period, settle
from tests.verifier.periods.months import outline

_MT_TYPES = {"payment": "NTRF", "fee": "NCHG", "interest": "NINT", "return": "NRTI"}


def _was_debit(line):
    return line["amount"].startswith("-") != (line["type"] == "return")


def as_mt940(fields):
    def day(iso):
        return iso[2:].replace("-", "")

    currency, closing = fields["currency"], day(fields["closing_date"])
    out = [":20:S", ":25:1", ":28C:1", f":60F:C{closing}{currency}0,"]
    for line in fields["lines"]:
        mark = "D" if line["amount"].startswith("-") else "C"
        amount = "{},{}".format(*line["amount"].lstrip("-").partition(".")[::2])
        out.append(
            f":61:{day(line['value_date'])}{mark}{amount}{_MT_TYPES[line['type']]}NONREF//{line['id']}"
        )
        codes = [
            ("CHGS", line["charges"] and currency + line["charges"].replace(".", ",")),
            *(("EREF", reference) for reference in line["references"]),
            ("BENM//NAME" if _was_debit(line) else "ORDP//NAME", line["party"]),
            ("IBAN", line["party_account"]),
            ("REMI", (line["narrative"] or "").replace("/", " ")),
        ]
        text = "".join(f"/{code}/{value}" for code, value in codes if value)
        out += [":86:" + "\n".join(text[at : at + 61] for at in range(0, len(text), 61))]
    return "\n".join([*out, f":62F:C{closing}{currency}0,", "-"])


def as_camt(fields):
    def tag(path, content):
        for name in reversed(path.split("/")) if content else ():
            content = f"<{name}>{content}</{name}>"
        return content or ""

    def text(path, value):
        return tag(path, escape(value or ""))

    def money(amount):
        side = "DBIT" if amount.startswith("-") else "CRDT"
        return f"<Amt Ccy='{fields['currency']}'>{amount.lstrip('-')}</Amt>" + tag(
            "CdtDbtInd", side
        )

    closing = tag("Tp/CdOrPrtry/Cd", "CLBD") + money("0") + tag("Dt/Dt", fields["closing_date"])
    parts = [tag("Acct/Ccy", fields["currency"]), tag("Bal", closing)]
    for line in fields["lines"]:
        role = "Cdtr" if _was_debit(line) else "Dbtr"
        party = text(f"{role}/Nm", line["party"]) + text(
            f"{role}Acct/Id/Othr/Id", line["party_account"]
        )
        references = "".join(text("Strd/CdtrRefInf/Ref", each) for each in line["references"])
        details = tag("RltdPties", party) + tag(
            "RmtInf", text("Ustrd", line["narrative"]) + references
        )
        entry = [
            money(line["amount"]) + tag("Sts", "BOOK") + tag("ValDt/Dt", line["value_date"]),
            text("AcctSvcrRef", line["id"]) + tag("BkTxCd/Prtry/Cd", _MT_TYPES[line["type"]]),
            tag("Chrgs", line["charges"] and money(line["charges"]) + tag("ChrgInclInd", "true")),
            tag("NtryDtls/TxDtls", details),
        ]
        parts.append(tag("Ntry", "".join(entry)))
    namespace = "urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"
    return f"<Document xmlns='{namespace}'>{tag('BkToCstmrStmt/Stmt', ''.join(parts))}</Document>"


@pytest.fixture(scope="module")
def tasks(periods):
    return list(reconbench.load(periods, "test"))


@pytest.mark.parametrize("write", [as_mt940, as_camt])
def test_another_statement_format_gives_the_same_answer(tasks, write):
    assert len({task["statement_format"] for task in tasks}) > 1
    for task in tasks:
        fields = read_period(task["ledger"], [write(task["fields"])])
        assert settle(fields, task["policy"]).answer == task["answer"], task["id"]


def test_cp_sat_finds_the_answers_of_generated_periods(tasks):
    from tests.verifier.periods.cp_sat import SolverRules

    easier = sorted(tasks, key=lambda task: task["difficulty"])[:8]
    for task in easier:
        assert SolverRules(task["fields"], task["policy"]).answer() == task["answer"], task["id"]


def test_reconcile_finds_a_tasks_answer_in_its_files(tasks, tmp_path):
    for task in tasks:
        folder = tmp_path / task["id"]
        (folder / "statements").mkdir(parents=True)
        (folder / "ledger.csv").write_bytes(task["ledger"].encode())
        for number, text in enumerate(task["statements"]):
            (folder / "statements" / f"{number}.txt").write_bytes(text.encode())
        policy = {"rules": 1} | task["policy"]
        report = reconbench.reconcile(folder / "ledger.csv", folder / "statements", policy)
        assert outline(report) == outline(task["answer"]), task["id"]
        assert report["proof"]["holds"]
