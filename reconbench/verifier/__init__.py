"""Label a task from its text and its policy alone. Nothing here is shared with the generator."""

from reconbench.verifier.pairs.ablation import deciding_clauses
from reconbench.verifier.pairs.fields import read_fields
from reconbench.verifier.pairs.positions import deciding_spans, locate_fields
from reconbench.verifier.pairs.rules import judge

__all__ = ["deciding_clauses", "deciding_spans", "judge", "locate_fields", "read_fields"]
