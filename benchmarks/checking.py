"""`check` on a whole ledger and a whole statement, at two sizes."""

import random
from pathlib import Path

import reconbench
from benchmarks.harness import Bench, Result, cpu_seconds, median_ratio

_WRONG_EVERY = 50


def _write_books(folder: Path, count: int) -> tuple[Path, Path]:
    """A CSV ledger and a shuffled MT940. Half of the references are only in the narrative."""
    draws = random.Random(count)
    rows, entries, spent = ["reference,amount,currency,value_date,beneficiary"], [], 0
    for number in range(count):
        reference, cents = f"PAY{number:09d}", draws.randrange(100, 500_000)
        name = f"SUPPLIER {draws.randrange(5000)} GMBH"
        rows.append(f"{reference},-{cents // 100}.{cents % 100:02d},EUR,2025-03-04,{name}")
        cents += 100 * (number % _WRONG_EVERY == 0)
        spent += cents
        entries.append(
            f":61:2503040304D{cents // 100},{cents % 100:02d}NTRF"
            f"{reference if number % 2 else 'NONREF'}//B{number:012d}\r\n"
            f":86:/BENM//NAME/{name}/REMI/INVOICE {reference}"
        )
    draws.shuffle(entries)
    head = [":20:STATEMENT", ":25:DE89370400440532013000", ":28C:1/1", ":60F:C250303EUR0,00"]
    tail = f":62F:D250304EUR{spent // 100},{spent % 100:02d}"
    ledger, statement = folder / f"ledger-{count}.csv", folder / f"statement-{count}.sta"
    ledger.write_bytes("\n".join(rows).encode())
    statement.write_bytes("\r\n".join([*head, *entries, tail, "-"]).encode())
    return ledger, statement


def _seconds(books: tuple[Path, Path], count: int) -> float:
    seconds, report = cpu_seconds(reconbench.check, *books)
    flagged = sum(result["label"] != "MATCH" for result in report["results"])
    if flagged != len(range(0, count, _WRONG_EVERY)):
        raise RuntimeError(f"check flagged {flagged:,} of {count:,} rows, not the wrong amounts")
    return seconds


def check(bench: Bench) -> Result:
    counts = bench.size(100_000), bench.size(10_000)
    books = {count: _write_books(bench.work, count) for count in counts}
    _seconds(books[counts[1]], counts[1])  # Imports and tables are not part of the scaling.
    ratio, large, small = median_ratio(
        [tuple(_seconds(books[count], count) for count in counts) for _ in range(3)]
    )
    detail = f"{counts[1]:,} rows: {small:.2f} s; {counts[0]:,} rows: {large:.2f} s"
    return Result(ratio, "at most 12", ratio <= 12, detail)
