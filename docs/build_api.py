"""Writes docs/api.md from the signatures and docstrings. `make report` runs it."""

import inspect
import re
import textwrap
from pathlib import Path
from typing import is_typeddict

import reconbench

INTRO = """\
# Python API

```python
import reconbench

tasks = reconbench.tasks(seed=7, split="test", size=50)
answers = {task["id"]: "MATCH" for task in tasks}
print(reconbench.score(tasks, answers, baseline="naive")["metrics"]["accuracy"])
```

The public API is what `reconbench` itself exports. Each command is a thin call of one of these
functions, and `--json` prints its result. Results are plain dicts, typed by the TypedDicts named
below. A bad file or argument raises `InputError`, which is a `ValueError` and a `ReconbenchError`.
`Task` and `PeriodTask` type [the rows](datasets.md), and `LABELS` lists a pair's labels.

A command exits with 0 if all is well, 1 if a check failed, 2 on bad input or when memory or disk
runs out, 3 on a fault in reconbench, 130 after Ctrl-C and 141 if the reader of its output has gone.

This page is made from the docstrings, by `docs/build_api.py`."""

SECTIONS = {
    "Datasets": "generate tasks load show verify measure_contamination export_dataset freeze",
    "Models": "messages run run_engine write_batch read_batch run_record Desk reward skill_reward",
    "Scores": "score grade compare audit_runs",
    "Your own files": "parse check reconcile",
}


def signature(name: str) -> str:
    whole = inspect.signature(getattr(reconbench, name))
    bare = [one.replace(annotation=one.empty) for one in whole.parameters.values()]
    text = f"{name}{whole.replace(parameters=bare, return_annotation=whole.empty)}"
    return textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False)


def result(name: str) -> list[str]:
    returned = inspect.signature(getattr(reconbench, name)).return_annotation
    if not is_typeddict(returned):
        return []
    keys = ", ".join(returned.__annotations__)
    about = re.sub(r"\s+", " ", returned.__doc__ or "").strip()
    return [
        textwrap.fill(
            f"Returns `{returned.__module__}.{returned.__name__}`: `{keys}`. {about}",
            100,
            break_on_hyphens=False,
            break_long_words=False,
        )
    ]


def page() -> str:
    listed = " ".join(SECTIONS.values()).split()
    if missing := [name for name in reconbench.__all__ if name.islower() and name not in listed]:
        raise SystemExit(f"docs/build_api.py has no section for {', '.join(missing)}")
    parts = [INTRO]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        for name in names.split():
            about = inspect.getdoc(getattr(reconbench, name))
            parts += [f"### {name}", f"```text\n{signature(name)}\n```", about, *result(name)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_bytes(page().encode("utf-8"))
