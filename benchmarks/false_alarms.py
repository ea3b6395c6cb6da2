"""How often honest books get a doubt, or no all-clear: python -m benchmarks.false_alarms [SHARED]

SHARED is a folder that holds ledger-exports/ and public-statements/.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import reconbench
from reconbench.verifier.periods.results import EXPECTED
from reconbench.verifier.results import Outcome

_MONTHS = 'kind = "period"\nitems = [40, 120]\nexception_rate = 0\n[sizes]\ntest = 30\n'
_FORMATS = ("MT940", "MT950", "camt.053", "CSV")
_PAIRS = 1000
_EXPORT_OPTIONS: dict[str, Any] = {
    "datev.csv": {"encoding": "cp1252"},
    "dc.csv": {"money_out": "D"},
}

# The row of the table, the file or folder, and the result.
Trial = tuple[str, Path, Outcome]


def _exported(folder: Path, recipe: str) -> Iterator[tuple[Path, Any]]:
    """Generate tasks and export them as files. Yield each one's folder and answer."""
    folder.mkdir()
    (folder / "recipe.toml").write_text(recipe, encoding="utf-8")
    sizes = [f"--size={split}=0" for split in ("train", "validation")]
    for arguments in (
        ["generate", "--seed=7", "--recipe=recipe.toml", *sizes, "--out=tasks"],
        ["export", "tasks", "--format=files", "--split=test", "--out=files"],
    ):
        command = [sys.executable, "-m", "reconbench", *arguments, "--jobs=1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    for line in (folder / "files/answers.jsonl").read_text(encoding="utf-8").splitlines():
        task = json.loads(line)
        yield folder / "files/test" / task["id"], task


def _generated(scratch: Path) -> Iterator[Trial]:
    for name in _FORMATS:
        recipe = f'{_MONTHS}[statement_formats]\n"{name}" = 1\n'
        for folder, task in _exported(scratch / name, recipe):
            groups, left = task["answer"]["groups"], task["answer"]["open"]
            if any(g["flags"] for g in groups) or any(i["reason"] not in EXPECTED for i in left):
                continue
            ledger, policy = folder / "ledger.csv", folder / "policy.json"
            for statements in sorted(folder.glob("statements*")):
                row = f"clean months, {name if statements.name == 'statements' else 'as tables'}"
                yield row, statements, reconbench.reconcile(ledger, statements, policy)
    for folder, task in _exported(scratch / "pairs", f"[sizes]\ntest = {_PAIRS}\ncontrast = 0\n"):
        if task["label"] == "MATCH":
            files = next(folder.glob("ledger.*")), folder / "statements"
            yield "matching pairs", folder, reconbench.check(*files, policy=folder / "policy.json")


def _shared(shared: Path, scratch: Path) -> Iterator[Trial]:
    exports = shared / "ledger-exports"
    for ledger in sorted(exports.iterdir()):
        if ledger.name not in ("README.md", "bank.csv", "month.sta"):
            options = _EXPORT_OPTIONS.get(ledger.name, {})
            report = reconbench.reconcile(ledger, exports / "month.sta", **options)
            yield "ledger exports", ledger, report
    # No ledger goes with these, so only the doubts about the statement are counted.
    ledger = scratch / "ledger.csv"
    ledger.write_text("reference,amount,currency,value_date\nNONE-1,1,EUR,2000-01-03\n", "utf-8")
    public = shared / "public-statements"
    for name, facts in json.loads((public / "expected.json").read_text("utf-8")).items():
        if facts["type"].startswith(("MT9", "camt")):
            row = f"public statements, balance check {facts.get('balance_check', 'none')}"
            yield row, public / name, reconbench.check(ledger, public / name, encoding="latin-1")


def main() -> None:
    counts: dict[str, Counter[str]] = {}
    with TemporaryDirectory() as scratch:
        trials = [*_generated(Path(scratch))]
        for shared in sys.argv[1:]:
            trials += _shared(Path(shared), Path(scratch))
    for row, path, result in trials:
        found = counts.setdefault(row, Counter())
        found.update({"tried": 1, "with a doubt": int(bool(result["doubts"]))})
        if row.startswith(("clean", "matching")):
            found.update({"not ok": int(not result["ok"])})
        if result["doubts"] and not row.endswith("fails"):
            print(f"{row}: {path.name}: {result['doubts'][0]}")
    for row, found in counts.items():
        print(f"{row}: {', '.join(f'{count} {what}' for what, count in found.items())}")


if __name__ == "__main__":
    main()
