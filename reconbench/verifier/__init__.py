"""Labels a task from its text and its policy alone. Nothing here is shared with the generator."""

from reconbench.readers import detect_format, read_messages
from reconbench.verifier.pairs.clauses import deciding_clauses
from reconbench.verifier.pairs.examining import examine_pair
from reconbench.verifier.pairs.fields import read_fields, read_ledger, signature
from reconbench.verifier.pairs.marks import deciding_spans, locate_fields
from reconbench.verifier.pairs.postings import postings
from reconbench.verifier.pairs.rules.case import Evidence
from reconbench.verifier.pairs.verdict import Verdict, judge
from reconbench.verifier.validation import examine_message, validate_message

__all__ = [
    "Evidence",
    "Verdict",
    "deciding_clauses",
    "deciding_spans",
    "detect_format",
    "examine_message",
    "examine_pair",
    "judge",
    "locate_fields",
    "postings",
    "read_fields",
    "read_ledger",
    "read_messages",
    "signature",
    "validate_message",
]
