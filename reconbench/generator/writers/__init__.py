"""Writes bank messages from plain records, for every kind of task.

Each format describes what it can carry, so the generators know no format by name. To add one, write
its `StatementFormat` or `LedgerFormat` and list it here. The verifier needs a reader for it too.
"""

from reconbench.generator.writers.camt import CAMT_052, CAMT_053, CAMT_054
from reconbench.generator.writers.ledger_csv import INTERNAL
from reconbench.generator.writers.mt940 import MT940
from reconbench.generator.writers.mt950 import MT950
from reconbench.generator.writers.mt_payments import MT103, MT202, MT300
from reconbench.generator.writers.pacs import PACS_008, PACS_009

# Recipes weigh the formats in these orders, so a new one goes last.
STATEMENT_FORMATS = {each.name: each for each in (MT940, MT950, CAMT_053, CAMT_054, CAMT_052)}
LEDGER_FORMATS = {each.name: each for each in (MT103, MT202, MT300, PACS_008, PACS_009, INTERNAL)}
