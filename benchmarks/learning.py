"""Learning habits: against a plain enumeration, against a tenth of the parties, and its memory."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.harness import MB, Bench, Result, cpu_seconds, median_ratio, run_command
from reconbench.gc_pause import collector_paused
from reconbench.kinds.period.tables import every_item
from reconbench.verifier.periods import settle
from reconbench.verifier.periods.habits.terms_search import learn_terms

_ROUNDS = 3
_SETTLED_ROWS_PER_PARTY = 65
_ROW_COLUMNS = ("id", "reference", "amount", "currency", "value_date", "party", "order")
_LINE_COLUMNS = ("id", "value_date", "amount", "currency", "party", "narrative")


def against_enumeration(bench: Bench) -> Result:
    """The learner searches three twists, and the enumeration only one, to keep the row short."""
    from tests.verifier.periods import plain_habits as plain
    from tests.verifier.periods import random_parties as parties
    from tests.verifier.periods.companies import SERIES, random_terms

    count, table = max(2, round(12 * bench.scale)), plain.twist_table(SERIES)
    ours = theirs = 0.0
    for seed in range(count):
        draws = Random(seed)
        terms = random_terms(draws, seed % 2)
        payments = parties.random_payments(draws, terms, 20, 8, old=4 * (seed % 3 == 0))
        paydays = parties.random_paydays(draws, 20)
        for_terms, learned = cpu_seconds(learn_terms.__wrapped__, payments, 100, frozenset())
        for_schedules, schedules = cpu_seconds(parties.learned_schedules, paydays)
        ours += for_terms + for_schedules
        for_terms, (_, counting) = cpu_seconds(plain.counting_terms, payments, table, 1)
        for_schedules, (reach, its) = cpu_seconds(plain.counting_schedules, paydays, SERIES)
        theirs += for_terms + for_schedules
        found = parties.one_spelling(parties.plain_terms(learned) if learned else [])
        if found != parties.one_spelling(counting) or schedules != (reach, set(its)):
            raise RuntimeError(f"the enumeration finds other habits for seed {seed}")
    detail = f"{count} parties: {1000 * ours / count:.1f} ms each, against {theirs / count:.2f} s"
    return Result(theirs / ours, "at least 20", theirs / ours >= 20, detail)


def _company(parties: int) -> tuple[Any, Any]:
    from tests.verifier.periods.companies import HISTORY_POLICY, Company

    return Company(1, parties, twists=3, changes=0.3, disputes=0.2).fields, HISTORY_POLICY


def _seconds(fields: Any, policy: Any) -> float:
    learn_terms.cache_clear()
    with collector_paused():  # As `reconcile` does.
        return cpu_seconds(lambda: settle(fields, policy).report)[0]


def scaling(bench: Bench) -> Result:
    few = bench.size(100)
    large, small = _company(10 * few), _company(few)
    _seconds(*small)  # Imports and tables are not part of the scaling.
    rounds = [(_seconds(*large), _seconds(*small)) for _ in range(_ROUNDS)]
    ratio, slow, quick = median_ratio(rounds)
    detail = f"{few:,} parties: {quick:.2f} s; {10 * few:,} parties: {slow:.2f} s"
    return Result(ratio, "at most 12", ratio <= 12, detail)


def _write(path: Path, columns: tuple[str, ...], records: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows({"currency": "EUR", **record} for record in records)
    return path


def memory(bench: Bench) -> Result:
    fields, policy = _company(bench.size(100_000 // _SETTLED_ROWS_PER_PARTY))
    history, folder = fields["settled"], bench.work
    rows, lines = every_item(fields)
    records = (
        {"group": number, "id": item["id"], "flags": " ".join(group["flags"])}
        for number, group in enumerate(history, 1)
        for item in (*group["rows"], *group["lines"])
    )
    (folder / "policy.json").write_text(json.dumps(policy), "utf-8")
    usage = run_command(
        "reconcile",
        _write(folder / "history-ledger.csv", _ROW_COLUMNS, rows),
        _write(folder / "history-bank.csv", _LINE_COLUMNS, lines),
        f"--settled={_write(folder / 'settled.csv', ('group', 'id', 'flags'), records)}",
        f"--policy={folder / 'policy.json'}",
        f"--out={folder / 'history-report.json'}",
        statuses=(0, 1),
    )
    settled = len(rows) - len(fields["rows"])
    detail = f"{settled:,} settled rows and {len(fields['rows']):,} open ones: "
    detail += f"{usage.largest / MB:.0f} MB, {usage.seconds:.1f} s"
    ratio = usage.largest / (1000 * MB)
    return Result(ratio, "under 1 GB", ratio < 1, detail)
