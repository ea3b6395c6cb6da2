"""Ask a model through an OpenAI-compatible endpoint or batch. docs/running.md describes it."""

from reconbench.runner.batches import read_batch, write_batch
from reconbench.runner.plan import run_record
from reconbench.runner.running import run

__all__ = ["read_batch", "run", "run_record", "write_batch"]
