"""The dataset card. Every figure on it was measured on the exported tasks."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reconbench.export.source import Contents, ExportOptions, StoredDataset
from reconbench.prompts.prompt import Prompt
from reconbench.registry import Kind
from reconbench.storage.manifest import Manifest, kind_in, seed_in_words
from reconbench.storage.rows import Column
from reconbench.taxonomy import MATCH


class CountTable(NamedTuple):
    """A table of counts by split. `rows_of` names the rows in which one task counts."""

    heading: str
    rows_of: Callable[[Any], Iterable[str]]
    # These come first, and are shown even where their count is 0.
    usual_rows: Sequence[str] = ()
    # An export without answers leaves such a table out.
    shows_answers: bool = False


@dataclass(frozen=True, kw_only=True)
class Card:
    """A kind's `card` part: what a dataset card says of its tasks. The texts are Markdown."""

    title: str
    summary: str
    # One of the Hub's task categories.
    task_category: str
    split_notes: Mapping[str, str] = field(default_factory=dict)
    # How the tables count, if that needs saying.
    counting: str = ""
    tables: Sequence[CountTable]
    rules: str
    # Its first row is the header.
    rule_table: Sequence[Sequence[object]]
    # The figures that are shown for each baseline, and a definition of the first.
    metrics: Sequence[str]
    skill: str
    # Completes "a near-duplicate has a similarity of ... or more, by".
    similarity: str
    # `{exception_share}` in one of them stands for the share of answers that are not MATCH.
    limits: Sequence[str]


MESSAGES = Column(
    "messages", "The system and user messages to send; the answer is not in them", stored_as="chat"
)

_USE = """\
## Use

```python
from datasets import load_dataset

tasks = load_dataset("path/or/repository", "wire")
```

The `wire` config shows a model the messages as sent, and `fields` the values read from them. Both
hold the same tasks. Send a row's `messages` ({prompt}).
To install the reconbench package, run `pip install ".[run]"` in a clone of its repository.
{scoring}"""

_WITH_ANSWERS = """\
`reconbench verify FOLDER` then
checks a downloaded copy, and `reconbench score FOLDER PREDICTIONS` scores replies against `{}`."""

_WITHOUT_ANSWERS = """\
`reconbench run FOLDER` then asks a
model. This copy holds no answers: whoever keeps the dataset scores the run."""

_PUBLIC = """\
Anyone can regenerate every task and answer from the seed. For a private test, use
  `reconbench generate --secret`."""

_SEALED = """\
The seed is a secret, whose SHA-256 is `{}`. Nobody
  else can regenerate the tasks, but the verifier derives an answer from any task that is shown."""

_LIMITS = """\
## Limits

- The data is synthetic. Names come from Faker, and the BICs are test BICs. A likeness to a real
  party or account is chance.
- A program made the answers, and a second program confirmed them. No person has reviewed them.
- The rules are an algorithm, so an implementation of them is perfect by construction. A score shows
  how well a model follows stated rules on wire text, not how it would do in an operations team.
{own}
- Messages follow a subset of the standards, and have not passed Swift's network validation.
- {secrecy}"""

_LICENCE = """\
## Licence and credit

Apache-2.0. The nine exceptions and their weights are those of
[ReconForge](https://github.com/caiotheodoro/reconforge); none of its code or data is used."""

_YAML_TYPES = {
    "text": ["dtype: string"],
    "json": ["dtype: string"],
    "number": ["dtype: float64"],
    "texts": ["sequence: string"],
    "chat": ["list:", "- {name: role, dtype: string}", "- {name: content, dtype: string}"],
}
_EXAMPLES_SEEN, _EXAMPLE_LINES = 50, 60
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")


def card(
    source: StoredDataset,
    columns: Sequence[Column],
    contents: Contents,
    record: Mapping[str, Any],
    digests: Mapping[str, str],
    options: ExportOptions,
) -> str:
    """Return the text of README.md. `digests` has a hash of each view's content."""
    kind, manifest = source.kind, source.manifest
    scoring = _WITH_ANSWERS.format(kind.answer_column) if options.answers else _WITHOUT_ANSWERS
    secret = re.sub(r"\W", "", manifest.get("secret_sha256", ""))
    exceptions = 1 - contents.classes[MATCH] / max(1, contents.classes.total())
    share = f"{exceptions:.0%}" if options.answers else "Some"
    sections = [
        _front_matter(kind, columns, title_of(manifest), contents, digests),
        f"# {title_of(manifest)}",
        kind.card.summary,
        _USE.format(prompt=_prompt_in_words(options.prompts[0]), scoring=scoring),
        *_example(source, options),
        *_composition(kind, columns, manifest, contents, options.answers),
        "## Drawing these tasks again",
        _same_bytes(kind, manifest),
        "## Rules",
        kind.card.rules,
        _table(kind.card.rule_table[0], kind.card.rule_table[1:]),
        *_lengths(record["prompt_lengths"]),
        *(_baselines(kind, record["baselines"]) if options.answers else ()),
        *_contamination(kind, record["contamination"], contents),
        _LIMITS.format(
            own="\n".join(f"- {one.format(exception_share=share)}" for one in kind.card.limits),
            secrecy=_SEALED.format(secret) if secret else _PUBLIC,
        ),
        _LICENCE,
        "## Citation",
        _fenced(citation(manifest), "bibtex"),
    ]
    return "\n\n".join(sections) + "\n"


def title_of(manifest: Manifest) -> str:
    return f"{kind_in(manifest).card.title}, {seed_in_words(manifest)}"


def citation(manifest: Manifest) -> str:
    recipe = re.sub(r"[^\w .-]", "", str(manifest["recipe"].get("name")))
    return (
        "@misc{reconbench,\n"
        "  title = {reconbench: a bank reconciliation benchmark with verified answers},\n"
        f"  note = {{Recipe {recipe}, {seed_in_words(manifest)}, "
        f"generator version {manifest['generator_version']}}}\n}}"
    )


def _prompt_in_words(prompt: Prompt) -> str:
    name = re.sub(r"[^\w.: -]", "", prompt.name)
    return f"the `{name}` prompt" + (f", version {prompt.version}" if prompt.version else "")


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _example(source: StoredDataset, options: ExportOptions) -> list[str]:
    """Show the shortest of the first tasks, as the model is asked it."""
    kind, prompt = source.kind, options.prompts[0]
    tasks = source.shards[0].read()[:_EXAMPLES_SEEN]
    asked = [(prompt.messages(task)[-1]["content"], task) for task in tasks]
    question, task = min(asked, key=lambda one: len(one[0]))
    lines = question.splitlines()
    if len(lines) > _EXAMPLE_LINES:
        lines[_EXAMPLE_LINES:] = ["..."]
    parts = ["## An example", _fenced("\n".join(lines), "text")]
    if options.answers:
        reply = kind.prompting.right_reply(task, prompt.asks)
        parts += [
            "The answer:",
            _fenced(reply if len(reply) < 400 else f"{reply[:400]}...", "text"),
        ]
    return parts


def _front_matter(
    kind: Kind,
    columns: Sequence[Column],
    title: str,
    contents: Contents,
    digests: Mapping[str, str],
) -> str:
    size = _SIZES[min(len(_SIZES) - 1, max(0, len(str(contents.tasks.total())) - 3))]
    lines = [
        "---",
        f"pretty_name: {title}",
        "license: apache-2.0",
        "language: [en]",
        f"task_categories: [{kind.card.task_category}]",
        "annotations_creators: [machine-generated]",
        f"size_categories: [{size}]",
        "tags: [finance, reconciliation, swift, iso20022, synthetic]",
        "configs:",
    ]
    for view, digest in digests.items():
        # Without a digest here, `datasets` serves its cached rows after the files have changed.
        lines += [f"- config_name: {view}", f"  description: The {view} view, content {digest}"]
        lines += ["  default: true"] if view == next(iter(digests)) else []
        lines.append("  data_files:")
        for split in contents.tasks:
            lines += [f"  - split: {split}", f"    path: {view}/{split}-*.parquet"]
    lines.append("dataset_info:")
    for view in digests:
        lines += [f"- config_name: {view}", "  features:"]
        for column in columns:
            lines.append(f"  - name: {column.name}")
            lines += [f"    {line}" for line in _YAML_TYPES[column.stored_as]]
    return "\n".join([*lines, "---"])


def _table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Iterable[object]) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
        return f"| {' | '.join(shown)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def _composition(
    kind: Kind, columns: Sequence[Column], manifest: Manifest, contents: Contents, answers: bool
) -> list[str]:
    splits = list(contents.tasks)
    tables = []
    for heading, _, usual, shows_answers in kind.card.tables:
        if shows_answers and not answers:
            continue
        others = sorted({row for _, table, row in contents.rows if table == heading} - set(usual))
        rows = [
            [row, *(contents.rows[split, heading, row] for split in splits)]
            for row in (*usual, *others)
        ]
        tables.append(_table([heading, *splits], rows))
    notes = [kind.card.split_notes[split] for split in splits if split in kind.card.split_notes]
    if "train" in splits and len(splits) > 1:
        notes.insert(0, "Train shares no party, bank, account or date with another split.")
    return [
        "## Composition",
        f"{kind.maker.redrawn_part.capitalize()} redrawn at the verifier's gate: "
        f"{manifest['redraws']:,}. {' '.join([*notes, kind.card.counting])}".rstrip(),
        *tables,
        _table(["Column", "Holds"], [(f"`{column.name}`", column.holds) for column in columns]),
    ]


def _same_bytes(kind: Kind, manifest: Manifest) -> str:
    version, seed = manifest["generator_version"], "secret" if manifest["seed"] is None else "seed"
    if commit := kind.maker.older_generators.get(version):
        where = f"Commit `{commit}` of reconbench has that version."
    else:
        where = "A reconbench with a later version names the commit that has this one."
    return (
        f"Generator version {version} drew these tasks. With that version, `reconbench.generate` "
        f"writes shards with the same bytes from the same {seed} and the `recipe` of "
        f"`manifest.json`. Another version draws other tasks. {where}"
    )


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


def _baselines(kind: Kind, measured: Mapping[str, Any] | None) -> list[str]:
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
        f"intervals. {kind.card.skill}",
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


def _contamination(kind: Kind, report: Mapping[str, Any] | None, contents: Contents) -> list[str]:
    if report is None:
        return ["## Contamination", "Not measured: it takes a train split and a held-out one."]
    splits = report["test"]["splits"]
    rows = []
    for name, row in splits.items():
        checked = _some(row["tasks"], contents.tasks[name])
        rows.append([name, checked, row["exact"], row["near"], f"{row['max_similarity']:.3f}"])
    bounded = report["train"]["tasks"] + report["test"]["tasks"] < contents.tasks.total()
    parts = [
        "## Contamination",
        f"Held-out tasks against {_some(report['train']['tasks'], contents.tasks['train'])} "
        "training tasks, recomputed from the message text. An exact copy has the same SHA-256 of "
        f"its fields. A near-duplicate has a similarity of {report['threshold']} "
        f"or more, by {kind.card.similarity}."
        + (" `reconbench contamination FOLDER` checks every task." if bounded else ""),
        _table(["Split", "Tasks checked", "Exact", "Near", "Highest similarity"], rows),
    ]
    return [*parts, *_shared_forms(report["surface"], splits)] if report["surface"] else parts


def _shared_forms(surface: Mapping[str, Any], splits: Mapping[str, Any]) -> list[str]:
    forms = list(next(iter(surface.values())))
    rows = [
        [f"`{name}`", *(f"{row[form]['seen']:,} of {row[form]['total']:,}" for form in forms)]
        for name, row in surface.items()
    ]
    first_column = "Split" if surface.keys() == splits.keys() else "Class"
    shapes = " A shape is a layout with its values masked; the splits share layouts by design."
    return [
        "Distinct forms of the held-out tasks that also occur in train."
        + (shapes if "shapes" in forms else ""),
        _table([first_column, *(form.replace("_", " ").capitalize() for form in forms)], rows),
    ]
