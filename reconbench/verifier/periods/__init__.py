"""Settle a period from its text and its policy alone. docs/period-rules.md is the specification.

Start with passes.py. In the order in which a period goes through them, the modules are:

    fields, lines                   read the ledger's rows and the statements' lines
    items, parties, name_index      turn them into integers and parties that can be compared
    words, names_in_text            find the parties that only a description names
    numbers, ledger_keys, citations pass 1: find which rows each line cites
    reversals                       find the rows that cancel each other
    habits/                         with a history: learn how each party pays, and the schedule pass
    eligibility, party_candidates   passes 2 and 3: find the candidates, with subset_sums
    amount_candidates, candidates   those of pass 4, and the form of all candidates
    best_choices, clusters          passes 2 to 4: choose among the candidates
    groups, flags                   whether a group balances, and what speaks against it
    settlement, results             the answer, the proof and the report
    statement                       the balances, and what lies between them
    evidence, rationale, rendering  say why, in notes, training targets and terminal lines

Every search is limited by steps.py. A clause that can be switched off is tested by its name, as in
`"fee_line" not in period.without`, so a search for that name finds its code. An earlier edition
of the rules is the latest with the later clauses switched off.
"""

from reconbench.verifier.periods.fields import read_period
from reconbench.verifier.periods.settlement import settle

__all__ = ["read_period", "settle"]
