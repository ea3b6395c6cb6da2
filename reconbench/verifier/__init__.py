"""Labels a task from its text and its policy alone. Nothing here is shared with the generator."""

from reconbench.verifier.fields import read_fields, read_ledger, signature
from reconbench.verifier.files.checking import check
from reconbench.verifier.files.parsing import parse
from reconbench.verifier.matching import postings
from reconbench.verifier.readers import detect_format, read_messages
from reconbench.verifier.rules.case import Evidence
from reconbench.verifier.validation import validate_message
from reconbench.verifier.verdict import Verdict, judge

__all__ = [
    "Evidence",
    "Verdict",
    "check",
    "detect_format",
    "judge",
    "parse",
    "postings",
    "read_fields",
    "read_ledger",
    "read_messages",
    "signature",
    "validate_message",
]
