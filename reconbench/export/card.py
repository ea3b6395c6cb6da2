"""The dataset card. Every figure on it was measured on the exported tasks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reconbench.export.columns import COLUMNS
from reconbench.export.source import Contents
from reconbench.task import LEDGER_FORMATS, STATEMENT_FORMATS
from reconbench.taxonomy import LABELS, MATCH, RULES

SUMMARY = (
    "Synthetic bank reconciliation tasks in SWIFT MT and ISO 20022 messages. Each holds a ledger "
    "record, a bank statement and an account's policy. The answer is MATCH or one of nine "
    "exceptions, and an independent verifier has confirmed it from the message text."
)

_USE = """\
## Use

```python
from datasets import load_dataset

tasks = load_dataset("path/or/repository", "wire")
```

The `wire` config shows a model the messages as sent, and `fields` the values read from them. Both
hold the same tasks. Send a row's `messages` (the `{prompt}` prompt) and compare the reply with its
`label`. With the reconbench package, `reconbench verify FOLDER` checks a downloaded copy, and
`reconbench score FOLDER PREDICTIONS` scores answers."""

_LIMITS = """\
## Limits

- The data is synthetic. Names come from Faker, and the BICs are test BICs. A likeness to a real
  party or account is chance.
- A program made the labels, and a second program confirmed them. No person has reviewed them.
- The rules are an algorithm, so an implementation of them is perfect by construction. A score shows
  how well a model follows stated rules on wire text, not how it would do in an operations team.
- Exceptions are far more frequent here than in production, so precision there would be lower.
- Each task has one ledger record. Nothing asks to split or net payments across records.
- Messages follow a subset of the standards, and have not passed Swift's network validation.
- Anyone can regenerate the test split from its seed. For a private test, generate another seed."""

_LICENCE = """\
## Licence and credit

Apache-2.0. The nine exceptions and their weights are those of
[ReconForge](https://github.com/caiotheodoro/reconforge); none of its code or data is used."""

_YAML_TYPES = {
    "text": ["dtype: string"],
    "json": ["dtype: string"],
    "number": ["dtype: float64"],
    "labels": ["sequence: string"],
    "chat": ["list:", "- {name: role, dtype: string}", "- {name: content, dtype: string}"],
}
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")


def card(
    manifest: Mapping[str, Any],
    contents: Contents,
    record: Mapping[str, Any],
    digests: Mapping[str, str],
    prompt: str,
) -> str:
    sections = [
        _front_matter(manifest["seed"], contents, digests),
        f"# reconbench, seed {manifest['seed']}",
        SUMMARY,
        _USE.format(prompt=prompt),
        *_composition(manifest, contents),
        *_rules(),
        *_lengths(record["prompt_lengths"]),
        *_baselines(record["baselines"]),
        *_contamination(record["contamination"], contents),
        _LIMITS,
        _LICENCE,
    ]
    return "\n\n".join(sections) + "\n"


def _front_matter(seed: int, contents: Contents, digests: Mapping[str, str]) -> str:
    size = _SIZES[min(len(_SIZES) - 1, max(0, len(str(contents.tasks.total())) - 3))]
    lines = [
        "---",
        f"pretty_name: reconbench, seed {seed}",
        "license: apache-2.0",
        "language: [en]",
        "task_categories: [text-classification]",
        "annotations_creators: [machine-generated]",
        f"size_categories: [{size}]",
        "tags: [finance, reconciliation, swift, iso20022, synthetic]",
        "configs:",
    ]
    for view, digest in digests.items():
        # Without a digest here, `datasets` serves its cached rows after the files have changed.
        lines += [f"- config_name: {view}", f"  description: The {view} view, content {digest}"]
        lines += ["  default: true"] if view == "wire" else []
        lines.append("  data_files:")
        for split in contents.tasks:
            lines += [f"  - split: {split}", f"    path: {view}/{split}-*.parquet"]
    lines.append("dataset_info:")
    for view in digests:
        lines += [f"- config_name: {view}", "  features:"]
        for column in COLUMNS:
            lines += [f"  - name: {column.name}", *(f"    {x}" for x in _YAML_TYPES[column.kind])]
    return "\n".join([*lines, "---"])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Iterable[object]) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
        return f"| {' | '.join(shown)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def _composition(manifest: Mapping[str, Any], contents: Contents) -> list[str]:
    splits = list(contents.tasks)

    def counts(column: str, values: Iterable[str | None]) -> list[list[object]]:
        return [
            [f"`{value}`" if value else "No statement"]
            + [contents.values[split, column, value] for split in splits]
            for value in values
        ]

    return [
        "## Composition",
        f"Generator version {manifest['generator_version']}, with {manifest['redraws']:,} tasks "
        "redrawn at the verifier's gate. `manifest.json` holds the recipe and each shard's hash. "
        "Splits are held apart by party, bank, account and period. `contrast` holds pairs: a task "
        "with one fault, and the same task without it.",
        _table(
            ["Label", *splits],
            [
                *counts("label", LABELS),
                ["All", *contents.tasks.values()],
                ["With two or more faults", *(contents.stacked[split] for split in splits)],
            ],
        ),
        _table(["Ledger format", *splits], counts("ledger_format", LEDGER_FORMATS)),
        _table(
            ["Statement format", *splits], counts("statement_format", (*STATEMENT_FORMATS, None))
        ),
        _table(["Column", "Holds"], [(f"`{column.name}`", column.holds) for column in COLUMNS]),
    ]


def _rules() -> list[str]:
    rows = [(f"`{rule.label}`", rule.weight, rule.severity, rule.fires_when) for rule in RULES]
    return [
        "## Rules",
        "A posting is a booked entry that carries one of the ledger's references, and is neither a "
        "fee, a reversal nor reversed. The first rule that fires gives the label. The default "
        "prompt defines every term.",
        _table(
            ["Label", "Weight", "Severity", "Fires when"],
            [*rows, (f"`{MATCH}`", "", "", "no rule above fires")],
        ),
    ]


def _lengths(lengths: Mapping[str, Any]) -> list[str]:
    rows = [
        [view, split, *(row[unit][key] for unit in row for key in ("median", "p95", "max"))]
        for view, splits in lengths["views"].items()
        for split, row in splits.items()
    ]
    header = ["View", "Split", "Characters: median", "95%", "max", "Tokens: median", "95%", "max"]
    return [
        "## Prompt lengths",
        f"Characters are counted on every prompt. Tokens are {lengths['token_method']}.",
        _table(header, rows),
    ]


def _baselines(measured: Mapping[str, Any] | None) -> list[str]:
    if measured is None:
        return ["## Baselines", "Not measured: this dataset has no test split."]
    metrics = list(next(iter(measured["scores"].values())))
    rows = [
        [name, measured["descriptions"][name], *(_estimate(scores[one]) for one in metrics)]
        for name, scores in measured["scores"].items()
    ]
    return [
        "## Baselines",
        f"Measured on {_some(measured['test_tasks'], measured['of'])} test tasks, with 95% "
        "intervals. `skill` is 1 − cost / the best constant answer's cost, where cost counts "
        "reviews, false flags and missed exceptions.",
        _table(["Baseline", "What it is", *(f"`{metric}`" for metric in metrics)], rows),
        *(f"Not measured: {why}." for why in measured["absent"].values()),
    ]


def _estimate(figure: Mapping[str, Any]) -> str:
    if figure["value"] is None:
        return "n/a"
    interval = " ({:.3f} to {:.3f})".format(*figure["ci"]) if figure["ci"] else ""
    return f"{figure['value']:.3f}{interval}"


def _some(count: int, total: int) -> str:
    return f"all {total:,}" if count == total else f"the first {count:,} of {total:,}"


def _contamination(report: Mapping[str, Any] | None, contents: Contents) -> list[str]:
    if report is None:
        return ["## Contamination", "Not measured: it takes a train split and a held-out one."]
    splits = report["test"]["splits"]
    rows = [
        [name, _some(row["tasks"], contents.tasks[name]), row["exact"], row["near"], highest]
        for name, row in splits.items()
        for highest in [f"{row['max_similarity']:.3f}"]
    ]
    bounded = report["train"]["tasks"] + report["test"]["tasks"] < contents.tasks.total()
    kinds = list(next(iter(report["surface"].values())))
    surface = [
        [f"`{label}`", *(f"{row[kind]['seen']:,} of {row[kind]['total']:,}" for kind in kinds)]
        for label, row in report["surface"].items()
    ]
    return [
        "## Contamination",
        f"Held-out tasks against {_some(report['train']['tasks'], contents.tasks['train'])} "
        "training tasks, recomputed from the message text. An exact copy has the same SHA-256 of "
        f"its fields. A near-duplicate has a weighted Jaccard similarity of {report['threshold']} "
        "or more over the values of the ledger record and its postings."
        + (" `reconbench contamination FOLDER` checks every task." if bounded else ""),
        _table(["Split", "Tasks checked", "Exact", "Near", "Highest similarity"], rows),
        "Distinct forms of the held-out tasks that also occur in train. A shape is a task's layout "
        "with its values masked; the splits share layouts by design.",
        _table(["Label", *(kind.replace("_", " ").capitalize() for kind in kinds)], surface),
    ]
