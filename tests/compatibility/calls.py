"""Calls that a program written against the first release makes, in a copy of its stored files."""

import json
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

import reconbench as rb
from reconbench.cli import main
from tests.runner.server import answer, completion, serving

RELEASED = Path(__file__).parent / "released"

RUN = {"model": "m", "concurrency": 1, "retries": 0, "temperature": 0.5, "max_tokens": 64}
RUN |= {"group": "tuned", "train_seed": 1, "preregistration": "plan.toml", "runtime": "mock"}
RUN |= {"input_price": "0.15", "output_price": "0.60", "extra_body": {"top_p": 0.9}}
_FIRST_MIX = dict.fromkeys(rb.LABELS, 1) | {"MATCH": 9}
_FEW = {"train": 3, "validation": 3, "test": 3, "contrast": 4}


def prepare(folder):
    shutil.copytree(RELEASED / "340c488", folder, dirs_exist_ok=True)
    wrong = first(folder / "data") | {"label": "MISSING_MESSAGE", "faults": ["MISSING_MESSAGE"]}
    (folder / "wrong.jsonl").write_text(json.dumps(wrong) + "\n", "utf-8")


def first(dataset="data"):
    return rb.load(dataset, "test")[0]


def model(call):
    """Mostly right; sometimes wrong, wordy or silent."""
    if call.index % 5 == 1:
        return answer("VALUE_DATE_MISMATCH", 0.4)
    if call.index == 7:
        return completion(f"The label is {call.label}.")
    return completion("No idea.") if call.index == 8 else answer(call.label)


def _run():
    with serving(rb.load("data", "test"), model) as server:
        return rb.run("data", base_url=server.url, out="new-run", limit=9, **RUN)


# Each is named after its function.
FUNCTIONS = {
    "generate": lambda: rb.generate("new-data", seed=3, sizes=_FEW, jobs=1),
    "tasks": lambda: list(rb.tasks(5, "test", difficulty=0.2, size=10)),
    "load": lambda: rb.load("export-hf", "test")[:1],
    "show": lambda: rb.show("data", first()["id"]),
    "messages": lambda: rb.messages(first(), view="fields", prompt="names-only"),
    "verify": lambda: rb.verify("data", second_opinion="none", jobs=1),
    "verify a wrong task": lambda: rb.verify("wrong.jsonl", second_opinion="none", jobs=1),
    "measure_contamination": lambda: rb.measure_contamination("data", jobs=1),
    "measure_contamination of a leak": lambda: rb.measure_contamination("wrong.jsonl", "data"),
    "parse a statement": lambda: rb.parse("statement.sta"),
    "parse a ledger": lambda: rb.parse("ledger.csv"),
    "check": lambda: rb.check("ledger.csv", "statement.sta", policy="policy.json"),
    "run": _run,
    "run_record": lambda: rb.run_record("data", view="fields", prompt="default@1"),
    "score a run": lambda: rb.score("data", "run"),
    "score a file": lambda: rb.score("export-hf", "predictions.jsonl", baseline=None),
    "compare": lambda: rb.compare("data", "run", "predictions.jsonl"),
    "reward": lambda: rb.reward(
        None, ["MATCH", "DUPLICATE", "?"], label=["DUPLICATE"] * 3, class_mix=_FIRST_MIX
    ),
    "audit_runs": lambda: rb.audit_runs(
        "data", ["run", "predictions.jsonl"], preregistration="plan.toml"
    ),
    "export_dataset hf": lambda: rb.export_dataset("data", "new-hf", prompt="default@1", jobs=1),
    "export_dataset sft": lambda: rb.export_dataset(
        "data", "new-sft", format="sft", prompt="default@1", jobs=1
    ),
    "freeze": lambda: [path.as_posix() for path in rb.freeze("names", calendars=True)],
}

COMMANDS = {
    "generate": "--seed 3 --out cli-data --recipe recipe.toml --size train=0 --jobs 1",
    "verify": "wrong.jsonl --second-opinion none",
    "contamination": "wrong.jsonl data",
    "show": "data {id}",
    "parse": "statement.sta",
    "check": "ledger.csv statement.sta",
    "run": "data --model m --base-url {url} --out cli-run --limit 2",
    "score": "data run --baseline naive",
    "compare": "data run predictions.jsonl",
    "audit": "data run --out cli-audit",
    "export": "data --format sft --out cli-sft --jobs 1",
    "freeze": "--out cli-names --calendars",
}


def command(name):
    """Its exit status, and what it prints with --json."""
    with serving(rb.load("data", "test"), model) as server:
        arguments = shlex.split(COMMANDS[name].format(id=first()["id"], url=server.url))
        result = CliRunner().invoke(main, [name, *arguments, "--json"], catch_exceptions=False)
    assert result.exit_code in (0, 1), result.output
    return result.exit_code, json.loads(result.stdout)


def outline(value):
    """The keys and types of a result, with all the items of a list merged into one."""
    if isinstance(value, dict):
        return {key: outline(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        merged = None
        for item in value:
            merged = _merged(merged, outline(item))
        return [merged]
    if isinstance(value, bool):
        return "boolean"
    return None if value is None else "text" if isinstance(value, str) else "number"


def _merged(one, other):
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _merged(one.get(key), other.get(key)) for key in one | other}
    if isinstance(one, list) and isinstance(other, list):
        return [_merged(one[0], other[0])]
    return other if one is None else one


def released(commit, name):
    return json.loads((RELEASED / commit / f"{name}.json").read_bytes())
