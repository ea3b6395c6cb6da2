"""Harbor's tasks: a period in the agent's image, and its grader in a container of its own."""

import io
import json
import zipfile
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import reconbench
from reconbench.export.source import ExportOptions, StoredDataset, StoredShard
from reconbench.parallel import ordered_map
from reconbench.prompts.prompt import Prompt
from reconbench.runner import workspace
from reconbench.scoring.harbor_jobs import ANSWER_PATH, TASK_PREFIX
from reconbench.scoring.rewards import grading_row
from reconbench.storage.answer_file import ANSWER_FILE
from reconbench.storage.runs import RECORD, RUN_FORMAT_VERSION
from reconbench.storage.tasks import split_sha256

HARBOR = "harbor"
DEFAULT_SPLITS = ("test",)

# All that `grade` imports. It asks the verifier which items a tie holds.
_GRADER_SOURCES = (
    *("*.py", "kinds/*.py", "kinds/period/*.py", "integrations/__init__.py"),
    *("integrations/harbor_grader.py", "prompts/*.py", "readers/**/*.py", "scoring/*.py"),
    *("storage/*.py", "verifier/**/*.py"),
)
_GRADER_MAIN = "from reconbench.integrations.harbor_grader import main\n\nmain()\n"

_CONFIG = """\
schema_version = "1.4"
artifacts = ["{answer}"]

[task]
name = "{name}"
description = "Reconcile one month of a bank account."

[agent]
timeout_sec = 3600

[environment]
network_mode = "no-network"
workdir = "/app"

# A fresh container gets the tests and the answer's file, and nothing else that the agent changed.
[verifier]
environment_mode = "separate"
timeout_sec = 600
"""
_DOCKERFILE = f"""\
FROM {workspace.IMAGE}
# Harbor's terminal agent and the grader need these, and a running container has no network.
RUN apt-get update && apt-get install -y --no-install-recommends asciinema tmux \\
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir "numpy>=1.26,<3" "webencodings>=0.5.1"
WORKDIR /app
COPY period/ ./
"""
# Paths start from the script, so that it also runs in a local folder with the same layout.
_SCRIPT = '#!/bin/bash\nset -euo pipefail\ncd "$(dirname "$0")"\n'
_SOLVE = f"{_SCRIPT}cp {ANSWER_FILE} ..{ANSWER_PATH}\n"
_TEST = f"""{_SCRIPT}mkdir -p ../logs/verifier
cp {RECORD} ../logs/verifier/
{{}}
echo "$rewards" > ../logs/verifier/reward.json
"""
_GRADE = f"rewards=$(python3 -I grader.pyz task.json ..{ANSWER_PATH})"
_COUNT_ANSWER = f"""\
# These tasks hold no answers. Their owner scores the job with `reconbench score`.
rewards='{{"answered": 0}}'
if [ -s ..{ANSWER_PATH} ]; then rewards='{{"answered": 1}}'; fi"""


def write(source: StoredDataset, folder: Path, options: ExportOptions) -> dict[str, Any]:
    shards, (prompt,) = source.shards_of(*options.splits), options.prompts
    counts, total = dict.fromkeys(options.splits, 0), sum(shard.tasks for shard in shards)
    records = {split: _run_record(source, split, prompt) for split in options.splits}
    grader = _grader_archive() if options.answers else None
    convert = partial(_convert, folder, prompt, records, grader)
    with closing(ordered_map(convert, shards, jobs=options.jobs)) as results:
        for shard, _ in zip(shards, results, strict=True):
            counts[shard.split] += shard.tasks
            options.progress(sum(counts.values()), total)
    return {"counts": counts}


def _run_record(source: StoredDataset, split: str, prompt: Prompt) -> str:
    """Return what a job's results can't say. The test script copies it into each trial's logs."""
    record = {
        "format_version": RUN_FORMAT_VERSION,
        "dataset": {"split": split, "sha256": split_sha256(source.folder, split)},
        "prompt": prompt.record(),
        "versions": {"reconbench": reconbench.__version__},
    }
    return json.dumps(workspace.with_code(record))


def _grader_archive() -> bytes:
    """Return the grading code as a program in one file, whose bytes don't depend on the clock."""
    package, content = Path(reconbench.__file__).parent, io.BytesIO()
    sources = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for pattern in _GRADER_SOURCES
        for file in package.glob(pattern)
    }
    sources["__main__.py"] = _GRADER_MAIN.encode("ascii")
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(sources):
            archive.writestr(zipfile.ZipInfo(name), sources[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _convert(
    folder: Path,
    prompt: Prompt,
    records: Mapping[str, str],
    grader: bytes | None,
    shard: StoredShard,
) -> None:
    for task in shard.read():
        name, given = workspace.folder_name(task, shard.path), prompt.kind.maker.as_files(task)
        files: dict[str, str | bytes] = {
            "instruction.md": workspace.instruction(prompt, task, given),
            "task.toml": _CONFIG.format(name=TASK_PREFIX + name, answer=ANSWER_PATH),
            "environment/Dockerfile": _DOCKERFILE,
            **{f"environment/period/{path}": text for path, text in given.items()},
            "tests/test.sh": _TEST.format(_GRADE if grader else _COUNT_ANSWER),
            f"tests/{RECORD}": records[shard.split],
        }
        if grader:
            files |= {
                "tests/grader.pyz": grader,
                "tests/task.json": json.dumps(grading_row(prompt.kind, task, prompt.costs)),
                "solution/solve.sh": _SOLVE,
                f"solution/{ANSWER_FILE}": prompt.kind.prompting.right_reply(task),
            }
        workspace.write_files(home := folder / shard.split / name, files)
        for script in home.glob("*/*.sh"):
            script.chmod(script.stat().st_mode | 0o111)
