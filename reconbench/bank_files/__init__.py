"""`parse`, `check` and `reconcile`: the verifier's rules, applied to a user's own files.

Each of the three goes through as many of these steps as it needs, in this order:

1. `books` reads the ledger and the statements, as the `options` say, into typed `entries`.
   `sequence` orders the statements, and with `overlaps` and `advices` counts each entry once.
   For `reconcile`, `settled_files` reads earlier reports, and `carrying` joins them to the period.
   `late_bookings` finds the rows that book what those left to book.
2. The verifier matches: `record_results` applies the pair rules, and `reconciling` settles.
3. `corrections` reads an entry another way where only the ledger can show what it means.
4. `doubts` warns of what speaks against a match, though no rule does. `closing` holds
   the bank's balance against the books'.
5. `printing` and `report_files` write the result.

Warnings stay typed records (`FileWarning`) until `add_warnings` puts them in a result. There, any
whose kind may hide money becomes a doubt, and the result is not `ok`.
"""
