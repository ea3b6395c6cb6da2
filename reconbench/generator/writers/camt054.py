"""camt.054, a notification of debits and credits."""

from reconbench.generator.writers.camt import CamtMessage, version_02, version_08
from reconbench.generator.writers.formats import StatementFormat

_MESSAGE = CamtMessage("camt.054", "BkToCstmrDbtCdtNtfctn", "Ntfctn", balances=())

FORMAT = StatementFormat(
    _MESSAGE.name,
    (version_08(_MESSAGE, weight=1), version_02(_MESSAGE, weight=0)),
    has_balances=False,
    has_pending=True,
    has_entry_currency=True,
)
