"""Writes the files that users of a release may have stored, for later releases to open.

Run it once at each release, and never again for that folder:

    python -m tests.compatibility.store tests/compatibility/released/COMMIT
"""

import json
import sys
from contextlib import chdir
from pathlib import Path

import reconbench as rb
from tests.compatibility import interface
from tests.desk.agent import as_a_model, serving_desks
from tests.runner.server import answer, completion, failure, serving

SEED = 5
RUN = {"model": "m", "concurrency": 1, "retries": 0}
# Each stored run or file of predictions, with the tasks that it answers.
SCORED = {
    "pair-run": "sealed",
    "period-run": "periods",
    "desk-run": "periods",
    "links.csv": "periods-files",
}

_INPUTS = {
    "pairs.toml": """\
name = "my-bank"
based_on = "realistic"
dialect_file = "bank.toml"
entries = [4, 6]
sizes = { train = 2, test = 6, contrast = 2 }
statement_formats = { MT940 = 3, "camt.053" = 1 }

[practice]
overdrafts = true
""",
    "periods.toml": 'kind = "period"\nitems = 20\nsizes = { train = 1, test = 2 }\n',
}


def write_datasets():
    example = Path(rb.__file__).parents[1] / "examples" / "dialect"
    for name in ("bank.toml", "ledger.csv", "statement.sta"):
        Path(name).write_bytes((example / name).read_bytes())
    for name, text in _INPUTS.items():
        Path(name).write_text(text, "utf-8")
    rb.generate("sealed", secret="seed.txt", recipe="pairs.toml", jobs=1)
    rb.generate("periods", seed=SEED, recipe="periods.toml", jobs=1)
    rb.export_dataset("sealed", "sealed-hf", answers=False, jobs=1)
    rb.export_dataset("periods", "periods-hf", jobs=1)
    rb.export_dataset("periods", "periods-files", format="files", splits=["test"], jobs=1)


def write_runs():
    pairs, periods = rb.load("sealed", "test"), rb.load("periods", "test")
    with serving(pairs, lambda call: answer("MATCH" if call.index < 2 else call.label)) as server:
        rb.run("sealed-hf", base_url=server.url, out="pair-run", prompt="costs", **RUN)
    rb.write_batch("sealed", model="m", out="batch", limit=2)

    def half_of_the_answer(call):
        return completion(json.dumps({"groups": periods[call.index]["answer"]["groups"][::2]}))

    with serving(periods, half_of_the_answer) as server:
        rb.run("periods", base_url=server.url, out="period-run", **RUN)
    with serving_desks(periods) as server:
        rb.run("periods", base_url=server.url, out="desk-run", tools=True, **RUN)
    with serving_desks(periods, lambda c: failure(503) if c.nth == 5 else as_a_model(c)) as server:
        rb.run("periods", base_url=server.url, out="stopped-desk-run", tools=True, **RUN)

    links = [
        f"{task['id']},{number},{item}\n"
        for task in periods
        for number, group in enumerate(task["answer"]["groups"][1:])
        for item in (*group["ledger"], *group["bank"])
    ]
    Path("links.csv").write_text("".join(["task,group,id\n", *links]), "utf-8")


def figures(run):
    metrics = rb.score(SCORED[run], run, baseline=None)["metrics"]
    return {name: figure["value"] for name, figure in metrics.items()}


def save(name, by_key):
    """Write one key to a line, which keeps the files small."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in by_key.items())
    Path(name).write_text("{\n" + ",\n".join(lines) + "\n}\n", "ascii")


def main(folder):
    folder.mkdir()
    with chdir(folder):
        write_datasets()
        write_runs()
        save("scores.json", {run: figures(run) for run in SCORED})
        save("check.json", rb.check("ledger.csv", "statement.sta", dialect="bank.toml"))
        names = interface.documented_names()
        save("names.json", {name: interface.describe(interface.lookup(name)) for name in names})
        save("commands.json", interface.commands())
        save("entry_points.json", {"entry points": interface.entry_points()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
