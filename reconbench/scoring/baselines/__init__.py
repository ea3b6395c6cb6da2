"""The baselines. To add one, write a Baseline in a file of its own and list it here."""

from reconbench.scoring.baselines import blind, naive, oracle, tfidf, trees
from reconbench.taxonomy import AMOUNT_MISMATCH, ESCALATE, MATCH

BASELINES = {
    "always-match": blind.constant(MATCH),
    "always-flag": blind.constant(AMOUNT_MISMATCH),
    "always-escalate": blind.constant(ESCALATE),
    "stratified-random": blind.STRATIFIED_RANDOM,
    "naive": naive.BASELINE,
    "tfidf": tfidf.BASELINE,
    "trees": trees.BASELINE,
    "oracle": oracle.BASELINE,
}
