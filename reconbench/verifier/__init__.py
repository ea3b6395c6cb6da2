"""Labels a task from its text and its policy alone. Nothing here is shared with the generator."""

from reconbench.verifier.fields import read_fields, read_ledger, signature
from reconbench.verifier.matching import postings
from reconbench.verifier.rules.case import Evidence
from reconbench.verifier.verdict import Verdict, judge

__all__ = [
    "Evidence",
    "Verdict",
    "judge",
    "postings",
    "read_fields",
    "read_ledger",
    "signature",
]
