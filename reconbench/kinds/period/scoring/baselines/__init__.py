"""The baselines. To add one, write a function from Books to an answer and list it here."""

from reconbench.kinds.period.scoring.baselines import ceilings, greedy, simple

BASELINES = {
    "silence": simple.SILENCE,
    "statement-only": simple.STATEMENT_ONLY,
    "one-sided": simple.ONE_SIDED,
    "amount-and-date": simple.AMOUNT_AND_DATE,
    "reference-only": simple.REFERENCE_ONLY,
    "greedy": greedy.BASELINE,
    "perfect-links": ceilings.PERFECT_LINKS,
    "oracle": ceilings.ORACLE,
}
