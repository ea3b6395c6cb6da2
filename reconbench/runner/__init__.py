"""Ask a model behind an OpenAI-compatible endpoint. docs/running.md describes it."""

from reconbench.runner.record import run_record
from reconbench.runner.running import run

__all__ = ["run", "run_record"]
