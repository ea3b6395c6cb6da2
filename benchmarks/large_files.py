"""The memory of `parse` and `check` on large statements, and `check` on one very long entry."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import reconbench
from benchmarks.harness import MB, Bench, Result, cpu_seconds, median_ratio, run_command

_TIMES_THE_FILE, _SPARE = 6, 100 * MB
_LEDGER_ROWS = 1000
_IBAN = "DE89370400440532013000"
_CAMT_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.054.001.08"><BkToCstmrDbtCdtNtfctn>'
    "<GrpHdr><MsgId>M1</MsgId><CreDtTm>2025-03-04T18:00:00+00:00</CreDtTm></GrpHdr>\n"
    f"<Ntfctn><Id>N1</Id><Acct><Id><IBAN>{_IBAN}</IBAN></Id><Ccy>EUR</Ccy></Acct>\n"
)
_CAMT_TAIL = "</Ntfctn></BkToCstmrDbtCdtNtfctn></Document>\n"
_ENTRY_TAIL = "</NtryDtls></Ntry>\n"


def mt940_statement(count: int) -> Iterator[str]:
    yield f":20:STATEMENT\r\n:25:{_IBAN}\r\n:28C:1/1\r\n:60F:C250303EUR{count},00\r\n"
    for number in range(count):
        yield (
            f":61:2503040304D1,00NTRFPAY{number:09d}//B{number:012d}\r\n"
            f":86:/BENM//NAME/SUPPLIER {number % 5000} GMBH/REMI/INVOICE {number:09d}\r\n"
        )
    yield ":62F:C250304EUR0,00\r\n-\r\n"


def _entry_head(amount: int, number: int) -> str:
    return (
        f'<Ntry><Amt Ccy="EUR">{amount}.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>'
        f"<ValDt><Dt>2025-03-04</Dt></ValDt><AcctSvcrRef>B{number:012d}</AcctSvcrRef><BkTxCd/>"
        "<NtryDtls>"
    )


def _transaction(number: int) -> str:
    return (
        f'<TxDtls><Refs><EndToEndId>PAY{number:09d}</EndToEndId></Refs><Amt Ccy="EUR">1.00</Amt>'
        f"<RltdPties><Cdtr><Pty><Nm>Müller {number % 5000} GmbH</Nm></Pty></Cdtr></RltdPties>"
        f"<RmtInf><Ustrd>Invoice {number:09d} in €</Ustrd></RmtInf></TxDtls>"
    )


def _camt(count: int) -> Iterator[str]:
    """Half of the payments are entries, and half are the transactions of one batch."""
    yield _CAMT_HEAD
    for number in range(count // 2):
        yield _entry_head(1, number) + _transaction(number) + _ENTRY_TAIL
    yield _entry_head(count - count // 2, count)
    yield from map(_transaction, range(count // 2, count))
    yield _ENTRY_TAIL + _CAMT_TAIL


def _ledger(numbers: Iterable[int]) -> Iterator[str]:
    yield "reference,amount,currency,value_date\n"
    yield from (f"PAY{number:09d},-1.00,EUR,2025-03-04\n" for number in numbers)


def saved(path: Path, parts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(parts)
    return path


def statement_memory(bench: Bench) -> Result:
    """Nearly all entries are unclaimed, so `check` has them all to report."""
    worst, details = 0.0, []
    for name, write, full in (("MT940", mt940_statement, 2_250_000), ("camt", _camt, 120_000)):
        count = bench.size(full)
        statement = saved(bench.work / f"large-{name}", write(count))
        claimed = range(0, count, max(1, count // _LEDGER_ROWS))
        ledger = saved(bench.work / f"large-{name}.csv", _ledger(claimed))
        peaks = {
            "parse": run_command("parse", statement).largest,
            "parse --json": run_command("parse", statement, "--json").largest,
            "check --json": run_command("check", ledger, statement, "--json").largest,
        }
        size = statement.stat().st_size
        statement.unlink()
        worst = max(worst, max(peaks.values()) / (_TIMES_THE_FILE * size + _SPARE))
        listed = ", ".join(f"{command} {peak / MB:,.0f} MB" for command, peak in peaks.items())
        details.append(f"{name} of {size / MB:,.0f} MB: {listed}")
    return Result(
        worst, "at most 1 of 6 times the file plus 100 MB", worst <= 1, "; ".join(details)
    )


def _long_entry(count: int) -> Iterator[str]:
    yield _CAMT_HEAD + _entry_head(1, 0) + "<TxDtls><RmtInf>"
    for number in range(count):
        yield f"<Strd><CdtrRefInf><Ref>PAY{number:09d}</Ref></CdtrRefInf></Strd>"
    yield "</RmtInf></TxDtls>" + _ENTRY_TAIL + _CAMT_TAIL


def _seconds(bench: Bench, count: int) -> float:
    ledger = saved(bench.work / "long-entry.csv", _ledger(range(count)))
    statement = saved(bench.work / "long-entry.xml", _long_entry(count))
    seconds, report = cpu_seconds(reconbench.check, ledger, statement)
    if len(report["results"]) != count or "MISSING_MESSAGE" in report["totals"]:
        raise RuntimeError("check did not find each reference in the entry")
    return seconds


def long_entry(bench: Bench) -> Result:
    counts = bench.size(40_000), bench.size(4_000)
    _seconds(bench, counts[1])  # Imports and tables are not part of the scaling.
    ratio, large, small = median_ratio(
        [(_seconds(bench, counts[0]), _seconds(bench, counts[1])) for _ in range(3)]
    )
    detail = f"{counts[1]:,} references: {small:.2f} s; {counts[0]:,} references: {large:.2f} s"
    return Result(ratio, "at most 15", ratio <= 15, detail)
