"""What a Harbor task's test script runs, from the archive that the export puts beside it."""

import json
import sys
from pathlib import Path

from reconbench.scoring.rewards import grade
from reconbench.storage.answer_file import read_answer


def main() -> None:
    """Print the reward. The arguments are the task's file and the agent's answer."""
    task = json.loads(Path(sys.argv[1]).read_bytes())
    graded = grade(task, read_answer(Path(sys.argv[2])), costs=task.get("costs"))
    print(json.dumps({"reward": graded.reward}))
