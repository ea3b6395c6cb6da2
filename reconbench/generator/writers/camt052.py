"""camt.052, a report during the day, with the balance booked so far."""

from reconbench.generator.writers.camt import CamtMessage, version_08
from reconbench.generator.writers.formats import StatementFormat

_MESSAGE = CamtMessage(
    "camt.052", "BkToCstmrAcctRpt", "Rpt", balances=("OPBD", "ITBD"), earliest_hour=11
)

FORMAT = StatementFormat(
    _MESSAGE.name,
    (version_08(_MESSAGE, weight=1),),
    has_pending=True,
    has_entry_currency=True,
)
