"""The baselines. To add one, write a Baseline in a file of its own and list it here."""

from reconbench.kinds.pair.scoring.baselines import guesses, naive, one_sided, oracle, tfidf, trees
from reconbench.taxonomy import AMOUNT_MISMATCH, ESCALATE, MATCH

BASELINES = {
    "always-match": guesses.constant(MATCH),
    "always-flag": guesses.constant(AMOUNT_MISMATCH),
    "always-escalate": guesses.constant(ESCALATE),
    "stratified-random": guesses.STRATIFIED_RANDOM,
    "ledger-only": one_sided.LEDGER_ONLY,
    "statement-only": one_sided.STATEMENT_ONLY,
    "one-sided": one_sided.BOTH,
    "naive": naive.BASELINE,
    "tfidf": tfidf.BASELINE,
    "trees": trees.BASELINE,
    "oracle": oracle.BASELINE,
}
