"""A bank reconciliation benchmark in SWIFT MT and ISO 20022 messages, with verified labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `import reconbench` and `--help` stay quick.
_HOME = {
    "freeze": "generator.freezing",
    "InputError": "errors",
    "LABELS": "taxonomy",
    "ReconbenchError": "errors",
    "Task": "task",
    "PeriodTask": "task",
    "check": "bank_files.checking",
    "audit_runs": "audit",
    "compare": "scoring.comparison",
    "messages": "prompts.prompt",
    "parse": "bank_files.parsing",
    "reconcile": "bank_files.reconciling",
    "reward": "integrations.trl_reward",
    "run": "runner",
    "run_engine": "runner.engine",
    "run_record": "runner",
    "write_batch": "runner",
    "read_batch": "runner",
    "skill_reward": "integrations.trl_reward",
    "Desk": "kinds.period.desk",
    "export_dataset": "export.exporting",
    "measure_contamination": "contamination.measure",
    "score": "scoring.scorecard",
    "grade": "scoring.rewards",
    "generate": "dataset.generation",
    "load": "dataset.reading",
    "show": "dataset.reading",
    "tasks": "dataset.gate",
    "verify": "dataset.verification",
}

__all__ = list(_HOME)

if TYPE_CHECKING:
    from reconbench.audit import audit_runs as audit_runs
    from reconbench.bank_files.checking import check as check
    from reconbench.bank_files.parsing import parse as parse
    from reconbench.bank_files.reconciling import reconcile as reconcile
    from reconbench.contamination.measure import measure_contamination as measure_contamination
    from reconbench.dataset.gate import tasks as tasks
    from reconbench.dataset.generation import generate as generate
    from reconbench.dataset.reading import load as load
    from reconbench.dataset.reading import show as show
    from reconbench.dataset.verification import verify as verify
    from reconbench.errors import InputError as InputError
    from reconbench.errors import ReconbenchError as ReconbenchError
    from reconbench.export.exporting import export_dataset as export_dataset
    from reconbench.generator.freezing import freeze as freeze
    from reconbench.integrations.trl_reward import reward as reward
    from reconbench.integrations.trl_reward import skill_reward as skill_reward
    from reconbench.kinds.period.desk import Desk as Desk
    from reconbench.prompts.prompt import messages as messages
    from reconbench.runner import read_batch as read_batch
    from reconbench.runner import run as run
    from reconbench.runner import run_record as run_record
    from reconbench.runner import write_batch as write_batch
    from reconbench.runner.engine import run_engine as run_engine
    from reconbench.scoring.comparison import compare as compare
    from reconbench.scoring.rewards import grade as grade
    from reconbench.scoring.scorecard import score as score
    from reconbench.task import PeriodTask as PeriodTask
    from reconbench.task import Task as Task
    from reconbench.taxonomy import LABELS as LABELS


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'reconbench' has no attribute {name!r}")
    return getattr(import_module(f"reconbench.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
